use std::sync::Arc;
use std::time::Duration;

use krmwasm_model::write_back::Tally;
use krmwasm_model::{Finding, Severity};
use krmwasm_sandbox::Ending;
use krmwasm_yaml::Document;

use super::{Edit, Step, crash};
use crate::error::{Category, Error, Location, Result};
use crate::package::{Item, ItemKey, Origin};
use crate::resolve::Identity;

/// How a step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It ran, and found no error.
    Passed,
    /// Its error or its findings say why.
    Failed,
    /// Its `when` was false.
    Skipped,
}

/// What one step did.
pub struct StepReport {
    /// The step as it was declared.
    pub step: Step,
    /// How it ended.
    pub status: Status,
    /// What ran for it.
    pub function: Option<Identity>,
    pub(crate) config: Option<ChosenConfig>,
    /// How many resources it was given.
    pub selected: usize,
    /// What it changed.
    pub tally: Tally,
    /// The other files that it returned, changed or not.
    pub(crate) files: Vec<String>,
    /// The function's results.
    pub findings: Vec<PlacedFinding>,
    /// What the function printed on standard error.
    pub stderr: String,
    /// Absent if the function did not start, crashed or met a limit.
    pub exit_code: Option<i32>,
    /// Why it failed, unless its findings say.
    pub error: Option<Error>,
    /// Function names from a crash, innermost first.
    pub backtrace: Vec<String>,
    /// What it did to each item, if the run is traced.
    pub(crate) edits: Vec<Edit>,
    /// Its wall time.
    pub duration: Duration,
}

impl StepReport {
    pub(crate) fn new(step: &Step) -> Self {
        Self {
            step: step.clone(),
            status: Status::Passed,
            function: None,
            config: None,
            selected: 0,
            tally: Tally::default(),
            files: Vec::new(),
            findings: Vec::new(),
            stderr: String::new(),
            exit_code: None,
            error: None,
            backtrace: Vec::new(),
            edits: Vec::new(),
            duration: Duration::ZERO,
        }
    }

    pub(crate) fn fail(&mut self, error: Error) {
        (self.status, self.error) = (Status::Failed, Some(error));
    }

    /// An error among them fails the step.
    pub(crate) fn take_findings(&mut self, findings: Vec<Finding>) {
        if findings.iter().any(|finding| finding.severity == Severity::Error) {
            self.status = Status::Failed;
        }
        let unplaced = |finding| PlacedFinding { finding, ..PlacedFinding::default() };
        self.findings = findings.into_iter().map(unplaced).collect();
    }

    /// Records how the function ended. That is an error unless it passed, or its findings say why not.
    pub(crate) fn end(&mut self, ending: Ending, stderr: &[u8]) -> Result<()> {
        self.stderr = String::from_utf8_lossy(stderr).into_owned();
        let error = match ending {
            Ending::Exited(code) => {
                self.exit_code = Some(code);
                if code == 0 || self.status == Status::Failed {
                    return Ok(());
                }
                Error::new(format_args!("the function exited with code {code}"))
            }
            Ending::Trapped { message, backtrace } => crash::explain(&message, &backtrace, self),
            Ending::OverLimit(limit) => {
                Error::new(format_args!("{} {limit}", self.step.label())).of(Category::Limit)
            }
        };
        Err(error.unless_limit(Category::Function))
    }
}

/// The resource that served as a step's config.
pub struct ChosenConfig {
    pub key: ItemKey,
    /// Such as `ConfigMap/setters`.
    pub label: String,
    pub file: Option<String>,
    /// The number of the last step that made or changed it.
    pub changed_by: Option<usize>,
}

impl ChosenConfig {
    pub fn of(item: &Item) -> Self {
        Self {
            key: item.key,
            label: item.label(),
            file: item.origin.as_ref().map(|origin| origin.file.clone()),
            changed_by: item.changed_by,
        }
    }
}

/// A function's result, with its place in the user's files.
#[derive(Default)]
pub struct PlacedFinding {
    /// As the function gave it.
    pub finding: Finding,
    /// Where the user will find it after the run.
    pub location: Option<Location>,
    /// The line at `location`, unless it may hold a secret.
    pub source_line: Option<String>,
    /// The item that it is about, and where that was loaded from.
    pub(crate) item: Option<(ItemKey, Option<Origin>)>,
    /// That item as the step left it, in a kustomization.
    pub(crate) seen: Option<Arc<Document>>,
    /// The part of an inline config that it is about, such as `configMap.team`.
    pub setting: Option<String>,
}
