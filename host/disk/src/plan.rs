//! The check that turns a change set into edits of real files.

use std::collections::HashMap;

use crate::new_names::NewNames;
use crate::snapshot::Last;
use crate::staging::Version;
use crate::{Change, ChangeSet, Error, MAX_FILE_SIZE, Result, Snapshot, check_path};

/// A change at its real path, with what the snapshot holds there.
pub(crate) struct Edit<'a> {
    pub path: String,
    pub old: Version,
    pub new: Option<&'a [u8]>,
}

pub(crate) struct Plan<'a> {
    pub edits: Vec<Edit<'a>>,
    /// Folders to make, each after its parent.
    pub folders: Vec<String>,
}

impl Snapshot {
    /// Refuses whatever [`commit`](crate::commit()) would refuse in the package as it was seen.
    pub fn check(&self, changes: &ChangeSet) -> Result<()> {
        self.plan(changes).map(drop)
    }

    pub(crate) fn plan<'a>(&self, changes: &'a ChangeSet) -> Result<Plan<'a>> {
        let mut asked_for = HashMap::new();
        let mut names = NewNames::default();
        let mut edits = Vec::new();
        for (asked, change) in changes {
            let edit = self.edit(asked, change)?;
            if let Some((other, new)) = asked_for.insert(edit.path.clone(), (asked, edit.new)) {
                if new == edit.new {
                    continue;
                }
                return Err(Error::Clash { path: asked.clone(), other: other.clone() });
            }
            if edit.old == Version::Absent && edit.new.is_some() {
                names.add(&edit.path, Some(self))?;
            }
            edits.push(edit);
        }
        Ok(Plan { edits, folders: names.folders })
    }

    fn edit<'a>(&self, asked: &str, change: &'a Change) -> Result<Edit<'a>> {
        let (new, last) = match change {
            Change::Write(bytes) if bytes.len() as u64 > MAX_FILE_SIZE => {
                return Err(Error::TooLarge { path: asked.into() });
            }
            Change::Write(bytes) => (Some(bytes.as_slice()), Last::Follow),
            Change::Delete => (None, Last::Keep),
        };
        // A file that exists keeps its name, even one that no function could give a new file.
        let mut place = self.walk(asked, last)?;
        if place.entry.is_none() || place.path != asked {
            place = self.walk(&check_path(asked)?, last)?;
        }
        let path = place.path;
        let old = match place.entry {
            None => check_path(&path).map(|_| Version::Absent)?,
            Some(entry) => match entry.target(&self.source, &path)? {
                Some(target) => Version::link(target),
                None => Version::file(&entry.bytes(&self.source, &path)?),
            },
        };
        Ok(Edit { path, old, new })
    }
}
