//! Native code that is compiled at build time and carried in the executable.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use wasmtime::{CustomCodeMemory, Engine, Module};

use crate::{LoadError, compile, engine};

/// Compiles a module for a build script, to be included with [`embed!`](crate::embed).
///
/// The code runs on any CPU of the target; for x86-64 that means level 2 (SSE4.2, from 2009 on),
/// below which vector shuffles become function calls. A target of another architecture than the
/// build machine's is an error.
pub fn precompile(wasm: &[u8], target_triple: &str) -> Result<Vec<u8>, LoadError> {
    compile::require_wasi_program(wasm)?;
    let mut config = engine::config(target_triple.contains("windows"));
    config.target(target_triple).map_err(LoadError::engine)?;
    if target_triple.starts_with("x86_64") {
        // SAFETY: loading checks each enabled CPU feature against the machine.
        unsafe { config.cranelift_flag_enable("x86-64-v2") };
    }
    let engine = Engine::new(&config).map_err(LoadError::engine)?;
    engine.precompile_module(wasm).map_err(LoadError::invalid)
}

/// Includes a file that [`precompile`] wrote, as a constant [`Embedded`].
///
/// The file becomes part of the program's code, and is trusted as much as one given to `include!`.
#[macro_export]
macro_rules! embed {
    ($path:expr) => {{
        #[repr(C, align(4096))]
        struct Pages<Bytes: ?Sized>(Bytes);
        static PAGES: &Pages<[u8]> = &Pages(*include_bytes!($path));
        #[allow(unsafe_code)]
        // SAFETY: the file is chosen when the program is built.
        unsafe {
            $crate::Embedded::new(&PAGES.0)
        }
    }};
}

/// The output of [`precompile`], usually from [`embed!`](crate::embed).
#[derive(Clone, Copy)]
pub struct Embedded(&'static [u8]);

/// Where making pages executable takes one `mprotect`, with no signing and no cache flush.
const RUNS_IN_PLACE: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));
const PAGE: usize = 4096;

impl Embedded {
    /// # Safety
    ///
    /// `code` must be the unchanged output of [`precompile`]: it will run as native code.
    pub const unsafe fn new(code: &'static [u8]) -> Self {
        Self(code)
    }

    pub(crate) fn address(self) -> usize {
        self.0.as_ptr().addr()
    }

    /// True once in a process: wasmtime panics if two modules have their code at one address.
    fn claim(self) -> bool {
        static CLAIMED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
        let claimed = CLAIMED.lock();
        claimed.is_ok_and(|mut claimed| claimed.insert(self.address()))
    }

    pub(crate) fn load(self, engine: &Engine) -> Option<Module> {
        // SAFETY: `new` vouches for the bytes, which are static and immutable.
        unsafe {
            if RUNS_IN_PLACE && self.address().is_multiple_of(PAGE) && self.claim() {
                Module::deserialize_raw(engine, NonNull::from(self.0))
            } else {
                Module::deserialize(engine, self.0)
            }
        }
        .ok()
    }
}

/// Lets embedded code run from the executable's own pages, so only the parts in use are read.
pub(crate) fn in_place_publisher() -> Option<Arc<dyn CustomCodeMemory>> {
    #[cfg(unix)]
    if RUNS_IN_PLACE {
        return Some(Arc::new(InPlace));
    }
    None
}

#[cfg(unix)]
struct InPlace;

#[cfg(unix)]
impl CustomCodeMemory for InPlace {
    fn required_alignment(&self) -> usize {
        PAGE
    }

    fn publish_executable(&self, text: *const u8, len: usize) -> wasmtime::Result<()> {
        use rustix::mm::{MprotectFlags, mprotect};
        let flags = MprotectFlags::READ | MprotectFlags::EXEC;
        // SAFETY: wasmtime passes whole pages of a module's text, which nothing writes again.
        Ok(unsafe { mprotect(text.cast_mut().cast(), len, flags) }?)
    }

    /// Mapped code is about to be unmapped, and embedded code must not become writable.
    fn unpublish_executable(&self, _text: *const u8, _len: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}
