//! Applies a change set, all or nothing.

use std::fs::File;
use std::io::Write;

use crate::error::Doing;
use crate::plan::{Edit, Plan};
use crate::staging::recovery::{self, Outcome};
use crate::staging::{Journal, Record, Staging, Swapper, Version};
use crate::sys::{self, Contents};
use crate::{Access, ChangeSet, Error, Result, Snapshot, faults, flush};

/// Makes every change or none, through a power loss too.
/// The snapshot goes on showing the package as it was before.
pub fn commit(snapshot: &Snapshot, changes: ChangeSet) -> Result<()> {
    let folder = snapshot.on_disk().ok_or(Error::InMemory)?;
    let Plan { mut edits, folders } = snapshot.plan(&changes)?;
    edits.retain(|edit| match edit.new {
        Some(bytes) => {
            edit.old == Version::Absent
                || !snapshot.read(&edit.path).is_ok_and(|old| *old == *bytes)
        }
        None => edit.old != Version::Absent,
    });
    if edits.is_empty() {
        return Ok(());
    }
    if folder.access != Access::Write {
        return Err(Error::ReadOnly { folder: folder.root.clone() });
    }

    let staging = Staging::create(&folder.dir, &folder.root)?;
    let result = match stage(snapshot, &staging, edits, folders) {
        Ok(journal) => match apply(&staging, &journal) {
            Ok(()) => Ok(()),
            Err(cause) => match recovery::repair(&staging, &journal) {
                Ok(Outcome::Completed) => Ok(()),
                Ok(Outcome::Undone) => Err(cause),
                Err(undo) => {
                    return Err(Error::NotUndone { cause: cause.into(), undo: undo.into() });
                }
            },
        },
        Err(error) => Err(error),
    };
    // Without its journal the folder means nothing, and the next run clears what is left of it.
    let _ = staging.remove();
    result
}

fn stage(
    snapshot: &Snapshot,
    staging: &Staging,
    edits: Vec<Edit>,
    folders: Vec<String>,
) -> Result<Journal> {
    let mut records = Vec::with_capacity(edits.len());
    let mut slots = flush::Batch::default();
    for (slot, Edit { path, old, new }) in edits.into_iter().enumerate() {
        if let Some(bytes) = new {
            let file = stage_file(snapshot, staging, slot, &path, old, bytes)?;
            slots.add_file(file).doing("flush the files in", &staging.path)?;
        }
        let new = new.map_or(Version::Absent, Version::file);
        records.push(Record { path, old, new });
    }
    let journal = Journal { folders, records };
    staging.write_journal(&journal, slots)?;
    Ok(journal)
}

fn stage_file(
    snapshot: &Snapshot,
    staging: &Staging,
    slot: usize,
    path: &str,
    old: Version,
    bytes: &[u8],
) -> Result<File> {
    let mut file = sys::create(&staging.dir, &slot.to_string()).doing("write", path)?;
    faults::point("write").and_then(|()| file.write_all(bytes)).doing("write", path)?;
    if old == Version::Absent {
        return Ok(file);
    }
    match sys::if_present(sys::read(staging.package, path)).doing("read", path)? {
        Some(Contents::Regular(now, original, metadata)) if *now == *snapshot.read(path)? => {
            sys::inherit_attributes(&file, &original);
            sys::inherit(&file, &metadata).doing("keep the mode of", path)?;
            Ok(file)
        }
        _ => Err(Error::Edited { path: path.into() }),
    }
}

fn apply(staging: &Staging, journal: &Journal) -> Result<()> {
    staging.flush_journal()?;
    let mut swapper = Swapper::new(staging);
    swapper.create_folders(&journal.folders)?;
    for (slot, record) in journal.records.iter().enumerate() {
        swapper.swap(slot, &record.path, record.old, record.new)?;
    }
    swapper.finish(journal)
}
