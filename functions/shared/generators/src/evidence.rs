//! What one resource shows of being a generator's earlier output.
//!
//! An output bears no mark, and later steps may have renamed it, moved it and patched its data, and
//! done the same to the config. What they leave is the file's name, the hash and the keys.

use std::cell::LazyCell;

use krmwasm_sdk::prelude::*;

use crate::name::{FirstFile, Name, affixes};
use crate::output::Output;

/// A resource of the output's kind.
pub struct Candidate<'a> {
    pub index: usize,
    pub item: &'a Resource,
    pub name: Name<'a>,
    /// Its name without the hash.
    pub stem: String,
    file: Option<FirstFile<'a>>,
    /// Whether its keys could be an earlier state of the output's.
    pub resembles: bool,
    output: &'a Output<'a>,
}

impl<'a> Candidate<'a> {
    /// `None` if neither its name nor its file has anything to do with the output.
    pub fn of(index: usize, item: &'a Resource, output: &'a Output<'a>) -> Option<Self> {
        let (base, content) = (output.base_name, &output.content);
        let file = item.file().and_then(|path| FirstFile::parse(path, content.kind, base));
        let true_hash = LazyCell::new(|| content.held_by(item).hash());
        let is_known = |hash: &str| {
            file.is_some_and(|file| file.name.hash == Some(hash)) || *true_hash == hash
        };
        let name = Name::parse(item.name(), base, &is_known);
        let stem = name.without_hash();
        let mut candidate = Self { index, item, name, stem, file, resembles: false, output };
        if !candidate.stem.contains(base) && candidate.own_file().is_none() {
            return None;
        }
        candidate.resembles = content.resembles(&content.held_by(item));
        Some(candidate)
    }

    /// Its file, if the host would have made that for this generator.
    pub fn own_file(&self) -> Option<FirstFile<'a>> {
        let (file, Output { base_name, namespace, .. }) = (self.file?, self.output);
        let first_name = file.name.without_hash();
        // A step that has renamed the config since has done the same to the output.
        let (prefix, suffix) = affixes(base_name, &first_name)?;
        let fits_name = first_name == *base_name
            || first_name != self.stem
                && self.stem.starts_with(prefix)
                && self.stem.ends_with(suffix);
        let fits_folder =
            file.folder == namespace.unwrap_or_default() || self.item.namespace() == *namespace;
        (fits_name && fits_folder).then_some(file)
    }

    /// Whether its file was made for another name or namespace than the config's.
    pub fn is_in_anothers_file(&self) -> bool {
        self.file.is_some_and(|file| {
            file.name.without_hash() != self.output.base_name
                || self.item.namespace() == Some(file.folder)
                || self.output.namespace.is_some()
        })
    }

    /// Whether it has the config's namespace and name, a hash aside.
    pub fn is_namesake(&self) -> bool {
        self.stem == self.output.base_name && self.item.namespace() == self.output.namespace
    }

    /// Whether a new output would be the same object in a cluster.
    pub fn is_same_object(&self) -> bool {
        self.is_namesake() && self.name.hash == self.output.hash.as_deref()
    }

    /// Whether the hash in its name is that of its data, which no one writes by hand.
    pub fn has_true_hash(&self) -> bool {
        self.name.hash.is_some_and(|hash| self.output.content.held_by(self.item).hash() == hash)
    }

    /// Whether it has the config's name, and no key that an update would remove.
    pub fn is_plain_forerunner(&self) -> bool {
        let content = &self.output.content;
        self.stem == self.output.base_name && content.covers(&content.held_by(self.item))
    }

    pub fn is_up_to_date(&self) -> bool {
        self.output.content.held_by(self.item).fields == self.output.content.fields
    }

    /// Its name with the output's hash, and with whatever later steps have made of the rest.
    pub fn new_name(&self) -> String {
        let (hash, file) = (self.output.hash.as_deref(), self.own_file());
        if self.name.hash.is_some() {
            return self.name.with_hash(hash);
        } else if file.is_some_and(|file| file.name.hash.is_some()) {
            // A later step has taken the hash away.
            return self.stem.clone();
        }
        match affixes(&self.stem, &self.first_stem()) {
            Some((_, after)) => {
                let before = &self.stem[..self.stem.len() - after.len()];
                Name { before, hash, after }.with_hash(hash)
            }
            None => self.stem.clone(),
        }
    }

    /// The config's name when the output was first made.
    pub fn first_stem(&self) -> String {
        self.own_file().map_or(self.output.base_name.into(), |file| file.name.without_hash())
    }
}
