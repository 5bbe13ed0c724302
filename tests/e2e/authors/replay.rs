//! `--save-input` and `replay`.

use std::fs;
use std::path::PathBuf;

use crate::support::{Package, Run, config_map, guests, kptfile};

fn package() -> Package {
    let pipeline = "mutators:
- {exec: f.wasm, name: first, args: ['s/name: old/name: new']}
- {exec: f.wasm, name: second, args: [input, world, read=docs/note.txt, read=/extra], envs: [A=b]}";
    let package = Package::new()
        .with("Kptfile", kptfile(pipeline))
        .with("f.wasm", guests::rust("probe"))
        .with("map.yaml", config_map("old"))
        .with("docs/note.txt", "then")
        .with("../extra.txt", "mounted");
    fs::create_dir(package.path("../tmp")).unwrap();
    package
}

/// The run, and the folders that it saved.
fn run(package: &Package, flags: &[&str]) -> (Run, Vec<PathBuf>) {
    let mut command = package.command(&["run", "--mount=src=../extra.txt,dst=/extra"]);
    let temporary = package.path("../tmp");
    let run = Run::of(command.args(flags).env("TMPDIR", &temporary).env("TMP", &temporary), "");
    let saved = fs::read_dir(temporary).unwrap().map(|entry| entry.unwrap().path());
    (run.succeeds(), saved.collect())
}

/// What the probe said of its input and its world.
fn observed(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter(|line| line.trim_start().starts_with(['|', '│'])).collect()
}

#[test]
fn a_replay_sees_what_the_step_saw() {
    let package = package();
    #[cfg(unix)]
    std::os::unix::fs::symlink("docs/note.txt", package.path("link")).unwrap();
    let (original, saved) = run(&package, &["--save-input", "second"]);
    let [folder] = &saved[..] else { panic!("{saved:?}") };
    let name = folder.to_str().unwrap();
    let original = original.mentions(&[name, "name: new", "Ok(\"then\")", "Ok(\"mounted\")"]);

    package.write("docs/note.txt", "now");
    let replayed = package.run(&["replay", name, "f.wasm"]).succeeds();
    assert!(!replayed.stderr.contains("no resources selected"), "{}", replayed.stderr);
    assert!(observed(&original).len() > 10);
    assert_eq!(observed(&replayed), observed(&original));
    assert_eq!(replayed.stdout, fs::read_to_string(folder.join("input.yaml")).unwrap());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o777, 0o700);

    let list = "kind: ResourceList\nresults: [{severity: error, message: wrong}]\n";
    package.write("other.wasm", guests::printing(list, 0));
    package.refuses(&["replay", name, "other.wasm"], &["wrong"]);
}

#[test]
fn nothing_is_saved_unless_a_step_is_named() {
    assert!(run(&package(), &[]).1.is_empty());
    let (run, saved) = run(&package(), &["--save-input", "third"]);
    run.mentions(&["nothing was saved", "third"]);
    assert!(saved.is_empty());
}

#[test]
fn another_folder_is_no_saved_input() {
    package().refuses(&["replay", "docs", "f.wasm"], &["invocation.json", "--save-input"]);
}
