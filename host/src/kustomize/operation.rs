//! One use of a kustomization's field or of a builtin config, as the built-in `kustomize` gets it.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use krmwasm_model::Finding;
use krmwasm_yaml::{Document, Node, NodeId, NodeMut, Position};
use serde::de::DeserializeOwned;

use super::{FILE_NAMES, Tree};
use crate::error::{Error, Location, Result};
use crate::package::field::Fields;
use crate::package::{Text, paths};
use crate::suggest::{for_unknown_field, near_miss};

/// The kind of the built-in's config.
pub const CONFIG_KIND: &str = "Operations";

/// A node of a file that stays loaded.
#[derive(Clone)]
pub struct Setting {
    document: Arc<Document>,
    id: NodeId,
    file: Location,
}

impl Setting {
    pub fn new(document: Arc<Document>, id: NodeId, file: Location) -> Self {
        Self { document, id, file }
    }

    pub fn whole(document: Document, file: Location) -> Self {
        Self { id: document.root().id(), document: document.into(), file }
    }

    pub fn node(&self) -> Node<'_> {
        self.document.node(self.id)
    }

    pub fn place(&self) -> Location {
        self.place_of(self.node())
    }

    pub fn place_of(&self, node: Node<'_>) -> Location {
        Location { position: node.position().or(self.file.position), ..self.file.clone() }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let node = self.node().get_in_any_case(key).filter(|node| !node.is_null())?;
        Some(Self { id: node.id(), ..self.clone() })
    }

    pub fn items(&self) -> Vec<Self> {
        let items = self.node().items().filter(|item| !item.is_null());
        items.map(|item| Self { id: item.id(), ..self.clone() }).collect()
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.node().decode_in_any_case().map_err(|error| self.file.yaml_error(&error))
    }

    /// The place of a position in the text that `node` holds, or else of `node`.
    pub fn place_within(&self, node: Node<'_>, inner: Position) -> Location {
        let outer = self.place_of(node);
        Location { position: node.position_within(inner).or(outer.position), ..outer }
    }

    /// Whether it is a kustomization's own, and not in a config that one holds as text.
    fn is_in_kustomization(&self) -> bool {
        self.document.root().text_at(["apiVersion"]) != Some("builtin")
            && FILE_NAMES.contains(&paths::split(&self.file.file).1)
    }
}

/// A file that an operation reads.
#[derive(Clone)]
pub struct File {
    /// As the spec names it.
    pub written: String,
    pub place: Location,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone)]
pub struct Operation {
    /// A field's name, a builtin config's kind, or one of `finish`, `generated` and `note`.
    pub kind: String,
    pub spec: Setting,
    /// The entry that names the file which holds the spec, if that is no kustomization.
    pub named_at: Option<Location>,
    pub context: Vec<(String, Setting)>,
    pub files: Vec<File>,
}

impl Operation {
    pub fn new(kind: &str, spec: Setting) -> Self {
        Self { kind: kind.into(), spec, named_at: None, context: Vec::new(), files: Vec::new() }
    }

    /// Reads the file that `entry` names as `written`. A YAML file is made UTF-8.
    pub fn add_file(
        &mut self,
        tree: &Tree,
        folder: &str,
        entry: &Setting,
        written: &str,
    ) -> Result<()> {
        let read = || {
            let real = tree.file(folder, written)?;
            let (place, mut bytes) = (tree.place(&real), tree.snapshot.read(&real)?);
            if !self.kind.ends_with("Generator") {
                bytes = Text::within_limits(&bytes, &place)?.content.as_bytes().into();
            }
            Ok(File { written: written.into(), place, bytes })
        };
        let file = read().map_err(|mut error: Error| {
            // It may be a literal in the wrong list.
            if self.kind.eq_ignore_ascii_case("secretGenerator") {
                error.message = error.message.replace(&format!("{written:?}"), "this entry's file");
            }
            error.or_at(Some(&entry.place()))
        });
        self.files.push(file?);
        Ok(())
    }

    /// Whether it can leave hashes, references or variables to be settled when the build ends.
    pub fn needs_finishing(&self) -> bool {
        let kinds = ["commonAnnotations", "commonLabels", "images", "labels", "note", "replicas"];
        !kinds.contains(&&*self.kind)
    }

    /// About how many bytes it sends.
    pub fn size(&self) -> usize {
        let texts = self.spec.node().descendants().filter_map(Node::text).map(str::len);
        texts.chain(self.files.iter().map(|file| file.bytes.len())).sum()
    }

    /// What a report calls it.
    pub fn label(&self) -> &str {
        match &*self.kind {
            "finish" => "hashes, name references and vars",
            "generated" => "a generator's output",
            "note" => "buildMetadata",
            kind => kind,
        }
    }

    pub fn write(&self, mut entry: NodeMut<'_>) -> Result<()> {
        entry.set_at(["kind"], &*self.kind)?;
        entry.set_at(["isInKustomization"], self.spec.is_in_kustomization())?;
        entry.make(["spec"])?.copy_from(self.spec.node());
        for (key, setting) in &self.context {
            entry.make(["context", key])?.copy_from(setting.node());
        }
        for file in &self.files {
            entry.set_at(["files", &file.written], BASE64_STANDARD.encode(&file.bytes))?;
        }
        Ok(())
    }

    /// A finding of the built-in at its line, and the entries that lead from there to the layer.
    pub fn explain(&self, finding: &Finding) -> (Error, Vec<Location>) {
        let mut message = finding.message.clone();
        message += &for_unknown_field(&message);
        if let (Some(name), Some(names)) = (finding.tags.get("name"), finding.tags.get("names")) {
            message += &near_miss(name, names.split(' '));
        }
        let field = finding.field.as_ref().map_or("", |field| &field.path);
        let (mut place, mut entries) = (self.spec.place(), Vec::from_iter(self.named_at.clone()));
        if let Some(text) = finding.tags.get("text") {
            let number = |tag| finding.tags.get(tag).and_then(|own| own.parse().ok()).unwrap_or(1);
            let inner = Position { line: number("line"), column: number("column") };
            if let Some(file) = self.files.iter().find(|file| file.written == *text) {
                let position = Some(inner);
                entries.insert(
                    0,
                    std::mem::replace(&mut place, Location { position, ..file.place.clone() }),
                );
            } else {
                let node = self.spec.node();
                place = self.spec.place_within(node.get_in_any_case(text).unwrap_or(node), inner);
            }
        } else if let Some(resource) =
            finding.resource.as_ref().filter(|own| own.kind != CONFIG_KIND)
        {
            message = format!("{}: {message}", format!("{resource} {field}").trim_end());
        } else {
            let named =
                self.context.iter().map(|(key, setting)| (format!("].context.{key}"), setting));
            for (start, setting) in named.chain([("].spec".into(), &self.spec)]) {
                if let Some((_, path)) = field.split_once(&start) {
                    place = setting.place_of(Fields::of(setting.node()).follow(path).0);
                }
            }
        }
        (place.error(message), entries)
    }
}
