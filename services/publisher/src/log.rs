//! A build's log, as far as it is kept.

use parking_lot::Mutex;
use plait_domain::text;

/// This much of the start is streamed. Of a longer log, as much again of the end is added when the build is over.
const KEPT_BYTES: usize = 200_000;

#[derive(Default)]
pub(crate) struct Log(Mutex<Parts>);

#[derive(Default)]
struct Parts {
    start: String,
    /// What has come since the last whole line, or since `start` was full.
    rest: Vec<u8>,
    is_cut: bool,
}

impl Log {
    pub fn push(&self, chunk: &[u8]) {
        let Parts { start, rest, is_cut } = &mut *self.0.lock();
        rest.extend(chunk);
        if let Some(end) = rest.iter().rposition(|byte| *byte == b'\n').filter(|_| start.len() < KEPT_BYTES && !*is_cut)
        {
            *start += &readable(rest.drain(..=end).as_slice());
        }
        if rest.len() > 2 * KEPT_BYTES {
            rest.drain(..rest.len() - KEPT_BYTES);
            *is_cut = true;
        }
    }

    /// It only grows. `None` if it has not since it was `known` bytes long.
    pub fn start_beyond(&self, known: usize) -> Option<String> {
        Some(&self.0.lock().start).filter(|start| start.len() > known).cloned()
    }

    pub fn whole(&self) -> String {
        let Parts { start, rest, is_cut } = &*self.0.lock();
        let gap = if *is_cut { "[the middle of the log is left out]\n" } else { "" };
        format!("{start}{gap}{}", text::tail(&readable(rest), 2 * KEPT_BYTES))
    }
}

/// Some tools colour their output even when told not to.
fn readable(bytes: &[u8]) -> String {
    anstream::adapter::strip_str(&String::from_utf8_lossy(bytes)).to_string().replace('\0', "")
}
