//! The read-only file system: opening, metadata, and what one run has loaded.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use wasmtime_wasi::p1::types::{Errno, Filestat, Filetype, Oflags, Rights};
use wiggle::{GuestMemory, GuestPtr};

use super::Result;
use super::clock::START_OF_RUN;
use super::descriptors::filetype;
use super::listing::Listing;
use super::view::{Node, View};
use crate::stop::Deadline;
use crate::{Entry, Limit};

const MAX_PATH: u32 = 4096;

pub struct Files {
    view: View,
    contents: HashMap<String, Arc<[u8]>>,
    listings: HashMap<String, Listing>,
    loaded: u64,
    limit: u64,
    deadline: Deadline,
}

impl Files {
    pub fn new(view: View, limit: u64, deadline: Deadline) -> Self {
        Self {
            view,
            contents: HashMap::new(),
            listings: HashMap::new(),
            loaded: 0,
            limit,
            deadline,
        }
    }

    pub fn resolve(
        &self,
        memory: &GuestMemory<'_>,
        dir: &str,
        path: GuestPtr<str>,
        follow: bool,
    ) -> Result<Node> {
        self.deadline.check()?;
        if path.len() > MAX_PATH {
            return Err(Errno::Nametoolong.into());
        }
        Ok(self.view.resolve(dir, &memory.as_cow_str(path)?, follow)?)
    }

    pub fn contents(&mut self, file: &Node) -> Result<&[u8]> {
        Ok(match self.contents.entry(file.path.clone()) {
            Occupied(known) => known.into_mut(),
            Vacant(unknown) => {
                let loaded = self.loaded.saturating_add(file.size());
                if loaded > self.limit {
                    return Err(Limit::FileData(self.limit).into());
                }
                let contents = self.view.read(&file.path)?;
                self.loaded = loaded;
                unknown.insert(contents)
            }
        })
    }

    pub fn listing(&mut self, dir: &str) -> Result<&Listing> {
        let in_time = || -> Result<()> { Ok(self.deadline.check()?) };
        in_time()?;
        Ok(match self.listings.entry(dir.to_owned()) {
            Occupied(known) => known.into_mut(),
            Vacant(unknown) => unknown.insert(Listing::new(dir, &self.view.list(dir, in_time)?)),
        })
    }
}

/// Decides `path_open`, given what the path led to.
pub fn open(found: Result<Node>, flags: Oflags, rights: Rights) -> Result<Node> {
    if flags.contains(Oflags::CREAT) && is_missing(&found) {
        return Err(Errno::Rofs.into());
    }
    let node = found?;
    let writes = flags.contains(Oflags::TRUNC) || rights.contains(Rights::FD_WRITE);
    let refusal = match node.entry {
        _ if flags.contains(Oflags::CREAT | Oflags::EXCL) => Errno::Exist,
        Entry::Symlink { .. } => Errno::Loop,
        Entry::Dir if writes || flags.contains(Oflags::CREAT) => Errno::Isdir,
        Entry::File { .. } if flags.contains(Oflags::DIRECTORY) => Errno::Notdir,
        Entry::File { .. } if writes => Errno::Rofs,
        _ => return Ok(node),
    };
    Err(refusal.into())
}

pub fn is_missing(found: &Result<Node>) -> bool {
    matches!(found, Err(error) if error.downcast_ref() == Some(&Errno::Noent))
}

/// Depends on the guest's path alone. Never zero, which C libraries take for a deleted entry.
pub fn inode(path: &str) -> u64 {
    let digest: [u8; 32] = Sha256::digest(path).into();
    u64::from_le_bytes(std::array::from_fn(|i| digest[i])).max(1)
}

pub fn stat(node: &Node) -> Filestat {
    Filestat {
        dev: 1,
        ino: inode(&node.path),
        filetype: filetype(node.entry.kind()),
        ..stream_stat(0, node.size())
    }
}

pub fn stream_stat(ino: u64, size: u64) -> Filestat {
    Filestat {
        dev: 0,
        ino,
        filetype: Filetype::Unknown,
        nlink: 1,
        size,
        atim: START_OF_RUN,
        mtim: START_OF_RUN,
        ctim: START_OF_RUN,
    }
}
