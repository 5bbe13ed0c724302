use std::fs;
use std::os::unix::net::UnixListener;
use std::sync::Arc;

use krmwasm_disk::{EntryKind, Error, Kind, MAX_FILE_SIZE, PathProblem, Snapshot};

use crate::is_root;
use crate::support::{assert_fails, folder, put, set_mode};

fn names<'a>(snapshot: &'a Snapshot, dir: &str) -> Vec<&'a str> {
    snapshot.list(dir).unwrap().iter().map(|entry| entry.name.as_str()).collect()
}

#[test]
fn listings_are_sorted_and_say_what_each_name_is() {
    let root = folder(&[("c", "123"), ("a/x", ""), ("b", "-> c")]);
    let snapshot = Snapshot::open(&root).unwrap();
    let kinds: Vec<_> = snapshot.list("").unwrap().iter().map(|entry| entry.kind).collect();
    assert_eq!(names(&snapshot, ""), ["a", "b", "c"]);
    assert_eq!(kinds, [EntryKind::Dir, EntryKind::Symlink, EntryKind::File]);
    assert_eq!(snapshot.kind("").unwrap(), Kind::Dir);
    assert_eq!(snapshot.kind("b").unwrap(), Kind::Symlink { target: "c".into() });
    assert_eq!(snapshot.kind("c").unwrap(), Kind::File { size: 3 });
    assert_fails!(snapshot.read("a"), Error::IsAFolder { .. });
    assert_fails!(snapshot.list("c"), Error::NotAFolder { .. });
    assert_fails!(snapshot.read("c/"), Error::NotAFolder { .. });
    assert_fails!(snapshot.read("C"), Error::NotFound { .. });
}

#[test]
fn what_was_seen_stays_and_the_rest_loads_on_first_use() {
    let root = folder(&[("seen", "1"), ("unseen", "1"), ("sub/a", "")]);
    let snapshot = Snapshot::open(&root).unwrap();
    snapshot.read("seen").unwrap();
    for path in ["seen", "unseen", "late", "sub/late"] {
        put(root.path().join(path), "22");
    }
    assert_eq!(*snapshot.read("seen").unwrap(), *b"1");
    assert_eq!(snapshot.kind("seen").unwrap(), Kind::File { size: 1 });
    assert_eq!(*snapshot.read("unseen").unwrap(), *b"22");
    assert_eq!(names(&snapshot, ""), ["seen", "sub", "unseen"]);
    assert_eq!(names(&snapshot, "sub"), ["a", "late"]);
}

#[test]
fn threads_and_symlinks_share_one_copy() {
    let root = folder(&[("a/file", "text"), ("link", "-> a/file")]);
    let snapshot = Snapshot::open(&root).unwrap();
    std::thread::scope(|scope| {
        let other = scope.spawn(|| snapshot.read("link").unwrap());
        assert!(Arc::ptr_eq(&snapshot.read("a/file").unwrap(), &other.join().unwrap()));
    });
}

#[test]
fn git_special_files_and_own_files_are_never_shown() {
    let root = folder(&[
        (".git/config", "secret"),
        ("sub/.GIT", "secret"),
        ("sub/.gitignore", ""),
        ("pipe", "|"),
        (".krmwasm-commit/0", ""),
        (".krmwasm-tmp-abc/a", ""),
    ]);
    UnixListener::bind(root.path().join("socket")).unwrap();
    #[cfg(target_os = "linux")]
    put(
        root.path().join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff")),
        "",
    );
    let snapshot = Snapshot::open(&root).unwrap();
    assert_eq!(names(&snapshot, ""), ["sub"]);
    assert_eq!(names(&snapshot, "sub"), [".gitignore"]);
    assert_fails!(snapshot.read("pipe"), Error::NotFound { .. });
    assert_fails!(snapshot.read(".git/config"), Error::BadPath { problem: PathProblem::Git, .. });
}

