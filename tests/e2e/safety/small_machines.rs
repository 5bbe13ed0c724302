//! Machines that cannot run the built-ins' ready-made native code.
#![cfg(target_os = "linux")]

use std::process::Command;

use krmwasm_registry_fixture::skip_for_want_of;

use crate::support::{BINARY, Package, Run, config_map};

/// Runs a built-in under `launcher`, which gets the binary and its arguments.
fn labels_under(launcher: &[&str]) {
    let package = Package::new().with("a.yaml", config_map("a"));
    let usual = package.command(&[]);
    let mut command = Command::new(launcher[0]);
    command.args(&launcher[1..]).args([BINARY, "run", "-i", "set-labels", "--", "a=b"]);
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Run::of(command.current_dir(package.path("")), "").succeeds();
    assert_eq!(package.read("a.yaml"), config_map("a") + "  labels:\n    a: b\n");
}

#[test]
fn four_gigabytes_of_address_space_are_enough() {
    labels_under(&["sh", "-c", "ulimit -v 4000000 && exec \"$@\"", "sh"]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_cpu_without_ssse3_is_enough() {
    if Command::new("qemu-x86_64").arg("--version").output().is_err() {
        return skip_for_want_of("qemu-x86_64");
    }
    labels_under(&["qemu-x86_64", "-cpu", "qemu64"]);
}
