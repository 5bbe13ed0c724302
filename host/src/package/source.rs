//! From a file's bytes to its resources, and from text back to bytes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use krmwasm_disk::Snapshot;
use krmwasm_model::write_back::{Leftovers, SourceFile};
use krmwasm_yaml::{self as yaml, Document, ErrorKind, Stream};
use rayon::prelude::*;

use super::limits::{self, Budget};
use super::{Item, KPTFILE, Sources, paths};
use crate::error::{Error, Location, Result};

const IDENTITY_KEYS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Whether a file of this name is looked into for resources.
pub fn is_resource_name(path: &str) -> bool {
    let name = paths::split(path).1;
    // macOS keeps a file's attributes beside it, under its name with this prefix.
    let is_data = |extension| paths::has_extension(name, extension) && !name.starts_with("._");
    name == KPTFILE || ["yaml", "yml", "json"].into_iter().any(is_data)
}

/// A file's characters. A byte order mark stays among them.
pub struct Text<'a> {
    pub content: Cow<'a, str>,
    encoding: &'static Encoding,
}

impl<'a> Text<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        limits::check_bytes(bytes.len())?;
        let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |found| found.0);
        let content = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        let not_text =
            || Error::new(format_args!("this is not {} text; save it as UTF-8", encoding.name()));
        Ok(Self { content: content.ok_or_else(not_text)?, encoding })
    }

    /// Decodes a text that is about to be parsed, and that comes from `place`.
    pub fn within_limits(bytes: &'a [u8], place: &Location) -> Result<Self> {
        let text =
            Self::decode(bytes).and_then(|text| limits::check_text(&text.content).and(Ok(text)));
        text.map_err(|error| error.or_at(Some(place)))
    }

    /// Reads the documents in `bytes`, which came from `place`.
    pub fn parse(bytes: &[u8], place: &Location) -> Result<Stream> {
        Text::within_limits(bytes, place)?.documents().map_err(|error| place.yaml_error(&error))
    }

    /// Like `parse`, for a file that must hold exactly one document.
    pub fn parse_one(bytes: &[u8], place: &Location) -> Result<Document> {
        Self::only_document(Self::parse(bytes, place)?, place)
    }

    pub fn only_document(stream: Stream, place: &Location) -> Result<Document> {
        let mut documents = stream.documents.into_iter().filter(|d| !d.is_empty());
        match (documents.next(), documents.next()) {
            (Some(document), None) => Ok(document),
            (_, Some(second)) => Err(place
                .of(second.root())
                .error("expected one document here; move this one to another file")),
            (None, _) => Err(place.error("this file is empty")),
        }
    }

    pub fn documents(&self) -> Result<Stream, yaml::Error> {
        Stream::parse_with(&self.content, |documents, parse| {
            documents.into_par_iter().with_min_len(16).map(parse).collect()
        })
    }

    /// Takes the resources out of its `documents`, each of which must be one, or be empty.
    pub fn resources(
        &self,
        documents: Stream,
        place: &Location,
        is_config: bool,
    ) -> Result<(SourceFile, Vec<Document>)> {
        SourceFile::new(documents, &self.content, is_config)
            .map_err(|(position, defect)| Location { position, ..place.clone() }.error(defect))
    }
}

#[derive(Default)]
pub(super) struct LoadedFile {
    pub bytes: Arc<[u8]>,
    pub file: SourceFile,
    encoding: Option<&'static Encoding>,
}

impl LoadedFile {
    /// `None` for a plain file, such as a chart's `values.yaml`.
    pub fn load(
        snapshot: &Snapshot,
        sources: &Sources,
        path: &str,
        budget: &Budget,
    ) -> Result<Option<(Self, Vec<Item>)>> {
        budget.read(0).map_err(too_much)?;
        let bytes = snapshot.read(path).map_err(|error| unreadable(path, error.into()))?;
        let item =
            |(index, document)| Item::loaded(document, sources.origin(path.into(), Some(index)));
        let parsed = Self::parse(bytes, path, sources.configs.contains(path), budget)?;
        Ok(parsed
            .map(|(file, documents)| (file, documents.into_iter().enumerate().map(item).collect())))
    }

    /// The file and its resources; `None` for a plain file.
    pub fn parse(
        bytes: Arc<[u8]>,
        path: &str,
        is_config: bool,
        budget: &Budget,
    ) -> Result<Option<(Self, Vec<Document>)>> {
        let (place, unreadable) = (Location::in_package(path), |error| unreadable(path, error));
        budget.read(bytes.len()).map_err(too_much)?;
        let text = Text::decode(&bytes).map_err(unreadable)?;
        if paths::has_extension(path, "json") && is_plain_json(&text.content) {
            return Ok(None);
        }
        budget.parse(&text.content).map_err(too_much)?;
        let stream = match text.documents() {
            Ok(stream) => stream,
            Err(error)
                if error.kind() == ErrorKind::Syntax || may_hold_resources(&text.content) =>
            {
                return Err(unreadable(place.yaml_error(&error)));
            }
            Err(_) => return Ok(None),
        };
        let is_resource =
            |document: &Document| has_identity(|key| document.root().get(key).is_some());
        if !stream.documents.iter().any(is_resource)
            && !stream.documents.iter().all(Document::is_empty)
        {
            return Ok(None);
        }
        let (file, documents) = text.resources(stream, &place, is_config)?;
        documents.iter().try_for_each(|document| budget.hold(document)).map_err(too_much)?;
        Ok(Some((Self { encoding: Some(text.encoding), file, bytes }, documents)))
    }

    /// The bytes of this file, at `path`, once it holds `items`.
    pub fn with_items(
        &self,
        path: &str,
        items: Vec<&Item>,
        leftovers: &Leftovers,
    ) -> Result<Vec<u8>> {
        let text = self
            .file
            .with_items(path, items, leftovers)
            .map_err(|error| Location::in_package(path).error(error))?;
        let Some(text) = text else { return Ok(self.bytes.to_vec()) };
        Ok(match self.encoding {
            Some(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            _ => text.into_bytes(),
        })
    }
}

fn unreadable(path: &str, error: Error) -> Error {
    let error = error.or_at(Some(&Location::in_package(path)));
    error.hint("fix the file, or if it holds no resources, list it in .krmignore")
}

/// Which file passes a shared limit depends on the threads, so none is named.
fn too_much(error: Error) -> Error {
    error.context("in the package's YAML and JSON files")
}

fn has_identity(has: impl Fn(&str) -> bool) -> bool {
    IDENTITY_KEYS.into_iter().filter(|key| has(key)).count() >= 2
}

fn may_hold_resources(text: &str) -> bool {
    has_identity(|key| text.contains(key))
}

/// Lock files and schemas are large, and a JSON parser passes over them many times faster.
/// Editors' settings have comments, which no parser here takes.
fn is_plain_json(text: &str) -> bool {
    match serde_json::from_str::<HashMap<String, serde::de::IgnoredAny>>(text) {
        Ok(keys) => !has_identity(|key| keys.contains_key(key)),
        Err(_) => {
            !text.contains("apiVersion")
                || text.starts_with('[')
                    && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
        }
    }
}
