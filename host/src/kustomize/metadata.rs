//! `buildMetadata`: the annotations that say where each resource came from, and what ran on it.

use std::sync::Arc;

use krmwasm_yaml::{Document, Value, json};
use serde::Deserialize;

use super::kustomization::Kustomization;
use super::operation::{Operation, Setting};
use crate::error::{Location, Result};
use crate::package::Item;

pub const ORIGIN: &str = "config.kubernetes.io/origin";
pub const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";
pub const MANAGED_BY: [&str; 2] = ["app.kubernetes.io/managed-by", "kustomize-v5.8.1"];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Wish {
    ManagedByLabel,
    OriginAnnotations,
    TransformerAnnotations,
}

#[derive(Default)]
pub struct BuildMetadata {
    pub labels_manager: bool,
    pub notes_origins: bool,
    pub notes_transformers: bool,
}

impl BuildMetadata {
    /// Only the kustomization that is built has a say.
    pub fn of(top: &Kustomization) -> Result<Self> {
        let wishes: Vec<Wish> = top.decode("buildMetadata")?;
        Ok(Self {
            labels_manager: wishes.contains(&Wish::ManagedByLabel),
            notes_origins: wishes.contains(&Wish::OriginAnnotations),
            notes_transformers: wishes.contains(&Wish::TransformerAnnotations),
        })
    }

    pub fn note_origin(&self, item: &mut Item) -> Result<()> {
        if let Some(source) = item.source.as_ref().filter(|_| self.notes_origins) {
            let text = yaml(&json!({"path": source.file}));
            item.document.root_mut().set_at(["metadata", "annotations", ORIGIN], text)?;
        }
        Ok(())
    }

    /// A kustomization's operations, with those that leave the notes.
    pub fn around_fields(
        &self,
        operations: &[Arc<Operation>],
        file: &Location,
    ) -> Vec<Arc<Operation>> {
        let mut all = Vec::new();
        for (index, operation) in operations.iter().enumerate() {
            let by = json!({"apiVersion": "builtin", "kind": builtin_kind(&operation.kind)});
            let origin = json!({"configuredIn": file.file, "configuredBy": by});
            if operation.kind.ends_with("Generator") && self.notes_origins {
                all.push(with_origin(Operation::clone(operation), &origin).into());
                continue;
            }
            all.push(operation.clone());
            // All entries of these two fields make one transformer.
            let goes_on = matches!(&*operation.kind, "patchesStrategicMerge" | "replacements")
                && operations.get(index + 1).is_some_and(|next| next.kind == operation.kind);
            if !goes_on && !operation.kind.ends_with("Generator") {
                all.extend(self.note(&origin, operation.spec.place()).map(Arc::new));
            }
        }
        all
    }

    /// The same for the operations of a config that a kustomization lists.
    pub fn around_plugin(
        &self,
        operations: Vec<Operation>,
        config: &Setting,
        generates: bool,
    ) -> Vec<Operation> {
        let parts: [&[&str]; 4] =
            [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];
        let by: Value = parts
            .into_iter()
            .filter_map(|path| Some((*path.last()?, config.node().text_at(path)?)))
            .collect();
        let origin = json!({"configuredIn": config.place().file, "configuredBy": by});
        match generates {
            true if self.notes_origins => {
                operations.into_iter().map(|own| with_origin(own, &origin)).collect()
            }
            true => operations,
            false => operations.into_iter().chain(self.note(&origin, config.place())).collect(),
        }
    }

    fn note(&self, origin: &Value, place: Location) -> Option<Operation> {
        let spec = || Document::from_value(&json!({TRANSFORMATIONS: yaml(&json!([origin]))}));
        self.notes_transformers.then(|| Operation::new("note", Setting::whole(spec(), place)))
    }
}

fn with_origin(mut operation: Operation, origin: &Value) -> Operation {
    let text = Document::from_value(&yaml(origin).into());
    operation.context.push(("origin", Setting::whole(text, operation.spec.place())));
    operation
}

fn yaml(value: &Value) -> String {
    Document::from_value(value).to_string()
}

fn builtin_kind(field: &str) -> &str {
    match field {
        "commonAnnotations" => "AnnotationsTransformer",
        "commonLabels" | "labels" => "LabelTransformer",
        "configMapGenerator" => "ConfigMapGenerator",
        "secretGenerator" => "SecretGenerator",
        "images" => "ImageTagTransformer",
        "namePrefix" => "PrefixTransformer",
        "nameSuffix" => "SuffixTransformer",
        "namespace" => "NamespaceTransformer",
        "patches" => "PatchTransformer",
        "patchesJson6902" => "PatchJson6902Transformer",
        "patchesStrategicMerge" => "PatchStrategicMergeTransformer",
        "replacements" => "ReplacementTransformer",
        "replicas" => "ReplicaCountTransformer",
        kind => kind,
    }
}
