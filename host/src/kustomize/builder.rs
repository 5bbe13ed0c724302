//! One build from start to end, and the running of its steps.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use krmwasm_yaml::Document;

use super::metadata::BuildMetadata;
use super::operation::{Operation, Setting};
use super::plan::Plan;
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
    pub fn absorb(&mut self, mut other: Self) {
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
