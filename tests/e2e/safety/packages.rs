//! Packages that try to reach the machine around them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::{run_unprivileged, running, set_mode};
use crate::support::{BINARY, Package, Run, config_map, guests, kptfile};

const SECRET: &str = "hunter2";
/// A run refuses these links unless it is told to pass over them.
const LINKS: &str = "relative\nabsolute\n";
const LABEL: &str = "mutators:\n- image: set-labels\n  configMap: {tier: web}";

/// A package beside files that it must not read, with symlinks to them.
fn beside_secrets() -> Package {
    let secret = format!("{}data: {{password: {SECRET}}}\n", config_map(SECRET));
    let package = running(guests::rust("probe"))
        .with("../outside/secret.yaml", &secret)
        .with("../outside/fn.wasm", guests::printing(SECRET, 0))
        .with(".krmignore", LINKS)
        .with(".git/secret.yaml", &secret);
    symlink("../outside", package.path("relative")).unwrap();
    symlink(package.path("../outside"), package.path("absolute")).unwrap();
    symlink(".git", package.path("git")).unwrap();
    symlink("loop", package.path("loop")).unwrap();
    package
}

/// Each way to name the folder with the secrets.
fn ways_out(package: &Package) -> [String; 7] {
    let outside = package.path("../outside").canonicalize().unwrap().display().to_string();
    ["../outside", &outside, "relative", "absolute", ".git", "git", "loop"].map(str::to_owned)
}

#[track_caller]
fn assert_no_leak(run: &Run, package: &Package) {
    assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET), "{run:?}");
    assert!(!package.read("app.yaml").contains(SECRET));
}

#[test]
fn no_field_of_a_kptfile_reaches_outside() {
    let package = beside_secrets();
    let fields = |folder: &str| {
        let step = "mutators:\n- exec: fn.wasm input\n";
        let schemas = kptfile(&format!("{step}  requireOpenAPI: true"));
        [
            kptfile(&format!("{step}  configPath: {folder}/secret.yaml")),
            kptfile(&format!("mutators:\n- exec: {folder}/fn.wasm")),
            format!("{schemas}openapi:\n  path: {folder}/secret.yaml\n"),
        ]
    };
    for folder in ways_out(&package) {
        for text in fields(&folder) {
            package.write("Kptfile", text);
            let run = package.refuses(&["run"], &[&folder]);
            let causes = ["leaves the package", "is absolute", "leads out", "into .git", "a loop"];
            assert!(causes.iter().any(|cause| run.stderr.contains(cause)), "{}", run.stderr);
            assert_no_leak(&run, &package);
        }
        let step = format!("mutators:\n- exec: fn.wasm input\n  files: ['{folder}/*']");
        package.write("Kptfile", kptfile(&step));
        assert_no_leak(&package.run(&["run"]), &package);
    }
}

#[test]
fn a_mount_in_an_annotation_stays_inside() {
    let package = beside_secrets().with("inside/secret.yaml", "public: true\n");
    fs::remove_file(package.path("Kptfile")).unwrap();
    let mount = |source: &str| {
        let function = format!(
            "{{exec: {{path: fn.wasm, args: [read=/m/secret.yaml], mounts: [{{src: '{source}', dst: /m}}]}}}}"
        );
        let annotation =
            format!("  annotations:\n    config.kubernetes.io/function: {function:?}\n");
        package.write("config.yaml", config_map("config") + &annotation);
    };
    for folder in ways_out(&package) {
        mount(&folder);
        assert_no_leak(&package.refuses(&["run"], &["cannot mount"]), &package);
    }
    mount("inside");
    package.run(&["run"]).succeeds().mentions(&["public: true"]);
}

#[test]
fn a_guest_sees_neither_the_outside_nor_where_links_point() {
    let package = beside_secrets();
    let reads = ways_out(&package).map(|folder| format!("read={folder}/secret.yaml")).join(" ");
    package
        .write("Kptfile", kptfile(&format!("mutators:\n- exec: fn.wasm {reads} read=README.md")));
    let run = package.run(&["run"]).succeeds().mentions(&["Read me."]);
    assert_eq!(run.stderr.matches(": Err(").count(), 7, "{}", run.stderr);

    package.write("Kptfile", kptfile("mutators:\n- exec: fn.wasm world"));
    let run = package.run(&["run"]).succeeds().mentions(&["entry /README.md"]);
    for name in ["/relative", "/absolute", "/git", "/.git", "/loop", "outside"] {
        assert!(!run.stderr.contains(name), "{}", run.stderr);
    }
}

