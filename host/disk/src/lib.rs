//! Reads a package folder as a [`Snapshot`] and applies a [`ChangeSet`] to it, all or nothing.
//!
//! Paths inside a package are relative, `/`-separated strings; `""` is the package itself.
//!
//! ```
//! use krmwasm_disk::{ChangeSet, Snapshot, commit};
//! # let folder = tempfile::tempdir()?;
//! # std::fs::write(folder.path().join("old.yaml"), "a: 1\n")?;
//!
//! let snapshot = Snapshot::open_for_writing(&folder)?;
//! let mut changes = ChangeSet::new();
//! changes.write("config/new.yaml", &*snapshot.read("old.yaml")?);
//! changes.delete("old.yaml");
//! commit(&snapshot, changes)?;
//! # assert!(folder.path().join("config/new.yaml").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod commit;
mod error;
mod faults;
mod flush;
mod limits;
mod lock;
mod names;
mod new_names;
mod output;
mod parallel;
mod plan;
mod snapshot;
mod staging;
#[cfg(target_os = "linux")]
mod syncfs;
mod sys;
#[cfg(test)]
#[cfg(unix)]
mod tests;

pub use changes::{Change, ChangeSet};
pub use commit::commit;
pub use error::{Error, PathProblem, Result};
pub use limits::MAX_FILE_SIZE;
pub use lock::Access;
pub use names::check_path;
pub use output::{write_atomically, write_new_dir};
pub use snapshot::{Entry, EntryKind, Kind, Snapshot};
