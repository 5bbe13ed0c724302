//! `patch`, the generators and renames give the data that real kustomize gives.

mod generators;
mod patches;
mod references;

use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Package, kptfile};

/// The resources that `kustomization` builds, or `None` if kustomize is not installed.
fn build(package: &Package, kustomization: &Value) -> Option<Result<Vec<Value>, String>> {
    package.write("kustomization.yaml", kustomization.to_string());
    let Ok(output) = Command::new("kustomize").arg("build").arg(package.path("")).output() else {
        krmwasm_registry_fixture::skip_for_want_of("kustomize");
        return None;
    };
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let is_built = output.status.success();
    Some(if is_built { Ok(resources(&text(output.stdout))) } else { Err(text(output.stderr)) })
}

/// The resources that `function` leaves of `resources.yaml`.
fn render(package: &Package, function: &str, config: &Value) -> Result<Vec<Value>, String> {
    let step = format!("mutators: [{{image: {function}, configPath: config.json}}]");
    package.write("Kptfile", kptfile(&step));
    package.write("config.json", config.to_string());
    package.write(".krmignore", "config.json\nkustomization.yaml\npatch.yaml\n");
    let run = package.run(&["run", "-o", "unwrap"]);
    if run.code == Some(0) { Ok(resources(&run.stdout)) } else { Err(run.exits(1).stderr) }
}

fn resources(text: &str) -> Vec<Value> {
    let read = |document| {
        let mut value = serde_yaml::Value::deserialize(document).unwrap();
        value.apply_merge().unwrap();
        serde_json::to_value(value).unwrap()
    };
    let mut all: Vec<Value> = serde_yaml::Deserializer::from_str(text).map(read).collect();
    all.retain(|resource| !resource.is_null() && resource["kind"] != "Kptfile");
    all.sort_by_key(|one| {
        let metadata = &one["metadata"];
        format!("{} {} {}", one["kind"], metadata["name"], metadata["namespace"])
    });
    all
}

/// Says how the outcomes differ, unless both are the same data or both fail as they `should`.
fn difference(
    ours: &Result<Vec<Value>, String>,
    theirs: &Result<Vec<Value>, String>,
    should_fail: bool,
) -> Option<String> {
    let only = |these: &[Value], those: &[Value]| {
        Value::from_iter(these.iter().filter(|one| !those.contains(one)).cloned())
    };
    match (ours, theirs) {
        (Err(_), Err(_)) if should_fail => None,
        (Ok(ours), Ok(theirs)) if !should_fail => (ours != theirs)
            .then(|| format!("ours:   {}\ntheirs: {}", only(ours, theirs), only(theirs, ours))),
        _ => {
            Some(format!("ours:   {:?}\ntheirs: {:?}", ours.as_ref().err(), theirs.as_ref().err()))
        }
    }
}
