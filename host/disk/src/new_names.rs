//! Collisions among the names that a write would make.

use std::collections::{HashMap, HashSet};

use crate::limits::MAX_NEW_NAMES;
use crate::names::{fold, folders_above, join, split};
use crate::snapshot::Last;
use crate::{Error, Result, Snapshot};

/// Keeps new files and folders from colliding with each other and with what exists.
#[derive(Default)]
pub(crate) struct NewNames {
    /// By folded path.
    taken: HashMap<String, (String, Holder)>,
    /// The existing folders whose names are in `taken`.
    listed: HashSet<String>,
    files: usize,
    pub folders: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Existing,
    NewFile,
    NewFolder,
}

impl NewNames {
    pub fn add(&mut self, file: &str, snapshot: Option<&Snapshot>) -> Result<()> {
        let mut inside = snapshot;
        for path in folders_above(file).chain([file]) {
            if let Some(snapshot) = inside {
                if snapshot.walk(path, Last::Keep)?.entry.is_some() {
                    continue;
                }
                self.note_existing(snapshot, split(path).0)?;
                inside = None;
            }
            let holder = if path == file { Holder::NewFile } else { Holder::NewFolder };
            self.claim(path, holder, file)?;
        }
        self.files += 1;
        if self.files + self.folders.len() > MAX_NEW_NAMES {
            return Err(Error::TooManyNames);
        }
        Ok(())
    }

    fn note_existing(&mut self, snapshot: &Snapshot, folder: &str) -> Result<()> {
        if self.listed.insert(folder.to_owned()) {
            let shown = snapshot.list(folder)?.iter().map(|entry| &entry.name);
            for name in shown.chain(snapshot.hidden(folder)?) {
                let path = join(folder, name);
                self.taken.insert(fold(&path), (path, Holder::Existing));
            }
        }
        Ok(())
    }

    fn claim(&mut self, path: &str, holder: Holder, file: &str) -> Result<()> {
        match self.taken.insert(fold(path), (path.to_owned(), holder)) {
            None if holder == Holder::NewFolder => self.folders.push(path.to_owned()),
            None => {}
            Some((other, _)) if other != path => {
                return Err(Error::CaseClash { path: path.into(), other });
            }
            // The snapshot does not show it, so it is special.
            Some((other, Holder::Existing)) => {
                return Err(Error::NotRegular { path: other.into() });
            }
            Some((_, Holder::NewFolder)) if holder == Holder::NewFolder => {}
            Some((other, _)) => {
                return Err(Error::Clash { path: file.into(), other });
            }
        }
        Ok(())
    }
}
