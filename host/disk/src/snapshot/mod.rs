//! A read-only view of a folder in which whatever has been seen once stays the same.

mod entry;
mod folder;
mod memory;
mod source;
mod walk;

use std::path::Path;
use std::sync::Arc;

pub use entry::{Entry, Kind};
pub use folder::EntryKind;
pub(crate) use folder::Folder;
use memory::Memory;
use source::Source;
pub(crate) use walk::{Last, Place};

use crate::lock::Waiting;
use crate::{Access, Error, Result};

/// A folder's files, loaded on first use and then fixed. It holds the folder's lock until dropped.
///
/// It never shows `.git`, special files, names that are not UTF-8, or a commit's own files.
#[derive(Debug)]
pub struct Snapshot {
    pub(crate) source: Source,
    tree: Entry,
}

impl Snapshot {
    /// Opens with [`Access::Read`].
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(dir, Access::Read, |_| {})
    }

    /// Opens with [`Access::Write`].
    pub fn open_for_writing(dir: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(dir, Access::Write, |_| {})
    }

    /// Calls `on_wait` with a folder's path before it waits for another process's lock on it.
    pub fn open_with(
        dir: impl AsRef<Path>,
        access: Access,
        on_wait: impl Fn(&Path),
    ) -> Result<Self> {
        Self::open_until(dir, access, on_wait, || true)
    }

    /// As [`Self::open_with`], but asks `keep_waiting` every few milliseconds while it waits, and
    /// fails with [`Error::GaveUp`] once that says no.
    pub fn open_until(
        dir: impl AsRef<Path>,
        access: Access,
        on_wait: impl Fn(&Path),
        keep_waiting: impl Fn() -> bool,
    ) -> Result<Self> {
        let waiting = Waiting { on_wait: &on_wait, keep_waiting: &keep_waiting };
        let folder = Folder::open(dir.as_ref(), access, waiting)?;
        let snapshot = Self::of(Source::Folder(folder));
        snapshot.list("")?;
        Ok(snapshot)
    }

    /// A package of these files, by path, that touches no disk and so takes no commit.
    pub fn in_memory(files: impl IntoIterator<Item = (String, Arc<[u8]>)>) -> Result<Self> {
        Ok(Self::of(Source::Memory(Memory::new(files)?)))
    }

    fn of(source: Source) -> Self {
        Self { source, tree: Entry::new(String::new(), EntryKind::Dir) }
    }

    /// The folder's absolute path, free of symlinks. `None` for a package in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.on_disk().map(|folder| folder.root.as_path())
    }

    /// As [`Self::folder`], but the empty path for a package in memory.
    pub fn root(&self) -> &Path {
        self.folder().unwrap_or(Path::new(""))
    }

    pub(crate) fn on_disk(&self) -> Option<&Folder> {
        match &self.source {
            Source::Folder(folder) => Some(folder),
            Source::Memory(_) => None,
        }
    }

    /// A folder's entries, sorted by name. Follows symlinks that stay inside.
    pub fn list(&self, dir: &str) -> Result<&[Entry]> {
        let (path, entry) = self.find(dir, Last::Follow)?;
        Ok(&entry.listing(&self.source, &path)?.entries)
    }

    /// What is at `path`. A symlink at its last name is not followed.
    pub fn kind(&self, path: &str) -> Result<Kind> {
        let (path, entry) = self.find(path, Last::Keep)?;
        entry.describe(&self.source, &path)
    }

    /// A file's bytes. Follows symlinks that stay inside.
    pub fn read(&self, path: &str) -> Result<Arc<[u8]>> {
        let (path, entry) = self.find(path, Last::Follow)?;
        entry.bytes(&self.source, &path)
    }

    /// The path, free of `.`, `..` and symlinks, of an existing file or folder.
    pub fn resolve(&self, path: &str) -> Result<String> {
        Ok(self.find(path, Last::Follow)?.0)
    }

    pub(crate) fn walk(&self, path: &str, last: Last) -> Result<Place<'_>> {
        self.tree.walk(&self.source, path, last)
    }

    fn find(&self, path: &str, last: Last) -> Result<(String, &Entry)> {
        let place = self.walk(path, last)?;
        let entry = place.entry.ok_or_else(|| Error::NotFound { path: path.into() })?;
        Ok((place.path, entry))
    }

    /// The names in a folder that exist but are not shown.
    pub(crate) fn hidden(&self, dir: &str) -> Result<&[String]> {
        let (path, entry) = self.find(dir, Last::Follow)?;
        Ok(&entry.listing(&self.source, &path)?.hidden)
    }
}
