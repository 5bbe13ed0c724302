//! One node of a snapshot, and the loading of what it holds.

use std::sync::{Arc, OnceLock};

use super::folder::{EntryKind, Names};
use super::source::Source;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Dir,
    File {
        size: u64,
    },
    /// The target is as the link spells it, so it may be absolute or lead outside.
    Symlink {
        target: String,
    },
}

/// A name in a source.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
    listing: Lazy<Listing>,
    bytes: Lazy<Arc<[u8]>>,
    size: Lazy<u64>,
    target: Lazy<String>,
}

#[derive(Debug, Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    pub hidden: Vec<String>,
}

/// Failures are kept too, so that each step of a run gets the same answer.
type Lazy<T> = OnceLock<Result<T, Box<Error>>>;

fn once<T>(cell: &Lazy<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    let loaded = cell.get_or_init(|| load().map_err(Box::new));
    loaded.as_ref().map_err(|error| Error::clone(error))
}

impl Entry {
    pub(super) fn new(name: String, kind: EntryKind) -> Self {
        Self {
            name,
            kind,
            listing: OnceLock::new(),
            bytes: OnceLock::new(),
            size: OnceLock::new(),
            target: OnceLock::new(),
        }
    }

    pub(super) fn listing(&self, source: &Source, path: &str) -> Result<&Listing> {
        if self.kind != EntryKind::Dir {
            return Err(Error::NotAFolder { path: path.into() });
        }
        once(&self.listing, || {
            let Names { mut shown, hidden } = source.list(path)?;
            shown.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
            let entries = shown.into_iter().map(|(name, kind)| Self::new(name, kind)).collect();
            Ok(Listing { entries, hidden })
        })
    }

    pub(crate) fn bytes(&self, source: &Source, path: &str) -> Result<Arc<[u8]>> {
        if self.kind == EntryKind::Dir {
            return Err(Error::IsAFolder { path: path.into() });
        }
        once(&self.bytes, || source.read(path)).cloned()
    }

    pub(crate) fn target(&self, source: &Source, path: &str) -> Result<&String> {
        once(&self.target, || source.target(path))
    }

    pub(super) fn describe(&self, source: &Source, path: &str) -> Result<Kind> {
        Ok(match self.kind {
            EntryKind::Dir => Kind::Dir,
            EntryKind::File => Kind::File {
                size: match self.bytes.get() {
                    Some(Ok(bytes)) => bytes.len() as u64,
                    _ => *once(&self.size, || source.size(path))?,
                },
            },
            EntryKind::Symlink => Kind::Symlink { target: self.target(source, path)?.clone() },
        })
    }
}
