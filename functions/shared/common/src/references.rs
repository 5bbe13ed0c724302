//! The fields in which built-in kinds name other resources.

use krmwasm_sdk::prelude::*;

use crate::scope;
use krmwasm_sdk::visit::{Place, existing};

/// What a field refers to.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub kind: &'a str,
    /// Where the name is looked up: `default` if the referrer names no namespace, and `None` if the
    /// referrer is cluster-scoped and does not say.
    pub namespace: Option<&'a str>,
    pub name: &'a str,
}

#[derive(Clone, Copy)]
enum Referent {
    Kind(&'static str),
    /// The `kind` beside the name says.
    Typed,
    /// Of a binding's subjects, only accounts are resources.
    Subject,
    /// An RBAC rule's `resources` say.
    RuleResource,
}

use Referent::{Kind, RuleResource, Subject, Typed};

type Fields = &'static [(&'static str, Referent)];

const CONFIG_MAP: Referent = Kind("ConfigMap");
const SECRET: Referent = Kind("Secret");
const SERVICE: Referent = Kind("Service");
const STORAGE_CLASS: Referent = Kind("StorageClass");

const CONTAINER: Fields = &[
    ("env/valueFrom/configMapKeyRef/name", CONFIG_MAP),
    ("env/valueFrom/secretKeyRef/name", SECRET),
    ("envFrom/configMapRef/name", CONFIG_MAP),
    ("envFrom/secretRef/name", SECRET),
];

const POD: Fields = &[
    ("imagePullSecrets/name", SECRET),
    ("priorityClassName", Kind("PriorityClass")),
    ("serviceAccountName", Kind("ServiceAccount")),
    ("volumes/configMap/name", CONFIG_MAP),
    ("volumes/csi/nodePublishSecretRef/name", SECRET),
    ("volumes/persistentVolumeClaim/claimName", Kind("PersistentVolumeClaim")),
    ("volumes/projected/sources/configMap/name", CONFIG_MAP),
    ("volumes/projected/sources/secret/name", SECRET),
    ("volumes/secret/secretName", SECRET),
];

const INGRESS: Fields = &[
    ("metadata/annotations/ingress.kubernetes.io\\/auth-secret", SECRET),
    ("metadata/annotations/nginx.ingress.kubernetes.io\\/auth-secret", SECRET),
    ("metadata/annotations/nginx.ingress.kubernetes.io\\/auth-tls-secret", SECRET),
    ("metadata/annotations/nginx.ingress.kubernetes.io\\/fastcgi-params-configmap", CONFIG_MAP),
    ("spec/backend/serviceName", SERVICE),
    ("spec/defaultBackend/service/name", SERVICE),
    ("spec/ingressClassName", Kind("IngressClass")),
    ("spec/rules/http/paths/backend/service/name", SERVICE),
    ("spec/rules/http/paths/backend/serviceName", SERVICE),
    ("spec/tls/secretName", SECRET),
];

fn pod_spec(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Pod" => "spec",
        "PodTemplate" => "template/spec",
        "CronJob" => "spec/jobTemplate/spec/template/spec",
        // Knative's Service has a pod template; the core one has no such field.
        "DaemonSet"
        | "Deployment"
        | "Job"
        | "ReplicaSet"
        | "ReplicationController"
        | "Service"
        | "StatefulSet" => "spec/template/spec",
        _ => return None,
    })
}

