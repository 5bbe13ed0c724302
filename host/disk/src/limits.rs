//! Caps on what a package or a run may ask for. `docs/limits.md` lists them.

use std::time::Duration;

/// The largest file that is read or written, in bytes.
pub const MAX_FILE_SIZE: u64 = 256 << 20;
/// Files and folders that one run may make.
pub(crate) const MAX_NEW_NAMES: usize = 250_000;

pub(crate) const MAX_NAME: usize = 255;
pub(crate) const MAX_PATH: usize = 4095;
/// Folders above a file. Work on a path, and recursion over subpackages, grow with it.
pub(crate) const MAX_DEPTH: usize = 100;

/// How long to wait for another process's lock.
pub(crate) const PATIENCE: Duration = Duration::from_secs(600);
