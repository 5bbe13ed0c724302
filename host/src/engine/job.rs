//! One run from start to end: load, plan, run, and deliver.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use krmwasm_disk::{Access, Snapshot};
use krmwasm_yaml::Document;

use super::{Input, Output, Request, Work};
use crate::error::{Category, Error, Result};
use crate::package::stream::{self, Form};
use crate::package::{Item, KPTFILE, Layout, Scope, Sources, paths};
use crate::pipeline::{ConfigSource, Context, Plan, SchemaFiles, State, Step, inline_config};
use crate::report::{Report, locate_findings};
use crate::resolve::{Library, Resolver};
use crate::secrets::Known;

pub struct Job<'a> {
    pub(super) library: &'a Library,
    pub(super) request: &'a Request<'a>,
    pub(super) is_traced: bool,
}

/// A package that is ready to run.
pub struct Loaded<'a> {
    pub plan: Plan,
    pub resolver: Resolver<'a>,
    sources: Sources,
    items: Vec<Item>,
    form: Option<Form>,
}

impl<'a> Job<'a> {
    /// Records what each step does to each item.
    pub fn traced(self) -> Self {
        Self { is_traced: true, ..self }
    }

    /// `alter` gets the items before the first step does.
    pub fn run(&self, alter: impl FnOnce(&mut [Item]) -> Result<()>) -> Report {
        let (started, mut report) = (Instant::now(), Report::default());
        if let Input::Folder(folder) = &self.request.input
            && folder != Path::new(".")
        {
            report.root.clone_from(folder);
        }
        let outcome = match self.request.work {
            Work::Build(options) => self.build(options, &mut report),
            _ => self.load(true, &mut report.warnings).and_then(|mut loaded| {
                alter(&mut loaded.items).and_then(|()| self.run_loaded(loaded, &mut report))
            }),
        };
        if let Err(error) = outcome {
            report.error.get_or_insert(error);
        }
        report.hide_secrets();
        report.duration = started.elapsed();
        report
    }

