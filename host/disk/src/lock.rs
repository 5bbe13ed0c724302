//! Advisory locks on folders, which leave no file behind and end with the process.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::limits::PATIENCE;
use crate::{Error, Result};

/// What a run will do with a folder, which decides how it is locked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Shares the folder with other readers. An interrupted commit is an error.
    Read,
    /// Has the folder, and all below it, to itself. An interrupted commit is repaired.
    Write,
    /// As `Read`, but takes no lock. For a run's further folders, such as mounts: they may overlap
    /// the package, and the run would wait for itself.
    Unlocked,
}

/// What to do about a lock that another process holds.
#[derive(Clone, Copy)]
pub(crate) struct Waiting<'a> {
    pub on_wait: &'a dyn Fn(&Path),
    pub keep_waiting: &'a dyn Fn() -> bool,
}

impl Waiting<'_> {
    pub const QUIETLY: Self = Self { on_wait: &|_| {}, keep_waiting: &|| true };
}

/// Locks a package, and shares the locks of the folders above it, so that a run that writes to an
/// enclosing package excludes this one. Locking from the top down rules out deadlock.
pub(crate) fn package(root: &Path, access: Access, waiting: Waiting) -> Result<Vec<File>> {
    if access == Access::Unlocked {
        return Ok(Vec::new());
    }
    let folders: Vec<_> = root.ancestors().collect();
    let mut held = Vec::new();
    for folder in folders.into_iter().rev() {
        // Windows opens no folder this way, and a folder above the package may be unreadable.
        let Ok(file) = File::open(folder) else {
            continue;
        };
        let exclusive = access == Access::Write && folder == root;
        acquire(&file, exclusive, folder, waiting)?;
        held.push(file);
    }
    Ok(held)
}

pub(crate) fn acquire(file: &File, exclusive: bool, folder: &Path, waiting: Waiting) -> Result<()> {
    let attempt = if exclusive { File::try_lock } else { File::try_lock_shared };
    // Where the file system has no locks, a commit still refuses files that changed under it.
    let is_taken = || matches!(attempt(file), Err(TryLockError::WouldBlock));
    if !is_taken() {
        return Ok(());
    }
    (waiting.on_wait)(folder);
    let start = Instant::now();
    while is_taken() {
        if !(waiting.keep_waiting)() {
            return Err(Error::GaveUp { folder: folder.into() });
        }
        if start.elapsed() > PATIENCE {
            return Err(Error::Busy { folder: folder.into() });
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}
