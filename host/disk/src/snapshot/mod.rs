//! A read-only view of a folder in which whatever has been seen once stays the same.

mod entry;
mod folder;
mod walk;

use std::path::Path;
use std::sync::Arc;

pub use entry::{Entry, Kind};
pub use folder::EntryKind;
pub(crate) use folder::Folder;
pub(crate) use walk::{Last, Place};

use crate::{Access, Error, Result};

/// A folder's files, loaded on first use and then fixed. It holds the folder's lock until dropped.
///
/// It never shows `.git`, special files, names that are not UTF-8, or a commit's own files.
#[derive(Debug)]
pub struct Snapshot {
    pub(crate) folder: Folder,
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
        let folder = Folder::open(dir.as_ref(), access, &on_wait)?;
        let snapshot = Self { folder, tree: Entry::new(String::new(), EntryKind::Dir) };
        snapshot.list("")?;
        Ok(snapshot)
    }

    /// The folder's absolute path, free of symlinks.
    pub fn root(&self) -> &Path {
        &self.folder.root
    }

    /// A folder's entries, sorted by name. Follows symlinks that stay inside.
    pub fn list(&self, dir: &str) -> Result<&[Entry]> {
        let (path, entry) = self.find(dir, Last::Follow)?;
        Ok(&entry.listing(&self.folder, &path)?.entries)
    }

    /// What is at `path`. A symlink at its last name is not followed.
    pub fn kind(&self, path: &str) -> Result<Kind> {
        let (path, entry) = self.find(path, Last::Keep)?;
        entry.describe(&self.folder, &path)
    }

    /// A file's bytes. Follows symlinks that stay inside.
    pub fn read(&self, path: &str) -> Result<Arc<[u8]>> {
        let (path, entry) = self.find(path, Last::Follow)?;
        entry.bytes(&self.folder, &path)
    }

    /// The path, free of `.`, `..` and symlinks, of an existing file or folder.
    pub fn resolve(&self, path: &str) -> Result<String> {
        Ok(self.find(path, Last::Follow)?.0)
    }

    pub(crate) fn walk(&self, path: &str, last: Last) -> Result<Place<'_>> {
        self.tree.walk(&self.folder, path, last)
    }

    fn find(&self, path: &str, last: Last) -> Result<(String, &Entry)> {
        let place = self.walk(path, last)?;
        let entry = place.entry.ok_or_else(|| Error::NotFound { path: path.into() })?;
        Ok((place.path, entry))
    }

    /// The names in a folder that exist but are not shown.
    pub(crate) fn hidden(&self, dir: &str) -> Result<&[String]> {
        let (path, entry) = self.find(dir, Last::Follow)?;
        Ok(&entry.listing(&self.folder, &path)?.hidden)
    }
}
