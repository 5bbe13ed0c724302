//! Reads every layer and file of a build, each once however often it is used.

use std::collections::HashMap;
use std::sync::Arc;

use krmwasm_yaml::{Document, Position};
use rayon::prelude::*;
use serde::Deserialize;

use super::fields::{Reader, is_path};
use super::kustomization::Kustomization;
use super::operation::{Operation, Setting};
use super::plan::{Entry, File, Layer, Plan, Target, Weight};
use super::trail::Trail;
use super::{Tree, identity, resources};
use crate::error::{Category, Error, Location, Result, bail};
use crate::package::KPTFILE;
use crate::package::limits::Budget;

const MAX_DEPTH: usize = 128;

struct Planner<'a> {
    tree: &'a Tree,
    plan: Plan,
    /// By folder. A layer that is still being read has no index.
    layers: HashMap<String, Option<usize>>,
    file_indexes: HashMap<String, usize>,
    files: Vec<(String, Trail)>,
    /// How many files and layers had been read when a layer had `openapi`.
    before_schemas: Option<(usize, usize)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Schemas {
    path: String,
    #[serde(rename = "version")]
    _version: String,
}

impl Plan {
    /// `None` if the folder has no kustomization.
    pub fn read(tree: &Tree) -> Result<Option<Self>> {
        let Some(top) = Kustomization::read(tree, &tree.start)? else { return Ok(None) };
        let (plan, layers, file_indexes, files) = Default::default();
        let mut planner = Planner { tree, plan, layers, file_indexes, files, before_schemas: None };
        planner.layer(top, &Trail::default())?;
        let (mut plan, budget) = (planner.plan, Budget::default());
        let parse = |(real, trail): &(String, Trail)| {
            let (place, explain) = (tree.place(real), |error| trail.explain(error, tree));
            let bytes = tree.snapshot.read(real).map_err(|error| explain(error.into()))?;
            let documents = resources::parse(&bytes, &place, &budget).map_err(explain)?;
            let weight = Weight {
                uses: 1,
                resources: documents.len(),
                bytes: bytes.len(),
                has_steps: false,
            };
            Ok(File { path: place.file, documents, weight })
        };
        let files: Vec<Result<_>> = planner.files.par_iter().map(parse).collect();
        plan.files = files.into_iter().collect::<Result<_>>()?;
        if let Some((files, layers)) = planner.before_schemas.filter(|_| plan.openapi.is_some()) {
            let mut resources = plan.files[..files].iter().flat_map(|file| &file.documents);
            let mut operations = plan.layers[..layers].iter().flat_map(|layer| &layer.transforming);
            plan.replaces_schemas = resources.all(|own| identity::is_built_in(own.root()))
                && !operations.any(|own| own.kind.starts_with("patches"));
        }
        (0..plan.layers.len()).try_for_each(|index| plan.weigh(index))?;
        Ok(Some(plan))
    }
}

/// What an entry may name.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Resources,
    Component,
    Configs,
}

