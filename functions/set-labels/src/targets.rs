//! Where each kind holds labels, besides its own metadata.

use krmwasm_sdk::Resource;
use krmwasm_sdk::visit::{Target, created, created_below, existing};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Every label goes in.
    Add,
    /// A selector that must not become narrower: only the keys that it has are set.
    Update,
}

pub type Rule = (Target<'static>, Mode);

const fn add(required: usize, path: &'static str) -> Rule {
    (created_below(required, path), Mode::Add)
}

const fn update(path: &'static str) -> Rule {
    (existing(path), Mode::Update)
}

/// A pod affinity's selector, below `spec/template/spec/affinity`.
macro_rules! affinity {
    ($side:literal, $strength:literal, $term:literal) => {
        update(concat!(
            "spec/template/spec/affinity/",
            $side,
            "/",
            $strength,
            "DuringSchedulingIgnoredDuringExecution/",
            $term,
            "labelSelector/matchLabels"
        ))
    };
}

const POD: &[Rule] = &[add(2, "spec/template/metadata/labels")];
const NEW_POD: &[Rule] = &[add(0, "spec/template/metadata/labels")];
const SPREAD: &[Rule] =
    &[update("spec/template/spec/topologySpreadConstraints/labelSelector/matchLabels")];
const AFFINITY: &[Rule] = &[
    affinity!("podAffinity", "preferred", "podAffinityTerm/"),
    affinity!("podAffinity", "required", ""),
    affinity!("podAntiAffinity", "preferred", "podAffinityTerm/"),
    affinity!("podAntiAffinity", "required", ""),
];
const CLAIMS: &[Rule] = &[add(2, "spec/volumeClaimTemplates/metadata/labels")];
const JOB: &[Rule] = &[
    add(2, "spec/jobTemplate/metadata/labels"),
    update("spec/jobTemplate/spec/selector/matchLabels"),
    add(4, "spec/jobTemplate/spec/template/metadata/labels"),
    update(
        "spec/jobTemplate/spec/template/spec/topologySpreadConstraints/labelSelector/matchLabels",
    ),
];
const NEW_JOB: &[Rule] = &[
    add(0, "spec/jobTemplate/metadata/labels"),
    update("spec/jobTemplate/spec/selector/matchLabels"),
    add(0, "spec/jobTemplate/spec/template/metadata/labels"),
];
const PEERS: &[Rule] = &[
    update("spec/ingress/from/podSelector/matchLabels"),
    update("spec/egress/to/podSelector/matchLabels"),
];

/// The resource's kind, unless it is a custom resource that only shares the name.
fn built_in_kind(item: &Resource) -> &str {
    let groups = ["", "apps", "batch", "extensions", "networking.k8s.io", "policy"];
    if groups.contains(&item.group()) { item.kind() } else { "" }
}

/// The selector by which the resource finds its pods.
pub fn selector(item: &Resource) -> Option<Rule> {
    Some(match built_in_kind(item) {
        "Service" | "ReplicationController" => (created("spec/selector"), Mode::Add),
        "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet" => {
            (created("spec/selector/matchLabels"), Mode::Add)
        }
        "Job" | "PodDisruptionBudget" => update("spec/selector/matchLabels"),
        "NetworkPolicy" => update("spec/podSelector/matchLabels"),
        _ => return None,
    })
}

/// The resource's templates, and the selectors within them.
pub fn others(item: &Resource, is_v0_1: bool) -> &'static [&'static [Rule]] {
    match (built_in_kind(item), is_v0_1) {
        ("Deployment", true) => &[NEW_POD, SPREAD, AFFINITY],
        ("StatefulSet", true) => &[NEW_POD, SPREAD, AFFINITY, CLAIMS],
        ("ReplicationController" | "ReplicaSet" | "DaemonSet" | "Job", true) => &[NEW_POD],
        ("CronJob", true) => &[NEW_JOB],
        ("StatefulSet", false) => &[POD, SPREAD, CLAIMS],
        ("Deployment" | "ReplicationController" | "ReplicaSet" | "DaemonSet" | "Job", false) => {
            &[POD, SPREAD]
        }
        ("CronJob", false) => &[JOB],
        ("NetworkPolicy", _) => &[PEERS],
        _ => &[],
    }
}
