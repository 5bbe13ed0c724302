//! Calls that wait on the device, made many at a time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, iter, thread};

/// The threads mostly sleep, so more of them than cores pay off.
const MAX_THREADS: usize = 8;

/// Starts a thread for each `per_thread` items, so a few items cost none.
pub(crate) fn for_each<T: Sync>(
    items: &[T],
    per_thread: usize,
    call: impl Fn(&T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let next = AtomicUsize::new(0);
    let work =
        || iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed))).try_for_each(&call);
    thread::scope(|scope| {
        let others: Vec<_> = (1..MAX_THREADS.min(items.len() / per_thread))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        work()?;
        others.into_iter().flat_map(|other| other.join()).collect()
    })
}
