//! Tests that fail or kill a write part of the way through.

mod failures;
mod flushes;
mod journals;
mod kills;
#[path = "../../tests/disk/support.rs"]
mod support;

use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::TempDir;

use crate::names::STAGING;
use crate::{ChangeSet, Result, Snapshot, commit, faults};
use support::{Tree, folder, set_mode, tree};

/// What a file system can do: each takes another way through an exchange.
const ABILITIES: [&[&str]; 3] = [&[], &["rename with flags"], &["rename with flags", "link"]];

fn package(files: &[(&str, &str)]) -> TempDir {
    let root = folder(files);
    set_mode(root.path().join("a"), 0o400);
    root
}

fn before() -> TempDir {
    package(&[
        ("a", "old a"),
        ("gone", "old"),
        ("link", "-> a"),
        ("other/c", ""),
        ("sub/b", "old b"),
    ])
}

fn after() -> TempDir {
    package(&[("a", "new a"), ("made/x/c", "new c"), ("other/c", ""), ("sub/b", "new b")])
}

/// Turns [`before`] into [`after`].
fn run(root: &Path) -> Result<()> {
    let snapshot = Snapshot::open_for_writing(root)?;
    let mut changes = ChangeSet::new();
    changes.write("a", "new a");
    changes.delete("gone");
    changes.delete("link");
    changes.write("made/x/c", "new c");
    changes.write("sub/b", "new b");
    commit(&snapshot, changes)
}

/// Calls `hook` with the number, from 0, of each change to the disk that the file system can make.
fn intercept<T>(
    lacking: &'static [&str],
    mut hook: impl FnMut(usize) -> io::Result<()> + 'static,
    work: impl FnOnce() -> T,
) -> T {
    let mut count = 0;
    let hook = move |name, _: Option<&std::fs::File>| {
        if lacking.contains(&name) {
            return Err(ErrorKind::Unsupported.into());
        }
        count += 1;
        hook(count - 1)
    };
    faults::with(hook, work)
}

fn count_steps(lacking: &'static [&str], work: impl FnOnce()) -> usize {
    let (sender, steps) = std::sync::mpsc::channel();
    intercept(lacking, move |step| sender.send(step).map_err(io::Error::other), work);
    steps.try_iter().count()
}

fn steps_of_a_run(lacking: &'static [&str]) -> usize {
    count_steps(lacking, || run(before().path()).unwrap())
}

fn fail_if(condition: bool) -> io::Result<()> {
    if condition { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
}

/// Runs until `reached` holds, and from then on lets nothing change.
fn interrupt(root: &Path, reached: impl Fn(&Path) -> bool + 'static) {
    let watched = root.to_owned();
    intercept(&[], move |_| fail_if(reached(&watched)), || run(root)).unwrap_err();
    assert!(root.join(STAGING).join("journal").exists());
}

/// Leaves `a`, `gone`, `link` and `made/x/c` changed, but not `sub/b`.
fn interrupt_before_the_last_file(root: &Path) {
    interrupt(root, |root| root.join("made/x/c").exists());
}

fn without_staging(root: impl AsRef<Path>) -> Tree {
    let mut found = tree(root);
    found.retain(|path, _| !path.starts_with(STAGING));
    found
}
