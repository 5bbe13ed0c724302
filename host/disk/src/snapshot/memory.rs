//! Files that exist only in memory, arranged in folders.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::folder::{EntryKind, Names};
use crate::names::{folders_above, split};
use crate::{Error, MAX_FILE_SIZE, Result, check_path};

#[derive(Debug, Default)]
pub(crate) struct Memory {
    files: HashMap<String, Arc<[u8]>>,
    listings: HashMap<String, Vec<(String, EntryKind)>>,
}

impl Memory {
    pub(super) fn new(files: impl IntoIterator<Item = (String, Arc<[u8]>)>) -> Result<Self> {
        let mut memory = Self::default();
        let mut folders = HashSet::new();
        for (path, bytes) in files {
            let path = check_path(&path)?;
            for folder in folders_above(&path) {
                if memory.files.contains_key(folder) {
                    return Err(Error::NotAFolder { path: folder.into() });
                }
                if folders.insert(folder.to_owned()) {
                    memory.show(folder, EntryKind::Dir);
                }
            }
            if folders.contains(&path) {
                return Err(Error::NotAFolder { path });
            }
            if memory.files.contains_key(&path) {
                return Err(Error::Duplicate { path });
            }
            memory.show(&path, EntryKind::File);
            memory.files.insert(path, bytes);
        }
        Ok(memory)
    }

    fn show(&mut self, path: &str, kind: EntryKind) {
        let (folder, name) = split(path);
        self.listings.entry(folder.to_owned()).or_default().push((name.to_owned(), kind));
    }

    pub(super) fn list(&self, path: &str) -> Names {
        Names { shown: self.listings.get(path).cloned().unwrap_or_default(), hidden: Vec::new() }
    }

    pub(super) fn read(&self, path: &str) -> Result<Arc<[u8]>> {
        if self.size(path)? > MAX_FILE_SIZE {
            return Err(Error::TooLarge { path: path.into() });
        }
        self.file(path).cloned()
    }

    pub(super) fn size(&self, path: &str) -> Result<u64> {
        Ok(self.file(path)?.len() as u64)
    }

    fn file(&self, path: &str) -> Result<&Arc<[u8]>> {
        self.files.get(path).ok_or_else(|| Error::NotFound { path: path.into() })
    }
}
