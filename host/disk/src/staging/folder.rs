//! The folder that holds a commit's slots, its journal, and the lock that shows it to be alive.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, OpenOptions};

use super::journal::Journal;
use crate::error::Doing;
use crate::lock::{self, Waiting};
use crate::names::STAGING;
use crate::sys::{self, Contents};
use crate::{Error, Result, faults, flush, parallel};

const JOURNAL: &str = "journal";
const DRAFT: &str = "journal.draft";
const LOCK: &str = "lock";
const REMOVALS_PER_THREAD: usize = 64;
/// Ends the name of a slot's spare, which holds a file during an exchange in several moves.
pub(super) const SPARE: &str = ".spare";

pub(crate) struct Staging<'a> {
    pub package: &'a Dir,
    pub dir: Dir,
    pub path: PathBuf,
    lock: Option<File>,
}

pub(crate) struct Found {
    pub journal: Journal,
    pub is_trusted: bool,
}

impl<'a> Staging<'a> {
    pub fn create(package: &'a Dir, folder: &Path) -> Result<Self> {
        let path = folder.join(STAGING);
        match sys::create_private_dir(package, STAGING) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::ForeignJournal { staging: path });
            }
            created => created.doing("write to", folder)?,
        }
        let opened = package.open_dir_nofollow(STAGING).and_then(|dir| {
            let lock = sys::create(&dir, LOCK)?;
            Ok((dir, lock))
        });
        let (dir, lock) =
            opened.inspect_err(|_| drop(package.remove_dir(STAGING))).doing("write to", folder)?;
        lock::acquire(&lock, true, folder, Waiting::QUIETLY)?;
        Ok(Self { package, dir, path, lock: Some(lock) })
    }

    /// Opens a package's staging folder, if it has one, once no live commit is using it.
    pub fn open(
        package: &'a Dir,
        folder: &Path,
        to_write: bool,
        waiting: Waiting,
    ) -> Result<Option<Self>> {
        let path = folder.join(STAGING);
        let found = sys::if_present(package.symlink_metadata(STAGING)).doing("inspect", &path)?;
        if !found.is_some_and(|found| found.is_dir()) {
            return Ok(None);
        }
        let Some(dir) = sys::if_present(package.open_dir_nofollow(STAGING)).doing("open", &path)?
        else {
            return Ok(None);
        };
        let lock = sys::open(&dir, LOCK, OpenOptions::new().read(true).write(to_write)).ok();
        if let Some(lock) = &lock {
            lock::acquire(lock, to_write, folder, waiting)?;
        }
        Ok(Some(Self { package, dir, path, lock }))
    }

    /// The journal gets its name only when it and the `slots` that it speaks of are on the device.
    pub fn write_journal(&self, journal: &Journal, mut slots: flush::Batch) -> Result<()> {
        let write = || {
            let mut file = sys::create(&self.dir, DRAFT)?;
            let bytes = journal.encode(&self.seal(&file)?);
            if bytes.len() as u64 > crate::MAX_FILE_SIZE {
                return Err(ErrorKind::FileTooLarge.into());
            }
            faults::point("write")?;
            file.write_all(&bytes)?;
            slots.add_file(file)?;
            slots.finish(&self.dir)?;
            sys::rename(&self.dir, DRAFT, &self.dir, JOURNAL)
        };
        write().doing("write the journal in", &self.path)
    }

    /// Makes sure that the next run finds the journal, whatever happens from here on.
    pub fn flush_journal(&self) -> Result<()> {
        flush::folder(&self.dir)
            .and_then(|()| flush::folder(self.package))
            .doing("flush", &self.path)
    }

    pub fn read_journal(&self) -> Result<Option<Found>> {
        let contents = sys::if_present(sys::read(&self.dir, JOURNAL));
        let (bytes, file) = match contents {
            Ok(None) => return Ok(None),
            Ok(Some(Contents::Regular(bytes, file, _))) => (bytes, file),
            _ => return Err(self.foreign()),
        };
        let (journal, seal) = Journal::decode(&bytes).ok_or_else(|| self.foreign())?;
        let is_trusted = self.seal(&file).is_ok_and(|own| own == seal) && self.has_trusted_owner();
        Ok(Some(Found { journal, is_trusted }))
    }

    pub(super) fn remove_journal(&self) -> Result<()> {
        sys::remove(&self.dir, JOURNAL).doing("remove the journal from", &self.path)
    }

    /// Ties a journal to the very file that holds it, by facts that the file system assigns. No
    /// checkout, archive or copy can choose them, so a package cannot ship a journal that works.
    #[cfg(unix)]
    fn seal(&self, journal: &File) -> io::Result<String> {
        use std::os::unix::fs::MetadataExt;
        let journal = journal.metadata()?;
        let time = match journal.created() {
            Ok(born) => nanoseconds(born),
            Err(_) => {
                // Nothing touches the lock once it is made, so its change time stands in.
                let lock = self.lock.as_ref().ok_or(ErrorKind::NotFound)?.metadata()?;
                format!("{}.{}", lock.ctime(), lock.ctime_nsec())
            }
        };
        Ok(format!("{} {time}", journal.ino()))
    }

    #[cfg(not(unix))]
    fn seal(&self, journal: &File) -> io::Result<String> {
        let journal = cap_std::fs::Metadata::from_file(journal)?;
        let index = cap_fs_ext::MetadataExt::ino(&journal);
        Ok(format!("{index} {}", nanoseconds(journal.created()?.into_std())))
    }

    /// Any user can seal a journal in a shared folder such as `/tmp`.
    #[cfg(unix)]
    fn has_trusted_owner(&self) -> bool {
        let owner =
            |dir: &Dir| dir.dir_metadata().ok().map(|found| cap_std::fs::MetadataExt::uid(&found));
        let trusted = [Some(0), Some(rustix::process::geteuid().as_raw()), owner(self.package)];
        owner(&self.dir).is_some_and(|user| trusted.contains(&Some(user)))
    }

    #[cfg(not(unix))]
    fn has_trusted_owner(&self) -> bool {
        true
    }

    pub fn foreign(&self) -> Error {
        Error::ForeignJournal { staging: self.path.clone() }
    }

    /// Removes a folder whose journal is gone, unless it holds a name that no commit makes.
    pub fn remove(self) -> Result<()> {
        let mut names = Vec::new();
        for item in self.dir.entries().doing("list", &self.path)? {
            let name = item.doing("list", &self.path)?.file_name().into_string();
            names.push(name.ok().filter(|name| is_own(name)).ok_or_else(|| self.foreign())?);
        }
        // The lock goes last: while it has its name, other runs wait for it.
        names.retain(|name| name != LOCK);
        // A journal that came back after a power loss would need its slots.
        flush::folder(&self.dir)
            .and_then(|()| {
                parallel::for_each(&names, REMOVALS_PER_THREAD, |name| sys::remove(&self.dir, name))
            })
            .and_then(|()| sys::remove(&self.dir, LOCK))
            .doing("clear", &self.path)?;
        drop((self.dir, self.lock));
        faults::point("remove folder")
            .and_then(|()| sys::if_present(self.package.remove_dir(STAGING)))
            .doing("remove", &self.path)?;
        Ok(())
    }
}

fn is_own(name: &str) -> bool {
    let slot = name.strip_suffix(SPARE).unwrap_or(name);
    name == LOCK || name == DRAFT || slot.parse::<usize>().is_ok()
}

fn nanoseconds(time: SystemTime) -> String {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().to_string()
}
