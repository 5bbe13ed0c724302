//! Follows a path through a snapshot's listings. The operating system is only ever given the
//! result, which is made of names that it listed itself.

use std::path::Path;

use super::entry::Entry;
use super::folder::EntryKind;
use super::source::Source;
use crate::limits::{MAX_DEPTH, MAX_PATH};
use crate::names::{off_limits, split};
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
        let mut here = Place { path: String::with_capacity(path.len()), entry: Some(self) };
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
            let next = step(source, &mut here, name, path)?;
            if above.len() >= MAX_DEPTH && next.is_some_and(|at| at.kind == EntryKind::Dir) {
                return Err(PathProblem::TooDeep.at(path));
            }
            let target = match next {
                Some(entry) if last == Last::Follow || !ahead.is_empty() => {
                    entry.target(source, &here.path)?
                }
                _ => None,
            };
            let Some(target) = target else {
                above.push(std::mem::replace(&mut here.entry, next));
                continue;
            };
            links += 1;
            if links > MAX_LINKS {
                return Err(Error::LinkLoop { path: path.into() });
            }
            last_link = Some(here.path.clone());
            if is_absolute(target) {
                return Err(leaves(last_link));
            }
            here.path.truncate(split(&here.path).0.len());
            ahead.extend(target.rsplit('/'));
        }
        Ok(here)
    }
}

/// Looks `name` up in the folder at `from`, and appends it to that path.
fn step<'a>(
    source: &Source,
    from: &mut Place<'a>,
    name: &str,
    whole: &str,
) -> Result<Option<&'a Entry>> {
    if let Some(problem) = off_limits(name) {
        return Err(problem.at(whole));
    }
    let entries = match from.entry {
        Some(entry) => entry.listing(source, &from.path)?.entries.as_slice(),
        None => &[],
    };
    let found = entries.binary_search_by(|entry| entry.name.as_str().cmp(name));
    if !from.path.is_empty() {
        from.path.push('/');
    }
    from.path.push_str(name);
    if from.path.len() > MAX_PATH {
        return Err(PathProblem::TooLong.at(whole));
    }
    Ok(found.ok().map(|index| &entries[index]))
}

fn is_absolute(path: &str) -> bool {
    Path::new(path).has_root()
}
