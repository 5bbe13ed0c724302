//! What a run makes of a journal that it finds.

use std::fs;

use super::support::{assert_fails, assert_holds, put};
use super::*;
use crate::Error;
use crate::staging::{Journal, Record, Version};

fn interrupted() -> TempDir {
    let root = before();
    interrupt_before_the_last_file(root.path());
    root
}

fn edited(root: TempDir, edits: &[(&str, &str)]) -> TempDir {
    for (path, text) in edits {
        let _ = fs::remove_file(root.path().join(path));
        put(root.path().join(path), text);
    }
    root
}

#[test]
fn an_edit_after_the_interruption_decides_which_way_the_repair_goes() {
    for (edits, side) in [
        (&[("sub/b", "mine")][..], before()),
        (&[("a", "old a"), ("gone", "old")], before()),
        (&[("made/x/mine", "mine")], before()),
        (&[("a", "mine")], after()),
        (&[("made/x/c", "mine")], after()),
        (&[("gone", "mine")], after()),
    ] {
        let root = edited(interrupted(), edits);
        Snapshot::open_for_writing(&root).unwrap();
        assert_eq!(tree(root), tree(edited(side, edits)), "{edits:?}");
    }
}

#[test]
fn edits_on_both_sides_stop_the_repair_until_the_package_is_restored() {
    let root = edited(interrupted(), &[("gone", "mine"), ("sub/b", "mine")]);
    let left = tree(&root);
    assert_fails!(Snapshot::open_for_writing(&root), Error::Tangled { .. });
    assert_eq!(tree(&root), left);

    let root = edited(root, &[("gone", "old"), ("sub/b", "old b")]);
    Snapshot::open_for_writing(&root).unwrap();
    assert_eq!(tree(root), tree(before()));
}

#[test]
fn a_run_in_a_subpackage_repairs_its_parent_only_if_concerned() {
    let root = interrupted();
    let left = tree(&root);
    Snapshot::open(root.path().join("other")).unwrap();
    Snapshot::open_for_writing(root.path().join("other")).unwrap();
    assert_fails!(Snapshot::open(root.path().join("sub")), Error::Interrupted { .. });
    assert_eq!(tree(&root), left);
    Snapshot::open_for_writing(root.path().join("sub")).unwrap();
    assert_eq!(tree(root), tree(before()));
}

#[test]
fn a_run_in_the_parent_repairs_a_subpackage_before_it_sees_it() {
    let parent = folder(&[]);
    let package = parent.path().join("pkg");
    fs::rename(interrupted(), &package).unwrap();
    assert_fails!(Snapshot::open(&parent).unwrap().read("pkg/a"), Error::Interrupted { .. });
    let snapshot = Snapshot::open_for_writing(&parent).unwrap();
    assert_eq!(*snapshot.read("pkg/gone").unwrap(), *b"old");
    assert_eq!(tree(package), tree(before()));
}

#[test]
fn a_shipped_journal_changes_nothing() {
    let (original, copy) = (interrupted(), folder(&[]));
    let mut copying = std::process::Command::new("cp");
    assert!(
        copying
            .arg("-a")
            .arg(original.path().join("."))
            .arg(copy.path())
            .status()
            .unwrap()
            .success()
    );
    let shipped = tree(&copy);
    assert_fails!(Snapshot::open(&copy), Error::ForeignJournal { .. });
    for package in ["", "sub"] {
        assert_fails!(
            Snapshot::open_for_writing(copy.path().join(package)),
            Error::ForeignJournal { .. }
        );
    }
    assert_eq!(tree(&copy), shipped);
}

#[test]
fn another_users_journal_is_not_trusted() {
    let root = interrupted();
    let given_away = std::os::unix::fs::chown(root.path().join(STAGING), Some(54321), None).is_ok();
    let result = Snapshot::open_for_writing(&root);
    assert_eq!(matches!(result, Err(Error::ForeignJournal { .. })), given_away);
}

#[test]
fn even_a_sealed_journal_stays_inside_and_out_of_git() {
    for path in ["../secret", ".git/config", "./.git/config", "up/secret", "git/config", ""] {
        let root = folder(&[("secret", "kept")]);
        let package = root.path().join("pkg");
        let files = [(".git/config", "kept"), ("up", "-> .."), ("git", "-> .git")];
        fs::rename(edited(interrupted(), &files), &package).unwrap();

        let file = package.join(STAGING).join("journal");
        let genuine = fs::read(&file).unwrap();
        // Undoing this record would remove the file.
        fs::remove_file(package.join(STAGING).join("0")).unwrap();
        let record =
            Record { path: path.into(), old: Version::Absent, new: Version::file(b"kept") };
        let forged = Journal { folders: Vec::new(), records: vec![record] };
        fs::write(&file, forged.encode(Journal::decode(&genuine).unwrap().1)).unwrap();

        let left = without_staging(&package);
        let result = Snapshot::open_for_writing(&package);
        assert_eq!(result.is_ok(), ["up/secret", "git/config"].contains(&path), "{result:?}");
        assert_eq!(without_staging(&package), left);
        assert!(root.path().join("secret").exists());
    }
}

#[test]
fn other_things_under_the_staging_name_are_left_alone() {
    for shipped in [
        (".krmwasm-commit", "a file"),
        (".krmwasm-commit", "-> elsewhere"),
        (".krmwasm-commit/notes", "mine"),
        (".krmwasm-commit/journal", "garbage"),
        (".krmwasm-commit/journal", "|"),
        (".krmwasm-commit/journal", "-> ../elsewhere/0"),
    ] {
        let root = edited(before(), &[shipped, ("elsewhere/0", "kept")]);
        let left = tree(&root);
        assert_fails!(run(root.path()), Error::ForeignJournal { .. });
        assert_eq!(tree(&root), left);
    }
}

#[test]
fn clearing_leftovers_follows_no_symlink() {
    let root =
        folder(&[("d/a", ""), (".krmwasm-commit/0", "-> ../d"), (".krmwasm-commit/lock", "|")]);
    Snapshot::open_for_writing(&root).unwrap();
    assert_holds(&root, &[("d/a", "")]);
}

#[test]
fn a_journal_cut_short_never_panics() {
    let bytes = fs::read(interrupted().path().join(STAGING).join("journal")).unwrap();
    let whole = (0..=bytes.len()).filter(|&end| Journal::decode(&bytes[..end]).is_some());
    assert_eq!(whole.count(), 1 + 2 + 5, "the header, two folders and five files");
}
