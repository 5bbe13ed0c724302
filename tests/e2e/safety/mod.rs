//! The promises of SECURITY.md: hostile guests, hostile packages, crashes and limits.
#![cfg(unix)]

mod cache;
mod crashes;
mod guests;
mod kustomizations;
mod limits;
mod output;
mod packages;
mod saved_forms;
mod small_machines;

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::support::{Package, Run, config_map, guests as modules, kptfile};

const LIST: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// One resource, one plain file, and a step that runs `module`.
fn running(module: Vec<u8>) -> Package {
    Package::new()
        .with("Kptfile", kptfile("mutators:\n- exec: fn.wasm"))
        .with("fn.wasm", module)
        .with("app.yaml", config_map("app"))
        .with("README.md", "Read me.\n")
}

/// A step that is given nothing, and returns these items. `more` adds fields to the step.
fn adding(items: &str, more: &str) -> Package {
    let step = format!("mutators:\n- exec: fn.wasm\n  selectors: [{{kind: Absent}}]\n  {more}");
    running(modules::printing(format!("{LIST}items:\n{items}"), 0)).with("Kptfile", kptfile(&step))
}

/// A new resource that asks for `path`.
fn item_at(path: &str) -> String {
    let annotations = serde_json::json!({"internal.config.kubernetes.io/path": path});
    format!(
        "- {{apiVersion: v1, kind: Pod, metadata: {{name: new, annotations: {annotations}}}}}\n"
    )
}

/// `command`, started by the shell with `prefix` before it.
fn behind(prefix: &str, command: &Command) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(format!("{prefix} \"$@\"")).arg("sh");
    shell.arg(command.get_program()).args(command.get_args());
    shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(command.get_current_dir().unwrap());
    shell
}

/// Checks that a run within 4 GiB of memory fails with each of `words`, and changes no file.
#[track_caller]
fn refuses_within_memory(package: &Package, args: &[&str], words: &[&str]) {
    let cap = if cfg!(target_os = "linux") { "ulimit -d 4194304; exec" } else { "exec" };
    let before = package.files();
    let mut command = package.command(&["run", "--jobs=2"]);
    Run::of(&mut behind(cap, command.args(args)), "").exits(1).mentions(words);
    assert!(package.files() == before);
}

/// Runs the pipeline subject to file modes, even for root.
fn run_unprivileged(package: &Package) -> Run {
    let is_root = package.path("").metadata().unwrap().uid() == 0;
    let drop_rights = "exec setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all";
    Run::of(&mut behind(if is_root { drop_rights } else { "exec" }, &package.command(&["run"])), "")
}

fn set_mode(path: std::path::PathBuf, mode: u32) {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}
