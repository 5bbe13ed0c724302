//! Runs WASI preview 1 modules deterministically and under limits: bytes in, bytes out.
//!
//! What a guest writes depends only on its module and its [`Invocation`]. Text in errors,
//! descriptions and backtraces comes from the module, so escape it before showing it.

#[cfg(unix)]
mod cache;
mod compile;
mod describe;
mod embedded;
mod engine;
mod error;
mod limits;
mod pool;
mod recent;
mod run;
mod stop;
mod tree;
mod wasi;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

pub use describe::{Description, Import, custom_section, describe};
pub use embedded::{Embedded, precompile};
pub use error::LoadError;
pub use limits::{Limit, Limits};
pub use run::{Ending, Invocation, Outcome};
pub use stop::Stop;
pub use tree::{Entry, FileTree, Kind, Mount};

use engine::Runtime;
use sha2::{Digest, Sha256};

/// Loads and runs modules. Share one between threads. It does no work until a module is loaded.
#[derive(Default)]
pub struct Sandbox {
    runtime: OnceLock<Result<Runtime, LoadError>>,
    embedded: Mutex<BTreeMap<usize, Module>>,
    recent: recent::Recent<Module>,
    overdue: compile::Overdue,
    turnstile: pool::Turnstile,
}

/// A module that is compiled and linked. Clones share the code.
#[derive(Clone)]
pub struct Module(wasmtime::InstancePre<wasi::Guest>);

impl Sandbox {
    /// Compiles an untrusted module, unless it was used lately or has its native code in
    /// `cache_dir/compiled`.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn compile(
        &self,
        wasm: &[u8],
        limits: &Limits,
        cache_dir: Option<&Path>,
    ) -> Result<Module, LoadError> {
        if wasm.len() as u64 > limits.module_size {
            return Err(LoadError::OverLimit(Limit::ModuleSize(limits.module_size)));
        }
        let (runtime, digest) = (self.runtime()?, format!("{:x}", Sha256::digest(wasm)));
        let compile = || compile::compile(&runtime.engine, wasm, limits, &self.overdue);
        self.recent.get(&digest, wasm.len(), || {
            #[cfg(unix)]
            if let Some(slot) =
                cache_dir.and_then(|dir| cache::Slot::new(dir, &runtime.engine, &digest))
            {
                return runtime.link(&slot.load_or(compile)?);
            }
            runtime.link(&compile()?)
        })
    }

    /// Loads native code that is part of this executable. Loading it again costs nothing.
    ///
    /// `None` if the code needs more of the CPU or of the address space than there is.
    pub fn load_embedded(&self, embedded: Embedded) -> Result<Option<Module>, LoadError> {
        let runtime = self.runtime()?;
        let mut loaded = self.embedded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = loaded.get(&embedded.address()) {
            return Ok(Some(module.clone()));
        }
        let Some(code) = embedded.load(&runtime.engine) else { return Ok(None) };
        let module = runtime.link(&code)?;
        loaded.insert(embedded.address(), module.clone());
        Ok(Some(module))
    }

    /// Runs a fresh instance of `module` to its end, on the calling thread but on its own stack.
    pub fn run(&self, module: &Module, invocation: Invocation) -> Outcome {
        match self.turnstile.enter(&invocation.stop) {
            Ok(_turn) => run::run(&module.0, invocation),
            Err(limit) => Outcome {
                stdout: Vec::new(),
                stderr: Vec::new(),
                ending: Ending::OverLimit(limit),
                used_randomness: false,
            },
        }
    }

    fn runtime(&self) -> Result<&Runtime, LoadError> {
        let runtime = self.runtime.get_or_init(Runtime::start);
        runtime.as_ref().map_err(Clone::clone)
    }
}
