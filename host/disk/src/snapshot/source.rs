//! Where a snapshot's contents come from. Paths here have been through the walk.

use std::sync::Arc;

use super::folder::{Folder, Names};
use super::memory::Memory;
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) enum Source {
    Folder(Folder),
    Memory(Memory),
}

impl Source {
    pub(super) fn list(&self, path: &str) -> Result<Names> {
        match self {
            Self::Folder(folder) => folder.list(path),
            Self::Memory(memory) => Ok(memory.list(path)),
        }
    }

    pub(super) fn read(&self, path: &str) -> Result<Arc<[u8]>> {
        match self {
            Self::Folder(folder) => folder.read(path),
            Self::Memory(memory) => memory.read(path),
        }
    }

    pub(super) fn size(&self, path: &str) -> Result<u64> {
        match self {
            Self::Folder(folder) => folder.size(path),
            Self::Memory(memory) => memory.size(path),
        }
    }

    pub(super) fn target(&self, path: &str) -> Result<String> {
        match self {
            Self::Folder(folder) => folder.target(path),
            Self::Memory(_) => Err(Error::NotFound { path: path.into() }),
        }
    }
}