#[test]
fn paths_resolve_only_inside() {
    let root = folder(&[
        ("secret", ""),
        ("pkg/.git/config", ""),
        ("pkg/a/b/file", ""),
        ("pkg/deep", "-> a/b"),
        ("pkg/a/up", "-> ../deep/./file"),
        ("pkg/out", "-> ../secret"),
        ("pkg/round", "-> ../pkg/a"),
        ("pkg/git", "-> .git"),
        ("pkg/loop", "-> loop/x"),
        ("pkg/dangling", "-> nothing"),
        ("way-in", "-> pkg"),
    ]);
    put(root.path().join("pkg/absolute"), &format!("-> {}/secret", root.path().display()));
    let snapshot = Snapshot::open(root.path().join("way-in")).unwrap();
    for (path, real) in [(".", ""), ("./a//b/", "a/b"), ("a/up", "a/b/file"), ("deep/..", "a")] {
        assert_eq!(snapshot.resolve(path).unwrap(), real);
    }
    for path in ["out", "round", "absolute"] {
        assert_fails!(snapshot.read(path), Error::LinkLeaves { link, .. } if link == path);
    }
    for (path, expected) in [
        ("/a", PathProblem::Absolute),
        ("a/../../secret", PathProblem::Leaves),
        ("git/config", PathProblem::Git),
    ] {
        assert_fails!(snapshot.resolve(path), Error::BadPath { problem, .. } if problem == expected);
    }
    assert_fails!(snapshot.resolve("loop"), Error::LinkLoop { .. });
    assert_fails!(snapshot.resolve("dangling"), Error::NotFound { .. });
}

#[test]
fn what_is_swapped_in_after_the_listing_neither_blocks_nor_leaks() {
    let root = folder(&[
        ("secret/c", "x"),
        ("pkg/a", ""),
        ("pkg/b", ""),
        ("pkg/d/c", ""),
        ("pkg/e/c", ""),
    ]);
    let package = root.path().join("pkg");
    let snapshot = Snapshot::open(&package).unwrap();
    snapshot.list("d").unwrap();
    for (name, text) in [("a", "|"), ("b", "-> ../secret/c"), ("d", "-> ../secret"), ("e", "|")] {
        fs::rename(package.join(name), root.path().join(name)).unwrap();
        put(package.join(name), text);
    }
    assert_fails!(snapshot.read("a"), Error::NotRegular { .. });
    assert_fails!(snapshot.read("b"), Error::NotRegular { .. });
    for path in ["d/c", "e/c"] {
        assert_fails!(snapshot.read(path), Error::Io { .. });
    }
    assert_fails!(Snapshot::open(package.join("a")), Error::Io { .. });
}

#[test]
fn a_huge_file_matters_only_when_read() {
    let root = folder(&[]);
    let size = MAX_FILE_SIZE + 1;
    fs::File::create(root.path().join("huge")).unwrap().set_len(size).unwrap();
    let snapshot = Snapshot::open(&root).unwrap();
    assert_eq!(snapshot.kind("huge").unwrap(), Kind::File { size });
    let message = snapshot.read("huge").unwrap_err().to_string();
    assert!(message.contains("\"huge\"") && message.contains("256 MiB"), "{message}");
}

#[test]
fn a_read_only_folder_opens_and_an_unreadable_file_is_named() {
    let root = folder(&[("open", "1"), ("shut", "2")]);
    set_mode(root.path().join("shut"), 0);
    set_mode(&root, 0o555);
    let snapshot = Snapshot::open(&root).unwrap();
    assert_eq!(*snapshot.read("open").unwrap(), *b"1");
    if !is_root() {
        let message = snapshot.read("shut").unwrap_err().to_string();
        assert!(message.contains("\"shut\"") && message.contains("permissions"), "{message}");
    }
    set_mode(&root, 0o755);
}

#[test]
fn an_entry_is_small() {
    assert!(size_of::<krmwasm_disk::Entry>() <= 88);
}

/// The files in `/proc` claim to be empty.
#[cfg(target_os = "linux")]
#[test]
fn a_file_is_read_to_its_end_whatever_its_size_says() {
    let snapshot =
        Snapshot::open_with("/proc/self", krmwasm_disk::Access::Unlocked, |_| {}).unwrap();
    assert_eq!(*snapshot.read("cmdline").unwrap(), *fs::read("/proc/self/cmdline").unwrap());
}
