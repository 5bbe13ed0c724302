//! The cache of native code.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use krmwasm_sandbox::{Ending, Invocation, Limits, Sandbox};
use tempfile::tempdir;

/// Runs the module that exits with `code` in a new sandbox.
fn run(cache: &Path, code: i32) {
    let sandbox = Sandbox::default();
    let module = sandbox.compile(&crate::exiting_with(code), &Limits::default(), Some(cache));
    let outcome = sandbox.run(&module.unwrap(), Invocation::default());
    assert_eq!(outcome.ending, Ending::Exited(code));
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(cache.join("compiled")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn replace(entry: &Path, bytes: &[u8]) {
    fs::remove_file(entry).unwrap();
    fs::write(entry, bytes).unwrap();
    chmod(entry, 0o400);
}

/// Whether the next run uses the entry as it is, rather than compiling and replacing it.
fn is_trusted(cache: &Path, entry: &Path) -> bool {
    let before = fs::symlink_metadata(entry).unwrap().ino();
    run(cache, 1);
    fs::symlink_metadata(entry).unwrap().ino() == before
}

#[test]
fn code_is_stored_privately_and_used_again() {
    let parent = tempdir().unwrap();
    let cache = parent.path().join("not/yet");
    run(&cache, 1);
    let entry = entries(&cache).remove(0);
    assert_eq!(fs::metadata(entry.parent().unwrap()).unwrap().mode() & 0o777, 0o700);
    assert!(is_trusted(&cache, &entry));
    run(&cache, 2);
    assert_eq!(entries(&cache).len(), 2);
}

#[test]
fn a_damaged_or_renamed_entry_is_replaced() {
    let (cache, other) = (tempdir().unwrap(), tempdir().unwrap());
    run(cache.path(), 1);
    run(other.path(), 2);
    let entry = entries(cache.path()).remove(0);
    let good = fs::read(&entry).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    let renamed = fs::read(&entries(other.path())[0]).unwrap();
    for bad in [&flipped, &good[..good.len() / 2], &[], &renamed] {
        replace(&entry, bad);
        assert!(!is_trusted(cache.path(), &entry));
    }
    replace(&entry, &good);
    assert!(is_trusted(cache.path(), &entry));
}

#[test]
fn an_entry_that_someone_else_could_have_made_is_replaced() {
    let cache = tempdir().unwrap();
    run(cache.path(), 1);
    let entry = entries(cache.path()).remove(0);
    for mode in [0o644, 0o600, 0o466] {
        chmod(&entry, mode);
        assert!(!is_trusted(cache.path(), &entry));
    }
    let elsewhere = cache.path().join("elsewhere");
    fs::rename(&entry, &elsewhere).unwrap();
    symlink(&elsewhere, &entry).unwrap();
    assert!(!is_trusted(cache.path(), &entry));
    // Only root can give a file away.
    if std::os::unix::fs::chown(&entry, Some(54321), None).is_ok() {
        assert!(!is_trusted(cache.path(), &entry));
    }
}

#[test]
fn a_folder_that_is_not_private_is_left_alone() {
    let (cache, target) = (tempdir().unwrap(), tempdir().unwrap());
    let folder = cache.path().join("compiled");
    fs::create_dir(&folder).unwrap();
    chmod(&folder, 0o755);
    run(cache.path(), 1);
    fs::remove_dir(&folder).expect("nothing was stored");

    chmod(target.path(), 0o700);
    symlink(target.path(), &folder).unwrap();
    run(cache.path(), 1);
    assert!(entries(cache.path()).is_empty());
}

#[test]
fn a_folder_that_cannot_be_made_only_costs_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    run(&file.path().join("cache"), 1);
}

#[test]
fn concurrent_runs_leave_one_whole_entry() {
    let cache = tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| run(cache.path(), 1));
        }
    });
    let [entry] = entries(cache.path()).try_into().unwrap();
    assert!(is_trusted(cache.path(), &entry));
}

#[test]
fn the_oldest_entries_make_room_and_other_files_stay() {
    let cache = tempdir().unwrap();
    run(cache.path(), 1);
    let old = ["old.krmwasm-code", "unrelated"].map(|name| {
        let path = cache.path().join("compiled").join(name);
        let sparse = fs::File::create(&path).unwrap();
        sparse.set_len(2 << 30).unwrap();
        sparse.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        path
    });
    run(cache.path(), 2);
    assert_eq!(old.map(|path| path.exists()), [false, true]);
    assert_eq!(entries(cache.path()).len(), 3);
}
