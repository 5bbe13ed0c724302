use serde_json::{Value, json};

use super::{build, difference, render};
use crate::support::Package;

#[test]
fn references_follow_as_in_kustomize() {
    let config = |data: Value| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": data});
    let rename = r#"[{"op": "replace", "path": "/metadata/name", "value": "renamed"}]"#;
    let mut cases = vec![
        ("namePrefix", json!("qa-"), "ensure-name-substring", json!({"prepend": "qa-"})),
        ("nameSuffix", json!("-qa"), "ensure-name-substring", json!({"append": "-qa"})),
    ];
    for kind in ["ConfigMap", "Secret", "Service", "ServiceAccount", "StatefulSet", "StorageClass"]
    {
        let target = json!({"kind": kind});
        let data = json!({"patch": rename, "target": target.to_string()});
        cases.push(("patches", json!([{"patch": rename, "target": target}]), "patch", data));
    }
    cases.push(("namespace", json!("new"), "set-namespace", json!({"namespace": "new"})));
    let mut differences = Vec::new();
    for (field, value, function, data) in cases {
        let package = Package::new().with("resources.yaml", include_str!("references.yaml"));
        let kustomization = json!({"resources": ["resources.yaml"], field: value});
        let Some(theirs) = build(&package, &kustomization) else { return };
        let found = difference(&render(&package, function, &config(data)), &theirs, false);
        differences.extend(found.map(|found| format!("case:   {kustomization}\n{found}\n")));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
