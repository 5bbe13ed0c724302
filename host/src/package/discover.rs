//! Finds the packages and the files that may hold resources.

use std::collections::HashSet;

use krmwasm_disk::{self as disk, Entry, EntryKind, Kind, Snapshot};

use super::ignore::{CHART_FILE, IGNORE_FILE, IgnoreRules};
use super::paths::join;
use super::{KPTFILE, is_resource_name};
use crate::error::{Error, Location, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Each subpackage stands on its own, and no `.krmignore` above it hides it.
    Packages,
    /// Everything is the root package's.
    Flat,
}

pub struct Candidate {
    pub path: String,
    pub link_target: Option<String>,
}

#[derive(Default)]
pub struct Layout {
    /// The folders with a Kptfile, parents before children. Empty in the flat scope.
    pub packages: Vec<String>,
    pub files: Vec<Candidate>,
    pub warnings: Vec<Error>,
    /// What must fail the run, once the other files' faults are known too.
    pub faults: Vec<Error>,
    pub ignored: IgnoreRules,
}

struct Folder {
    path: String,
    is_ignored: bool,
}

impl Layout {
    pub fn of(snapshot: &Snapshot, scope: Scope) -> Result<Self> {
        let mut layout = Self::default();
        let mut links = Vec::new();
        // Files and folders are taken in one order, by name, as kpt takes them.
        let mut pending = vec![layout.enter(
            snapshot,
            Folder { path: String::new(), is_ignored: false },
            scope,
        )?];
        while let Some((folder, entries)) = pending.last_mut() {
            let Some(entry) = entries.next() else {
                pending.pop();
                continue;
            };
            let is_candidate = is_resource_name(&entry.name);
            if entry.kind == EntryKind::File && !is_candidate {
                continue;
            }
            let path = join(&folder.path, &entry.name);
            let leaves = entry.kind == EntryKind::Symlink && is_folder_outside(snapshot, &path);
            let is_dir = entry.kind == EntryKind::Dir || leaves;
            let is_ignored = folder.is_ignored || layout.ignored.skips(&path, is_dir);
            match entry.kind {
                EntryKind::Dir if is_ignored && scope == Scope::Flat => {}
                EntryKind::Dir => {
                    let inner = Folder { path, is_ignored };
                    pending.push(layout.enter(snapshot, inner, scope)?);
                }
                _ if is_ignored => {}
                EntryKind::File => layout.files.push(Candidate { path, link_target: None }),
                EntryKind::Symlink => links.extend((is_candidate || leaves).then_some(path)),
            }
        }
        layout.add_links(snapshot, links);
        Ok(layout)
    }

    fn enter<'a>(
        &mut self,
        snapshot: &'a Snapshot,
        mut folder: Folder,
        scope: Scope,
    ) -> Result<(Folder, std::slice::Iter<'a, Entry>)> {
        let entries = match snapshot.list(&folder.path) {
            Err(disk::Error::Io { .. } | disk::Error::BadPath { .. }) if folder.is_ignored => &[],
            listing => listing?,
        };
        let has = |name: &str| {
            entries.iter().any(|entry| entry.name == name && entry.kind != EntryKind::Dir)
        };
        let is_package = has(KPTFILE);
        if is_package && scope == Scope::Packages {
            self.packages.push(folder.path.clone());
        }
        if is_package || folder.path.is_empty() {
            self.ignored.add_package(snapshot, &folder.path, has(IGNORE_FILE))?;
            folder.is_ignored = false;
        }
        if has(CHART_FILE) && !folder.is_ignored {
            self.ignored.add_chart(snapshot, &folder.path);
        }
        Ok((folder, entries.iter()))
    }

    /// A symlink is followed unless that would load a file twice.
    fn add_links(&mut self, snapshot: &Snapshot, links: Vec<String>) {
        if links.is_empty() {
            return;
        }
        let mut loaded: HashSet<String> = self.files.iter().map(|file| file.path.clone()).collect();
        for path in links {
            match snapshot.resolve(&path) {
                Ok(target) => {
                    let is_file = matches!(snapshot.kind(&target), Ok(Kind::File { .. }));
                    if is_file && loaded.insert(target.clone()) {
                        self.files.push(Candidate { path, link_target: Some(target) });
                    }
                }
                Err(error @ (disk::Error::NotFound { .. } | disk::Error::LinkLoop { .. })) => self
                    .warnings
                    .push(Location::in_package(&path).error(error).context("not loaded")),
                // Other tools would follow it, and apply what no validator has seen.
                Err(error) => {
                    let error = Location::in_package(&path).error(error);
                    self.faults.push(error.hint("or list it in .krmignore"));
                }
            }
        }
    }
}

/// Whether a symlink leads to a folder that is not in the package. Nothing in that folder is read.
fn is_folder_outside(snapshot: &Snapshot, link: &str) -> bool {
    let leaves = matches!(snapshot.resolve(link), Err(disk::Error::LinkLeaves { .. }));
    snapshot.folder().filter(|_| leaves).is_some_and(|root| {
        root.join(link).canonicalize().is_ok_and(|real| real.is_dir() && !real.starts_with(root))
    })
}