impl Planner<'_> {
    fn layer(&mut self, own: Kustomization, trail: &Trail) -> Result<usize> {
        self.layers.insert(own.folder.clone(), None);
        let (tree, reader) = (self.tree, Reader { tree: self.tree, folder: &own.folder });
        let explain = |error| trail.explain(error, tree);
        let shared = |operations: Result<Vec<Operation>>| {
            operations.map(|all| all.into_iter().map(Arc::new).collect()).map_err(explain)
        };
        let openapi = schema_file(tree, &own).map_err(explain)?;
        if own.get("openapi").is_some() && self.before_schemas.is_none() {
            self.before_schemas = Some((self.files.len(), self.plan.layers.len()));
            self.plan.openapi.clone_from(&openapi);
        }
        let mut entries = |fields: &[&str], expected| {
            let settings = fields.iter().flat_map(|field| own.list(field));
            settings
                .map(|setting| self.entry(&own.folder, &setting, expected, trail))
                .collect::<Result<_>>()
        };
        let vars = own.list("vars").into_iter().map(|var| Operation::new("vars", var));
        let layer = Layer {
            resources: entries(&["resources", "bases"], Expected::Resources)?,
            components: entries(&["components"], Expected::Component)?,
            generators: entries(&["generators"], Expected::Configs)?,
            transformers: entries(&["transformers"], Expected::Configs)?,
            validators: entries(&["validators"], Expected::Configs)?,
            configuring: shared(reader.configurations(&own))?,
            generating: shared(reader.generators(&own))?,
            transforming: shared(reader.transformers(&own))?,
            vars: shared(Ok(vars.collect()))?,
            openapi,
            weight: Weight::default(),
            kustomization: own,
        };
        self.layers.insert(layer.kustomization.folder.clone(), Some(self.plan.layers.len()));
        self.plan.layers.push(layer);
        Ok(self.plan.layers.len() - 1)
    }

    fn entry(
        &mut self,
        folder: &str,
        setting: &Setting,
        expected: Expected,
        above: &Trail,
    ) -> Result<Entry> {
        let (tree, at) = (self.tree, setting.place());
        let trail = above.then(&at);
        let explain = |error| trail.explain(error, tree);
        let written: String = setting.decode().map_err(|error| above.explain(error, tree))?;
        if expected == Expected::Configs && !is_path(setting) {
            let documents =
                inline(setting, &written).map_err(|error| above.explain(error, tree))?;
            return Ok(Entry { at, target: Target::Inline(documents) });
        }
        let (real, is_folder) = tree.find(folder, &written).map_err(explain)?;
        let target = if !is_folder {
            tree.permit(folder, &written, &real).map_err(explain)?;
            let index = *self.file_indexes.entry(real.clone()).or_insert(self.files.len());
            self.files.extend((index == self.files.len()).then(|| (real, trail.clone())));
            Target::File(index)
        } else if let Some(Some(index)) = self.layers.get(&real) {
            Target::Layer(*index)
        } else {
            match self.open(&real, &written, &trail).map_err(explain)? {
                Some(kustomization) => Target::Layer(self.layer(kustomization, &trail)?),
                None => Target::Package(real),
            }
        };
        let is_component = matches!(target, Target::Layer(index) if self.plan.layers[index].kustomization.is_component);
        match (is_component, expected == Expected::Component) {
            (true, false) => Err(explain(Error::new(format_args!(
                "{written:?} is a Component; list it under `components`"
            )))),
            (false, true) => Err(explain(Error::new(format_args!(
                "{written:?} is no folder with a Component; list it under `resources`, or give it `kind: Component`"
            )))),
            _ => Ok(Entry { at, target }),
        }
    }

    /// `None` for a kpt package.
    fn open(&self, folder: &str, written: &str, trail: &Trail) -> Result<Option<Kustomization>> {
        if self.layers.contains_key(folder) {
            bail!(
                "this closes a cycle, since {written:?} leads here itself; remove one of these entries"
            );
        } else if trail.entries().nth(MAX_DEPTH).is_some() {
            let message = format!("layers nest more than the limit of {MAX_DEPTH} deep; join some");
            return Err(Error::new(message).of(Category::Limit));
        }
        match Kustomization::read(self.tree, folder)? {
            None if !self.tree.has(folder, KPTFILE) => {
                bail!(
                    "{written:?} has no kustomization.yaml or Kptfile; add one, or list its files"
                )
            }
            found => Ok(found),
        }
    }
}

/// The configs in an entry's own text. Those of a `|` block have their places in the file.
fn inline(entry: &Setting, text: &str) -> Result<Vec<Document>> {
    let (at, budget) = (entry.place(), Budget::default());
    let Some(start) = entry.node().position_within(Position { line: 1, column: 1 }) else {
        let parsed =
            resources::parse(text.as_bytes(), &at, &budget).map_err(|own| at.error(own.message))?;
        return Ok(parsed.iter().map(|own| Document::from_node(own.root())).collect());
    };
    let indent = |line| if str::starts_with(line, "---") { 0 } else { start.column - 1 };
    let lines = text.split_inclusive('\n').map(|line| " ".repeat(indent(line)) + line);
    resources::parse(
        ("\n".repeat(start.line - 1) + &lines.collect::<String>()).as_bytes(),
        &at,
        &budget,
    )
}

fn schema_file(tree: &Tree, layer: &Kustomization) -> Result<Option<(String, Location)>> {
    let Schemas { path, .. } = layer.decode("openapi")?;
    let Some(at) = layer.get("openapi").filter(|_| !path.is_empty()).map(|own| own.place()) else {
        return Ok(None);
    };
    Ok(Some((tree.file(&layer.folder, &path).map_err(|error| error.or_at(Some(&at)))?, at)))
}
