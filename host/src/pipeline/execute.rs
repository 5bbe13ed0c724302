//! One step: select, encode, run, check, reconcile.

use std::sync::Arc;
use std::time::Instant;

use krmwasm_model::write_back::{ItemKey, Reconciler, Returned, Tally};
use krmwasm_model::{ListWriter, Severity};
use krmwasm_sandbox::{Ending, Invocation, Mount};
use rayon::prelude::*;

use super::files::Writable;
use super::sent::Sent;
use super::{ChosenConfig, Context, Declarer, Package, Role, State, Status, Step, StepReport};
use super::{config, inline_config, openapi, randomness, returned, subject, trace};
use crate::error::{Category, Error, Result, bail};
use crate::package::{View, paths};
use crate::resolve::{self, Function};
use crate::secrets::values_in;

/// Runs the steps of one package.
pub struct Runner<'a> {
    context: &'a Context<'a>,
    package: &'a Package,
    pub state: &'a mut State,
    next_id: usize,
}

impl<'a> Runner<'a> {
    pub fn new(context: &'a Context<'a>, package: &'a Package, state: &'a mut State) -> Self {
        state.items.iter_mut().enumerate().for_each(|(id, item)| item.id = id);
        Self { context, package, next_id: state.items.len(), state }
    }

    pub fn run(&mut self, step: &Step) -> StepReport {
        let Context { observer, is_traced, delivers_failures, .. } = *self.context;
        let (started, mut report) = (Instant::now(), StepReport::new(step));
        observer.step_started(step);
        // Changes are applied as the output is read, so only a copy outlasts a refused one.
        let needs_copy = step.role == Role::Mutator && (is_traced || delivers_failures);
        let before = needs_copy.then(|| self.state.items.clone());
        match (self.try_run(step, &mut report), before) {
            (Ok(()), Some(before)) if is_traced => {
                report.edits = trace::edits(step, before, &self.state.items)
            }
            (Ok(()), _) => {}
            (Err(error), before) => {
                report.fail(error.or_at(step.declared_at.as_ref()));
                before.into_iter().for_each(|items| self.state.items = items);
            }
        }
        subject::match_items(&mut report.findings, &step.package, &self.state.items);
        if self.package.declarer == Declarer::Kustomization {
            subject::keep_as_seen(&mut report.findings, &self.state.items);
        }
        subject::match_inline_config(&mut report.findings, step);
        report.duration = started.elapsed();
        observer.step_ended(&report);
        report
    }

    /// The item that `step` would take as its config now.
    pub fn config_item(&self, step: &Step) -> Option<ItemKey> {
        let function = self.function(step).ok()?;
        let config =
            config::find(step, &function.metadata.config_kinds, self.context.sources, self.state);
        Some(self.state.items[config.ok()??.item?].key)
    }

    fn function(&self, step: &Step) -> Result<Arc<Function>> {
        match self.package.declarer {
            Declarer::Fields => self.context.resolver.internal(resolve::KUSTOMIZE),
            _ => self.context.resolver.resolve(&step.package, &step.function),
        }
    }

    fn try_run(&mut self, step: &Step, report: &mut StepReport) -> Result<()> {
        let Context { sources, grants, resolver, observer, .. } = self.context;
        resolver.stop.check()?;
        let (mut sent, mut input) = Sent::select(step, &self.state.items)?;
        report.selected = sent.indexes.len();
        if let Some(expression) = &step.when
            && !self.holds(expression, input.clone())?
        {
            report.status = Status::Skipped;
            return Ok(());
        }
        let function = self.function(step)?;
        report.function = Some(function.identity.clone());
        let config = config::find(step, &function.metadata.config_kinds, sources, self.state)?;
        let config_item = config.as_ref().and_then(|config| config.item);
        report.config = config_item.map(|at| ChosenConfig::of(&self.state.items[at]));

        let overlay = self.state.files.clone();
        let view = sources.snapshot.clone().map(|snapshot| Arc::new(View { snapshot, overlay }));
        let writable = Writable::find(step, sources, view.as_deref())?;
        writable.write_items(&mut input);
        if let Some(config) = &config {
            input.field("functionConfig", &config.document);
            self.state.secrets.add(&config.document, &step.package, sources);
        }
        if step.require_openapi || function.metadata.require_openapi {
            let schemas =
                openapi::for_step(self.context, self.package, &self.state.items, &sent.indexes)?;
            input.field("openapi", &schemas);
        }
        let seed = grants.seed.as_ref().map(|own| randomness::seed(own, step, &self.state.items));
        let invocation = Invocation {
            seed: seed.unwrap_or_default(),
            env: grants.environment(&function, step)?,
            mounts: self.mounts(step, view)?,
            ..resolver.invocation(&function, &step.args, input.finish())
        };
        sent.stdin = invocation.stdin.clone();
        observer.invoking(step, &invocation)?;
        let outcome = resolver.run(&function, invocation.clone());

        let has_failed = outcome.ending != Ending::Exited(0);
        let applied = returned::read(&outcome.stdout, |list| {
            report.take_findings(list.findings(has_failed));
            let reconciler = Reconciler {
                step: step.number,
                package: &step.package,
                scope: &step.scope,
                may_reorder: step.takes_everything(),
                is_verbatim: self.package.declarer != Declarer::Kptfile,
                places: *sources,
                list,
            };
            let applies =
                step.role == Role::Mutator && !has_failed && report.status != Status::Failed;
            let reconciler = applies.then_some(&reconciler);
            let returned = returned::items(list, &sent, &mut self.state.items, reconciler)?;
            Ok(returned.and_then(|returned| match reconciler {
                Some(reconciler) => {
                    self.apply(step, reconciler, &sent, returned, &writable, report)
                }
                None => Ok(Tally::default()),
            }))
        });
        if has_failed || applied.is_err() || report.status == Status::Failed {
            self.state.secrets.append(randomness::secrets_in(&outcome.stdout));
        }
        report.end(outcome.ending, &outcome.stderr)?;
        let (tally, made) = (applied?, self.new_secrets(step));
        if outcome.used_randomness && grants.seed.is_none() && !made.is_empty() {
            randomness::refuse_guessable(&made, resolver, &function, invocation)?;
        }
        report.tally = tally;
        Ok(())
    }

