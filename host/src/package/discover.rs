//! Finds the packages and the files that may hold resources.

use std::collections::{HashMap, HashSet};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use krmwasm_disk::{self as disk, Entry, EntryKind, Kind, Snapshot};

use super::paths::{ancestors, join, relative};
use super::{KPTFILE, Text, is_resource_name};
use crate::error::{Error, Location, Result};

pub(super) const IGNORE_FILE: &str = ".krmignore";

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
    pub ignored: IgnoreRules,
}

/// Each package's folder, with its `.krmignore` if it has one.
#[derive(Clone, Default)]
pub struct IgnoreRules(HashMap<String, Option<Gitignore>>);

impl IgnoreRules {
    /// Whether a run would pass over a file at `path`.
    pub fn hide(&self, path: &str) -> bool {
        self.nearest(path)
            .is_some_and(|(rules, path)| rules.matched_path_or_any_parents(path, false).is_ignore())
    }

    /// The rules of the package that holds `path`, and the path within that package.
    fn nearest<'a>(&self, path: &'a str) -> Option<(&Gitignore, &'a str)> {
        let (package, rules) = ancestors(path).find_map(|folder| self.0.get_key_value(folder))?;
        Some((rules.as_ref()?, relative(path, package)?))
    }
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
            let is_dir = entry.kind == EntryKind::Dir;
            if !is_dir && !is_resource_name(&entry.name) {
                continue;
            }
            let path = join(&folder.path, &entry.name);
            let is_ignored = folder.is_ignored
                || layout
                    .ignored
                    .nearest(&path)
                    .is_some_and(|(rules, path)| rules.matched(path, is_dir).is_ignore());
            match entry.kind {
                EntryKind::Dir if is_ignored && scope == Scope::Flat => {}
                EntryKind::Dir => {
                    let inner = Folder { path, is_ignored };
                    pending.push(layout.enter(snapshot, inner, scope)?);
                }
                _ if is_ignored => {}
                EntryKind::File => layout.files.push(Candidate { path, link_target: None }),
                EntryKind::Symlink => links.push(path),
            }
        }
        layout.add_links(snapshot, links)?;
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
            let rules = has(IGNORE_FILE).then(|| read_rules(snapshot, &folder.path)).transpose()?;
            self.ignored.0.insert(folder.path.clone(), rules);
            folder.is_ignored = false;
        }
        Ok((folder, entries.iter()))
    }

    /// A symlink is followed unless that would load a file twice.
    fn add_links(&mut self, snapshot: &Snapshot, links: Vec<String>) -> Result<()> {
        if links.is_empty() {
            return Ok(());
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
                    return Err(error.hint("or list it in .krmignore"));
                }
            }
        }
        Ok(())
    }
}

fn read_rules(snapshot: &Snapshot, package: &str) -> Result<Gitignore> {
    let path = join(package, IGNORE_FILE);
    let (bytes, mut place) = (snapshot.read(&path)?, Location::in_package(&path));
    let text = Text::decode(&bytes).map_err(|error| error.or_at(Some(&place)))?;
    let mut rules = GitignoreBuilder::new(".");
    for (line, rule) in (1..)
        .zip(text.content.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')))
    {
        place.position = Some(krmwasm_yaml::Position { line, column: 1 });
        rules.add_line(None, rule).map_err(|error| place.error(error))?;
    }
    rules.build().map_err(|error| place.error(error))
}
