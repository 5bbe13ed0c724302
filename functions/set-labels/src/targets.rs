//! Where each kind holds labels, besides its own metadata.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Target, created, created_below, existing};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Every label goes in.
    Add,
    /// Every label goes in, unless it is empty: a Service with no selector has its own Endpoints.
    Extend,
    /// A selector of the package's pods gets every label. One of other pods stays as it is.
    Narrow,
    /// Like `Narrow`, but only the keys that it has are set.
    Follow,
}

pub type Rule = (Target<'static>, Mode);

/// Below a pod template.
const SPREAD: &str = "spec/topologySpreadConstraints/labelSelector/matchLabels";
/// Below a pod template's `spec/affinity`.
const AFFINITIES: [&str; 4] = [
    "podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
    "podAffinity/requiredDuringSchedulingIgnoredDuringExecution",
    "podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
    "podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution",
];
const PEERS: [&str; 2] = ["spec/ingress/from[]", "spec/egress/to[]"];

/// The resource's kind, unless it is a custom resource that only shares the name.
fn built_in_kind(item: &Resource) -> &str {
    let groups = ["", "apps", "batch", "extensions", "networking.k8s.io", "policy"];
    if groups.contains(&item.group()) { item.kind() } else { "" }
}

/// The path of the resource's pod, or of the template for its pods.
fn pod_path(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Pod" => "",
        "CronJob" => "spec/jobTemplate/spec/template",
        "DaemonSet"
        | "Deployment"
        | "Job"
        | "ReplicaSet"
        | "ReplicationController"
        | "StatefulSet" => "spec/template",
        _ => return None,
    })
}

pub fn pod_labels(item: &Resource) -> Option<Node<'_>> {
    let pod = item.root().at(pod_path(built_in_kind(item))?.split_terminator('/'))?;
    pod.at(["metadata", "labels"])
}

/// v0.1 makes the selectors that it knows narrower, and v0.2 does not.
fn referring(is_v0_1: bool) -> Mode {
    if is_v0_1 { Mode::Narrow } else { Mode::Follow }
}

/// The selector by which the resource finds its pods.
pub fn selector(item: &Resource, is_v0_1: bool) -> Option<Rule> {
    Some(match built_in_kind(item) {
        "Service" | "ReplicationController" => (existing("spec/selector"), Mode::Extend),
        "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet" => {
            (created("spec/selector/matchLabels"), Mode::Add)
        }
        "Job" | "PodDisruptionBudget" => {
            (existing("spec/selector/matchLabels"), referring(is_v0_1))
        }
        "NetworkPolicy" => (existing("spec/podSelector/matchLabels"), referring(is_v0_1)),
        _ => return None,
    })
}

/// The labels of the resource's templates. Only v0.1 adds a template that is missing.
pub fn templates(item: &Resource, is_v0_1: bool) -> Vec<Rule> {
    let template = |depth, path| (created_below(if is_v0_1 { 0 } else { depth }, path), Mode::Add);
    let pod = template(2, "spec/template/metadata/labels");
    match built_in_kind(item) {
        "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" => vec![pod],
        "StatefulSet" => {
            vec![pod, (created_below(2, "spec/volumeClaimTemplates/metadata/labels"), Mode::Add)]
        }
        "CronJob" => vec![
            template(2, "spec/jobTemplate/metadata/labels"),
            (existing("spec/jobTemplate/spec/selector/matchLabels"), referring(is_v0_1)),
            template(4, "spec/jobTemplate/spec/template/metadata/labels"),
        ],
        _ => Vec::new(),
    }
}

/// Calls `edit` for each selector by which the resource refers to pods, its own or others.
pub fn visit_references(
    item: &mut Resource,
    is_v0_1: bool,
    edit: &mut dyn FnMut(visit::Place<'_>, Mode) -> Result<()>,
) -> Result<()> {
    let kind = built_in_kind(item);
    if kind == "NetworkPolicy" {
        return PEERS.into_iter().try_for_each(|peers| {
            existing(peers).visit(item, &mut |mut peer| {
                // Pods in other namespaces do not get the new labels.
                let is_local =
                    peer.node().is_some_and(|one| one.get("namespaceSelector").is_none());
                let mode = referring(is_v0_1 && is_local);
                peer.visit(existing("podSelector/matchLabels"), &mut |selector| {
                    edit(selector, mode)
                })
            })
        });
    }
    let mode = referring(is_v0_1 && matches!(kind, "Deployment" | "StatefulSet"));
    let Some(pod) = pod_path(kind) else { return Ok(()) };
    existing(pod).visit(item, &mut |mut pod| {
        pod.visit(existing(SPREAD), &mut |selector| edit(selector, mode))?;
        pod.visit(existing("spec/affinity"), &mut |mut affinity| {
            AFFINITIES.into_iter().try_for_each(|terms| {
                affinity.visit(existing(terms), &mut |mut terms| {
                    terms.visit(existing("labelSelector/matchLabels"), &mut |one| edit(one, mode))
                })
            })
        })
    })
}
