//! Memories and stacks that are cleared and used again. Fresh pages cost more than a small step does.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use wasmtime::{Enabled, PoolingAllocationConfig};

use crate::{Limit, Stop};

/// Of each memory, what is cleared in place instead of being given back to the system.
const RESIDENT_BYTES: usize = 16 << 20;
/// Compilers make one.
const TABLES_PER_MODULE: u32 = 8;
/// Above what `Limits` allows for any memory that WebAssembly can address.
const TABLE_ELEMENTS: usize = 4 << 20;
/// How often a waiting guest looks at its [`Stop`].
const GLANCE: Duration = Duration::from_millis(20);

/// How many guests may run at once. Each takes 4 GiB of address space.
pub(crate) const SLOTS: u32 = 32;

pub(crate) fn config() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_core_instances(SLOTS)
        .total_memories(SLOTS)
        .total_stacks(SLOTS)
        .total_tables(SLOTS * TABLES_PER_MODULE)
        .max_tables_per_module(TABLES_PER_MODULE)
        .table_elements(TABLE_ELEMENTS)
        .max_memory_size(1 << 32)
        .max_core_instance_size(1 << 30)
        .linear_memory_keep_resident(RESIDENT_BYTES)
        .table_keep_resident(1 << 20)
        .pagemap_scan(Enabled::Auto);
    pool
}

/// Makes a guest wait while every slot is taken.
#[derive(Default)]
pub(crate) struct Turnstile {
    running: Mutex<u32>,
    has_room: Condvar,
}

pub(crate) struct Turn<'a>(&'a Turnstile);

impl Turnstile {
    pub fn enter(&self, stop: &Stop) -> Result<Turn<'_>, Limit> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        while *running == SLOTS {
            stop.check()?;
            let woken = self.has_room.wait_timeout(running, GLANCE);
            running = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        *running += 1;
        Ok(Turn(self))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.running.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        self.0.has_room.notify_one();
    }
}
