//! The configs under `generators`, `transformers` and `validators`: builtin ones, and functions'.

use krmwasm_model::{annotation, tracking};
use krmwasm_yaml::{Document, json};

use super::builder::{Builder, Log};
use super::fields::Reader;
use super::operation::{Operation, Setting};
use super::plan::{Entry, Layer};
use super::stack::Stack;
use super::trail::Trail;
use crate::error::{Error, Location, Result, bail};
use crate::package::Item;
use crate::pipeline::{ConfigSource, Declarer, Package, Role, Runtime, Status, Step};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Generator,
    Transformer,
    Validator,
}

/// One config at work in a layer.
struct Plugin<'a> {
    builder: &'a Builder<'a>,
    layer: &'a Layer,
    purpose: Purpose,
    config: Setting,
    /// It ends with the entry that lists the config, unless the config stands in that entry.
    trail: Trail,
}

impl Builder<'_> {
    pub(super) fn apply_plugins(
        &self,
        purpose: Purpose,
        layer: &Layer,
        stack: &mut Stack,
        trail: &Trail,
        log: &mut Log,
    ) -> Result<()> {
        let entries = match purpose {
            Purpose::Generator => &layer.generators,
            Purpose::Transformer => &layer.transformers,
            Purpose::Validator => &layer.validators,
        };
        for entry in entries {
            let mut configs = Stack::default();
            self.gather(std::slice::from_ref(entry), &mut configs, trail, log)?;
            configs.flush(self, log)?;
            for item in configs.items {
                let trail =
                    if item.source.is_some() { trail.then(&entry.at) } else { trail.clone() };
                let plugin =
                    Plugin { builder: self, layer, purpose, config: config_of(item, entry), trail };
                match plugin.config.node().text_at(["apiVersion"]) {
                    Some("builtin") => plugin.apply_builtin(stack, log)?,
                    _ => plugin.run_function(stack, log)?,
                }
            }
        }
        Ok(())
    }
}

fn config_of(Item { mut document, source, changed_by, .. }: Item, entry: &Entry) -> Setting {
    tracking::remove_where(&mut document, None, annotation::is_internal);
    let file = source.map(|source| Location::in_package(&source.file));
    // Only a document that is as it was read has its file's lines.
    let document =
        if changed_by.is_none() { document } else { Document::from_node(document.root()) };
    Setting::whole(document, file.unwrap_or_else(|| entry.at.clone()))
}

impl Plugin<'_> {
    fn explain(&self, error: Error) -> Error {
        self.trail.explain(error.or_at(Some(&self.config.place())), self.builder.tree)
    }

    fn apply_builtin(&self, stack: &mut Stack, log: &mut Log) -> Result<()> {
        let (builder, kind) =
            (self.builder, self.config.node().text_at(["kind"]).unwrap_or_default());
        let (ending, list) = match self.purpose {
            Purpose::Generator => ("Generator", "generators"),
            _ => ("Transformer", "transformers"),
        };
        if !kind.ends_with(ending) || !kind.starts_with(char::is_uppercase) {
            let message = format!(
                "the builtins under `{list}` have kinds that end with {ending}; move or correct {kind}"
            );
            return Err(self.explain(Error::new(message)));
        }
        let reader = Reader { tree: builder.tree, folder: &self.layer.kustomization.folder };
        let operations =
            reader.operations(kind, self.config.clone()).map_err(|e| self.explain(e))?;
        match self.purpose {
            Purpose::Validator => self.validate(operations, stack, log),
            _ => self.apply(operations, stack, log),
        }
    }

    /// Queues the operations, with the notes that `buildMetadata` asks for.
    fn apply(&self, operations: Vec<Operation>, stack: &mut Stack, log: &mut Log) -> Result<()> {
        let (builder, generates) = (self.builder, self.purpose == Purpose::Generator);
        let noted = builder.metadata.around_plugin(operations, &self.config, generates);
        noted.into_iter().try_for_each(|own| builder.apply(own.into(), stack, &self.trail, log))
    }

    /// Fails if the operations would change a resource.
    fn validate(&self, operations: Vec<Operation>, stack: &mut Stack, log: &mut Log) -> Result<()> {
        stack.flush(self.builder, log)?;
        let mut copy = Stack::of(stack.items.clone());
        for operation in operations {
            self.builder.apply(operation.into(), &mut copy, &self.trail, log)?;
        }
        copy.flush(self.builder, log)?;
        let is_same = |(own, original)| bare(own).root() == bare(original).root();
        if copy.items.len() != stack.items.len()
            || !copy.items.iter().zip(&stack.items).all(is_same)
        {
            let message = "this validator changes resources; list it under `transformers`";
            return Err(self.explain(Error::new(message)));
        }
        Ok(())
    }

    fn run_function(&self, stack: &mut Stack, log: &mut Log) -> Result<()> {
        let (builder, mut config) = (self.builder, Document::from_node(self.config.node()));
        config.root_mut().set_at(["metadata", "annotations", annotation::LOCAL_CONFIG], "true")?;
        let step = Step {
            role: if self.purpose == Purpose::Validator { Role::Validator } else { Role::Mutator },
            config: ConfigSource::Inline(config.clone().into()),
            declared_at: Some(self.config.place()),
            ..self.step().map_err(|error| self.explain(error))?
        };
        let openapi = self.layer.openapi.clone().or_else(|| builder.plan.openapi.clone());
        let package = Package { declarer: Declarer::Kustomization, openapi, ..Package::default() };
        // As in kustomize, a generator sees only its own config.
        let mut made = vec![Item::new(config, None)];
        let generates = self.purpose == Purpose::Generator;
        if !generates {
            stack.flush(builder, log)?;
            // In kustomize too, labels that were tied together are apart once they have been text.
            for item in stack.items.iter_mut().filter(|_| self.purpose == Purpose::Transformer) {
                tracking::remove_where(&mut item.document, None, |key| key == annotation::TIES);
            }
        }
        let items = if generates { &mut made } else { &mut stack.items };
        let report = builder.run(&step, &package, items, log);
        if report.status == Status::Failed {
            return Err(builder.halt(report, &self.trail, log));
        }
        log.steps.push(report);
        let changed = items.iter_mut().filter(|item| item.changed_by == Some(step.number));
        changed.for_each(|item| item.document.settle_as_kustomize());

        let mut operations = Vec::new();
        if generates {
            made.retain(|item| item.changed_by.is_some());
            let count =
                Setting::whole(Document::from_value(&json!(made.len())), self.config.place());
            operations.push(Operation::new("generated", count));
            stack.append(Stack::of(made));
        } else if self.purpose == Purpose::Validator {
            return Ok(());
        }
        self.apply(operations, stack, log)
    }

    fn step(&self) -> Result<Step> {
        let (config, folder) = (self.config.node(), &self.layer.kustomization.folder);
        let runtime = Runtime::annotation(config).map(Runtime::of_annotation).transpose()?;
        let listed = self.builder.context.grants.catalog.step_for(config, folder);
        match (runtime.map(Runtime::without_krmwasm), listed) {
            (Some(runtime), None) => runtime.into_step(folder),
            (Some(runtime), _) if !runtime.is_native() => runtime.into_step(folder),
            (_, Some(step)) => step,
            (None, None) => bail!(
                "this config names no function, and Go and exec plugins are never run; give it the annotation {}, or pass a --catalog that knows its kind",
                annotation::DECLARATIONS[0]
            ),
        }
    }
}

fn bare(item: &Item) -> Document {
    let mut document = item.document.clone();
    tracking::remove_where(&mut document, None, annotation::is_internal);
    document
}
