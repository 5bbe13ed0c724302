//! Each corner in `corners.yaml` has the right value, which is also kustomize's.

use std::collections::BTreeMap;

use krmwasm_parity::Verdict;
use serde::Deserialize;

use super::programs;
use crate::support::Package;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Corner {
    /// The kustomization, which lists `all.yaml` if the corner has `resources`.
    fields: String,
    resources: String,
    /// These two are short for a Pod's container, and a strategic merge patch for that.
    container: String,
    patch: String,
    files: BTreeMap<String, String>,
    /// Texts in the output, which is taken as JSON without quotes.
    has: Vec<String>,
    /// Words in the error, where kustomize would lose data.
    lossy: String,
}

fn pod(container: &str) -> String {
    let spec = format!("spec: {{containers: [{{name: c, {container}}}]}}");
    format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, {spec}}}")
}

fn package_of(mut corner: Corner) -> Package {
    if !corner.container.is_empty() {
        corner.resources = pod(&corner.container);
    }
    if !corner.patch.is_empty() {
        corner.fields += &format!("\npatches: [{{patch: {:?}}}]", pod(&corner.patch));
    }
    if !corner.resources.is_empty() {
        corner.fields += "\nresources: [all.yaml]";
    }
    let package = Package::new().with("kustomization.yaml", corner.fields);
    let files = corner.files.into_iter().chain([("all.yaml".into(), corner.resources)]);
    files.fold(package, |package, (path, text)| package.with(&path, text))
}

fn compact(yaml: &str) -> String {
    let json = |one| serde_json::to_string(&serde_yaml::Value::deserialize(one).unwrap()).unwrap();
    let documents: String = serde_yaml::Deserializer::from_str(yaml).map(json).collect();
    documents.replace("\\\"", "'").replace("\":", ":").replace("{\"", "{").replace(",\"", ",")
}

#[test]
fn each_corner_is_as_in_kustomize() {
    let corners: BTreeMap<String, Corner> =
        serde_yaml::from_str(include_str!("corners.yaml")).unwrap();
    let (programs, mut faults) = (programs(), Vec::new());
    for (name, mut corner) in corners {
        let (has, lossy) = (std::mem::take(&mut corner.has), corner.lossy.clone());
        assert!(has.is_empty() != lossy.is_empty(), "{name} checks nothing");
        let package = package_of(corner);
        let run = package.run(&["build"]);
        let output = compact(&run.stdout);
        let is_right = match &*lossy {
            "" => run.code == Some(0) && has.iter().all(|text| output.contains(text)),
            words => run.code == Some(1) && run.stderr.contains(words),
        };
        faults.extend((!is_right).then(|| format!("{name}: {output}{}", run.stderr)));
        if let Some(programs) = &programs {
            let (verdict, detail) = programs.compare(&package.path("")).unwrap();
            let expected =
                if lossy.is_empty() { Verdict::SameBytes } else { Verdict::RefusedAsLossy };
            faults.extend((verdict != expected).then(|| format!("{name}: {verdict:?} {detail}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
