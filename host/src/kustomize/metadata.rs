//! `buildMetadata`: the annotations that say where each resource came from, and what ran on it.

use std::sync::Arc;

use krmwasm_model::annotation::ORIGIN;
use krmwasm_yaml::{Document, Value, json};
use serde::Deserialize;

use super::kustomization::Kustomization;
use super::operation::{Operation, Setting};
use crate::error::{Location, Result};
use crate::package::Item;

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
    /// With any wish, all notes are kept until the build ends.
    keeps_notes: bool,
    pub labels_manager: bool,
    pub notes_origins: bool,
    pub notes_transformers: bool,
}

impl BuildMetadata {
    /// Only the kustomization that is built has a say.
    pub fn of(top: &Kustomization) -> Result<Self> {
        let wishes: Vec<Wish> = top.decode("buildMetadata")?;
        Ok(Self {
            keeps_notes: !wishes.is_empty(),
            labels_manager: wishes.contains(&Wish::ManagedByLabel),
            notes_origins: wishes.contains(&Wish::OriginAnnotations),
            notes_transformers: wishes.contains(&Wish::TransformerAnnotations),
        })
    }

    pub fn note_origin(&self, item: &mut Item) -> Result<()> {
        if let Some(source) = item.source.as_ref().filter(|_| self.keeps_notes) {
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
        if !self.keeps_notes {
            return operations.into();
        }
        let mut all = Vec::new();
        for (index, operation) in operations.iter().enumerate() {
            let by = json!({"apiVersion": "builtin", "kind": builtin_kind(&operation.kind)});
            let origin = json!({"configuredIn": file.file, "configuredBy": by});
            if operation.kind.ends_with("Generator") {
                all.push(with_origin(Operation::clone(operation), &origin).into());
                continue;
            }
            all.push(operation.clone());
            let next = operations.get(index + 1).map_or("", |next| &next.kind);
            let count = match &*operation.kind {
                // All entries of these two fields make one transformer.
                kind @ ("patchesStrategicMerge" | "replacements") if next == kind => 0,
                // After `labels` comes one for `commonLabels`, even if there are none.
                "labels" if !matches!(next, "labels" | "commonLabels") => 2,
                _ => 1,
            };
            let note = self.note(&origin, operation.spec.place()).map(Arc::new);
            all.extend(std::iter::repeat_n(note, count).flatten());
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
            true if self.keeps_notes => {
                operations.into_iter().map(|own| with_origin(own, &origin)).collect()
            }
            true => operations,
            false => operations.into_iter().chain(self.note(&origin, config.place())).collect(),
        }
    }

    fn note(&self, origin: &Value, place: Location) -> Option<Operation> {
        let spec = || json!({"origin": yaml(origin), "transformation": yaml(&json!([origin]))});
        let note = || Operation::new("note", Setting::whole(Document::from_value(&spec()), place));
        self.keeps_notes.then(note)
    }
}

fn with_origin(mut operation: Operation, origin: &Value) -> Operation {
    let text = Document::from_value(&yaml(origin).into());
    operation.context.push(("origin".into(), Setting::whole(text, operation.spec.place())));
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
