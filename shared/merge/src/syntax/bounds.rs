//! Keeps a huge or deeply nested file from exhausting the stack, the memory or the merge queue's time.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

const BYTES: usize = 512 << 10;
/// Of brackets in the text, and of nodes in the tree.
pub(super) const DEPTH: usize = 200;
pub(super) const TIME: Duration = Duration::from_secs(2);
/// The parsers recurse, at worst once for each byte. Pages that are never reached cost no memory.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 8 << 10 } else { 2 << 10 };
const LEAST_STACK: usize = 8 << 20;

pub(super) fn admit(content: &[u8]) -> Option<&str> {
    let mut depth = 0_usize;
    let is_shallow = |byte: &u8| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth <= DEPTH
    };
    (content.len() <= BYTES && content.iter().all(is_shallow)).then(|| str::from_utf8(content).ok())?
}

/// Runs `work` on a stack that is deep enough for any of `texts`. A parser's panic gives `None`.
pub(super) fn isolated<'a, T>(texts: impl IntoIterator<Item = &'a str>, work: impl FnOnce() -> Option<T>) -> Option<T> {
    let stack = LEAST_STACK + STACK_PER_BYTE * texts.into_iter().map(str::len).max()?;
    let ending = catch_unwind(AssertUnwindSafe(|| stacker::grow(stack, work)));
    // The fallback must not hide a panic from the tests, other than that of a full arena.
    if cfg!(test)
        && let Err(panic) = &ending
    {
        assert_eq!(panic.downcast_ref(), Some(&"out of memory"));
    }
    ending.ok()?
}
