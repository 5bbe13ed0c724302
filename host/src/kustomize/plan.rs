//! The layers and files of a build, and how much work they are.

use std::sync::Arc;

use krmwasm_yaml::Document;

use super::kustomization::Kustomization;
use super::operation::Operation;
use crate::error::{Location, Result};
use crate::package::limits;

/// Of layers and of their fields' entries. A base counts each time that it is used.
const MAX_USES: usize = 250_000;
/// What the unknown work of a kpt package counts as.
const PACKAGE_WEIGHT: Weight = Weight { uses: 100, resources: 0, bytes: 0, has_steps: false };

/// An entry of `resources`, `components`, `generators`, `transformers` or `validators`.
pub struct Entry {
    pub at: Location,
    pub target: Target,
}

pub enum Target {
    /// These two are indexes in the plan's lists.
    File(usize),
    Layer(usize),
    /// A kpt package's folder.
    Package(String),
    Inline(Vec<Document>),
}

pub struct Layer {
    pub kustomization: Kustomization,
    pub resources: Vec<Entry>,
    pub components: Vec<Entry>,
    pub generators: Vec<Entry>,
    pub transformers: Vec<Entry>,
    pub validators: Vec<Entry>,
    pub configuring: Vec<Arc<Operation>>,
    pub generating: Vec<Arc<Operation>>,
    pub transforming: Vec<Arc<Operation>>,
    pub vars: Vec<Arc<Operation>>,
    /// The real path of its schema file, and where it names that.
    pub openapi: Option<(String, Location)>,
    pub weight: Weight,
}

/// How much there is in a layer and below it.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub uses: usize,
    pub resources: usize,
    pub bytes: usize,
    pub has_steps: bool,
}

pub struct File {
    /// As reports show it.
    pub path: String,
    pub documents: Vec<Document>,
    pub weight: Weight,
}

#[derive(Default)]
pub struct Plan {
    /// Each comes after those that it uses, so the last is the one that is built.
    pub layers: Vec<Layer>,
    pub files: Vec<File>,
    /// The schema file of the first layer that has `openapi`, which all patches use.
    pub openapi: Option<(String, Location)>,
    /// Whether those take the place of the built-in schemas. kustomize keeps its own only if it
    /// has needed them before it comes to that layer.
    pub replaces_schemas: bool,
}

impl Plan {
    pub fn weight_of(&self, entry: &Entry) -> Weight {
        match &entry.target {
            Target::File(index) => self.files[*index].weight,
            Target::Layer(index) => self.layers[*index].weight,
            Target::Package(_) => PACKAGE_WEIGHT,
            Target::Inline(documents) => Weight { uses: documents.len(), ..Weight::default() },
        }
    }

    /// A few small files can name each other so that the work doubles with each.
    pub(super) fn weigh(&mut self, index: usize) -> Result<()> {
        let layer = &self.layers[index];
        let plugins =
            || layer.generators.iter().chain(&layer.transformers).chain(&layer.validators);
        let operations = || layer.generating.iter().chain(&layer.transforming).chain(&layer.vars);
        let mut sum = Weight {
            uses: 1 + operations().count(),
            resources: layer.generating.len(),
            bytes: operations().map(|own| own.size()).sum(),
            has_steps: operations().next().is_some() || plugins().next().is_some(),
        };
        for entry in layer.resources.iter().chain(&layer.components).chain(plugins()) {
            let Weight { uses, resources, bytes, has_steps } = self.weight_of(entry);
            sum.uses += uses;
            sum.resources += resources;
            sum.bytes += bytes;
            sum.has_steps |= has_steps;
            let checked = limits::check(sum.uses, MAX_USES, "layers and entries")
                .and(limits::check_resources(sum.resources))
                .and(limits::check_bytes(sum.bytes));
            checked.map_err(|error| {
                error.context("counting each use of a base").or_at(Some(&entry.at))
            })?;
        }
        self.layers[index].weight = sum;
        Ok(())
    }
}
