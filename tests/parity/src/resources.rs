//! Random resources that name each other, and random patches for them.

use fastrand::Rng;
use serde_json::{Value, json};

/// Few, so that references often match and names often meet.
pub const NAMES: [&str; 4] = ["web", "db", "default", "a.b"];
pub const NAMESPACES: [&str; 3] = ["default", "shop", "ops"];
pub const IMAGES: [&str; 4] = ["app", "example.test/app", "example.test:5000/db", "app-two"];

const KINDS: [(&str, &str); 24] = [
    ("v1", "ConfigMap"),
    ("v1", "Secret"),
    ("v1", "Service"),
    ("v1", "ServiceAccount"),
    ("v1", "Namespace"),
    ("v1", "Pod"),
    ("v1", "PersistentVolumeClaim"),
    ("v1", "PersistentVolume"),
    ("v1", "ReplicationController"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "ReplicaSet"),
    ("batch/v1", "CronJob"),
    ("batch/v1", "Job"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("networking.k8s.io/v1", "Ingress"),
    ("networking.k8s.io/v1", "IngressClass"),
    ("rbac.authorization.k8s.io/v1", "Role"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ("rbac.authorization.k8s.io/v1", "RoleBinding"),
    ("rbac.authorization.k8s.io/v1", "ClusterRoleBinding"),
    ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
    ("storage.k8s.io/v1", "StorageClass"),
    ("example.test/v1", "Widget"),
];

pub struct Dice(pub Rng);

impl Dice {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.0.u32(..odds) == 0
    }

    pub fn name(&mut self) -> &'static str {
        self.pick(&NAMES)
    }

    pub fn text(&mut self) -> &'static str {
        self.pick(&[
            "one",
            "2",
            "true",
            "no",
            "",
            "a: b",
            "$(VAR)",
            "x-$(VAR)-$$y",
            "l1\nl2\n",
            "1.10",
            "é <b>",
        ])
    }

    /// Up to `most` of `choices`, each once and in any order.
    pub fn some<T: Clone>(&mut self, choices: &[T], most: usize) -> Vec<T> {
        let mut all = choices.to_vec();
        self.0.shuffle(&mut all);
        all.truncate(self.0.usize(..=most));
        all
    }

    pub fn pairs(&mut self) -> Value {
        let keys = self.some(&["app", "tier", "example.test/key", "k10", "k2"], 2);
        keys.into_iter().chain(["team"]).map(|key| (key, self.text())).collect()
    }

    /// Leaves out about a third of a mapping's keys.
    fn thinned(&mut self, mut value: Value) -> Value {
        value
            .as_object_mut()
            .into_iter()
            .for_each(|map| map.retain(|key, _| key == "name" || !self.one_in(3)));
        value
    }

    fn reference(&mut self) -> Value {
        let namespace = self.pick(&NAMESPACES);
        if self.one_in(2) {
            json!({"name": self.name()})
        } else {
            json!({"name": self.name(), "namespace": namespace})
        }
    }

    fn container(&mut self, name: &str) -> Value {
        let variable = |key| match self.0.u8(..4) {
            0 => {
                json!({"name": key, "valueFrom": {"secretKeyRef": {"name": NAMES[self.0.usize(..2)]}}})
            }
            _ => json!({"name": key, "value": self.text()}),
        };
        let env: Vec<_> = ["A", "B", "C"].map(variable).into();
        let protocol = self.one_in(2);
        let port = |port| {
            if protocol {
                json!({"containerPort": port, "protocol": "TCP"})
            } else {
                json!({"containerPort": port})
            }
        };
        let container = json!({
            "name": name,
            "image": self.pick(&IMAGES).to_owned() + self.pick(&["", ":1.0", "@sha256:ab", ":2@sha256:cd", ":$(VAR)"]),
            "args": [self.text()],
            "env": self.some(&env, 3),
            "envFrom": [{"configMapRef": {"name": self.name()}}, {"secretRef": {"name": self.name()}}],
            "ports": self.some(&[80, 443, 8080, 9090].map(port), 2),
        });
        self.thinned(container)
    }

    pub fn pod(&mut self) -> Value {
        let names = self.some(&["main", "side", "main-2"], 3);
        let volumes = [
            json!({"name": "a", "configMap": {"name": self.name()}}),
            json!({"name": "b", "secret": {"secretName": self.name()}}),
            json!({"name": "c", "persistentVolumeClaim": {"claimName": self.name()}}),
            json!({"name": "d", "projected": {"sources": [{"configMap": {"name": self.name()}}]}}),
        ];
        let pod = json!({
            "containers": Vec::from_iter(names.into_iter().map(|name| self.container(name))),
            "initContainers": if self.one_in(4) { Value::Null } else { json!([self.container("init")]) },
            "serviceAccountName": self.name(),
            "imagePullSecrets": [{"name": self.name()}],
            "volumes": self.some(&volumes, 3),
            "tolerations": [{"key": self.text()}],
        });
        self.thinned(pod)
    }

    /// All but the identity of a resource of this kind.
    pub fn body(&mut self, kind: &str) -> Value {
        let template = json!({"metadata": {"labels": self.pairs()}, "spec": self.pod()});
        let spec = match kind {
            "ConfigMap" => return json!({"data": self.pairs()}),
            "Secret" => return json!({"stringData": self.pairs()}),
            "ServiceAccount" => {
                return json!({"secrets": [{"name": self.name()}], "imagePullSecrets": [{"name": self.name()}]});
            }
            "Role" | "ClusterRole" => {
                return json!({"rules": [{"resourceNames": [self.name(), self.name()]}]});
            }
            "RoleBinding" | "ClusterRoleBinding" => {
                let mut subjects = [self.reference(), self.reference()];
                subjects.iter_mut().for_each(|own| {
                    own["kind"] = self.pick(&["ServiceAccount", "ServiceAccount", "User"]).into()
                });
                let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": self.pick(&["Role", "ClusterRole"]), "name": self.name()});
                return json!({"roleRef": role, "subjects": subjects});
            }
            "ValidatingWebhookConfiguration" => {
                return json!({"webhooks": [{"name": self.name(), "clientConfig": {"service": self.reference()}}]});
            }
            "Pod" => self.pod(),
            "Service" => {
                json!({"selector": self.pairs(), "ports": [{"port": self.pick(&[80, 443]), "name": self.name()}]})
            }
            "PersistentVolume" | "PersistentVolumeClaim" => {
                json!({"storageClassName": self.name(), "volumeName": self.name()})
            }
            "HorizontalPodAutoscaler" => {
                json!({"scaleTargetRef": {"kind": "Deployment", "name": self.name()}})
            }
            "Ingress" => json!({
                "ingressClassName": self.name(),
                "tls": [{"secretName": self.name(), "hosts": [self.text()]}],
                "defaultBackend": {"service": {"name": self.name()}},
            }),
            "CronJob" => json!({"jobTemplate": {"spec": {"template": template}}}),
            "Namespace" | "IngressClass" | "StorageClass" => return json!({}),
            _ => json!({
                "replicas": self.0.u8(..4),
                "serviceName": self.name(),
                "selector": if kind == "ReplicationController" { self.pairs() } else { json!({"matchLabels": self.pairs()}) },
                "template": template,
                "volumeClaimTemplates": [{"spec": {"storageClassName": self.name()}}],
            }),
        };
        json!({"spec": self.thinned(spec)})
    }

    pub fn resource(&mut self) -> Value {
        let (api_version, kind) =
            if self.one_in(4) { ("apps/v1", "Deployment") } else { self.pick(&KINDS) };
        let metadata = json!({
            "name": self.name(),
            "namespace": self.pick(&NAMESPACES),
            "labels": self.pairs(),
            "annotations": self.pairs(),
            "finalizers": self.some(&["a", "b", "c"], 3),
        });
        let mut resource = self.body(kind);
        if kind == "Namespace" {
            return json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": self.name()}});
        }
        (resource["apiVersion"], resource["kind"], resource["metadata"]) =
            (api_version.into(), kind.into(), self.thinned(metadata));
        resource
    }

    /// Puts nulls and directives here and there.
    pub fn add_orders(&mut self, patch: &mut Value, depth: usize) {
        let is_item = patch.get("name").is_some() && depth > 3;
        match patch {
            Value::Object(map) => {
                for (key, value) in map.iter_mut().filter(|(key, _)| {
                    !matches!(&***key, "name" | "namespace" | "containerPort" | "port" | "protocol")
                }) {
                    match depth > 1 && key != "metadata" && self.one_in(12) {
                        true => *value = Value::Null,
                        false => self.add_orders(value, depth + 1),
                    }
                }
                if is_item && self.one_in(8) {
                    map.insert("$patch".into(), "delete".into());
                } else if !is_item && depth > 1 && self.one_in(25) {
                    map.insert("$patch".into(), self.pick(&["replace", "merge"]).into());
                }
            }
            Value::Array(items)
                if items.iter().all(|item| item.get("name").is_some()) && self.one_in(12) =>
            {
                items.push(json!({"$patch": "replace"}))
            }
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.add_orders(item, depth + 1))
            }
            _ => {}
        }
    }
}
