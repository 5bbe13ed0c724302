//! Builds a layer: its entries side by side, and then its own fields and functions in order.

use std::sync::Arc;

use krmwasm_model::write_back::Origin;
use krmwasm_yaml::Document;
use rayon::prelude::*;

use super::builder::{Builder, Log};
use super::operation::Operation;
use super::plan::{Entry, Layer, Target};
use super::plugins::Purpose;
use super::stack::Stack;
use super::trail::Trail;
use super::twins;
use crate::error::{Error, Result};
use crate::package::Item;
use crate::secrets::Known;

impl Builder<'_> {
    /// A component's `stack` starts with what its parent has.
    pub(super) fn layer(
        &self,
        layer: &Layer,
        stack: &mut Stack,
        trail: &Trail,
        log: &mut Log,
    ) -> Result<()> {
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
}
