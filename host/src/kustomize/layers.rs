//! Runs a plan: each layer's entries side by side, and then its own steps.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use krmwasm_model::write_back::Origin;
use krmwasm_yaml::Document;
use rayon::prelude::*;

use super::metadata::BuildMetadata;
use super::operation::{Operation, Setting};
use super::plan::{Entry, Layer, Plan, Target};
use super::plugins::Purpose;
use super::stack::Stack;
use super::trail::Trail;
use super::{Tree, output, twins};
use crate::error::{Error, Result};
use crate::package::{Item, ItemKey};
use crate::pipeline::{Context, Declarer, Grants, Package, Runner, State, Step, StepReport};
use crate::report::Report;
use crate::secrets::Known;

pub struct Builder<'a> {
    pub tree: &'a Tree,
    pub plan: &'a Plan,
    pub context: &'a Context<'a>,
    /// Renders the kpt package in a folder of the tree.
    pub render: &'a (dyn Fn(&str) -> Report + Sync),
    pub metadata: BuildMetadata,
}

/// What a build has done, in the order of a run on one thread.
#[derive(Default)]
pub struct Log {
    pub steps: Vec<StepReport>,
    pub warnings: Vec<Error>,
    pub secrets: Known,
    pub spellings: Vec<String>,
    /// The last operation of each step that has some, by the step's number.
    pub operations: HashMap<usize, Arc<Operation>>,
    /// How each item that was read came into the build.
    pub trails: Vec<(ItemKey, Trail)>,
}

impl Log {
    fn absorb(&mut self, mut other: Self) {
        self.steps.append(&mut other.steps);
        self.warnings.append(&mut other.warnings);
        self.secrets.append(other.secrets);
        self.spellings.append(&mut other.spellings);
        self.operations.extend(other.operations);
        self.trails.append(&mut other.trails);
    }
}

impl<'a> Builder<'a> {
    pub fn new(
        tree: &'a Tree,
        plan: &'a Plan,
        context: &'a Context<'a>,
        render: &'a (dyn Fn(&str) -> Report + Sync),
    ) -> Result<Self> {
        let top = plan.layers.last().map(|top| BuildMetadata::of(&top.kustomization));
        let mut metadata = top.transpose()?.unwrap_or_default();
        metadata.labels_manager |= tree.options.labels_manager;
        Ok(Self { tree, plan, context, render, metadata })
    }

    /// Leaves the resources to apply in `report`, in their order.
    pub fn build(&self, report: &mut Report) -> Result<()> {
        let mut log = Log::default();
        let items = self.top(&mut log);
        let mut seen = HashSet::new();
        log.warnings.retain(|warning| seen.insert(warning.to_string()));
        report.warnings.append(&mut log.warnings);
        (report.steps, report.operations) = (log.steps, log.operations);
        report.secrets = [log.secrets.spellings(), log.spellings].concat();
        report.items = items?;
        Ok(())
    }

    fn top(&self, log: &mut Log) -> Result<Vec<Item>> {
        let Some(top) = self.plan.layers.last() else { return Ok(Vec::new()) };
        let (mut stack, trail, file) =
            (Stack::default(), Trail::default(), &top.kustomization.file);
        self.layer(top, &mut stack, &trail, log)?;
        if stack.needs_finishing {
            let mut finish =
                Operation::new("finish", Setting::whole(Document::default(), file.clone()));
            let mut names = HashSet::new();
            for (var, trail) in &stack.vars {
                let name = var.spec.node().get_in_any_case("name").and_then(|name| name.text());
                if !names.insert(name) {
                    let message = "another layer, or another use of this one, has a variable of this name; rename one, or use `replacements`";
                    return Err(trail.explain(var.spec.place().error(message), self.tree));
                }
                finish.context.push((format!("var{}_", names.len()), var.spec.clone()));
            }
            stack.queue(finish.into(), &trail);
        }
        stack.flush(self, log)?;
        twins::check(stack.items.iter(), self, log).map_err(|error| error.or_at(Some(file)))?;
        output::arrange(
            stack.items,
            &top.kustomization,
            &self.metadata,
            self.tree.options.keeps_order,
        )
    }

    /// A component's `stack` starts with what its parent has.
    fn layer(&self, layer: &Layer, stack: &mut Stack, trail: &Trail, log: &mut Log) -> Result<()> {
        self.gather(&layer.resources, stack, trail, log)?;
        layer.configuring.iter().for_each(|table| stack.configure(table, trail));
        if !stack.has_base() {
            stack.hand_on_tables();
        }
        self.apply_fields(&layer.generating, layer, stack, trail, log)?;
        self.apply_plugins(Purpose::Generator, layer, stack, trail, log)?;
        for entry in &layer.components {
            if let Target::Layer(index) = entry.target {
                self.layer(&self.plan.layers[index], stack, &trail.then(&entry.at), log)?;
            }
        }
        self.apply_fields(&layer.transforming, layer, stack, trail, log)?;
        self.apply_plugins(Purpose::Transformer, layer, stack, trail, log)?;
        self.apply_plugins(Purpose::Validator, layer, stack, trail, log)?;
        for var in &layer.vars {
            stack.vars.push((var.clone(), trail.clone()));
            self.apply(var.clone(), stack, trail, log)?;
        }
        if trail.entries().next().is_some() {
            stack.hand_on_tables();
        }
        Ok(())
    }

