//! `--watch`: runs again when a file changes, unless the run itself changed it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{Event, RecursiveMode, Watcher};

use super::folders::is_private;
use super::{Exit, console};
use crate::error::{Error, Result};
use crate::report::{Report, escape};

/// Saving is often several events, and a checkout many.
const LULL: Duration = Duration::from_millis(50);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// What a change must touch to count. All paths are canonical.
pub struct Watched {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    /// Where this process writes besides the packages.
    outputs: Vec<PathBuf>,
    /// What the runs left in each file that they wrote, until someone else changes it.
    written: HashMap<PathBuf, Option<Vec<u8>>>,
}

impl Watched {
    /// Of `files`, those that do not exist are left to the run to report.
    pub fn new(folders: &[PathBuf], files: &[PathBuf]) -> Result<Self> {
        let open = |folder: &PathBuf| {
            let unwatchable =
                |error| Error::from(error).context(format!("cannot watch {folder:?}"));
            folder.canonicalize().map_err(unwatchable)
        };
        Ok(Self {
            folders: folders.iter().map(open).collect::<Result<_>>()?,
            files: files.iter().filter_map(|file| file.canonicalize().ok()).collect(),
            outputs: Vec::new(),
            written: HashMap::new(),
        })
    }

    /// Returns only if watching fails. `results` is a file that each run writes.
    pub fn run(
        mut self,
        results: Option<&Path>,
        run: impl Fn() -> Result<Vec<Report>>,
    ) -> Result<Exit> {
        let (sender, events) = mpsc::channel();
        let mut watcher = notify::RecommendedWatcher::new(
            sender,
            notify::Config::default().with_follow_symlinks(false),
        )?;
        // An editor replaces a file, so its folder is watched.
        let outside = self.files.iter().filter(|file| !self.is_in_folders(file));
        for folder in outside.filter_map(|file| file.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        for folder in &self.folders {
            watcher.watch(folder, RecursiveMode::Recursive)?;
        }
        loop {
            run()?.into_iter().for_each(|report| self.note_writes(report));
            // The report may be going to a file in the package.
            let outputs = ["/dev/stdout", "/dev/stderr"].map(Path::new).into_iter().chain(results);
            self.outputs = outputs.filter_map(|path| path.canonicalize().ok()).collect();
            console::err("Watching for changes; Ctrl-C ends.\n");
            let changed = loop {
                if let Some(path) = self.foreign_change(events.recv().map_err(Error::new)??) {
                    break path;
                }
            };
            let (mut until, latest) = (Instant::now() + LULL, Instant::now() + LONGEST_WAIT);
            while let Some(time) = until.checked_duration_since(Instant::now())
                && let Ok(event) = events.recv_timeout(time)
            {
                if self.foreign_change(event?).is_some() {
                    until = latest.min(Instant::now() + LULL);
                }
            }
            let current = Path::new(".").canonicalize().unwrap_or_default();
            let changed = changed.strip_prefix(current).unwrap_or(&changed).display().to_string();
            console::err(format!("\nChanged: {}\n", escape::terminal(&changed)));
        }
    }

    fn is_in_folders(&self, path: &Path) -> bool {
        let mut within = self.folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        within.any(|path| !path.iter().any(is_private))
    }

    fn note_writes(&mut self, report: Report) {
        let Ok(root) = Path::new(".").join(&report.root).canonicalize() else { return };
        for change in report.changes.into_iter().filter(|_| !report.is_check) {
            // A write that failed was undone.
            let left =
                if report.is_written { change.after } else { change.before.map(|b| b.to_vec()) };
            let path = root.join(change.path);
            self.written.insert(path.canonicalize().unwrap_or(path), left);
        }
    }

    fn foreign_change(&mut self, event: Event) -> Option<PathBuf> {
        if event.need_rescan() {
            return self.folders.first().cloned();
        }
        let paths = event.paths.into_iter().filter(|_| !event.kind.is_access());
        let foreign: Vec<PathBuf> = paths.filter(|path| self.is_foreign(path)).collect();
        foreign.iter().for_each(|path| drop(self.written.remove(path)));
        foreign.into_iter().next()
    }

    fn is_foreign(&self, path: &Path) -> bool {
        let is_watched = self.is_in_folders(path) || self.files.iter().any(|file| file == path);
        if !is_watched || self.outputs.iter().any(|output| output.starts_with(path)) {
            return false;
        }
        match self.written.get(path) {
            Some(left) => fs::read(path).ok() != *left,
            // A folder that was made for a new file.
            None => !self
                .written
                .iter()
                .any(|(file, left)| file.starts_with(path) && file.exists() == left.is_some()),
        }
    }
}
