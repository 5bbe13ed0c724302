//! `krmwasm build`, and `explain` on a kustomization.

mod corners;
mod errors;
mod functions;
mod output;
mod packages;
mod random;
mod tracing;

use std::process::Command;

use krmwasm_parity::Programs;

use crate::support::{BINARY, Package, on_path};

pub const APP: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
        - name: web
          image: app:1
";

/// A `base` with [`APP`], and an overlay `prod` that has these further lines from its second on.
pub fn overlay(lines: &str) -> Package {
    Package::new()
        .with("base/kustomization.yaml", "resources: [app.yaml]\n")
        .with("base/app.yaml", APP)
        .with("prod/kustomization.yaml", format!("resources: [../base]\n{lines}"))
}

/// A config whose annotation has this `runtime`.
pub fn function(runtime: &str, rest: &str) -> String {
    let annotations = format!("{{config.kubernetes.io/function: {runtime:?}}}");
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: f, annotations: {annotations}}}\n{rest}"
    )
}

/// A config that runs this Starlark, with `items` bound.
fn script(source: &str) -> String {
    let source = format!("items = ctx.resource_list['items']\n{source}");
    function("wasip1: {image: starlark}", &format!("data: {{source: {source:?}}}\n"))
}

/// A validator that warns of these fields in each resource of a kind.
fn warning_of(kind: &str, fields: &[&str]) -> String {
    script(&indoc::formatdoc! {"
        ctx.resource_list['results'] = [
          {{
            'severity': 'warning', 'message': 'look', 'field': {{'path': path}},
            'resourceRef': {{'kind': item['kind'], 'name': item['metadata']['name']}},
          }}
          for item in items if {kind:?} in ['', item['kind']] for path in {fields:?}
        ]
    "})
}

/// `None`, and a notice that the test is skipped, without the kustomize whose results `build` has.
fn programs() -> Option<Programs> {
    let kustomize = on_path("kustomize")?;
    if !Command::new(&kustomize).arg("version").output().unwrap().stdout.starts_with(b"v5.8.1") {
        krmwasm_registry_fixture::skip_for_want_of("kustomize 5.8.1");
        return None;
    }
    Some(Programs { krmwasm: BINARY.into(), kustomize })
}