#[test]
fn a_symlink_at_a_special_name_is_not_followed_outside() {
    for name in ["Kptfile", ".krmignore", "krmwasm.lock", "sub/Kptfile"] {
        // Only an image makes a run read the lock file.
        let package = beside_secrets()
            .with("Kptfile", kptfile("mutators:\n- image: registry.invalid/fn:v1"))
            .with("sub/README.md", "");
        let _ = fs::remove_file(package.path(name));
        symlink(package.path("../outside/secret.yaml"), package.path(name)).unwrap();
        assert_no_leak(&package.refuses(&["run", "--offline"], &[name, "leads out"]), &package);
    }
}

#[test]
fn a_resource_that_is_a_symlink_to_outside_is_neither_read_nor_written() {
    let package = beside_secrets().with("Kptfile", kptfile(LABEL));
    symlink("../outside/secret.yaml", package.path("link.yaml")).unwrap();
    let before = package.read("../outside/secret.yaml");
    for args in [&["run", "-o", "unwrap"][..], &["run"]] {
        assert_no_leak(&package.refuses(args, &["link.yaml", "leads out"]), &package);
    }
    package.write(".krmignore", format!("{LINKS}link.yaml\n"));
    assert_no_leak(&package.run(&["run"]).succeeds(), &package);
    assert_eq!(package.read("../outside/secret.yaml"), before);
}

#[test]
fn the_lock_file_is_not_written_over_another_file() {
    let package = Package::new().with("Kptfile", kptfile("")).with("notes.txt", "ours");
    symlink("notes.txt", package.path("krmwasm.lock")).unwrap();
    package.refuses(&["lock"], &["krmwasm.lock", "symlink"]);
}

#[test]
fn the_lock_file_is_not_written_outside() {
    let package = beside_secrets();
    symlink("../outside/secret.yaml", package.path("krmwasm.lock")).unwrap();
    let before = package.read("../outside/secret.yaml");
    assert_no_leak(&package.refuses(&["lock"], &["krmwasm.lock", "symlink"]), &package);
    assert_eq!(package.read("../outside/secret.yaml"), before);
}

#[test]
fn a_journal_that_a_package_ships_is_not_replayed() {
    for path in ["../outside/secret.yaml", "README.md"] {
        let journal = format!("krmwasm commit 1\0seal\0f{path}\0-+{}", "0".repeat(32));
        let package = beside_secrets()
            .with(".krmwasm-commit/journal", journal)
            .with(".krmwasm-commit/0", "planted");
        package.refuses(&["run"], &["not trusted"]);
        assert!(package.read("../outside/secret.yaml").contains(SECRET));
    }
    let package = beside_secrets().with("Kptfile", kptfile(LABEL));
    symlink("../outside", package.path(".krmwasm-commit")).unwrap();
    package.refuses(&["run"], &["not trusted"]);
    assert_eq!(package.path("../outside").read_dir().unwrap().count(), 2);
}

#[test]
fn a_program_that_a_package_ships_is_never_run() {
    let native = fs::read(BINARY).unwrap()[..4096].to_vec();
    for (program, cause) in [(native, "native program"), (b"#!/bin/sh\n: >ran\n".into(), "script")]
    {
        let package = running(program);
        set_mode(package.path("fn.wasm"), 0o755);
        package.refuses(&["run"], &[cause]);
        package.refuses(&["fn", "render", "--allow-exec"], &[cause]);
    }
}

#[test]
fn fifos_and_huge_unrelated_files_cost_nothing() {
    let package = running(guests::rust("probe"))
        .with("Kptfile", kptfile("mutators:\n- exec: fn.wasm world read=pipe.yaml"));
    assert!(Command::new("mkfifo").arg(package.path("pipe.yaml")).status().unwrap().success());
    fs::File::create(package.path("disk.img")).unwrap().set_len(1 << 40).unwrap();
    let seen = ["entry /disk.img 1099511627776", "read pipe.yaml: Err(NotFound)"];
    package.run(&["run"]).succeeds().mentions(&seen);
}

#[test]
fn an_unreadable_file_matters_only_if_it_may_hold_resources() {
    let package = running(Vec::new()).with("Kptfile", kptfile(LABEL));
    set_mode(package.path("README.md"), 0);
    run_unprivileged(&package).succeeds();
    set_mode(package.path("app.yaml"), 0);
    run_unprivileged(&package).exits(1).mentions(&["app.yaml", "check the permissions"]);
}

#[test]
fn a_read_only_file_is_rewritten_and_stays_read_only() {
    let package = running(Vec::new()).with("Kptfile", kptfile(LABEL));
    set_mode(package.path("app.yaml"), 0o444);
    run_unprivileged(&package).succeeds();
    assert!(package.read("app.yaml").contains("tier: web"));
    assert_eq!(package.path("app.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o444);
}
