//! The moves between a package and its slots. None follows a symlink.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};

use cap_fs_ext::DirExt;
use cap_std::fs::Dir;

use super::folder::{SPARE, Staging};
use super::journal::Journal;
use super::version::Version;
use crate::error::Doing;
use crate::names::split;
use crate::sys::{self, Contents, Rename};
use crate::{Error, Result, faults, flush};

pub(crate) struct Swapper<'a> {
    staging: &'a Staging<'a>,
    /// The folder used last: paths come in sorted order.
    open: Option<(String, Dir)>,
}

impl<'a> Swapper<'a> {
    pub fn new(staging: &'a Staging<'a>) -> Self {
        Self { staging, open: None }
    }

    /// Opens the folder that holds `path`, and returns it with the name inside it.
    fn locate<'p>(&mut self, path: &'p str) -> io::Result<(&Dir, &'p str)> {
        let (folder, name) = split(path);
        let last = self.open.take();
        if folder.is_empty() {
            return Ok((self.staging.package, name));
        }
        let open = match last {
            Some(open) if open.0 == folder => open,
            _ => {
                let mut dir = self.staging.package.try_clone()?;
                for name in folder.split('/') {
                    dir = dir.open_dir_nofollow(name)?;
                }
                (folder.to_owned(), dir)
            }
        };
        Ok((&self.open.insert(open).1, name))
    }

    pub fn create_folders(&mut self, folders: &[String]) -> Result<()> {
        for folder in folders {
            let created = faults::point("create folder")
                .and_then(|()| self.locate(folder))
                .and_then(|(dir, name)| dir.create_dir(name));
            match created {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => created.doing("create", folder)?,
            }
        }
        Ok(())
    }

    /// A folder that somebody has put a file in stays.
    pub fn remove_empty_folders(&mut self, folders: &[String]) {
        for folder in folders.iter().rev() {
            let _ = self.locate(folder).and_then(|(dir, name)| dir.remove_dir(name));
        }
    }

    /// Makes the moves final: flushes each folder that had a part in them, then removes the journal.
    pub fn finish(mut self, journal: &Journal) -> Result<()> {
        let paths = journal.folders.iter().chain(journal.records.iter().map(|record| &record.path));
        let one_path_per_folder: BTreeMap<_, _> = paths.map(|path| (split(path).0, path)).collect();
        let mut folders = flush::Batch::default();
        for path in one_path_per_folder.into_values() {
            match self.locate(path) {
                // An undone commit has removed the folders that it made.
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                found => found.and_then(|(dir, _)| folders.add_folder(dir)).doing("flush", path)?,
            }
        }
        folders.finish(&self.staging.dir).doing("flush", &self.staging.path)?;
        self.staging.remove_journal()
    }

    pub fn in_package(&mut self, path: &str) -> Result<Version> {
        match self.locate(path) {
            Ok((dir, name)) => Version::on_disk(dir, name),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Version::Absent),
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(Version::Other),
            Err(error) => Err(error),
        }
        .doing("read", path)
    }

    /// Also tidies up after an exchange that stopped between its moves.
    pub fn in_slot(&self, slot: usize) -> Result<Version> {
        let (dir, slot) = (&self.staging.dir, slot.to_string());
        let spare = format!("{slot}{SPARE}");
        let look = || match Version::on_disk(dir, &slot)? {
            Version::Absent => {
                sys::if_present(sys::rename(dir, &spare, dir, &slot))?;
                Version::on_disk(dir, &slot)
            }
            version => sys::remove(dir, &spare).map(|()| version),
        };
        look().doing("read", self.staging.path.join(&slot))
    }

    /// Takes `outgoing` from `path` into the slot, and `incoming` the other way.
    ///
    /// What came out is checked after the move, when no editor can replace it any more, and is put
    /// back if it is not `outgoing`.
    pub fn swap(
        &mut self,
        slot: usize,
        path: &str,
        outgoing: Version,
        incoming: Version,
    ) -> Result<()> {
        let (slots, slot) = (&self.staging.dir, slot.to_string());
        let swapped = self.locate(path).and_then(|(dir, name)| {
            let trade = |outgoing, incoming| match (outgoing, incoming) {
                (Version::Absent, _) => {
                    sys::rename_to_new(slots, slot.as_ref(), dir, name.as_ref())
                }
                (_, Version::Absent) => sys::rename(dir, name, slots, &slot),
                _ => exchange(slots, &slot, dir, name),
            };
            trade(outgoing, incoming)?;
            if outgoing == Version::Absent || Version::on_disk(slots, &slot).ok() == Some(outgoing)
            {
                return Ok(true);
            }
            trade(incoming, outgoing).map(|()| false)
        });
        let is_edit = |kind| {
            matches!(
                kind,
                ErrorKind::NotFound | ErrorKind::AlreadyExists | ErrorKind::NotADirectory
            )
        };
        match swapped {
            Ok(true) => Ok(()),
            Err(error) if !is_edit(error.kind()) => Err(error).doing("write", path),
            _ => Err(Error::Edited { path: path.into() }),
        }
    }
}

/// At every moment `name` holds one whole file or the other.
fn exchange(slots: &Dir, slot: &str, dir: &Dir, name: &str) -> io::Result<()> {
    if sys::try_rename(Rename::Exchange, slots, slot.as_ref(), dir, name.as_ref())? {
        return Ok(());
    }
    let spare = format!("{slot}{SPARE}");
    let linked = faults::point("link").and_then(|()| dir.hard_link(name, slots, &spare));
    if let Err(refusal) = linked {
        // FAT and some shared folders have no hard links either.
        let Contents::Regular(bytes, _, metadata) = sys::read(dir, name)? else {
            return Err(refusal);
        };
        let mut copy = sys::create(slots, &spare)?;
        copy.write_all(&bytes)?;
        sys::inherit(&copy, &metadata)?;
        flush::file(&copy)?;
    }
    flush::folder(slots)?;
    sys::rename(slots, slot, dir, name)?;
    sys::rename(slots, &spare, slots, slot)
}