    /// The secret values that `step` made, which are known from here on.
    fn new_secrets(&mut self, step: &Step) -> Vec<String> {
        let State { items, secrets, .. } = &mut *self.state;
        let changed =
            items.par_iter().with_min_len(256).filter(|item| item.changed_by == Some(step.number));
        let values = changed.flat_map_iter(|item| values_in(&item.document));
        let is_new = |value: &&str| !self.context.secrets.has(value) && !secrets.has(value);
        let new: Vec<String> = values.filter(is_new).map(String::from).collect();
        secrets.extend(&new);
        new
    }

    fn apply(
        &mut self,
        step: &Step,
        reconciler: &Reconciler<'_>,
        sent: &Sent,
        returned: Vec<Returned>,
        writable: &Writable,
        report: &mut StepReport,
    ) -> Result<Tally> {
        // A misspelt key or a cut-off output must not pass for deleting everything.
        if reconciler.list.field("items").is_none() && !sent.indexes.is_empty() {
            bail!(
                "the function's ResourceList has no `items`; to delete everything, it must say `items: []`"
            );
        }
        let State { items, files, .. } = &mut *self.state;
        let reconciled = reconciler.finish(items, &sent.indexes, returned, &mut self.next_id)?;
        report.files =
            reconciled.files.iter().map(|file| paths::join(&step.package, &file.path)).collect();
        let written = writable.changes(step, self.context.sources, reconciled.files)?;
        let tally = Tally { files: written.len(), ..reconciled.tally };
        files.extend(written);
        Ok(tally)
    }

    /// Evaluates a step's `when`. The expression is a stranger's code too, so it runs in the sandbox.
    fn holds(&self, expression: &str, mut input: ListWriter) -> Result<bool> {
        let resolver = self.context.resolver;
        input.field("functionConfig", &inline_config("ConfigMap", [("expression", expression)]));
        let function = resolver.internal(resolve::WHEN)?;
        let outcome = resolver.run(&function, resolver.invocation(&function, &[], input.finish()));
        if let Ending::OverLimit(limit) = outcome.ending {
            return Err(Error::new(format_args!("`when` {limit}")).of(Category::Limit));
        }
        let findings = returned::read(&outcome.stdout, |list| Ok(Ok(list.findings(false))));
        match findings.unwrap_or_default().first().map(|first| (first.severity, &*first.message)) {
            Some((Severity::Info, answer)) => Ok(answer == "true"),
            Some((_, problem)) => bail!("`when` cannot be evaluated: {problem}"),
            None => bail!("`when` cannot be evaluated; simplify the expression"),
        }
    }

    fn mounts(&self, step: &Step, view: Option<Arc<View>>) -> Result<Vec<Mount>> {
        let mut roots = vec![("/", step.package.clone())];
        for mount in &step.mounts {
            let root = self.context.sources.resolve(&step.package, &mount.src);
            roots.push((&mount.dst, root.map_err(|error| error.context("cannot mount"))?));
        }
        let mount = |(guest_path, root): (&str, String)| {
            Some(Mount { guest_path: guest_path.into(), tree: view.clone()?, root })
        };
        let granted = self.context.grants.mounts.iter().cloned();
        Ok(roots.into_iter().filter_map(mount).chain(granted).collect())
    }
}
