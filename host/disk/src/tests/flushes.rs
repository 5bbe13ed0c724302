//! The order of flushes and renames, on which recovery from a power loss rests.

use std::cell::RefCell;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;

use super::*;
use crate::{write_atomically, write_new_dir};

/// The calls that change the disk, with the path of each flush. Repeats are listed once.
fn calls(root: &Path, lacking: &'static [&str], work: impl FnOnce()) -> Vec<String> {
    let (root, log) = (root.to_owned(), Rc::new(RefCell::new(Vec::new())));
    let shared = log.clone();
    let record = move |name, file: Option<&File>| {
        if lacking.contains(&name) {
            return Err(ErrorKind::Unsupported.into());
        }
        shared.borrow_mut().push(match file {
            Some(file) => format!("{name} {}", path_of(&root, file)),
            None => name.replace(" with flags", ""),
        });
        Ok(())
    };
    faults::with(record, work);
    let mut calls = log.take();
    calls.retain(|call| !["create", "write"].contains(&call.as_str()));
    calls.dedup();
    calls
}

fn path_of(root: &Path, file: &File) -> String {
    let inode = file.metadata().unwrap().ino();
    let mut paths = tree(root).into_keys().chain([".".to_owned()]);
    let path = paths.find(|path| fs::symlink_metadata(root.join(path)).unwrap().ino() == inode);
    let shorten = |name| match name {
        STAGING => "STAGING",
        _ if name.starts_with(crate::names::TEMPORARY) => "TEMPORARY",
        _ => name,
    };
    path.unwrap().split('/').map(shorten).collect::<Vec<_>>().join("/")
}

#[test]
fn a_commit_flushes_slots_then_journal_then_folders() {
    let root = before();
    let expected = [
        "create folder",
        "flush STAGING/0",
        "flush STAGING/3",
        "flush STAGING/4",
        "flush STAGING/journal.draft",
        "flush STAGING",
        "rename", // the journal
        "flush STAGING",
        "flush .",
        "create folder",
        "rename", // the package's files
        "flush .",
        "flush made",
        "flush made/x",
        "flush sub",
        "flush STAGING",
        "remove", // the journal
        "flush STAGING",
        "remove", // the slots
        "remove folder",
    ];
    assert_eq!(calls(root.path(), &[], || run(root.path()).unwrap()), expected);
}

#[test]
fn a_repair_flushes_folders_before_it_removes_the_journal() {
    let root = before();
    interrupt_before_the_last_file(root.path());
    let calls = calls(root.path(), &[], || drop(Snapshot::open_for_writing(&root).unwrap()));
    let last_move = calls.iter().rposition(|call| call == "rename").unwrap();
    assert_eq!(
        calls[last_move + 1..].join(", "),
        "flush ., flush sub, flush STAGING, remove, flush STAGING, remove, remove folder"
    );
}

#[test]
fn a_spare_is_flushed_before_its_original_is_replaced() {
    for (lacking, expected) in [
        (ABILITIES[1], "link, flush STAGING, rename"),
        (ABILITIES[2], "flush STAGING/0.spare, flush STAGING, rename"),
    ] {
        let root = before();
        let calls = calls(root.path(), lacking, || run(root.path()).unwrap()).join(", ");
        assert!(calls.contains(expected), "{calls}");
    }
}

#[test]
fn output_is_flushed_before_it_gets_its_name_and_the_name_after() {
    let root = folder(&[]);
    let file = || write_atomically(root.path().join("d/a"), "1").unwrap();
    assert_eq!(
        calls(root.path(), &[], file),
        ["flush .", "flush d/TEMPORARY", "rename", "flush d"]
    );

    let new_dir = || write_new_dir(root.path().join("out"), [("a", "1"), ("d/b", "2")]).unwrap();
    assert_eq!(
        calls(root.path(), &[], new_dir).join(", "),
        "flush TEMPORARY/a, flush TEMPORARY/d/b, flush TEMPORARY/d, flush TEMPORARY, rename, flush ."
    );
}

#[test]
fn a_file_system_that_cannot_flush_is_still_written() {
    let root = before();
    intercept(&["flush"], |_| Ok(()), || run(root.path())).unwrap();
    assert_eq!(tree(root), tree(after()));
}
