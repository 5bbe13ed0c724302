#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use krmwasm_function_core_schemas::{definition, definition_names, kind, referenced_name};
use serde_json::{Value, json};

fn assert_references_resolve(schema: &Value) {
    if let Some(name) = referenced_name(schema) {
        assert!(definition(name).is_some(), "{name} is missing");
    }
    for child in schema.as_object().into_iter().flat_map(|map| map.values()) {
        assert_references_resolve(child);
    }
}

#[test]
fn every_definition_decodes_and_its_references_resolve() {
    assert!(definition_names().count() > 500);
    for name in definition_names() {
        assert_references_resolve(&definition(name).expect(name));
    }
}

#[test]
fn unknown_names_are_absent() {
    for name in ["", "a", "io.k8s.api.apps.v1.Deploymen", "zz", "é\t\n"] {
        assert_eq!(definition(name), None);
    }
    assert_eq!(kind("example.com/v1", "Deployment"), None);
}

#[test]
fn kinds_know_their_scope() {
    for (api_version, name, namespaced) in [
        ("v1", "Pod", true),
        ("v1", "Namespace", false),
        ("v1", "Node", false),
        ("batch/v1beta1", "CronJob", true),
        ("policy/v1beta1", "PodSecurityPolicy", false),
        ("rbac.authorization.k8s.io/v1", "ClusterRole", false),
    ] {
        let found = kind(api_version, name).unwrap();
        assert_eq!(found.namespaced, namespaced, "{name}");
        let schema = definition(found.definition_name).unwrap();
        assert_eq!(schema["x-kubernetes-group-version-kind"][0]["kind"], name);
    }
}

#[test]
fn lists_carry_their_merge_keys() {
    let pod = definition("io.k8s.api.core.v1.PodSpec").unwrap();
    let containers = &pod["properties"]["containers"];
    assert_eq!(containers["x-kubernetes-patch-merge-key"], "name");
    assert_eq!(containers["x-kubernetes-patch-strategy"], "merge");
    assert_eq!(containers["x-kubernetes-list-map-keys"], json!(["name"]));
}

#[test]
fn kinds_keep_their_description() {
    assert_eq!(
        definition("io.k8s.api.apps.v1.Deployment").unwrap()["description"],
        "Deployment enables declarative updates for Pods and ReplicaSets."
    );
}
