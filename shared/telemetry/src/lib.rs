//! Logs to standard error, traces and metrics over OTLP, and the text behind `/metrics`.

pub mod metrics;
pub mod spans;

use std::{env, sync::LazyLock};

use anyhow::{Context, Result};
use opentelemetry::{global, trace::TracerProvider};
use opentelemetry_otlp::{MetricExporter, SpanExporter};
use opentelemetry_sdk::{Resource, metrics::SdkMeterProvider, trace::SdkTracerProvider};
use prometheus::{Registry, TextEncoder};
use tracing::Level;
use tracing_subscriber::{
    Layer,
    filter::{FilterExt, Targets, filter_fn},
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::new);

/// Sends what is still buffered when dropped.
pub struct Telemetry {
    traces: Option<SdkTracerProvider>,
    metrics: SdkMeterProvider,
}

/// Call outside the async runtime: the exporters use a blocking HTTP client on their own threads.
pub fn start() -> Result<Telemetry> {
    let mut resource = Resource::builder();
    if env::var_os("OTEL_SERVICE_NAME").is_none() {
        resource = resource.with_service_name("plait");
    }
    let resource = resource.build();

    let scraped = opentelemetry_prometheus::exporter().with_registry(REGISTRY.clone()).scope_info_enabled(false);
    let mut metrics = SdkMeterProvider::builder().with_resource(resource.clone()).with_reader(scraped.build()?);
    if is_exported("METRICS") {
        metrics = metrics.with_periodic_exporter(MetricExporter::builder().with_http().build()?);
    }
    let metrics = metrics.build();
    global::set_meter_provider(metrics.clone());

    let traces = match is_exported("TRACES") {
        true => Some(SpanExporter::builder().with_http().build()?),
        false => None,
    }
    .map(|exporter| SdkTracerProvider::builder().with_resource(resource).with_batch_exporter(exporter).build());
    let trace_layer = traces.as_ref().map(|provider| {
        tracing_opentelemetry::layer()
            .with_tracer(provider.tracer("plait"))
            .with_filter(Targets::new().with_target("plait", Level::INFO))
    });

    // lapin logs each failed reconnect, which the broker adapter reports once.
    let levels = env::var("PLAIT_LOG").unwrap_or_else(|_| "warn,plait=info,lapin=off".to_owned());
    let levels: Targets = levels.parse().context("PLAIT_LOG should look like `warn,plait=debug`")?;
    let log_layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_filter(levels.and(filter_fn(|metadata| metadata.is_event())));
    tracing_subscriber::registry().with(log_layer).with(trace_layer).try_init()?;
    Ok(Telemetry { traces, metrics })
}

fn is_exported(signal: &str) -> bool {
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|set| set.eq_ignore_ascii_case(value));
    let has_endpoint = ["OTEL_EXPORTER_OTLP_ENDPOINT", &format!("OTEL_EXPORTER_OTLP_{signal}_ENDPOINT")]
        .iter()
        .any(|name| env::var_os(name).is_some_and(|url| !url.is_empty()));
    has_endpoint && !is("OTEL_SDK_DISABLED", "true") && !is(&format!("OTEL_{signal}_EXPORTER"), "none")
}

/// This process's metrics in the Prometheus text format.
pub fn scrape() -> Result<String> {
    Ok(TextEncoder::new().encode_to_string(&REGISTRY.gather())?)
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        let traces = self.traces.as_ref().map(SdkTracerProvider::shutdown);
        for error in traces.into_iter().chain([self.metrics.shutdown()]).filter_map(Result::err) {
            tracing::warn!("the last telemetry was not exported: {error}");
        }
    }
}
