//! A layer's resources, with the operations that they still await.
//!
//! Operations wait until something needs their result, so that a base and its overlays take one
//! trip through the sandbox between them.

use std::collections::HashSet;
use std::sync::Arc;

use krmwasm_model::Severity;
use krmwasm_yaml::{Document, json};

use super::layers::{Builder, Log};
use super::operation::{CONFIG_KIND, Operation, Setting};
use super::trail::{self, Trail};
use super::twins;
use crate::error::Result;
use crate::package::Item;
use crate::pipeline::{ConfigSource, Declarer, Package, Status, Step};
use crate::resolve::{self, FunctionRef};

#[derive(Default)]
pub struct Stack {
    pub items: Vec<Item>,
    /// Each reaches at least as far as the one before.
    pending: Vec<Pending>,
    /// The `configurations` and `crds` of the layers so far.
    tables: Vec<(Arc<Operation>, Trail)>,
    pub vars: Vec<(Arc<Operation>, Trail)>,
    pub needs_finishing: bool,
}

struct Pending {
    operation: Arc<Operation>,
    trail: Trail,
    /// How many of the first and last items joined after it.
    outside: [usize; 2],
    /// How many of the stack's first tables hold for it.
    tables: usize,
}

impl Stack {
    pub fn of(items: Vec<Item>) -> Self {
        Self { items, ..Self::default() }
    }

    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The items that await nothing.
    pub fn settled(&self) -> impl Iterator<Item = &Item> {
        let [before, after] =
            self.pending.last().map_or([self.items.len(), 0], |last| last.outside);
        self.items[..before].iter().chain(&self.items[self.items.len() - after..])
    }

    /// Adds `other`'s items after its own. At most one of the two may be pending.
    pub fn append(&mut self, mut other: Self) {
        self.pending.iter_mut().for_each(|own| own.outside[1] += other.items.len());
        other.pending.iter_mut().for_each(|own| own.outside[0] += self.items.len());
        if other.is_pending() {
            std::mem::swap(&mut self.tables, &mut other.tables);
        }
        other.tables.into_iter().for_each(|(table, trail)| self.configure(&table, &trail));
        self.items.append(&mut other.items);
        self.pending.append(&mut other.pending);
        self.vars.append(&mut other.vars);
        self.needs_finishing |= other.needs_finishing;
    }

    pub fn configure(&mut self, table: &Arc<Operation>, trail: &Trail) {
        if !self.tables.iter().any(|own| Arc::ptr_eq(&own.0, table)) {
            self.tables.push((table.clone(), trail.clone()));
        }
    }

    /// Marks the place among the tables at which kustomize would hand them on to another layer.
    pub fn hand_on_tables(&mut self) {
        if let Some((last, trail)) = self.tables.last().filter(|last| last.0.kind != "handOn") {
            let nothing = Setting::whole(Document::default(), last.spec.place());
            self.tables.push((Operation::new("handOn", nothing).into(), trail.clone()));
        }
    }

    pub fn queue(&mut self, operation: Arc<Operation>, trail: &Trail) {
        self.needs_finishing |= operation.needs_finishing();
        let (trail, tables) = (trail.clone(), self.tables.len());
        self.pending.push(Pending { operation, trail, outside: [0, 0], tables });
    }

    /// Runs the pending operations as one step.
    pub fn flush(&mut self, builder: &Builder<'_>, log: &mut Log) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let Some(last) = pending.last() else { return Ok(()) };
        let ([before, after], mut tables) = (last.outside, 0);
        let mut program: Vec<(_, _, [usize; 2])> = Vec::new();
        for own in &pending {
            let outside = [own.outside[0] - before, own.outside[1] - after];
            let new = &self.tables[std::mem::replace(&mut tables, own.tables)..own.tables];
            let so_far = program.last().map_or(outside, |last| last.2);
            program.extend(new.iter().map(|(table, trail)| (table, trail, so_far)));
            program.push((&own.operation, &own.trail, outside));
        }
        let has_own_schemas = builder.plan.layers.last().is_some_and(|top| top.openapi.is_some());
        let mut config =
            Document::from_value(&json!({"kind": CONFIG_KIND, "hasOwnSchemas": has_own_schemas}));
        for (operation, _, outside) in &program {
            operation
                .write(*outside, config.root_mut().make(["operations"])?.insert(usize::MAX)?)?;
        }
        let mut seen = HashSet::new();
        let labels =
            pending.iter().map(|own| own.operation.label()).filter(|own| seen.insert(*own));
        let step = Step {
            name: Some(labels.collect::<Vec<_>>().join(", ")),
            config: ConfigSource::Inline(config.into()),
            require_openapi: builder.plan.openapi.is_some(),
            declared_at: Some(last.operation.spec.place()),
            ..Step::new(&builder.tree.start, FunctionRef::image(resolve::KUSTOMIZE, None))
        };
        let openapi = builder.plan.openapi.clone();
        let package = Package { declarer: Declarer::Fields, openapi, ..Package::default() };

        let mut items: Vec<Item> = self.items.drain(before..self.items.len() - after).collect();
        let mut report = builder.run(&step, &package, &mut items, log);
        // The config holds whole files, which no report has a use for.
        report.step.config = ConfigSource::None;
        for finding in std::mem::take(&mut report.findings).into_iter().map(|own| own.finding) {
            let index = finding.tags.get("operation").and_then(|index| index.parse::<usize>().ok());
            let (operation, trail, _) = program[index.unwrap_or(usize::MAX).min(program.len() - 1)];
            if let Some(error) = twins::from_finding(&finding, &items, builder.tree, log) {
                return Err(error.or_at(Some(&operation.spec.place())));
            }
            let (error, entries) = operation.explain(&finding);
            if finding.severity == Severity::Error {
                let entries = entries.iter().chain(trail.entries()).collect();
                return Err(trail::explain(entries, error, builder.tree));
            }
            log.warnings.push(error);
        }
        if report.status == Status::Failed {
            return Err(builder.halt(report, &last.trail, log));
        }
        self.items.splice(before..before, items);
        log.operations.insert(step.number, last.operation.clone());
        log.steps.push(report);
        Ok(())
    }
}
