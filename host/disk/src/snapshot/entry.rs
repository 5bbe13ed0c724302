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
    content: Content,
}

/// Most entries are files, so the others keep their cells in a box.
#[derive(Debug)]
enum Content {
    Dir(Box<Lazy<Listing>>),
    File { bytes: Lazy<Arc<[u8]>>, size: Lazy<u64> },
    Symlink(Box<Lazy<String>>),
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
        let content = match kind {
            EntryKind::Dir => Content::Dir(Box::default()),
            EntryKind::File => Content::File { bytes: Lazy::new(), size: Lazy::new() },
            EntryKind::Symlink => Content::Symlink(Box::default()),
        };
        Self { name, kind, content }
    }

    pub(super) fn listing(&self, source: &Source, path: &str) -> Result<&Listing> {
        let Content::Dir(listing) = &self.content else {
            return Err(Error::NotAFolder { path: path.into() });
        };
        once(listing, || {
            let Names { mut shown, hidden } = source.list(path)?;
            shown.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
            let entries = shown.into_iter().map(|(name, kind)| Self::new(name, kind)).collect();
            Ok(Listing { entries, hidden })
        })
    }

    pub(crate) fn bytes(&self, source: &Source, path: &str) -> Result<Arc<[u8]>> {
        match &self.content {
            Content::File { bytes, .. } => once(bytes, || source.read(path)).cloned(),
            Content::Dir(_) => Err(Error::IsAFolder { path: path.into() }),
            Content::Symlink(_) => Err(Error::NotRegular { path: path.into() }),
        }
    }

    /// `None` unless this is a symlink.
    pub(crate) fn target(&self, source: &Source, path: &str) -> Result<Option<&String>> {
        match &self.content {
            Content::Symlink(target) => once(target, || source.target(path)).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn describe(&self, source: &Source, path: &str) -> Result<Kind> {
        Ok(match &self.content {
            Content::Dir(_) => Kind::Dir,
            Content::File { bytes, size } => match bytes.get() {
                Some(Ok(bytes)) => Kind::File { size: bytes.len() as u64 },
                _ => Kind::File { size: *once(size, || source.size(path))? },
            },
            Content::Symlink(target) => {
                Kind::Symlink { target: once(target, || source.target(path))?.clone() }
            }
        })
    }
}
