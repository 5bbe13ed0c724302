//! What a run did, in each format.

pub mod diff;
pub mod escape;
pub mod explain;
mod locate;
pub mod machine;
mod nesting;
pub mod paint;
mod repository;
pub mod results;
mod secrecy;
pub mod text;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use krmwasm_model::Severity;
pub use locate::{LONGEST_LINE, locate_findings};

use crate::error::{Category, Error, Location};
use crate::kustomize::Operation;
use crate::package::{FileChange, Item, paths};
use crate::pipeline::{ChosenConfig, PlacedFinding, Status, Step, StepReport};

/// One run on one folder or stream.
#[derive(Default)]
pub struct Report {
    /// The folder as the user named it; empty for the current one, or a stream.
    pub root: PathBuf,
    /// In the order of a run on one thread.
    pub steps: Vec<StepReport>,
    /// A failure that is no one step's.
    pub error: Option<Error>,
    /// What is wrong, but fails nothing.
    pub warnings: Vec<Error>,
    /// How the folder differs from the outcome. A run whose output goes elsewhere has none.
    pub changes: Vec<FileChange>,
    /// Whether `changes` were made.
    pub is_written: bool,
    /// Whether any change counts against the run, as with `--check`.
    pub(crate) is_check: bool,
    /// Whether the outcome is what would be applied, of which there is little to report.
    pub(crate) is_build: bool,
    /// The field of a kustomization that each such step applied last, by the step's number.
    pub(crate) operations: HashMap<usize, Arc<Operation>>,
    /// The outcome, if the request asked for it as text.
    pub stdout: Vec<u8>,
    /// The items as the run left them.
    pub(crate) items: Vec<Item>,
    /// Each spelling of each secret value that the run saw.
    pub(crate) secrets: Vec<String>,
    /// The files that hold resources or that steps wrote, if the outcome was meant for the folder.
    pub(crate) files: Vec<String>,
    /// How long it waited for its turn among several folders.
    pub(crate) started_after: Duration,
    /// Its wall time.
    pub duration: Duration,
}

impl Report {
    /// Whose fault the first failure is; `None` if the run passed.
    pub fn failure(&self) -> Option<Category> {
        let failed = self.steps.iter().find(|step| step.status == Status::Failed);
        let of_step =
            |step: &StepReport| step.error.as_ref().map_or(Category::Function, |e| e.category);
        failed.map(of_step).or(self.error.as_ref().map(|error| error.category))
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    pub(crate) fn verdict(&self) -> Verdict {
        match (self.has_failed(), self.is_stale()) {
            (true, _) => Verdict::Failed,
            (_, true) => Verdict::OutOfDate,
            _ => Verdict::Passed,
        }
    }

    /// Whether a check found files that would change.
    fn is_stale(&self) -> bool {
        self.is_check && !self.changes.is_empty()
    }

    /// The path, from the current folder, of a file of the root package.
    pub(crate) fn file_of(&self, file: &str) -> String {
        path_from(&self.root, file)
    }

    /// The path, from the current folder, of the root package or one of its subpackages.
    pub(crate) fn folder_of(&self, package: &str) -> String {
        let folder: PathBuf = Path::new(&self.file_of(package)).components().collect();
        if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() }
    }

    /// A file's path as it is from the current folder.
    pub(crate) fn path_of(&self, location: &Location) -> String {
        if location.given { location.file.clone() } else { self.file_of(&location.file) }
    }

    /// `file:line:column`, from the current folder.
    pub(crate) fn place_of(&self, location: &Location) -> String {
        Location { file: self.path_of(location), ..location.clone() }.to_string()
    }
}

/// `file` from `root`. A base's `..` takes a name off `root`, unless that is a symlink's.
pub fn path_from(root: &Path, mut file: &str) -> String {
    let mut root = root.to_owned();
    while let Some(rest) = paths::relative(file, "..")
        && matches!(root.components().next_back(), Some(Component::Normal(_)))
        && !root.components().as_path().is_symlink()
    {
        root.pop();
        file = rest;
    }
    root.join(file).display().to_string()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    OutOfDate,
    Failed,
}

impl Verdict {
    /// The worst among them.
    pub fn of(reports: &[Report]) -> Self {
        reports.iter().map(Report::verdict).max().unwrap_or(Self::Passed)
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

/// What a change does to its file.
fn verb(change: &FileChange) -> &'static str {
    match (&change.before, &change.after) {
        (None, _) => "create",
        (_, None) => "delete",
        _ => "change",
    }
}

/// Finds a report's steps by number. Most reports never ask.
struct StepNames<'a> {
    report: &'a Report,
    by_number: OnceCell<HashMap<usize, &'a Step>>,
}

impl<'a> StepNames<'a> {
    fn of(report: &'a Report) -> Self {
        Self { report, by_number: OnceCell::new() }
    }

    fn changer_of(&self, config: &ChosenConfig) -> Option<&'a Step> {
        let number = config.changed_by?;
        let index = || self.report.steps.iter().map(|s| (s.step.number, &s.step)).collect();
        self.by_number.get_or_init(index).get(&number).copied()
    }
}

impl StepReport {
    fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|placed| placed.finding.severity == severity).count()
    }
}

impl ChosenConfig {
    /// Such as `ConfigMap/setters in setters.yaml, changed by starlark`.
    fn describe(&self, report: &Report, names: &StepNames<'_>) -> String {
        let mut text = self.label.clone();
        text.extend(self.file.iter().map(|file| format!(" in {}", report.file_of(file))));
        text.extend(names.changer_of(self).map(|step| format!(", changed by {}", step.label())));
        text
    }
}

impl PlacedFinding {
    /// Such as `Deployment/web spec.replicas`.
    fn subject(&self) -> Option<String> {
        if self.setting.is_some() {
            return self.setting.clone();
        }
        let resource = self.finding.resource.iter().map(ToString::to_string);
        let field = self.finding.field.iter().map(|field| field.path.clone());
        resource.chain(field.filter(|path| !path.is_empty())).reduce(|a, b| format!("{a} {b}"))
    }
}
