//! Brings a package to one side or the other of a commit that failed or was interrupted.

use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::folder::Staging;
use super::journal::{Journal, Record};
use super::swap::Swapper;
use super::version::Version;
use crate::error::Doing;
use crate::lock::Waiting;
use crate::names::STAGING;
use crate::{Access, Error, Result};

/// Deals with interrupted commits that were made in `root`, or reached into it from around it.
pub(crate) fn settle_around(root: &Path, access: Access, waiting: Waiting) -> Result<()> {
    for folder in root.ancestors() {
        if folder.join(STAGING).is_dir() {
            let dir = Dir::open_ambient_dir(folder, ambient_authority()).doing("open", folder)?;
            let within = root.strip_prefix(folder).unwrap_or(root);
            settle(&dir, folder.to_owned(), within, access, waiting)?;
        }
    }
    Ok(())
}

/// Repairs a commit that was interrupted in `folder`, or reports it to a reader, if it concerns the
/// subfolder `within`.
pub(crate) fn settle(
    dir: &Dir,
    folder: PathBuf,
    within: impl AsRef<Path>,
    access: Access,
    waiting: Waiting,
) -> Result<()> {
    let (within, may_write) = (within.as_ref(), access == Access::Write);
    let Some(staging) = Staging::open(dir, &folder, may_write, waiting)? else {
        return Ok(());
    };
    match staging.read_journal()? {
        None if may_write && within.as_os_str().is_empty() => staging.remove(),
        None => Ok(()),
        Some(found) if !found.journal.touches(within) => Ok(()),
        Some(found) if !found.is_trusted => Err(staging.foreign()),
        Some(_) if !may_write => Err(Error::Interrupted { folder }),
        Some(found) => {
            repair(&staging, &found.journal)?;
            staging.remove()
        }
    }
}

pub(crate) enum Outcome {
    Undone,
    Completed,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Pending,
    Applied,
    /// Edited before its turn, or put back since: it does not carry the change.
    EditedWithout,
    /// Edited after its turn: it carries the change.
    EditedWith,
    /// The slot holds neither version, so perhaps the only copy of somebody's edit.
    Unknown,
}

impl State {
    fn of(record: &Record, in_package: Version, in_slot: Version) -> Self {
        let Record { old, new, .. } = *record;
        match (in_package, in_slot) {
            pair if pair == (old, new) => Self::Pending,
            pair if pair == (new, old) => Self::Applied,
            pair if pair == (old, old) || in_slot == new => Self::EditedWithout,
            _ if in_slot == old => Self::EditedWith,
            _ => Self::Unknown,
        }
    }
}

/// Undoes the commit, or completes it if somebody has built on it. Then removes the journal.
pub(crate) fn repair(staging: &Staging, journal: &Journal) -> Result<Outcome> {
    let mut swapper = Swapper::new(staging);
    let mut states = Vec::new();
    for (slot, record) in journal.records.iter().enumerate() {
        let state = State::of(record, swapper.in_package(&record.path)?, swapper.in_slot(slot)?);
        states.push((slot, record, state));
    }
    let those = |wanted| states.iter().filter(move |(.., state)| *state == wanted);
    let first = |wanted| those(wanted).next().map(|(_, record, _)| &record.path);

    let both_ways = first(State::EditedWithout).and(first(State::EditedWith));
    if let Some(path) = first(State::Unknown).or(both_ways) {
        return Err(Error::Tangled { path: path.clone(), staging: staging.path.clone() });
    }
    let outcome = if first(State::EditedWith).is_some() {
        swapper.create_folders(&journal.folders)?;
        for &(slot, record, _) in those(State::Pending) {
            swapper.swap(slot, &record.path, record.old, record.new)?;
        }
        Outcome::Completed
    } else {
        for &(slot, record, _) in those(State::Applied) {
            swapper.swap(slot, &record.path, record.new, record.old)?;
        }
        swapper.remove_empty_folders(&journal.folders);
        Outcome::Undone
    };
    swapper.finish(journal)?;
    Ok(outcome)
}
