//! The library's front door.

mod build;
mod deliver;
mod job;
mod request;

pub use request::{BuildOptions, Input, Output, Request, Save, Work};

pub(crate) use job::{Job, Loaded, path_within};

use crate::report::Report;
use crate::resolve::{Library, Options};

/// Runs requests, from any number of threads at once.
///
/// It keeps the WebAssembly engine, registry logins, and the 64 modules that it used last (up to
/// 256 MiB of wasm). It keeps no result, and no failure that may pass, so each request sees its files
/// and functions as they are then. Work is shared out on the current [rayon](https://docs.rs/rayon)
/// pool.
pub struct Engine {
    pub(crate) library: Library,
}

impl Engine {
    /// Does no work until the first request.
    pub fn new(options: Options) -> Self {
        Self { library: Library::new(options) }
    }

    /// Runs a request to its end. See [`Report::failure`] for whether it passed.
    pub fn run(&self, request: &Request<'_>) -> Report {
        self.job(request).run(|_| Ok(()))
    }

    pub(crate) fn job<'a>(&'a self, request: &'a Request<'a>) -> Job<'a> {
        Job { library: &self.library, request, is_traced: false }
    }
}
