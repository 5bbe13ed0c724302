//! The order of steps within a package, and of packages within a run.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::execute::Runner;
use super::{ConfigSource, Context, Package, Plan, Role, State, Step};
use super::{Status, StepReport};
use crate::error::{Error, Result};
use crate::package::{Item, ItemKey, paths};

/// How far a run has come.
#[derive(Default)]
pub struct Progress {
    pub state: State,
    /// In the order of a run on one thread.
    pub steps: Vec<StepReport>,
    /// A failure that is no one step's.
    pub error: Option<Error>,
}

impl Progress {
    fn starting_from(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.steps.iter().any(|step| step.status == Status::Failed)
    }

    fn absorb(&mut self, mut other: Self) {
        self.state.items.append(&mut other.state.items);
        self.state.files.append(&mut other.state.files);
        self.state.secrets.append(other.state.secrets);
        self.steps.append(&mut other.steps);
        self.error = self.error.take().or(other.error);
    }
}

impl Plan {
    pub fn run(&self, context: &Context<'_>, state: State) -> Progress {
        context.observer.planned(self.packages().map(|package| package.steps.len()).sum());
        if self.parents_first {
            self.parents_first(context, state)
        } else {
            self.children_first(context, &self.root, state)
        }
    }

    fn children_first(&self, context: &Context<'_>, package: &Package, state: State) -> Progress {
        let (own, children) = share_out(package, state);
        let mut progress = Progress::starting_from(own);
        for child in
            self.side_by_side(children, |child, state| self.children_first(context, child, state))
        {
            progress.absorb(child);
        }
        if !progress.has_failed() {
            run_package(context, package, &mut progress);
        }
        progress
    }

    fn parents_first(&self, context: &Context<'_>, state: State) -> Progress {
        let (mut progress, mut level) = (Progress::default(), vec![(&self.root, state)]);
        while !level.is_empty() && !progress.has_failed() {
            let packages: Vec<&Package> = level.iter().map(|entry| entry.0).collect();
            let done = self.side_by_side(std::mem::take(&mut level), |package, state| {
                let mut progress = Progress::starting_from(state);
                run_package(context, package, &mut progress);
                progress
            });
            for (package, done) in packages.into_iter().zip(done) {
                let (state, children) = share_out(package, done.state);
                progress.absorb(Progress { state, ..done });
                level.extend(children);
            }
        }
        level.into_iter().for_each(|(_, state)| progress.absorb(Progress::starting_from(state)));
        progress
    }

    /// Runs packages that cannot see each other. If a failed run is to be saved, they run in turn
    /// and stop at the first failure, as in kpt.
    fn side_by_side<'p>(
        &self,
        packages: Vec<(&'p Package, State)>,
        run: impl Fn(&'p Package, State) -> Progress + Sync,
    ) -> Vec<Progress> {
        if !self.saves_on_failure {
            return packages.into_par_iter().map(|(package, state)| run(package, state)).collect();
        }
        let mut has_failed = false;
        let in_turn = packages.into_iter().map(|(package, state)| {
            let progress =
                if has_failed { Progress::starting_from(state) } else { run(package, state) };
            has_failed |= progress.has_failed();
            progress
        });
        in_turn.collect()
    }
}

/// Splits a package's state into its own part and each child's.
fn share_out(package: &Package, state: State) -> (State, Vec<(&Package, State)>) {
    if package.children.is_empty() {
        return (state, Vec::new());
    }
    let positions: HashMap<&str, usize> =
        package.children.iter().map(|child| &*child.folder).zip(1..).collect();
    let owner = |file: &str| {
        paths::ancestors(file).find_map(|folder| positions.get(folder).copied()).unwrap_or(0)
    };
    let mut parts: Vec<State> = (0..=positions.len()).map(|_| State::default()).collect();
    parts[0].secrets = state.secrets;
    for item in state.items {
        parts[item.origin.as_ref().map_or(0, |origin| owner(&origin.file))].items.push(item);
    }
    for (file, content) in state.files {
        parts[owner(&file)].files.insert(file, content);
    }
    let mut parts = parts.into_iter();
    (parts.next().unwrap_or_default(), package.children.iter().zip(parts).collect())
}

fn run_package(context: &Context<'_>, package: &Package, progress: &mut Progress) {
    if !package.steps.is_empty() || !package.catalog.is_empty() {
        let mut runner = Runner::new(context, package, &mut progress.state);
        progress.error = run_steps(package, &mut runner, &mut progress.steps).err();
    }
}

/// Listed mutators, then the catalog's, then every validator.
fn run_steps(
    package: &Package,
    runner: &mut Runner<'_>,
    reports: &mut Vec<StepReport>,
) -> Result<()> {
    let (mutators, validators): (Vec<&Step>, Vec<&Step>) =
        package.steps.iter().partition(|step| step.role == Role::Mutator);
    let first = reports.len();
    if !all_pass(mutators, runner, reports) {
        return Ok(());
    }
    if !package.catalog.is_empty() {
        let mut used: HashSet<ItemKey> = reports[first..]
            .iter()
            .filter_map(|report| Some(report.config.as_ref()?.key))
            .collect();
        let not_run = reports[first..]
            .iter()
            .filter(|report| report.status == Status::Skipped)
            .map(|report| &report.step);
        used.extend(
            not_run.chain(validators.iter().copied()).filter_map(|step| runner.config_item(step)),
        );
        let steps = catalog_steps(package, &runner.state.items, &used)?;
        if !all_pass(&steps, runner, reports) {
            return Ok(());
        }
    }
    reports.extend(validators.into_iter().map(|step| runner.run(step)));
    Ok(())
}

fn all_pass<'a>(
    mutators: impl IntoIterator<Item = &'a Step>,
    runner: &mut Runner<'_>,
    reports: &mut Vec<StepReport>,
) -> bool {
    mutators.into_iter().all(|step| reports.push_mut(runner.run(step)).status != Status::Failed)
}

/// A step for each of the package's configs that the catalog knows and no listed step uses.
fn catalog_steps(package: &Package, items: &[Item], used: &HashSet<ItemKey>) -> Result<Vec<Step>> {
    let mut configs: Vec<&Item> = items
        .iter()
        .filter(|item| item.package() == package.folder && !used.contains(&item.key))
        .collect();
    configs.sort_by_key(|item| item.origin.as_ref().map(|origin| (&origin.file, origin.index)));
    let step = |item: &Item| {
        let step = package.catalog.step_for(item.root(), &package.folder)?;
        Some(step.map(|step| Step { config: ConfigSource::Item(item.key), ..step }))
    };
    configs.into_iter().filter_map(step).collect()
}
