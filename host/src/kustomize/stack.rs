//! A layer's resources, with the operations that they still await.
//!
//! Operations wait until something needs their result, so that a base and its overlays take one
//! trip through the sandbox between them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use krmwasm_model::Severity;
use krmwasm_yaml::{Document, json};

use super::builder::{Builder, Log};
use super::operation::{CONFIG_KIND, Operation};
use super::trail::{self, Trail};
use super::twins;
use super::withheld::{self, Withheld};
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
    /// Those of its first base. Their fields displace wider ones, as the built-in describes.
    handed_on: Option<Arc<[Arc<Operation>]>>,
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
    handed_on: Arc<[Arc<Operation>]>,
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
        self.handed_on = self.handed_on.take().or(other.handed_on);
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

    /// kustomize would now hand its tables on to another layer.
    pub fn hand_on_tables(&mut self) {
        self.handed_on = Some(self.tables.iter().map(|own| own.0.clone()).collect());
    }

    pub fn has_base(&self) -> bool {
        self.handed_on.is_some()
    }

    pub fn queue(&mut self, operation: Arc<Operation>, trail: &Trail) {
        self.needs_finishing |= operation.needs_finishing();
        let (trail, tables) = (trail.clone(), self.tables.len());
        let handed_on = self.handed_on.clone().unwrap_or_default();
        self.pending.push(Pending { operation, trail, outside: [0, 0], tables, handed_on });
    }

    /// Each pending operation, after the tables that it is the first to need.
    fn program(&self, pending: &[Pending]) -> Vec<Line> {
        let [before, after] = pending.last().map_or([0, 0], |last| last.outside);
        let (mut program, mut indexes) = (Vec::<Line>::new(), HashMap::new());
        for own in pending {
            let outside = [own.outside[0] - before, own.outside[1] - after];
            for (table, trail) in self.tables.iter().take(own.tables).skip(indexes.len()).cloned() {
                let outside = program.last().map_or(outside, |last| last.outside);
                indexes.insert(Arc::as_ptr(&table), program.len());
                program.push(Line { operation: table, trail, outside, displacing: Vec::new() });
            }
            let displacing =
                own.handed_on.iter().filter_map(|table| indexes.get(&Arc::as_ptr(table)).copied());
            let (operation, trail) = (own.operation.clone(), own.trail.clone());
            program.push(Line { operation, trail, outside, displacing: displacing.collect() });
        }
        program
    }

    /// Runs the pending operations as one step.
    pub fn flush(&mut self, builder: &Builder<'_>, log: &mut Log) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let Some(last) = pending.last() else { return Ok(()) };
        let ([before, after], program) = (last.outside, self.program(&pending));
        let config = config(&program, builder)?;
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
        // A trace shows whole resources, and a schema file may say how to merge any list.
        let may_withhold = !builder.context.is_traced
            && package.openapi.is_none()
            && !program.iter().any(|line| withheld::may_be_named_by(&line.operation));
        let mut report = None;
        if may_withhold && let Some((whole, mut sent)) = Withheld::take_from(&mut items)? {
            let first = builder.run(&step, &package, &mut sent, log);
            if first.status == Status::Passed && whole.was_left_alone(&sent) {
                (report, items) = (Some(first), sent);
            }
            whole.give_back(&mut items)?;
        }
        let mut report = report.unwrap_or_else(|| builder.run(&step, &package, &mut items, log));
        // The config holds whole files, which no report has a use for.
        report.step.config = ConfigSource::None;
        for finding in std::mem::take(&mut report.findings).into_iter().map(|own| own.finding) {
            let index = finding.tags.get("operation").and_then(|index| index.parse::<usize>().ok());
            let Line { operation, trail, .. } =
                &program[index.unwrap_or(usize::MAX).min(program.len() - 1)];
            if let Some(error) = twins::from_finding(&finding, &items, builder, log) {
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

/// An entry of the built-in's config.
struct Line {
    operation: Arc<Operation>,
    trail: Trail,
    outside: [usize; 2],
    displacing: Vec<usize>,
}

fn config(program: &[Line], builder: &Builder<'_>) -> Result<Document> {
    let head = json!({"kind": CONFIG_KIND, "replacesSchemas": builder.plan.replaces_schemas});
    let mut config = Document::from_value(&head);
    let mut root = config.root_mut();
    let mut operations = root.make(["operations"])?;
    for Line { operation, outside: [before, after], displacing, .. } in program {
        let mut entry = operations.insert(usize::MAX)?;
        entry.set(json!({"before": before, "after": after, "displacing": displacing}));
        operation.write(entry)?;
    }
    Ok(config)
}
