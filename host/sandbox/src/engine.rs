//! The engine's configuration, its WASI imports and its heartbeat.

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use wasmtime::{Config, Engine, ExternType, Linker, UnknownImportError, WasmBacktraceDetails};
use wasmtime_wasi::p1::wasi_snapshot_preview1;

use crate::wasi::Guest;
use crate::{LoadError, Module};

const GUEST_STACK: usize = 8 << 20;
/// Host calls run on the guest's stack, also when the guest has used all of its share.
const HOST_CALL_STACK: usize = 2 << 20;
/// How often a running guest looks at its deadline.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// Settings shared by code compiled now and ahead of time.
pub(crate) fn config(for_windows: bool) -> Config {
    let mut config = Config::new();
    config
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true)
        .wasm_memory64(false)
        .wasm_multi_memory(false)
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK)
        .async_stack_size(GUEST_STACK + HOST_CALL_STACK)
        .wasm_backtrace_max_frames(NonZeroUsize::new(48))
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        // Backtraces need only function names. The rest costs size and loading time.
        .generate_address_map(false)
        .debug_symbols(false)
        .native_unwind_info(for_windows);
    config
}

/// For a process with little address space, as under `ulimit -v`. Each guest maps only about what it
/// uses, so its code must check every access.
fn frugal(config: &mut Config) -> &Config {
    config
        .memory_reservation(0)
        .memory_reservation_for_growth(128 << 20)
        .memory_guard_size(64 << 10)
}

pub(crate) struct Runtime {
    pub engine: Engine,
    linker: Linker<Guest>,
}

impl Runtime {
    pub fn start() -> Result<Self, LoadError> {
        let mut config = config(cfg!(windows));
        config.with_custom_code_memory(crate::embedded::in_place_publisher());
        let pooled = Engine::new(config.clone().allocation_strategy(crate::pool::config()));
        let engine =
            pooled.or_else(|_| Engine::new(frugal(&mut config))).map_err(LoadError::engine)?;
        let mut linker = Linker::new(&engine);
        wasi_snapshot_preview1::add_to_linker(&mut linker, |guest| guest)
            .map_err(LoadError::engine)?;
        start_heartbeat(&engine).map_err(LoadError::engine)?;
        Ok(Self { engine, linker })
    }

    pub fn link(&self, module: &wasmtime::Module) -> Result<Module, LoadError> {
        let start = module.get_export("_start");
        let start = start.as_ref().and_then(ExternType::func);
        if start.is_none_or(|start| start.params().len() + start.results().len() > 0) {
            return Err(LoadError::invalid("`_start` must take and return nothing"));
        }
        let linked = self.linker.instantiate_pre(module).map_err(|error| match error
            .downcast_ref::<UnknownImportError>(
        ) {
            Some(import) => LoadError::MissingImport {
                module: import.module().to_owned(),
                name: import.name().to_owned(),
            },
            None => LoadError::invalid(error),
        })?;
        Ok(Module(linked))
    }
}

/// The thread ends with the last module of its engine.
fn start_heartbeat(engine: &Engine) -> std::io::Result<()> {
    let engine = engine.weak();
    let beat = move || {
        loop {
            thread::sleep(HEARTBEAT);
            let Some(engine) = engine.upgrade() else {
                break;
            };
            engine.increment_epoch();
        }
    };
    thread::Builder::new().spawn(beat).map(drop)
}
