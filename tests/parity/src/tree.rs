//! A random tree of bases, overlays and components.

use std::path::{Path, PathBuf};
use std::{fs, io};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::resources::{Dice, IMAGES, NAMESPACES};

/// Returns the folder to build. One seed always gives one tree.
pub fn write_random_tree(root: &Path, seed: u64) -> io::Result<PathBuf> {
    let mut tree = Tree {
        root,
        dice: Dice(Rng::with_seed(seed)),
        count: 0,
        finished: Vec::new(),
        has_var: false,
    };
    let (name, _) = tree.layer(0, None)?;
    Ok(root.join(name))
}

struct Tree<'a> {
    root: &'a Path,
    dice: Dice,
    count: usize,
    /// The bases so far, with their resources as they were first written.
    finished: Vec<(String, Vec<Value>)>,
    has_var: bool,
}

fn yaml(value: &Value) -> String {
    // This writer follows YAML 1.2, and kustomize reads its own file as 1.1.
    let value: serde_yaml::Value = serde_yaml::from_str(&value.to_string()).unwrap_or_default();
    serde_yaml::to_string(&value)
        .unwrap_or_default()
        .replace(": no\n", ": 'no'\n")
        .replace("- no\n", "- 'no'\n")
}

fn push(layer: &mut Value, key: &str, entry: Value) {
    match layer[key].as_array_mut() {
        Some(list) => list.push(entry),
        None => layer[key] = json!([entry]),
    }
}

