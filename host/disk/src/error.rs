use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits::{MAX_DEPTH, MAX_FILE_SIZE, MAX_NAME, MAX_NEW_NAMES, MAX_PATH, PATIENCE};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Messages are complete, cause included. Paths are quoted and escaped, since they are untrusted.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the path {path:?} {problem}")]
    BadPath { path: String, problem: PathProblem },

    #[error("{path:?} does not exist in the package; check its spelling and letter case")]
    NotFound { path: String },

    #[error("{path:?} is not a folder, so nothing can be inside it; use another path")]
    NotAFolder { path: String },

    #[error("{path:?} is a folder; name a file")]
    IsAFolder { path: String },

    #[error("{path:?} is not a regular file; move it away or use another path")]
    NotRegular { path: PathBuf },

    #[error(
        "{path:?} passes through the symlink {link:?}, which leads out of the package; \
         replace the link with a copy of its target"
    )]
    LinkLeaves { path: String, link: String },

    #[error("{path:?} leads into a loop of symlinks; repair or remove them")]
    LinkLoop { path: String },

    #[error(
        "{path:?} is larger than the limit of {} MiB for one file; \
         split it or move it out of the package",
        MAX_FILE_SIZE >> 20
    )]
    TooLarge { path: String },

    #[error(
        "the run would make more than the limit of {MAX_NEW_NAMES} files and folders; \
         put several resources in each file"
    )]
    TooManyNames,

    #[error(
        "{path:?} and {other:?} differ only in letter case, so they would be one file on macOS \
         and Windows; rename one"
    )]
    CaseClash { path: String, other: String },

    #[error("the changes to {path:?} and {other:?} contradict each other; keep only one")]
    Clash { path: String, other: String },

    #[error(
        "{path:?} was edited, created or removed during the run, and is left as it is; run again"
    )]
    Edited { path: String },

    #[error("{path:?} already exists; remove it or choose another name")]
    Exists { path: PathBuf },

    #[error("{path:?} is given twice; keep only one")]
    Duplicate { path: String },

    #[error("the package exists only in memory, so there is no folder to write its changes to")]
    InMemory,

    #[error("{folder:?} was opened for reading only; open it for writing to commit")]
    ReadOnly { folder: PathBuf },

    #[error(
        "{folder:?} has been locked by another process for {} minutes; let it finish or stop it",
        PATIENCE.as_secs() / 60
    )]
    Busy { folder: PathBuf },

    #[error("stopped waiting for another process's lock on {folder:?}")]
    GaveUp { folder: PathBuf },

    #[error(
        "a run was interrupted while it wrote to {folder:?}, so only some files may have changed; \
         run `krmwasm run` there, in place, to repair it"
    )]
    Interrupted { folder: PathBuf },

    #[error(
        "{staging:?} was not made here by a run of yours, so it is not trusted; if it was copied \
         from an interrupted run, restore the package from version control; then delete it"
    )]
    ForeignJournal { staging: PathBuf },

    #[error(
        "an interrupted write can be neither completed nor undone, because {path:?} and other \
         files changed since; restore the package from version control, then delete {staging:?}"
    )]
    Tangled { path: String, staging: PathBuf },

    #[error("{cause}. Undoing the write failed too, so the next run will try again: {undo}")]
    NotUndone { cause: Box<Error>, undo: Box<Error> },

    #[error("cannot {action} {path:?}: {cause}{}", way_out(cause))]
    Io { action: &'static str, path: PathBuf, cause: Arc<io::Error> },
}

/// What is wrong with a path, whatever the disk holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathProblem {
    #[error("names no file; give one such as \"config/app.yaml\"")]
    Empty,
    #[error("is absolute; make it relative to the package")]
    Absolute,
    #[error("leaves the package; use a path inside it")]
    Leaves,
    #[error("has a backslash; separate folders with \"/\"")]
    Backslash,
    #[error("has a control character; remove it")]
    ControlCharacter,
    #[error("leads into .git, which is never read or written; use another path")]
    Git,
    #[error("has a name that krmwasm keeps for its own files; use another name")]
    Reserved,
    #[error("has a name that Windows cannot store; use another name")]
    NotOnWindows,
    #[error("is over the limit of {MAX_PATH} bytes, or {MAX_NAME} for one name; shorten it")]
    TooLong,
    #[error(
        "is nested past the limit of {MAX_DEPTH} folders; move it up, or list it in .krmignore"
    )]
    TooDeep,
}

impl PathProblem {
    pub(crate) fn at(self, path: &str) -> Error {
        const SHOWN: usize = 300;
        let path = match path.char_indices().nth(SHOWN) {
            Some((end, _)) => format!("{}...", &path[..end]),
            None => path.to_owned(),
        };
        Error::BadPath { path, problem: self }
    }
}

fn way_out(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        NotFound | NotADirectory => "; check the path",
        PermissionDenied => "; check the permissions on it and on its folder",
        StorageFull | QuotaExceeded => "; free some space and run again",
        ReadOnlyFilesystem => "; write the result elsewhere with -o",
        CrossesDevices | ResourceBusy => {
            "; mount the package as one folder, or write the result elsewhere with -o"
        }
        _ => "",
    }
}

/// Says what was being done, and to what, when an I/O call failed.
pub(crate) trait Doing<T> {
    fn doing(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io {
            action,
            path: path.as_ref().to_owned(),
            cause: Arc::new(cause),
        })
    }
}