    /// With `will_run`, functions get ready while a package's files load.
    pub fn load(&self, will_run: bool, warnings: &mut Vec<Error>) -> Result<Loaded<'a>> {
        let misuse = |message: &str| Err(Error::new(message).of(Category::Usage));
        let snapshot = match (&self.request.input, &self.request.output) {
            (Input::Stream { .. }, Output::DryRun) => {
                return misuse("a stream has no files to compare with; choose another output");
            }
            (Input::Files(_), Output::InPlace) => {
                return misuse("a package in memory cannot be changed in place; make a dry run");
            }
            (Input::Stream { bytes, folder }, _) => {
                return self.load_stream(bytes, folder.as_deref());
            }
            (Input::Files(files), _) => Snapshot::in_memory(files.clone())?.into(),
            (Input::Folder(folder), Output::InPlace) => self.open(folder, Access::Write)?,
            (Input::Folder(folder), _) => self.open(folder, Access::Read)?,
        };
        self.load_package(snapshot, will_run, warnings)
    }

    pub(super) fn open(&self, folder: &Path, access: Access) -> Result<Arc<Snapshot>> {
        let Request { observer, stop, .. } = self.request;
        let on_wait = |folder: &Path| observer.waiting_for(folder);
        let opened = Snapshot::open_until(folder, access, on_wait, || stop.check().is_ok());
        stop.check()?;
        Ok(opened?.into())
    }

    fn load_package(
        &self,
        snapshot: Arc<Snapshot>,
        will_run: bool,
        warnings: &mut Vec<Error>,
    ) -> Result<Loaded<'a>> {
        let has_pipelines =
            matches!(self.request.work, Work::Pipeline) && snapshot.kind(KPTFILE).is_ok();
        let mut layout =
            Layout::of(&snapshot, if has_pipelines { Scope::Packages } else { Scope::Flat })?;
        warnings.append(&mut layout.warnings);
        let mut plan = match &self.request.work {
            Work::Function(step) => Plan::of_step(with_default_config(step, None), Some(&snapshot)),
            _ => Plan::of_folders(&snapshot, &layout.packages)
                .map_err(|error| with_other_faults(error, &snapshot, &layout))?,
        };
        let mut resolver =
            Resolver::new(self.library, Some(snapshot.clone()), self.request.stop.clone());
        if matches!(self.request.work, Work::Pipeline) {
            resolver.require_locked();
        }
        let mut skipped = plan.schema_files(&snapshot);
        // As in kpt, a function that is being saved does not run on its own config.
        skipped.extend(self.request.save.as_ref().and_then(|save| save.config_path.clone()));
        skipped.extend(
            self.request
                .grants
                .openapi
                .iter()
                .filter_map(|given| path_within(&given.path, snapshot.folder()?)),
        );
        let functions = if will_run { plan.functions() } else { Vec::new() };
        let (loaded, ()) = rayon::join(
            || Sources::load(snapshot.clone(), &layout, &skipped, config_files(&plan, &snapshot)),
            || resolver.prepare(&functions),
        );
        let (sources, items) = loaded?;
        if matches!(self.request.work, Work::Pipeline) {
            plan.add_declarations(&items, &self.request.grants.catalog)?;
        }
        Ok(Loaded { plan, resolver, sources, items, form: None })
    }

    fn load_stream(&self, bytes: &[u8], folder: Option<&Path>) -> Result<Loaded<'a>> {
        let is_package = |folder: &&Path| {
            !matches!(self.request.work, Work::Nothing)
                && Plan::package_markers().any(|name| folder.join(name).is_file())
        };
        // The caller may be a krmwasm that holds this folder's lock.
        let snapshot = folder.filter(is_package).map(|folder| self.open(folder, Access::Unlocked));
        let snapshot = snapshot.transpose()?;
        let (sources, items, form) = stream::read(bytes, snapshot.clone())?;
        let mut resolver = Resolver::new(self.library, snapshot.clone(), self.request.stop.clone());
        let plan = match &self.request.work {
            Work::Nothing | Work::Build(_) => Plan::default(),
            Work::Function(step) => {
                // A ResourceList that is answered in kind is the whole call, with or without a config.
                let step = match (&self.request.output, &form) {
                    (Output::InPlace, Form::ResourceList { config: None, .. }) => (**step).clone(),
                    _ => with_default_config(step, form.config()),
                };
                Plan::of_step(step, snapshot.as_deref())
            }
            Work::Pipeline => {
                resolver.require_locked();
                let mut plan =
                    Plan::of_stream(&sources, &items, form.config(), &self.request.grants.catalog)?;
                if plan.has_kptfile || plan.root.steps.is_empty() {
                    plan.add_declarations(&items, &self.request.grants.catalog)?;
                }
                plan
            }
        };
        resolver.prepare(&plan.functions());
        Ok(Loaded { plan, resolver, sources, items, form: Some(form) })
    }

    fn run_loaded(&self, loaded: Loaded<'_>, report: &mut Report) -> Result<()> {
        let Loaded { plan, resolver, mut sources, items, form } = loaded;
        report.warnings.append(&mut sources.warnings);
        let mut secrets = Known::of(&items, &sources);
        let Request { grants, observer, output, stop, .. } = self.request;
        let delivers_failures = matches!(output, Output::InPlace)
            && form
                .as_ref()
                .map_or(plan.saves_on_failure, |form| matches!(form, Form::ResourceList { .. }));
        let context = Context {
            grants,
            sources: &sources,
            resolver: &resolver,
            schemas: &SchemaFiles::default(),
            secrets: &secrets,
            observer: *observer,
            is_traced: self.is_traced,
            delivers_failures,
        };
        let mut progress = plan.run(&context, State { items, ..State::default() });
        (report.steps, report.error) = (progress.steps, progress.error);
        let delivered = match stop.check() {
            Err(_) if report.has_failed() => Ok(()),
            Err(limit) => Err(limit.into()),
            Ok(()) if report.has_failed() && !delivers_failures => Ok(()),
            Ok(()) => self.deliver(&mut progress.state, &sources, form, report),
        };
        report.items = progress.state.items;
        secrets.append(progress.state.secrets);
        report.secrets = secrets.spellings();
        locate_findings(report, &sources);
        delivered
    }
}

fn config_files(plan: &Plan, snapshot: &Snapshot) -> HashSet<String> {
    let file = |step: &Step| match (&step.config, &step.config_file) {
        (ConfigSource::Path(path), _) => snapshot.resolve(&paths::join(&step.package, path)).ok(),
        (_, given) => path_within(given.as_ref()?, snapshot.folder()?),
    };
    plan.packages().flat_map(|package| &package.steps).filter_map(file).collect()
}

/// One run names every faulty file, also where a Kptfile is among them.
fn with_other_faults(mut error: Error, snapshot: &Arc<Snapshot>, layout: &Layout) -> Error {
    let named = error.all().filter_map(|own| Some(own.location.as_ref()?.file.clone())).collect();
    if let Err(mut more) = Sources::load(snapshot.clone(), layout, &named, HashSet::new()) {
        let others = std::mem::take(&mut more.others);
        error.others.extend([more].into_iter().chain(others));
    }
    error
}

/// A lone function gets the stream's config, or else an empty one, as in kpt.
fn with_default_config(step: &Step, from_stream: Option<&Document>) -> Step {
    let config = match (&step.config, from_stream) {
        (ConfigSource::None, Some(config)) => ConfigSource::Inline(config.clone().into()),
        (ConfigSource::None, None) => ConfigSource::Inline(inline_config("ConfigMap", []).into()),
        (config, _) => config.clone(),
    };
    Step { config, ..step.clone() }
}

/// The path of a user's file within `root`, which is canonical.
pub fn path_within(path: &Path, root: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    let parts: Option<Vec<&str>> =
        path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}
