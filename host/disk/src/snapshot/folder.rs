//! The locked folder on the disk from which a snapshot loads. Nothing is remembered here.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use crate::error::Doing;
use crate::lock::{self, Waiting};
use crate::names::{STAGING, off_limits};
use crate::staging::recovery;
use crate::sys::{self, Contents};
use crate::{Access, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Dir,
    File,
    Symlink,
}

/// The names in one folder, in no order.
#[derive(Default)]
pub(super) struct Names {
    pub shown: Vec<(String, EntryKind)>,
    pub hidden: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Folder {
    pub dir: Dir,
    pub root: PathBuf,
    pub access: Access,
    _locks: Vec<File>,
}

impl Folder {
    pub(super) fn open(path: &Path, access: Access, waiting: Waiting) -> Result<Self> {
        let root = path.canonicalize().doing("open the folder", path)?;
        let dir =
            Dir::open_ambient_dir(&root, ambient_authority()).doing("open the folder", path)?;
        let _locks = lock::package(&root, access, waiting)?;
        recovery::settle_around(&root, access, waiting)?;
        Ok(Self { dir, root, access, _locks })
    }

    pub(super) fn list(&self, path: &str) -> Result<Names> {
        let path = if path.is_empty() { "." } else { path };
        let names = self.names(path).doing("list", path)?;
        if !names.hidden.iter().any(|name| name == STAGING) {
            return Ok(names);
        }
        // Nothing below a folder is seen before its listing, so this is early enough to deal
        // with a commit that was interrupted in a subpackage.
        let dir = self.dir.open_dir(path).doing("open", path)?;
        let folder = self.root.join(path).components().collect();
        recovery::settle(&dir, folder, "", self.access, Waiting::QUIETLY)?;
        self.names(path).doing("list", path)
    }

    pub(super) fn read(&self, path: &str) -> Result<Arc<[u8]>> {
        match sys::read(&self.dir, path).doing("read", path)? {
            Contents::Regular(bytes, ..) => Ok(bytes),
            Contents::TooLarge => Err(Error::TooLarge { path: path.into() }),
            Contents::Special => Err(Error::NotRegular { path: path.into() }),
        }
    }

    pub(super) fn size(&self, path: &str) -> Result<u64> {
        Ok(self.dir.symlink_metadata(path).doing("inspect", path)?.len())
    }

    pub(super) fn target(&self, path: &str) -> Result<String> {
        sys::read_link(&self.dir, path).doing("read the symlink", path)
    }

    fn names(&self, path: &str) -> io::Result<Names> {
        let mut names = Names::default();
        for item in self.dir.read_dir(path)? {
            let item = item?;
            let Ok(name) = item.file_name().into_string() else {
                continue;
            };
            let mut kind = kind_of(item.file_type()?);
            if kind.is_none() {
                // Some file systems list names without their types.
                kind =
                    sys::if_present(item.metadata())?.and_then(|found| kind_of(found.file_type()));
            }
            match kind {
                Some(kind) if off_limits(&name).is_none() => names.shown.push((name, kind)),
                _ => names.hidden.push(name),
            }
        }
        Ok(names)
    }
}

fn kind_of(file_type: cap_std::fs::FileType) -> Option<EntryKind> {
    if file_type.is_symlink() {
        Some(EntryKind::Symlink)
    } else if file_type.is_dir() {
        Some(EntryKind::Dir)
    } else {
        file_type.is_file().then_some(EntryKind::File)
    }
}
