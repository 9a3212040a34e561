//! Keeps the start and the end of a command's output, in bounded memory.

use std::collections::VecDeque;

const KEPT_AT_EACH_END: usize = 500_000;

#[derive(Default)]
pub(crate) struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    pub total: u64,
}

impl Output {
    pub fn push(&mut self, chunk: &[u8]) {
        self.total += chunk.len() as u64;
        let (for_head, rest) = chunk.split_at(chunk.len().min(KEPT_AT_EACH_END - self.head.len()));
        self.head.extend(for_head);
        self.tail.extend(&rest[rest.len().saturating_sub(KEPT_AT_EACH_END)..]);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_AT_EACH_END));
    }

    pub fn into_text(mut self) -> String {
        let left_out = self.total - (self.head.len() + self.tail.len()) as u64;
        if left_out == 0 {
            self.head.extend(self.tail);
            return String::from_utf8_lossy(&self.head).into_owned();
        }
        // A character split by either cut decodes as replacement characters.
        let (head, tail) = (String::from_utf8_lossy(&self.head), String::from_utf8_lossy(self.tail.make_contiguous()));
        let (head, tail) = (head.trim_end_matches('\u{fffd}'), tail.trim_start_matches('\u{fffd}'));
        format!("{head}\n[{left_out} bytes left out]\n{tail}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_or_chunk_splits_a_character() {
        for padding in [0, 3, 6] {
            for length in [KEPT_AT_EACH_END / 7 + 5, KEPT_AT_EACH_END] {
                let text = "a".repeat(padding) + &"한🙂".repeat(length) + &"z".repeat(padding);
                let mut output = Output::default();
                text.as_bytes().chunks(padding + 100).for_each(|chunk| output.push(chunk));
                let kept = output.into_text();
                assert!(!kept.contains('\u{fffd}') && kept.len() < 2 * KEPT_AT_EACH_END + 50);
                let lines: Vec<_> = kept.lines().collect();
                assert!(text.starts_with(lines[0]) && text.ends_with(lines[lines.len() - 1]));
            }
        }
    }
}
