//! The part of the table that kustomize follows, in the terms of its `nameReference`.

use super::field::{Field, Holds, Link, Referent};
use super::table;
use crate::field_spec::KindFilter;

const ADMISSION: &str = "admissionregistration.k8s.io";
const RBAC: &str = "rbac.authorization.k8s.io";

/// Each kind that a resource of this `apiVersion` and `kind` may name, with the path of the field.
/// That holds a name, or a mapping with `name` and `namespace`, or a list of either.
pub fn fields_of(api_version: &str, kind: &str) -> Vec<(KindFilter, String)> {
    let mut links = Vec::new();
    add_links(table::of_kind(kind), "", &mut links);
    let mut fields = Vec::new();
    for (holder, link, kinds) in links {
        let path = match link.namespace_key {
            Some("namespace") if kind != "APIService" => holder,
            _ => join(&holder, &link.key.replace('/', "\\/")),
        };
        let fixed = if let Referent::Fixed(kind) = link.referent { Some(kind) } else { None };
        let referents = kinds.iter().copied().chain(fixed);
        let followed = referents.filter(|referent| is_followed(api_version, kind, &path, referent));
        fields.extend(followed.map(|referent| (filter_for(referent), path.clone())));
    }
    fields
}

type Found = (String, Link, &'static [&'static str]);

fn add_links(fields: &[Field], above: &str, links: &mut Vec<Found>) {
    for field in fields {
        match field.holds {
            Holds::Fields(fields) => add_links(fields, &join(above, field.path), links),
            Holds::Link(link) => {
                links.extend(link.in_kustomize.map(|kinds| (join(above, field.path), link, kinds)))
            }
        }
    }
}

fn join(above: &str, path: &str) -> String {
    [above, path].join("/").trim_matches('/').into()
}

/// The table shares its parts among kinds, and kustomize lists each kind's fields on their own.
fn is_followed(api_version: &str, kind: &str, path: &str, referent: &str) -> bool {
    let (group, is_data) =
        (api_version.split('/').next(), matches!(referent, "ConfigMap" | "Secret"));
    !path.contains("ephemeral")
        && match kind {
            "APIService" => group == Some("apiregistration.k8s.io"),
            "ClusterRoleBinding" => group == Some(RBAC) && referent != "Role",
            "MutatingAdmissionPolicyBinding" | "VolumeAttachment" => false,
            "MutatingWebhookConfiguration"
            | "ValidatingAdmissionPolicyBinding"
            | "ValidatingWebhookConfiguration" => group == Some(ADMISSION),
            "Pod" => !is_data || api_version.ends_with("v1"),
            "PodTemplate" | "ReplicaSet" | "Role" => is_data,
            "ReplicationController" => !is_data,
            "RoleBinding" => group == Some(RBAC),
            "Service" => {
                api_version == "serving.knative.dev/v1"
                    && path.ends_with("/containers/env/valueFrom/secretKeyRef/name")
            }
            "StatefulSet" if referent == "Service" => group == Some("apps"),
            "StatefulSet" => referent != "PersistentVolume",
            _ => true,
        }
}

fn filter_for(kind: &str) -> KindFilter {
    let (group, version) = match kind {
        "ClusterRole" | "Role" => (RBAC, ""),
        "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => ("", ""),
        "PriorityClass" => ("scheduling.k8s.io", "v1"),
        "StorageClass" => ("storage.k8s.io", "v1"),
        "ValidatingAdmissionPolicy" => (ADMISSION, ""),
        _ => ("", "v1"),
    };
    KindFilter { group: group.into(), version: version.into(), kind: kind.into() }
}
