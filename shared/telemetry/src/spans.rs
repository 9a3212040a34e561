//! Every span's name and attributes. The messaging and GenAI conventions still change, so they live here alone.

use std::{collections::HashMap, fmt::Display};

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::{Span, field::Empty, info_span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

const TRACE_PARENT: &str = "traceparent";

/// The W3C `traceparent` of the current span, when traces are exported.
pub fn trace_parent() -> Option<String> {
    let mut headers = HashMap::new();
    TraceContextPropagator::new().inject_context(&Span::current().context(), &mut headers);
    headers.remove(TRACE_PARENT)
}

fn continuing(span: Span, trace_parent: Option<&str>) -> Span {
    if let Some(parent) = trace_parent {
        let headers = HashMap::from([(TRACE_PARENT.to_owned(), parent.to_owned())]);
        // This fails only where traces are off.
        let _ = span.set_parent(TraceContextPropagator::new().extract(&headers));
    }
    span
}

pub fn operation(name: &str, trace_parent: Option<&str>) -> Span {
    let span = info_span!(
        "operation",
        otel.name = format!("POST /api/v1/{name}"),
        otel.kind = "server",
        http.request.method = "POST",
        http.response.status_code = Empty,
    );
    continuing(span, trace_parent)
}

pub fn record_status(span: &Span, status: u16) {
    span.record("http.response.status_code", i64::from(status));
}

fn messaging(operation: &str, kind: &str, queue: &str, trace_parent: Option<&str>) -> Span {
    let span = info_span!(
        parent: None,
        "messaging",
        otel.name = format!("{operation} {queue}"),
        otel.kind = kind,
        messaging.system = "rabbitmq",
        messaging.operation.name = operation,
        "messaging.operation.type" = operation,
        messaging.destination.name = queue,
    );
    continuing(span, trace_parent)
}

pub fn send(queue: &str, trace_parent: Option<&str>) -> Span {
    messaging("send", "producer", queue, trace_parent)
}

pub fn process(queue: &str, trace_parent: Option<&str>) -> Span {
    messaging("process", "consumer", queue, trace_parent)
}

/// A worker's hold on a turn. It joins the trace of the turn's own request, whichever message woke the worker.
pub fn turn(site: impl Display, job: impl Display, trace_parent: Option<&str>) -> Span {
    let span = info_span!(
        parent: None,
        "turn",
        otel.name = "invoke_agent plait",
        gen_ai.operation.name = "invoke_agent",
        plait.site.id = %site,
        plait.job.id = %job,
    );
    continuing(span, trace_parent)
}

pub fn landing(site: impl Display, trace_parent: Option<&str>) -> Span {
    continuing(info_span!(parent: None, "land", plait.site.id = %site), trace_parent)
}

pub fn publish(site: impl Display, trace_parent: Option<&str>) -> Span {
    continuing(info_span!(parent: None, "publish", plait.site.id = %site), trace_parent)
}

pub fn model_call(provider: &str, model: &str) -> Span {
    info_span!(
        "model",
        otel.name = format!("chat {model}"),
        otel.kind = "client",
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = provider,
        gen_ai.request.model = model,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
    )
}

/// By the convention, `input` includes cached tokens.
pub fn record_tokens(span: &Span, input: i64, output: i64) {
    span.record("gen_ai.usage.input_tokens", input).record("gen_ai.usage.output_tokens", output);
}

pub fn tool(name: &str) -> Span {
    info_span!(
        "tool",
        otel.name = format!("execute_tool {name}"),
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = name,
    )
}
