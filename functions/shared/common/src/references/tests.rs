//! The table against Kubernetes' schemas.

use std::collections::{BTreeMap, BTreeSet};

use krmwasm_function_core_schemas as core_schemas;
use krmwasm_sdk::prelude::*;

use super::field::{Field, Holds, Referent};
use super::table;

fn join(path: &str, key: &str) -> String {
    format!("{path}/{key}").trim_matches('/').into()
}

/// The strings of a schema, where `*` is any key.
fn add_strings(schema: &Value, path: &str, above: &[&str], strings: &mut BTreeSet<String>) {
    if let Some(name) = core_schemas::referenced_name(schema) {
        if !above.contains(&name) && !name.ends_with(".JSONSchemaProps") {
            let definition = core_schemas::definition(name).unwrap();
            add_strings(&definition, path, &[above, &[name]].concat(), strings);
        }
    } else if let Some(items) = schema.get("items") {
        add_strings(items, path, above, strings);
    } else if let Some(values) = schema.get("additionalProperties") {
        add_strings(values, &join(path, "*"), above, strings);
    } else if schema["type"] == "string" {
        strings.insert(path.into());
    }
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        add_strings(property, &join(path, key), above, strings);
    }
}

/// The strings of each kind, in any of its versions.
fn strings_by_kind() -> BTreeMap<String, BTreeSet<String>> {
    let mut strings = BTreeMap::<_, BTreeSet<_>>::new();
    for name in core_schemas::definition_names() {
        let definition = core_schemas::definition(name).unwrap();
        let stated = &definition["x-kubernetes-group-version-kind"][0];
        let text = |key| stated[key].as_str().unwrap_or_default();
        if core_schemas::kind(&join(text("group"), text("version")), text("kind")).is_some() {
            add_strings(&definition, "", &[], strings.entry(text("kind").into()).or_default());
        }
    }
    strings
}

/// Each key that the table reads, with the path of its mapping and what it refers to.
fn keys_of(fields: &[Field], path: &str) -> Vec<(String, &'static str, Referent)> {
    let mut keys = Vec::new();
    for field in fields {
        let path = join(path, field.path);
        match field.holds {
            Holds::Fields(fields) => keys.extend(keys_of(fields, &path)),
            Holds::Link(link) => {
                let own = [Some(link.key), link.namespace_key, link.condition.map(|(key, _)| key)];
                keys.extend(
                    own.into_iter().flatten().map(|key| (path.clone(), key, link.referent)),
                );
            }
        }
    }
    keys
}

fn keys_of_kind(kind: &str) -> Vec<(String, &'static str, Referent)> {
    [keys_of(table::EVERY_KIND, ""), keys_of(table::of_kind(kind), "")].concat()
}

#[test]
fn every_field_and_kind_of_the_table_is_in_the_schemas() {
    let (strings, mut unknown) = (strings_by_kind(), Vec::new());
    // The fields of Service are Knative's.
    for kind in table::KINDS.iter().filter(|kind| **kind != "Service") {
        for (path, key, referent) in keys_of_kind(kind) {
            if ![key, "*"].iter().any(|key| strings[*kind].contains(&join(&path, key))) {
                unknown.push(format!("{kind} {path} {key}"));
            }
            if let Referent::Fixed(referent) = referent {
                assert!(strings.contains_key(referent) || referent == "GMSACredentialSpec");
            }
        }
    }
    assert_eq!(unknown, [""; 0]);
}

/// Requests to the API server, and records that it or a controller writes. No package holds them.
const NEVER_DECLARED: &str = "Binding CSINode CertificateSigningRequest EphemeralContainers Event \
    Eviction EvictionRequest IPAddress LocalSubjectAccessReview PodCertificateRequest \
    ResourcePoolStatusRequest ResourceSlice SelfSubjectAccessReview SelfSubjectRulesReview \
    SubjectAccessReview TokenRequest";

/// The ends of paths that look like references, by what they name instead.
const NOT_REFERENCES: [&str; 4] = [
    // The object itself, or what is made from a template.
    "metadata/name metadata/namespace metadata/generateName names/shortNames",
    // A part of the same object, or of the one that is referred to.
    "additionalPrinterColumns/name claims/name compositePodGroupTemplates/name containerName \
     containers/name derivedAttributes/name env/name ephemeralContainers/name \
     fileKeyRef/volumeName firstAvailable/name initContainers/name matchConditions/name \
     podGroupTemplates/name port/name ports/name requests/name resourceClaims/name targetContainerName \
     variables/name versions/name volumeDevices/name volumeMounts/name volumes/name \
     webhooks/name workloadRef/templateName",
    // Something outside the cluster's objects.
    "azureDisk/diskName containerResource/name datasetName evictionResponders/name \
     extendedResourceName externalName group/name hostname hostnames httpHeaders/name \
     initiatorName loadBalancerClass metric/name metricName options/name os/name \
     metrics/resource/name pdName quobyte/volume spec/volumes resizePolicy/resourceName runAsUserName scaleIO/volumeName \
     schedulerName schedulingGates/name secretFile shareName signerName storagePolicyName \
     storageos/volumeName storageos/volumeNamespace sysctls/name user/name forZones/name",
    // A driver, whose program fixes its name.
    "allowedCSIDrivers/name driverName",
];

fn looks_like_a_reference(path: &str) -> bool {
    let key = path.rsplit('/').next().unwrap().to_lowercase();
    let endings = ["name", "namespace", "ref", "account", "class", "claim", "volume", "endpoint"];
    endings.iter().any(|end| key.ends_with(end) || key.ends_with(&format!("{end}s")))
        || ["secret", "configmap"].iter().any(|part| key.contains(part))
        || path.ends_with("namespaceSelector/matchExpressions/values")
}

#[test]
fn every_field_that_looks_like_a_reference_is_in_the_table_or_explained() {
    let mut missing = Vec::new();
    for (kind, strings) in strings_by_kind() {
        let known: BTreeSet<_> =
            keys_of_kind(&kind).into_iter().map(|(path, key, _)| join(&path, key)).collect();
        let is_explained = |path: &str| {
            let mut ends = NOT_REFERENCES.iter().flat_map(|ends| ends.split_whitespace());
            ends.any(|end| format!("/{path}").ends_with(&format!("/{end}")))
                || path.split('/').any(|key| key == "status")
                // Controllers set the owners of what they make from a template.
                || path.ends_with("/metadata/ownerReferences/name")
                || NEVER_DECLARED.split_whitespace().any(|other| other == kind)
        };
        let unknown = strings.difference(&known).filter(|path| looks_like_a_reference(path));
        missing.extend(unknown.filter(|p| !is_explained(p)).map(|path| format!("{kind} {path}")));
    }
    assert_eq!(missing, [""; 0]);
}
