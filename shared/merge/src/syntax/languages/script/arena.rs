//! Memory for one parse, with a limit.
//!
//! The parser tries `f<(a = f<(a = ...` first as types and then as values, which takes exponential time, and it
//! cannot be interrupted. But it frees nothing while it backtracks, so an arena that cannot grow ends it with a panic.

use std::{alloc::Layout, sync::LazyLock};

use oxc_allocator::{Allocator, AllocatorPool};
use parking_lot::Mutex;

const BYTES: usize = 64 << 20;
/// The library's only arena that cannot grow.
const FIXED_SIZE: usize = 2 << 30;
/// To align that, it asks for this much address space, which Linux refuses a machine with less memory.
const RESERVED: u64 = 6 << 30;

static IDLE: Mutex<Vec<AllocatorPool>> = Mutex::new(Vec::new());
static CAN_RESERVE: LazyLock<bool> = LazyLock::new(|| {
    let system = rustix::system::sysinfo();
    (system.totalram + system.totalswap) * u64::from(system.mem_unit) > RESERVED + BYTES as u64
});

pub(super) fn with_arena<T>(work: impl FnOnce(&Allocator) -> T) -> T {
    if !*CAN_RESERVE {
        return work(&Allocator::default());
    }
    let idle = IDLE.lock().pop();
    let pool = idle.unwrap_or_else(|| AllocatorPool::new_fixed_size(1));
    let result = {
        let arena = pool.get();
        // What is taken here is never touched, so it costs no memory.
        arena.alloc_layout(Layout::array::<u8>(FIXED_SIZE - BYTES).expect("less than 2 GB"));
        work(&arena)
    };
    IDLE.lock().push(pool);
    result
}
