//! Turns a kustomization's fields, and builtin configs, into operations.

use krmwasm_yaml::{Document, json};

use super::Tree;
use super::kustomization::Kustomization;
use super::operation::{Operation, Setting};
use crate::error::{Error, Result};
use crate::package::{Text, paths};

/// The fields that transform, in the order in which they do, and whether each is a list.
const TRANSFORMERS: [(&str, bool); 13] = [
    ("patchesStrategicMerge", true),
    ("patches", true),
    ("namespace", false),
    ("namePrefix", false),
    ("nameSuffix", false),
    ("labels", true),
    ("commonLabels", false),
    ("commonAnnotations", false),
    ("patchesJson6902", true),
    ("replicas", true),
    ("images", true),
    ("imageTags", true),
    ("replacements", true),
];

/// Reads the files that a layer's operations name.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub tree: &'a Tree,
    pub folder: &'a str,
}

impl Reader<'_> {
    pub fn configurations(self, layer: &Kustomization) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for field in ["configurations", "crds"] {
            for entry in layer.list(field) {
                let named_at = Some(entry.place());
                let operation = |spec| Operation { named_at, ..Operation::new(field, spec) };
                operations.extend(self.document(&entry)?.map(operation));
            }
        }
        Ok(operations)
    }

    pub fn generators(self, layer: &Kustomization) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for field in ["configMapGenerator", "secretGenerator"] {
            for entry in layer.list(field) {
                operations.extend(self.operations(field, entry)?);
            }
        }
        for operation in &mut operations {
            operation
                .context
                .extend(layer.get("generatorOptions").map(|own| ("options".into(), own)));
        }
        Ok(operations)
    }

    pub fn transformers(self, layer: &Kustomization) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for (field, is_list) in TRANSFORMERS {
            for entry in if is_list { layer.list(field) } else { Vec::from_iter(layer.get(field)) }
            {
                operations.extend(
                    self.operations(if field == "imageTags" { "images" } else { field }, entry)?,
                );
            }
        }
        Ok(operations)
    }

    /// For one entry of a field, or for a builtin config.
    pub fn operations(self, kind: &str, spec: Setting) -> Result<Vec<Operation>> {
        let list = |key| spec.get(key).map(|list| list.items()).unwrap_or_default();
        let mut operation = Operation::new(kind, spec.clone());
        let mut files: Vec<Setting> = Vec::new();
        match kind {
            "replacements" => return self.replacements(spec),
            "ReplacementTransformer" => {
                let all = list("replacements").into_iter().map(|entry| self.replacements(entry));
                return Ok(all.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
            }
            "configMapGenerator" | "secretGenerator" | "ConfigMapGenerator" | "SecretGenerator" => {
                files.extend(list("envs").into_iter().chain(spec.get("env")));
                for entry in list("files") {
                    let text: String = entry.decode()?;
                    let path = text.split_once('=').map_or(&*text, |parts| parts.1);
                    operation.add_file(self.tree, self.folder, &entry, path)?;
                }
            }
            "patchesStrategicMerge" => files.extend(Some(spec.clone()).filter(is_path)),
            "PatchStrategicMergeTransformer" => {
                files.extend(list("paths").into_iter().filter(is_path))
            }
            "patches" | "patchesJson6902" | "PatchTransformer" | "PatchJson6902Transformer" => {
                files.extend(spec.get("path"))
            }
            "ValueAddTransformer" => {
                let name = Document::from_value(&json!(paths::split(self.folder).1));
                operation.context.push(("folder".into(), Setting::whole(name, spec.place())));
                if let Some(entry) = spec.get("targetFilePath") {
                    operation
                        .context
                        .extend(self.document(&entry)?.map(|file| ("file".into(), file)));
                }
            }
            _ => {}
        }
        for entry in files.iter().filter(|entry| entry.node().text() != Some("")) {
            operation.add_file(self.tree, self.folder, entry, &entry.decode::<String>()?)?;
        }
        Ok(vec![operation])
    }

    /// An entry is one replacement, or names a file of one or several.
    fn replacements(self, entry: Setting) -> Result<Vec<Operation>> {
        let Some(path) = entry.get("path") else {
            return Ok(vec![Operation::new("replacements", entry)]);
        };
        if entry.get("source").or(entry.get("targets")).is_some() {
            return Err(path
                .place()
                .error("this entry has both a `path` and a replacement; give each an entry"));
        }
        let specs = match self.document(&path)? {
            Some(file) if file.node().is_sequence() => file.items(),
            file => Vec::from_iter(file),
        };
        let operation = |spec| Operation {
            named_at: Some(path.place()),
            ..Operation::new("replacements", spec)
        };
        Ok(specs.into_iter().map(operation).collect())
    }

    /// The document in the file that `entry` names, unless that is empty.
    fn document(self, entry: &Setting) -> Result<Option<Setting>> {
        let read = || {
            let real = self.tree.file(self.folder, &entry.decode::<String>()?)?;
            let (place, bytes) = (self.tree.place(&real), self.tree.snapshot.read(&real)?);
            let stream = Text::parse(&bytes, &place)?;
            if stream.documents.iter().all(Document::is_empty) {
                return Ok(None);
            }
            Ok(Some(Setting::whole(Text::only_document(stream, &place)?, place)))
        };
        read().map_err(|error: Error| error.or_at(Some(&entry.place())))
    }
}

/// Where an entry may be a path or YAML.
pub fn is_path(entry: &Setting) -> bool {
    let text = entry.node().text().unwrap_or_default().trim();
    !(text.contains('\n') || text.contains(": ") || text.starts_with('{'))
}
