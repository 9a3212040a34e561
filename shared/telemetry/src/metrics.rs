//! Every metric. Labels come from fixed sets, never from ids.

use std::{sync::LazyLock, time::Duration};

use opentelemetry::{
    KeyValue, global,
    metrics::{Counter, Histogram, UpDownCounter},
};

struct Instruments {
    requests: Histogram<f64>,
    sent: Counter<u64>,
    consumed: Counter<u64>,
    model_calls: Histogram<f64>,
    tokens: Counter<u64>,
    running_turns: UpDownCounter<i64>,
    lost_turns: Counter<u64>,
    landings: Histogram<f64>,
}

static INSTRUMENTS: LazyLock<Instruments> = LazyLock::new(|| {
    let meter = global::meter("plait");
    let seconds = |name: &'static str| {
        let bounds = vec![0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0];
        meter.f64_histogram(name).with_unit("s").with_boundaries(bounds).build()
    };
    Instruments {
        requests: seconds("http.server.request.duration"),
        sent: meter.u64_counter("messaging.client.sent.messages").build(),
        consumed: meter.u64_counter("messaging.client.consumed.messages").build(),
        model_calls: seconds("gen_ai.client.operation.duration"),
        tokens: meter.u64_counter("plait.tokens").build(),
        running_turns: meter.i64_up_down_counter("plait.turns.running").build(),
        lost_turns: meter.u64_counter("plait.turns.lost").build(),
        landings: seconds("plait.landing.duration"),
    }
});

pub fn request(operation: &'static str, status: u16, took: Duration) {
    let labels =
        [KeyValue::new("http.route", operation), KeyValue::new("http.response.status_code", i64::from(status))];
    INSTRUMENTS.requests.record(took.as_secs_f64(), &labels);
}

pub fn message_sent(queue: &'static str) {
    INSTRUMENTS.sent.add(1, &[KeyValue::new("messaging.destination.name", queue)]);
}

pub fn message_consumed(queue: &'static str) {
    INSTRUMENTS.consumed.add(1, &[KeyValue::new("messaging.destination.name", queue)]);
}

pub fn model_call(provider: &'static str, succeeded: bool, took: Duration, input: i64, output: i64) {
    let provider = KeyValue::new("gen_ai.provider.name", provider);
    INSTRUMENTS.model_calls.record(took.as_secs_f64(), &[provider.clone(), KeyValue::new("ok", succeeded)]);
    for (kind, count) in [("input", input), ("output", output)] {
        INSTRUMENTS.tokens.add(count.unsigned_abs(), &[provider.clone(), KeyValue::new("gen_ai.token.type", kind)]);
    }
}

pub fn running_turns_changed(by: i64) {
    INSTRUMENTS.running_turns.add(by, &[]);
}

/// A turn's lease ran out.
pub fn turn_lost() {
    INSTRUMENTS.lost_turns.add(1, &[]);
}

pub fn landing(result: &'static str, took: Duration) {
    INSTRUMENTS.landings.record(took.as_secs_f64(), &[KeyValue::new("result", result)]);
}
