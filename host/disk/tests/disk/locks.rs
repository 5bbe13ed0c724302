use std::cell::Cell;

use krmwasm_disk::Access::{self, Read, Unlocked, Write};
use krmwasm_disk::{ChangeSet, Error, Snapshot, commit};

use crate::support::{assert_fails, assert_holds, folder};

fn second_waits(first: (&str, Access), second: (&str, Access)) -> bool {
    let root = folder(&[("a/x", ""), ("b/x", "")]);
    let held = Snapshot::open_with(root.path().join(first.0), first.1, |_| {}).unwrap();
    let held = Cell::new(Some(held));
    Snapshot::open_with(root.path().join(second.0), second.1, |_| drop(held.take())).unwrap();
    held.take().is_none()
}

#[test]
fn runs_wait_only_for_those_that_they_overlap() {
    for (one, other, waits) in [
        (("", Write), ("", Write), true),
        (("", Write), ("", Read), true),
        (("", Write), ("a", Write), true),
        (("", Write), ("a", Read), true),
        (("", Read), ("", Read), false),
        (("a", Write), ("b", Write), false),
        (("", Write), ("a", Unlocked), false),
    ] {
        assert_eq!(second_waits(one, other), waits, "{one:?} then {other:?}");
        assert_eq!(second_waits(other, one), waits, "{other:?} then {one:?}");
    }
}

#[test]
fn runs_at_once_lose_no_update() {
    let root = folder(&[("sub/a", ""), ("sub/b", "")]);
    let append = |package: &str, paths: [&str; 2]| {
        for _ in 0..5 {
            let snapshot = Snapshot::open_for_writing(root.path().join(package)).unwrap();
            let mut changes = ChangeSet::new();
            for path in paths {
                changes.write(path, [&*snapshot.read(path).unwrap(), b"x"].concat());
            }
            commit(&snapshot, changes).unwrap();
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| append("", ["sub/a", "sub/b"]));
        scope.spawn(|| append("", ["sub/a", "sub/b"]));
        append("sub", ["a", "b"]);
    });
    let all = "x".repeat(15);
    assert_holds(&root, &[("sub/a", &all), ("sub/b", &all)]);
}

#[test]
fn a_caller_can_stop_waiting() {
    let root = folder(&[("sub/a", "")]);
    let held = Snapshot::open_for_writing(&root).unwrap();
    let asked = Cell::new(0);
    let open = || {
        Snapshot::open_until(
            root.path().join("sub"),
            Read,
            |_| {},
            || asked.replace(asked.get() + 1) < 2,
        )
    };
    assert_fails!(open(), Error::GaveUp { folder } if folder == held.root());
    assert_eq!(asked.get(), 3);
}

#[test]
fn a_caller_can_stop_waiting_for_a_live_commit() {
    let root = folder(&[(".krmwasm-commit/lock", "")]);
    let live = std::fs::File::open(root.path().join(".krmwasm-commit/lock")).unwrap();
    live.lock().unwrap();
    assert_fails!(Snapshot::open_until(&root, Unlocked, |_| {}, || false), Error::GaveUp { .. });
}
