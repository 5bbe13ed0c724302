//! One run of a module, from its inputs to its ending.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use wasmtime::{FrameInfo, InstancePre, Store, UpdateDeadline, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use crate::wasi::Guest;
use crate::{Limit, Limits, Mount, Stop};

/// Everything that a guest can observe, and what ends it.
#[derive(Clone, Default)]
pub struct Invocation {
    /// The program's name comes first.
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdin: Arc<Vec<u8>>,
    /// With none, `/` is an empty folder.
    pub mounts: Vec<Mount>,
    /// Picks the stream of random bytes. Anyone who knows it can compute that stream.
    pub seed: Vec<u8>,
    pub limits: Limits,
    pub stop: Stop,
}

/// What a guest wrote, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub ending: Ending,
    /// Whether it asked for any random bytes.
    pub used_randomness: bool,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Trapped {
        message: String,
        /// Demangled function names, innermost first.
        backtrace: Vec<String>,
    },
    OverLimit(Limit),
}

pub(crate) fn run(module: &InstancePre<Guest>, invocation: Invocation) -> Outcome {
    let mut store = Store::new(module.module().engine(), Guest::new(invocation));
    store.limiter(|guest| &mut guest.growth);
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(|store| {
        store.data().deadline.check()?;
        Ok(UpdateDeadline::Continue(1))
    });

    // No host call ever waits, so one poll runs the guest to its end.
    let result = pin!(start(module, &mut store)).poll(&mut Context::from_waker(Waker::noop()));
    let ending = match result {
        Poll::Ready(Ok(())) => Ending::Exited(0),
        Poll::Ready(Err(error)) => ending_of(&error),
        Poll::Pending => ending_of(&wasmtime::format_err!("the guest was suspended")),
    };
    store.into_data().into_outcome(ending)
}

async fn start(module: &InstancePre<Guest>, store: &mut Store<Guest>) -> wasmtime::Result<()> {
    let instance = module.instantiate_async(&mut *store).await?;
    #[cfg(target_os = "linux")]
    if store.engine().get_memory_reservation() >= 1 << 32
        && let Some(memory) = instance.get_memory(&mut *store, "memory")
    {
        prefer_huge_pages(memory.data_ptr(&*store), memory.data_size(&*store));
    }
    let start = instance.get_typed_func::<(), ()>(&mut *store, "_start")?;
    start.call_async(store, ()).await
}

/// Page faults dominate a guest that grows large. The first megabytes keep small pages, so that
/// a small guest does not pay for clearing a huge one.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages(base: *mut u8, initial_size: usize) {
    use rustix::mm::{Advice, madvise};
    const RESERVED: usize = u32::MAX as usize;
    let skipped = initial_size.saturating_add(1 << 20).min(RESERVED);
    let heap = base.wrapping_add(skipped).cast();
    // SAFETY: the advice changes no contents, and wasmtime has reserved 4 GiB for the memory.
    // A kernel without huge pages refuses it, which only costs time.
    let _ = unsafe { madvise(heap, RESERVED - skipped, Advice::LinuxHugepage) };
}

fn ending_of(error: &wasmtime::Error) -> Ending {
    if let Some(I32Exit(code)) = error.downcast_ref() {
        return Ending::Exited(*code);
    }
    if let Some(limit) = error.downcast_ref() {
        return Ending::OverLimit(*limit);
    }
    let frames = error.downcast_ref().map_or(&[][..], WasmBacktrace::frames);
    Ending::Trapped {
        message: error.root_cause().to_string(),
        backtrace: frames.iter().map(function_name).collect(),
    }
}

fn function_name(frame: &FrameInfo) -> String {
    match frame.func_name() {
        Some(name) => format!("{:#}", rustc_demangle::demangle(name)),
        None => format!("<function {}>", frame.func_index()),
    }
}
