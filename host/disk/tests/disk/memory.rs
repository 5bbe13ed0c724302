use std::sync::Arc;

use krmwasm_disk::{ChangeSet, Error, Result, Snapshot, commit};

use crate::support::{assert_fails, folder};

const FILES: &[(&str, &str)] = &[("b", "123"), ("a/x/y", "4"), ("a.b", ""), ("./a/w", "56")];

fn in_memory(files: &[(&str, &str)]) -> Result<Snapshot> {
    Snapshot::in_memory(files.iter().map(|&(path, text)| (path.into(), Arc::from(text.as_bytes()))))
}

fn answers(snapshot: &Snapshot, path: &str) -> String {
    let names = snapshot
        .list(path)
        .map(|entries| entries.iter().map(|entry| (&entry.name, entry.kind)).collect::<Vec<_>>());
    let (mut write, mut delete) = (ChangeSet::new(), ChangeSet::new());
    write.write(path, "new");
    delete.delete(path);
    let checks = (snapshot.check(&write), snapshot.check(&delete));
    format!(
        "{:?}",
        (names, snapshot.kind(path), snapshot.read(path), snapshot.resolve(path), checks)
    )
}

#[test]
fn memory_answers_as_a_folder_with_the_same_files_does() {
    for files in [FILES, &[]] {
        let root = folder(files);
        let (disk, memory) = (Snapshot::open(&root).unwrap(), in_memory(files).unwrap());
        for path in ". a a/ a/x a/x/y a/x/../w a.b b b/ b/c B A/z new/z .. /b .git/x ".split(' ') {
            assert_eq!(answers(&memory, path), answers(&disk, path), "{path:?}");
        }
        assert_eq!((disk.folder(), memory.folder()), (Some(disk.root()), None));
    }
    assert_eq!(*in_memory(FILES).unwrap().read("a/w").unwrap(), *b"56");
}

#[test]
fn files_that_no_folder_could_hold_are_refused() {
    let pair = |one, other| in_memory(&[(one, ""), (other, "")]);
    assert_fails!(pair("a", "./a"), Error::Duplicate { path } if path == "a");
    assert_fails!(pair("a", "a/b/c"), Error::NotAFolder { path } if path == "a");
    assert_fails!(pair("a/b/c", "a"), Error::NotAFolder { path } if path == "a");
    for path in ["", "../b", "/b", ".git/config"] {
        assert_fails!(pair("a", path), Error::BadPath { .. });
    }
}

#[test]
fn memory_takes_no_commit() {
    assert_fails!(commit(&in_memory(FILES).unwrap(), ChangeSet::new()), Error::InMemory);
}
