use std::fs;

use super::support::{assert_fails, assert_holds, put};
use super::*;
use crate::{Error, write_atomically, write_new_dir};

#[test]
fn a_failure_at_any_step_changes_everything_or_nothing() {
    let (old, new) = (tree(before()), tree(after()));
    for lacking in ABILITIES {
        let mut failures = 0;
        for failing in 0..steps_of_a_run(lacking) {
            let root = before();
            match intercept(lacking, move |step| fail_if(step == failing), || run(root.path())) {
                Ok(()) => assert_eq!(without_staging(&root), new, "step {failing}"),
                Err(error) => {
                    failures += 1;
                    assert!(error.to_string().contains("free some space"), "{error}");
                    assert_eq!(tree(&root), old, "step {failing}");
                }
            }
        }
        assert!(failures >= 19, "{failures}");
    }
}

#[test]
fn a_failure_that_stops_the_undoing_too_is_repaired_by_the_next_run() {
    let (old, new) = (tree(before()), tree(after()));
    for lacking in ABILITIES {
        for failing in 0..steps_of_a_run(lacking) {
            let root = before();
            let result =
                intercept(lacking, move |step| fail_if(step >= failing), || run(root.path()));
            if without_staging(&root) != old {
                assert!(matches!(result, Ok(()) | Err(Error::NotUndone { .. })), "{result:?}");
            }
            Snapshot::open_for_writing(&root).unwrap();
            assert_eq!(&tree(&root), if result.is_ok() { &new } else { &old }, "step {failing}");
        }
    }
}

#[test]
fn an_edit_at_any_step_survives_and_the_rest_is_all_old_or_all_new() {
    for path in ["a", "gone", "made/x/c", "sub/b"] {
        for editing in 0..steps_of_a_run(&[]) {
            let root = before();
            let file = root.path().join(path);
            let edit = move |step| {
                if step == editing {
                    put(file.with_extension("swap"), "edited");
                    fs::rename(file.with_extension("swap"), &file)?;
                }
                Ok(())
            };
            let expected = match intercept(&[], edit, || run(root.path())) {
                Ok(()) => after(),
                refused => {
                    assert_fails!(refused, Error::Edited { .. });
                    before()
                }
            };
            let _ = fs::remove_file(expected.path().join(path));
            put(expected.path().join(path), "edited");
            assert_eq!(tree(&root), tree(expected), "{path} at step {editing}");
        }
    }
}

#[test]
fn output_that_fails_leaves_nothing() {
    let write = |root: &Path| write_new_dir(root.join("out"), [("a", "1"), ("d/b", "2")]);
    for lacking in ABILITIES {
        // The last step flushes the name of a folder that is whole already.
        for failing in 0..count_steps(lacking, || write(folder(&[]).path()).unwrap()) - 1 {
            let root = folder(&[]);
            intercept(lacking, move |step| fail_if(step == failing), || write(root.path()))
                .unwrap_err();
            assert_holds(&root, &[]);
        }
    }
    let root = folder(&[("a", "old")]);
    intercept(&[], |_| fail_if(true), || write_atomically(root.path().join("a"), "new"))
        .unwrap_err();
    assert_holds(&root, &[("a", "old")]);
}

#[test]
fn a_new_folder_does_not_replace_one_made_meanwhile() {
    for lacking in ABILITIES {
        let root = folder(&[]);
        let out = root.path().join("out");
        let rival = out.clone();
        let result = intercept(
            lacking,
            move |_| fs::create_dir_all(&rival),
            || write_new_dir(&out, [("a", "")]),
        );
        assert_fails!(result, Error::Exists { .. });
        assert_eq!(tree(&root).into_keys().collect::<Vec<_>>(), ["out"]);
    }
}