    fn apply_fields(
        &self,
        operations: &[Arc<Operation>],
        layer: &Layer,
        stack: &mut Stack,
        trail: &Trail,
        log: &mut Log,
    ) -> Result<()> {
        let noted = self.metadata.around_fields(operations, &layer.kustomization.file);
        noted.into_iter().try_for_each(|operation| self.apply(operation, stack, trail, log))
    }

    /// In a traced build each operation is a step of its own, which then has its own edits.
    pub(super) fn apply(
        &self,
        operation: Arc<Operation>,
        stack: &mut Stack,
        trail: &Trail,
        log: &mut Log,
    ) -> Result<()> {
        stack.queue(operation, trail);
        if self.context.is_traced { stack.flush(self, log) } else { Ok(()) }
    }

    /// Appends what `entries` hold. Only one of them can stay pending, and the others gain by
    /// running side by side, so it is one that outweighs them by far.
    pub(super) fn gather(
        &self,
        entries: &[Entry],
        stack: &mut Stack,
        trail: &Trail,
        log: &mut Log,
    ) -> Result<()> {
        let work = |entry: &Entry| {
            Some(self.plan.weight_of(entry))
                .filter(|own| own.has_steps)
                .map_or(0, |own| own.bytes + 1)
        };
        let (total, is_pending) = (entries.iter().map(work).sum::<usize>(), stack.is_pending());
        let build = |entry: &Entry| {
            let (mut log, may_wait) = (Log::default(), !is_pending && work(entry) * 4 > total * 3);
            let built = self.entry(entry, &trail.then(&entry.at), &mut log).and_then(|mut own| {
                if may_wait { Ok(own) } else { own.flush(self, &mut log).map(|()| own) }
            });
            (built, log)
        };
        let count = entries.len() + usize::from(!stack.items.is_empty());
        for (built, own_log) in entries.par_iter().map(build).collect::<Vec<_>>() {
            log.absorb(own_log);
            stack.append(built?);
        }
        let is_one_layer =
            count == 1 && matches!(entries, [Entry { target: Target::Layer(_), .. }]);
        if entries.is_empty() || is_one_layer {
            Ok(())
        } else {
            twins::check(stack.settled(), self, log)
        }
    }

    fn entry(&self, entry: &Entry, trail: &Trail, log: &mut Log) -> Result<Stack> {
        self.context.resolver.stop.check()?;
        let mut items = match &entry.target {
            Target::Layer(index) => {
                let mut stack = Stack::default();
                return self
                    .layer(&self.plan.layers[*index], &mut stack, trail, log)
                    .map(|()| stack);
            }
            Target::File(index) => {
                let file = &self.plan.files[*index];
                let item = |(index, document): (usize, &Document)| {
                    let mut item = Item::new(document.clone(), None);
                    item.source =
                        Some(Origin::new(file.path.clone(), Some(index), self.context.sources));
                    item
                };
                file.documents.iter().enumerate().map(item).collect()
            }
            Target::Inline(documents) => {
                documents.iter().map(|own| Item::new(own.clone(), None)).collect()
            }
            Target::Package(folder) => self.package(folder, trail, log)?,
        };
        log.secrets.append(Known::of(&items, self.context.sources));
        log.trails.extend(items.iter().map(|item| (item.key, trail.clone())));
        items.iter_mut().try_for_each(|item| self.metadata.note_origin(item))?;
        Ok(Stack::of(items))
    }

    fn package(&self, folder: &str, trail: &Trail, log: &mut Log) -> Result<Vec<Item>> {
        let mut report = (self.render)(folder);
        report.move_below(&self.tree.shown(folder));
        let (has_failed, error) = (report.has_failed(), report.error.take());
        log.steps.append(&mut report.steps);
        log.warnings.append(&mut report.warnings);
        log.spellings.append(&mut report.secrets);
        if has_failed {
            let error = error.unwrap_or_else(|| Error::new("this package's pipeline failed"));
            return Err(trail.explain(error, self.tree));
        }
        for item in &mut report.items {
            item.origin = None;
            item.document.settle_as_kubernetes();
        }
        Ok(report.items)
    }

    pub(super) fn run(
        &self,
        step: &Step,
        package: &Package,
        items: &mut Vec<Item>,
        log: &mut Log,
    ) -> StepReport {
        // The built-in is granted nothing. It draws random bytes only for its hash tables, so any
        // seed will do, and one spares it the second run that finds guessable secrets.
        let nothing = Grants { seed: Some(Vec::new()), ..Grants::default() };
        let grants =
            if package.declarer == Declarer::Fields { &nothing } else { self.context.grants };
        let secrets = std::mem::take(&mut log.secrets);
        let mut state = State { items: std::mem::take(items), secrets, ..State::default() };
        let mut report =
            Runner::new(&Context { grants, ..*self.context }, package, &mut state).run(step);
        report.step.package = self.tree.shown(&step.package);
        if let (Some(place), Some((schemas, _))) =
            (report.error.as_mut().and_then(|own| own.location.as_mut()), &package.openapi)
            && place.file == *schemas
        {
            place.file = self.tree.shown(schemas);
        }
        (*items, log.secrets) = (state.items, state.secrets);
        report
    }

    /// Ends the build at a step that has failed.
    pub(super) fn halt(&self, report: StepReport, trail: &Trail, log: &mut Log) -> Error {
        let error = Error::new(format_args!("{} failed", report.step.label()));
        let error = error.or_at(report.step.declared_at.as_ref());
        log.steps.push(report);
        trail.explain(error, self.tree)
    }
}
