//! `run` and kpt's commands on packages: what functions get, and what becomes of their output.

mod commands;
mod comments;
mod one_path;
mod order;
mod ordinary_files;
mod output;
mod paths;
mod sandbox;
mod steps;
mod write_back;

use crate::support::{Package, guests, kptfile, starlark};

/// A package whose one mutator is this Starlark.
fn scripted(script: &str) -> Package {
    Package::new().with("Kptfile", kptfile(&format!("mutators:\n{}", starlark(script))))
}

/// A package with `probe.wasm`, and this under `pipeline:`.
fn probed(pipeline: &str) -> Package {
    Package::new().with("probe.wasm", guests::rust("probe")).with("Kptfile", kptfile(pipeline))
}

/// What the functions wrote to stderr, without the report around it.
fn logged(package: &Package, args: &[&str]) -> String {
    package.run(&[args, &["--results-dir", "../results"]].concat()).succeeds();
    let results = results(package);
    results["items"]
        .as_sequence()
        .unwrap()
        .iter()
        .filter_map(|item| item["stderr"].as_str())
        .collect()
}

fn results(package: &Package) -> serde_yaml::Value {
    serde_yaml::from_str(&package.read("../results/results.yaml")).unwrap()
}
