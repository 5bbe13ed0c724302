//! The fields that kustomize changes unless it is told of more.

use krmwasm_function_common::field_spec::{FieldSpec, KindFilter};

/// The lists of a `configurations` file, other than `nameReference`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    CommonAnnotations,
    CommonLabels,
    Images,
    Labels,
    NamePrefix,
    NameSuffix,
    Namespace,
    Replicas,
    TemplateLabels,
    VarReference,
}

const POD: &str = "spec/template/spec";
const JOB_POD: &str = "spec/jobTemplate/spec/template/spec";

#[derive(Default)]
struct Specs(Vec<FieldSpec>);

impl Specs {
    /// Each of `kinds` is `[[GROUP/]VERSION/]KIND`, and a path that ends with `+` is created.
    fn add(&mut self, kinds: &str, path: &str) {
        for kind in kinds.split(' ') {
            let mut parts = kind.rsplit('/').map(String::from);
            let [kind, version, group] = [(); 3].map(|()| parts.next().unwrap_or_default());
            let (path, create) = (path.trim_end_matches('+').into(), path.ends_with('+'));
            self.0.push(FieldSpec { kinds: KindFilter { group, version, kind }, path, create });
        }
    }

    fn add_metadata(&mut self, key: &str, stateful_set: &str) {
        let workloads = "v1/ReplicationController Deployment ReplicaSet DaemonSet batch//Job";
        self.add("", &format!("metadata/{key}+"));
        self.add(&format!("{workloads} {stateful_set}"), &format!("spec/template/metadata/{key}+"));
        self.add("batch//CronJob", &format!("spec/jobTemplate/metadata/{key}+"));
        self.add("batch//CronJob", &format!("spec/jobTemplate/spec/template/metadata/{key}+"));
    }

    fn add_template_labels(&mut self) {
        self.add_metadata("labels", "apps//StatefulSet");
        self.add("apps//StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels+");
    }

    fn add_selectors(&mut self) {
        self.add("v1/Service v1/ReplicationController", "spec/selector+");
        self.add("Deployment ReplicaSet DaemonSet apps//StatefulSet", "spec/selector/matchLabels+");
        self.add("batch//Job policy//PodDisruptionBudget", "spec/selector/matchLabels");
        self.add("batch//CronJob", "spec/jobTemplate/spec/selector/matchLabels");
        for holder in ["spec", "spec/ingress/from", "spec/egress/to"] {
            self.add(
                "networking.k8s.io//NetworkPolicy",
                &format!("{holder}/podSelector/matchLabels"),
            );
        }
        let mut holders = vec!["topologySpreadConstraints".to_owned()];
        for affinity in ["affinity/podAffinity", "affinity/podAntiAffinity"] {
            let terms = "DuringSchedulingIgnoredDuringExecution";
            holders.push(format!("{affinity}/preferred{terms}/podAffinityTerm"));
            holders.push(format!("{affinity}/required{terms}"));
        }
        for holder in holders {
            let path = format!("{POD}/{holder}/labelSelector/matchLabels");
            self.add("apps//Deployment apps//StatefulSet", &path);
        }
    }

    fn add_var_references(&mut self) {
        let workloads = "DaemonSet Deployment Job ReplicaSet StatefulSet";
        for (kinds, pod) in [("Pod", "spec"), (workloads, POD), ("CronJob", JOB_POD)] {
            for list in ["containers", "initContainers"] {
                for field in ["args", "command", "env/value", "volumeMounts/mountPath"] {
                    self.add(kinds, &format!("{pod}/{list}/{field}"));
                }
            }
        }
        for (kinds, holder) in [
            ("CronJob", "spec/jobTemplate/spec/template/volumes"),
            ("DaemonSet Deployment Job ReplicaSet", "spec/template/spec/volumes"),
            ("PersistentVolume", "spec"),
            ("Pod", "spec/volumes"),
            ("StatefulSet", "spec/volumeClaimTemplates/spec"),
        ] {
            self.add(kinds, &format!("{holder}/nfs/server"));
        }
        for (kinds, path) in [
            ("Deployment", "spec/template/metadata/annotations"),
            ("Ingress", "spec/rules/host"),
            ("Ingress", "spec/tls/hosts"),
            ("Ingress", "spec/tls/secretName"),
            ("Service", "spec/ports/port"),
            ("Service", "spec/ports/targetPort"),
            ("", "metadata/labels"),
            ("", "metadata/annotations"),
        ] {
            self.add(kinds, path);
        }
    }
}

pub fn of(table: Table) -> Vec<FieldSpec> {
    let mut specs = Specs::default();
    match table {
        Table::CommonAnnotations => specs.add_metadata("annotations", "StatefulSet"),
        Table::CommonLabels => {
            specs.add_selectors();
            specs.add_template_labels();
        }
        Table::Images => {
            for pod in ["spec", POD] {
                for field in
                    ["containers[]/image", "initContainers[]/image", "volumes[]/image/reference"]
                {
                    specs.add("", &format!("{pod}/{field}+"));
                }
            }
        }
        Table::Labels => {}
        Table::NamePrefix | Table::NameSuffix => specs.add("", "metadata/name"),
        Table::Namespace => {
            specs.add("Namespace", "metadata/name+");
            specs.add("apiregistration.k8s.io//APIService", "spec/service/namespace+");
            specs.add(
                "apiextensions.k8s.io//CustomResourceDefinition",
                "spec/conversion/webhook/clientConfig/service/namespace",
            );
        }
        Table::Replicas => {
            specs.add("Deployment ReplicationController ReplicaSet StatefulSet", "spec/replicas+")
        }
        Table::TemplateLabels => specs.add_template_labels(),
        Table::VarReference => specs.add_var_references(),
    }
    specs.0
}

/// One field of every kind.
pub fn everywhere(path: &str) -> Vec<FieldSpec> {
    let mut specs = Specs::default();
    specs.add("", path);
    specs.0
}