fn other_fields(kind: &str) -> Fields {
    match kind {
        "APIService" => &[("spec/service/name", SERVICE)],
        "ClusterRole" | "Role" => &[("rules/resourceNames[]", RuleResource)],
        "ClusterRoleBinding" | "RoleBinding" => {
            &[("roleRef/name", Typed), ("subjects/name", Subject)]
        }
        "CustomResourceDefinition" => {
            &[("spec/conversion/webhook/clientConfig/service/name", SERVICE)]
        }
        "HorizontalPodAutoscaler" => &[("spec/scaleTargetRef/name", Typed)],
        "Ingress" => INGRESS,
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            &[("webhooks/clientConfig/service/name", SERVICE)]
        }
        "Node" => &[("spec/configSource/configMap/name", CONFIG_MAP)],
        "PersistentVolume" => {
            &[("spec/azureFile/secretName", SECRET), ("spec/storageClassName", STORAGE_CLASS)]
        }
        "PersistentVolumeClaim" => &[
            ("spec/storageClassName", STORAGE_CLASS),
            ("spec/volumeName", Kind("PersistentVolume")),
        ],
        "ServiceAccount" => &[("imagePullSecrets/name", SECRET), ("secrets/name", SECRET)],
        "StatefulSet" => &[
            ("spec/serviceName", SERVICE),
            ("spec/volumeClaimTemplates/spec/storageClassName", STORAGE_CLASS),
        ],
        "StorageClass" => &[
            ("parameters/adminSecretName", SECRET),
            ("parameters/secretName", SECRET),
            ("parameters/secretRef", SECRET),
            ("parameters/userSecretName", SECRET),
        ],
        "ValidatingAdmissionPolicyBinding" => {
            &[("spec/policyName", Kind("ValidatingAdmissionPolicy"))]
        }
        _ => &[],
    }
}

impl Referent {
    /// The kinds that a name in the mapping `holder` can belong to.
    fn kinds(self, holder: Node<'_>) -> Vec<&str> {
        let stated = holder.text_at(["kind"]);
        match self {
            Kind(kind) => vec![kind],
            Typed => Vec::from_iter(stated),
            Subject => Vec::from_iter(stated.filter(|kind| *kind == "ServiceAccount")),
            RuleResource => {
                let covers = |plural: &str| {
                    let mut listed = holder.get("resources").into_iter().flat_map(Node::items);
                    listed.any(|resource| [Some(plural), Some("*")].contains(&resource.text()))
                };
                let kinds = [
                    ("configmaps", "ConfigMap"),
                    ("secrets", "Secret"),
                    ("persistentvolumes", "PersistentVolume"),
                ];
                kinds.into_iter().filter(|kind| covers(kind.0)).map(|kind| kind.1).collect()
            }
        }
    }
}

/// Gives each of the item's references the name that `new_name` returns for it, if any. Returns how
/// many changed.
pub fn follow(
    item: &mut Resource,
    new_name: &impl Fn(Reference<'_>) -> Option<String>,
) -> Result<usize> {
    let (pod_spec, others) = (pod_spec(item.kind()), other_fields(item.kind()));
    let mut changed = 0;
    let mut update = |mut field: Place<'_>, referent: Referent| {
        if let Some(name) = renamed(&field, referent, new_name) {
            changed += usize::from(field.set(name)?);
        }
        Ok(())
    };
    for &(path, referent) in others {
        existing(path).visit(item, &mut |field| update(field, referent))?;
    }
    let mut update_below = |place: &mut Place<'_>, fields: Fields| {
        fields.iter().try_for_each(|&(path, referent)| {
            place.visit(existing(path), &mut |field| update(field, referent))
        })
    };
    if let Some(path) = pod_spec {
        existing(path).visit(item, &mut |mut pod| {
            update_below(&mut pod, POD)?;
            ["containers[]", "initContainers[]", "ephemeralContainers[]"].into_iter().try_for_each(
                |list| pod.visit(existing(list), &mut |mut one| update_below(&mut one, CONTAINER)),
            )
        })?;
    }
    Ok(changed)
}

fn renamed(
    field: &Place<'_>,
    referent: Referent,
    new_name: &impl Fn(Reference<'_>) -> Option<String>,
) -> Option<String> {
    let (name, holder, item) = (field.node()?.text()?, field.holder()?, field.resource());
    let namespace = holder.text_at(["namespace"]).filter(|namespace| !namespace.is_empty());
    let namespace = namespace.or_else(|| {
        (scope::is_namespaced(item) != Some(false)).then(|| item.namespace().unwrap_or("default"))
    });
    referent
        .kinds(holder)
        .into_iter()
        .find_map(|kind| new_name(Reference { kind, namespace, name }))
}
