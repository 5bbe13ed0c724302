//! Gets files and folders from the system's cache to the device.

use std::fs::File;
use std::io::{self, ErrorKind};

use cap_std::fs::Dir;

use crate::{faults, parallel, sys};

/// Files held open at once.
const BATCH: usize = 48;
const FILES_PER_THREAD: usize = 6;

/// Flushes many files and folders of one file system, so that they share the device's round trips.
#[derive(Default)]
pub(crate) struct Batch {
    pending: Vec<File>,
    /// Set once it is decided to flush this file's whole file system instead.
    #[cfg(target_os = "linux")]
    whole: Option<File>,
}

impl Batch {
    pub fn add_file(&mut self, file: File) -> io::Result<()> {
        self.pending.push(file);
        if self.pending.len() < BATCH {
            return Ok(());
        }
        #[cfg(target_os = "linux")]
        if self.whole.is_none() && self.pending.first().is_some_and(crate::syncfs::suits) {
            // The oldest handle: a failed write is reported to those that were open at the time.
            self.whole = Some(self.pending.swap_remove(0));
        }
        self.drain()
    }

    pub fn add_folder(&mut self, dir: &Dir) -> io::Result<()> {
        open_folder(dir)?.map_or(Ok(()), |folder| self.add_file(folder))
    }

    /// Returns once all that was added, and then the names in `last`, would survive a power loss.
    pub fn finish(mut self, last: &Dir) -> io::Result<()> {
        self.drain()?;
        #[cfg(target_os = "linux")]
        if let Some(file) = &self.whole {
            crate::syncfs::flush(file)?;
        }
        folder(last)
    }

    fn drain(&mut self) -> io::Result<()> {
        let files = std::mem::take(&mut self.pending);
        #[cfg(target_os = "linux")]
        if self.whole.is_some() {
            return Ok(());
        }
        parallel::for_each(&files, FILES_PER_THREAD, hand_to_device)
    }
}

/// Flushes a file's bytes and mode.
pub(crate) fn file(file: &File) -> io::Result<()> {
    where_supported(faults::point_on("flush", file).and_then(|()| file.sync_all()))
}

/// Flushes the names in a folder.
pub(crate) fn folder(dir: &Dir) -> io::Result<()> {
    open_folder(dir)?.map_or(Ok(()), |folder| file(&folder))
}

/// On macOS `sync_all` empties the drive's whole cache, which a batch needs only once, at its end.
fn hand_to_device(flushed: &File) -> io::Result<()> {
    #[cfg(target_vendor = "apple")]
    return where_supported(
        faults::point_on("flush", flushed).and_then(|()| Ok(rustix::fs::fsync(flushed)?)),
    );
    #[cfg(not(target_vendor = "apple"))]
    file(flushed)
}

/// A `Dir` may be a handle that only names the folder. Windows flushes no folder, and nobody can
/// flush one that they may not read.
fn open_folder(dir: &Dir) -> io::Result<Option<File>> {
    if cfg!(not(unix)) {
        return Ok(None);
    }
    match dir.open(".") {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        opened => Ok(Some(opened?.into_std())),
    }
}

/// A file system that cannot flush can still be written to.
fn where_supported(flushed: io::Result<()>) -> io::Result<()> {
    match flushed {
        Err(error) if sys::is_unsupported(&error) => Ok(()),
        other => other,
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn one_flush_of_the_file_system_comes_last_and_stands_for_all_files() {
        let root = tempfile::tempdir().unwrap();
        let dir = Dir::open_ambient_dir(&root, cap_std::ambient_authority()).unwrap();
        let whole = Some(File::open(&root).unwrap());
        let (sender, calls) = std::sync::mpsc::channel();
        let write = || {
            let mut batch = Batch { whole, ..Batch::default() };
            for name in 0..=BATCH {
                batch.add_file(sys::create(&dir, &name.to_string())?)?;
            }
            batch.finish(&dir)
        };
        faults::with(move |name, _| sender.send(name).map_err(io::Error::other), write).unwrap();
        let calls: Vec<_> = calls.try_iter().skip_while(|&name| name == "create").collect();
        assert_eq!(calls, ["flush file system", "flush"]);
    }
}
