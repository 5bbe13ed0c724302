//! Follows a path through a snapshot's listings. The operating system is only ever given the
//! result, which is made of names that it listed itself.

use std::path::Path;

use super::entry::Entry;
use super::folder::EntryKind;
use super::source::Source;
use crate::limits::{MAX_DEPTH, MAX_PATH};
use crate::names::{join, off_limits, split};
use crate::{Error, PathProblem, Result};

/// As in Linux.
const MAX_LINKS: usize = 40;

/// What to do with a symlink at a path's last name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Last {
    Follow,
    Keep,
}

/// Where a path leads, and what is there.
pub(crate) struct Place<'a> {
    pub path: String,
    pub entry: Option<&'a Entry>,
}

impl Entry {
    pub(super) fn walk(&self, source: &Source, path: &str, last: Last) -> Result<Place<'_>> {
        if path.len() > MAX_PATH {
            return Err(PathProblem::TooLong.at(path));
        }
        if is_absolute(path) {
            return Err(PathProblem::Absolute.at(path));
        }
        let leaves = |link: Option<String>| match link {
            Some(link) => Error::LinkLeaves { path: path.into(), link },
            None => PathProblem::Leaves.at(path),
        };
        let mut ahead: Vec<&str> = path.rsplit('/').collect();
        let mut above = Vec::new();
        let mut here = Place { path: String::new(), entry: Some(self) };
        let (mut links, mut last_link) = (0, None);

        while let Some(name) = ahead.pop() {
            if here.entry.is_some_and(|entry| entry.kind != EntryKind::Dir) {
                return Err(Error::NotAFolder { path: here.path });
            }
            if name.is_empty() || name == "." {
                continue;
            }
            if name == ".." {
                here.entry = above.pop().ok_or_else(|| leaves(last_link.take()))?;
                here.path.truncate(split(&here.path).0.len());
                continue;
            }
            let next = step(source, &here, name, path)?;
            if above.len() >= MAX_DEPTH && next.entry.is_some_and(|at| at.kind == EntryKind::Dir) {
                return Err(PathProblem::TooDeep.at(path));
            }
            match next.entry {
                Some(link)
                    if link.kind == EntryKind::Symlink
                        && (last == Last::Follow || !ahead.is_empty()) =>
                {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(Error::LinkLoop { path: path.into() });
                    }
                    let target = link.target(source, &next.path)?;
                    last_link = Some(next.path);
                    if is_absolute(target) {
                        return Err(leaves(last_link));
                    }
                    ahead.extend(target.rsplit('/'));
                }
                _ => above.push(std::mem::replace(&mut here, next).entry),
            }
        }
        Ok(here)
    }
}

fn step<'a>(source: &Source, from: &Place<'a>, name: &str, whole: &str) -> Result<Place<'a>> {
    if let Some(problem) = off_limits(name) {
        return Err(problem.at(whole));
    }
    let entries = match from.entry {
        Some(entry) => entry.listing(source, &from.path)?.entries.as_slice(),
        None => &[],
    };
    let found = entries.binary_search_by(|entry| entry.name.as_str().cmp(name));
    let path = join(&from.path, name);
    if path.len() > MAX_PATH {
        return Err(PathProblem::TooLong.at(whole));
    }
    Ok(Place { path, entry: found.ok().map(|index| &entries[index]) })
}

fn is_absolute(path: &str) -> bool {
    Path::new(path).has_root()
}
