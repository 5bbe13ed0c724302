use std::io;

use cap_std::fs::Dir;
use sha2::{Digest, Sha256};

use crate::sys::{self, Contents};

/// Identifies what is at a path, by content: times and inodes miss edits and misjudge reverts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Absent,
    Present([u8; 32]),
    /// Something that no commit reads or writes, such as a folder.
    Other,
}

impl Version {
    pub fn file(bytes: &[u8]) -> Self {
        Self::hash(b"file", bytes)
    }

    pub fn link(target: &str) -> Self {
        Self::hash(b"link", target.as_bytes())
    }

    fn hash(kind: &[u8; 4], bytes: &[u8]) -> Self {
        Self::Present(Sha256::new_with_prefix(kind).chain_update(bytes).finalize().into())
    }

    pub fn on_disk(dir: &Dir, name: &str) -> io::Result<Self> {
        Ok(match sys::if_present(sys::read(dir, name))? {
            None => Self::Absent,
            Some(Contents::Regular(bytes, ..)) => Self::file(&bytes),
            Some(_) => sys::read_link(dir, name).map_or(Self::Other, |target| Self::link(&target)),
        })
    }
}