impl Tree<'_> {
    /// A component gets the resources of its `parent`.
    fn layer(
        &mut self,
        depth: usize,
        parent: Option<Vec<Value>>,
    ) -> io::Result<(String, Vec<Value>)> {
        self.count += 1;
        let (name, is_component) = (format!("l{}", self.count), parent.is_some());
        let (folder, mut known) = (self.root.join(&name), parent.unwrap_or_default());
        fs::create_dir_all(&folder)?;
        let mut layer = match is_component {
            true => {
                json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "resources": []})
            }
            false => json!({"resources": []}),
        };
        for _ in 0..if depth < 3 && !is_component { self.dice.0.usize(..3) } else { 0 } {
            let (base, resources) = self.base(depth + 1)?;
            push(&mut layer, "resources", format!("../{base}").into());
            known.extend(resources);
        }
        let own = self.resources(&known, if is_component { 1 } else { 7 });
        fs::write(folder.join("all.yaml"), own.iter().map(yaml).collect::<Vec<_>>().join("---\n"))?;
        push(&mut layer, "resources", "all.yaml".into());
        layer["resources"].as_array_mut().into_iter().for_each(|list| self.dice.0.shuffle(list));
        known.extend(own);
        self.generators(&mut layer, &folder, &mut known)?;
        if depth < 3 && self.dice.one_in(4) {
            let (component, all) = self.layer(depth + 1, Some(known))?;
            (layer["components"], known) = (json!([format!("../{component}")]), all);
        }
        for _ in 0..if known.is_empty() { 0 } else { self.dice.0.usize(..4) } {
            let resource = self.dice.pick(&known);
            self.change(&mut layer, &resource);
        }
        self.transformers(&mut layer, &folder, depth)?;
        fs::write(folder.join("kustomization.yaml"), yaml(&layer))?;
        Ok((name, known))
    }

    /// A new base, or an overlay on one that is in use already.
    fn base(&mut self, depth: usize) -> io::Result<(String, Vec<Value>)> {
        if self.finished.is_empty() || !self.dice.one_in(5) {
            let base = self.layer(depth, None)?;
            return Ok(self.finished.push_mut(base).clone());
        }
        self.count += 1;
        let (name, (base, _)) = (format!("l{}", self.count), self.dice.pick(&self.finished));
        let key = self.dice.pick(&["namePrefix", "nameSuffix"]);
        fs::create_dir_all(self.root.join(&name))?;
        let overlay = json!({"resources": [format!("../{base}")], key: name});
        fs::write(self.root.join(&name).join("kustomization.yaml"), yaml(&overlay))?;
        Ok((name, Vec::new()))
    }

    fn resources(&mut self, known: &[Value], most: usize) -> Vec<Value> {
        let mut own: Vec<Value> = Vec::new();
        for _ in 0..self.dice.0.usize(..=most) {
            let new = self.dice.resource();
            let is_twin = |old: &Value| {
                old["kind"] == new["kind"] && old["metadata"]["name"] == new["metadata"]["name"]
            };
            let mut others =
                known.iter().chain(&own).chain(self.finished.iter().flat_map(|base| &base.1));
            if !others.any(is_twin) || self.dice.one_in(12) {
                own.push(new);
            }
        }
        own
    }

    fn generators(
        &mut self,
        layer: &mut Value,
        folder: &Path,
        known: &mut Vec<Value>,
    ) -> io::Result<()> {
        fs::write(
            folder.join("app.env"),
            format!("# note\nA={}\n\nB=\"two words\"\n", self.dice.0.u8(..)),
        )?;
        for (field, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            if !self.dice.one_in(3) {
                continue;
            }
            let name = self.dice.name();
            let literal = format!("{}={}", self.dice.pick(&["app", "k2"]), self.dice.text());
            let mut entry = json!({"name": name, "literals": [literal], self.dice.pick(&["envs", "files"]): ["app.env"]});
            match known.iter().find(|old| old["kind"] == kind && old["metadata"]["name"] == name) {
                Some(old) => {
                    entry["behavior"] = self.dice.pick(&["merge", "replace"]).into();
                    entry["namespace"] = old["metadata"]["namespace"].clone();
                }
                None => known
                    .push(json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})),
            }
            for (holder, key) in [(&mut entry, "options"), (&mut *layer, "generatorOptions")] {
                if self.dice.one_in(4) {
                    let flag = self.dice.pick(&["disableNameSuffixHash", "immutable"]);
                    holder[key] = json!({flag: self.dice.one_in(2), self.dice.pick(&["labels", "annotations"]): self.dice.pairs()});
                }
            }
            push(layer, field, entry);
        }
        Ok(())
    }

    /// Adds an entry that is about one resource.
    fn change(&mut self, layer: &mut Value, resource: &Value) {
        let (dice, metadata) = (&mut self.dice, &resource["metadata"]);
        let (kind, name) = (resource["kind"].as_str().unwrap_or_default(), &metadata["name"]);
        let target = dice.pick(&[
            json!({"kind": kind, "name": name}),
            json!({"kind": kind}),
            json!({"kind": kind, "name": ".*e.*", "labelSelector": "team"}),
            json!({"kind": kind, "namespace": "shop|default"}),
        ]);
        let mut patch = dice.body(kind);
        dice.add_orders(&mut patch, 0);
        (patch["apiVersion"], patch["kind"]) = (resource["apiVersion"].clone(), kind.into());
        patch["metadata"] = json!({"name": name, dice.pick(&["labels", "annotations"]): {"app": dice.pick(&[json!("1"), json!("x"), Value::Null])}});
        if let Some(namespace) = metadata.get("namespace") {
            patch["metadata"]["namespace"] = namespace.clone();
        }
        let operations = dice.pick(&[
            json!([{"op": "add", "path": "/metadata/finalizers", "value": ["x"]}, {"op": "add", "path": "/metadata/finalizers/-", "value": "z"}]),
            json!([{"op": "copy", "from": "/metadata/name", "path": "/copy"}, {"op": "move", "from": "/copy", "path": "/moved"}]),
            json!([{"op": "replace", "path": "/metadata/name", "value": format!("renamed-{}", self.count)}]),
            json!([{"op": "add", "path": "/metadata/annotations/by", "value": "patch"}]),
            json!([{"op": "add", "path": "/metadata/annotations", "value": {"a/b": 1}}]),
        ]);
        let source =
            json!({"kind": kind, "name": name, "fieldPath": dice.pick(&["metadata.name", "kind"])});
        match dice.0.u8(..11) {
            0..3 => push(layer, "patches", json!({"patch": yaml(&patch)})),
            3 => push(layer, "patches", json!({"patch": yaml(&patch), "target": target})),
            4 => push(layer, "patchesStrategicMerge", yaml(&patch).into()),
            5 => push(
                layer,
                "patches",
                json!({"patch": yaml(&operations), "target": {"kind": kind, "name": name}}),
            ),
            6 => push(
                layer,
                "patchesJson6902",
                json!({"patch": operations.to_string(), "target": {"kind": kind, "name": name}}),
            ),
            7 if kind == "Deployment" => {
                push(layer, "replicas", json!({"name": name, "count": dice.0.u8(..9)}))
            }
            8 if !std::mem::replace(&mut self.has_var, true) => {
                layer["vars"] = json!([{"name": "VAR", "objref": {"apiVersion": resource["apiVersion"], "kind": kind, "name": name}}]);
            }
            9 => {
                let path = dice.pick(&[
                    "metadata.labels.[example.test/key]",
                    "metadata.annotations.team",
                    "status.list.[name=a].value",
                ]);
                let options = dice.pick(&[
                    json!({"create": true}),
                    json!({"create": true, "delimiter": "-", "index": -1}),
                ]);
                let targets = json!([{"select": {"kind": dice.pick(&[kind, "Deployment"])}, "reject": [{"name": dice.name()}], "fieldPaths": [path], "options": options}]);
                push(layer, "replacements", json!({"source": source, "targets": targets}));
            }
            _ => {
                let deletion =
                    json!({"kind": kind, "metadata": {"name": "any"}, "$patch": "delete"});
                push(
                    layer,
                    "patches",
                    json!({"patch": yaml(&deletion), "target": {"kind": "Job", "name": dice.name()}}),
                );
            }
        }
    }

    fn transformers(&mut self, layer: &mut Value, folder: &Path, depth: usize) -> io::Result<()> {
        let dice = &mut self.dice;
        let change = dice.pick(&[
            ("newTag", "3"),
            ("newName", "other:1"),
            ("digest", "sha256:ef"),
            ("tagSuffix", "-x"),
        ]);
        let spec = dice.pick(&[
            json!({"kind": "Widget", "path": "spec/serviceName"}),
            json!({"kind": "Service", "path": "metadata/name"}),
        ]);
        let tables = dice.pick(&[
            json!({"nameReference": [{"kind": "Service", "fieldSpecs": [spec]}]}),
            json!({"namePrefix": [spec], "varReference": [spec]}),
            json!({"commonLabels": [{"kind": "Widget", "path": "spec/template/metadata/labels", "create": true}]}),
        ]);
        fs::write(folder.join("tables.yaml"), yaml(&tables))?;
        let builtin = dice.pick(&[
            json!({"kind": "NamespaceTransformer", "unsetOnly": true, "setRoleBindingSubjects": "allServiceAccounts"}),
            json!({"kind": "PrefixSuffixTransformer", "prefix": "t-", "suffix": "-t", "fieldSpecs": [{"kind": "Secret", "path": "metadata/name"}]}),
            json!({"kind": "LabelTransformer", "labels": {"by": "config"}, "fieldSpecs": [{"path": "metadata/labels", "create": true}]}),
        ]);
        let builtin = format!(
            "apiVersion: builtin\nmetadata: {{name: own, namespace: ops}}\n{}",
            yaml(&builtin)
        );
        let fields = [
            (3, "namespace", dice.pick(&NAMESPACES).into()),
            (3, "namePrefix", dice.pick(&["p-", "q-"]).into()),
            (4, "nameSuffix", dice.pick(&["-s", "-v2"]).into()),
            (4, "commonLabels", dice.pairs()),
            (4, "commonAnnotations", dice.pairs()),
            (
                4,
                "labels",
                json!([{"pairs": dice.pairs(), dice.pick(&["includeSelectors", "includeTemplates"]): dice.one_in(2)}]),
            ),
            (3, "images", json!([{"name": dice.pick(&IMAGES), change.0: change.1}])),
            (6, "configurations", json!(["tables.yaml"])),
            (6, "transformers", json!([builtin])),
            (4 + 100 * depth as u32, "sortOptions", json!({"order": "fifo"})),
            (
                5 + 100 * depth as u32,
                "buildMetadata",
                json!([dice.pick(&[
                    "originAnnotations",
                    "transformerAnnotations",
                    "managedByLabel"
                ])]),
            ),
        ];
        for (odds, key, value) in fields {
            if dice.one_in(odds) {
                layer[key] = value;
            }
        }
        Ok(())
    }
}
