//! Golden cases: a package, and what the function should make of it.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use krmwasm_disk::Snapshot;
use krmwasm_sandbox::FileTree;

use super::{at, tree};
use crate::engine::Output;
use crate::error::{Error, Result, bail};
use crate::package::{FileChange, View};
use crate::pipeline::{Status, StepReport};
use crate::report::Report;
use crate::resolve::Identity;

/// The image by which a case's Kptfile names the function.
pub const IMAGE: &str = "under-test";

const EXPECTED: &str = "expected";
const OUTCOME: &str = "outcome.txt";

pub struct Case {
    pub name: String,
    pub folder: PathBuf,
}

/// What no expectation can make right. Each report has the details.
pub enum Fault {
    /// The pipeline did not run to a verdict.
    Broken(Box<Report>),
    /// A second run failed or changed something.
    Unstable(Box<Report>),
}

/// Runs the pipeline of a folder.
pub type Runner<'a> = &'a dyn Fn(&Path, Output) -> Report;

impl Case {
    /// The folders in the project's `cases`, by name.
    pub fn all(project: &Path) -> Result<Vec<Self>> {
        let folder = project.join("cases");
        let hint = "a case is a folder cases/NAME/input with a Kptfile";
        let entries = folder.read_dir().map_err(|error| at(&folder)(error).hint(hint))?;
        let mut cases = Vec::new();
        for entry in entries {
            let entry = entry.map_err(at(&folder))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().is_dir() && !name.starts_with('.') {
                cases.push(Self { name, folder: entry.path() });
            }
        }
        if cases.is_empty() {
            bail!("{} is empty; {hint}", folder.display());
        }
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cases)
    }

    /// Whether it has any expectation yet.
    pub fn is_recorded(&self) -> bool {
        [OUTCOME, EXPECTED].iter().any(|name| self.folder.join(name).exists())
    }

    /// Runs a copy of the input, and then runs the outcome again unless `once`. Returns the changes
    /// to the case's own files that would make it pass.
    pub fn check(
        &self,
        module: &Path,
        run: Runner<'_>,
        once: bool,
    ) -> Result<Result<Vec<FileChange>, Fault>> {
        let (scratch, input) = (tempfile::tempdir()?, self.folder.join("input"));
        let (copy, original) = (scratch.path().join("input"), tree::open(&input)?);
        tree::copy(&original, "", &copy)?;
        let run = |output| Box::new(Report { root: input.clone(), ..run(&copy, output) });

        let first = run(Output::InPlace);
        if first.error.is_some() || !first.steps.iter().all(has_verdict) {
            return Ok(Err(Fault::Broken(first)));
        }
        let tested = Some(Identity::File(module.display().to_string()));
        if !first.steps.iter().any(|step| step.function == tested) {
            bail!("the function never ran; give input/Kptfile a step with `image: {IMAGE}`");
        }
        if !once && !first.has_failed() {
            let second = run(Output::DryRun);
            if second.has_failed() || !second.changes.is_empty() {
                return Ok(Err(Fault::Unstable(second)));
            }
        }
        self.differences(&first, &original).map(Ok)
    }

    fn differences(&self, report: &Report, input: &View) -> Result<Vec<FileChange>> {
        let mut wanted = BTreeMap::new();
        let folder = self.folder.join(EXPECTED);
        if folder.exists() {
            let expected = tree::open(&folder)?;
            for path in tree::files(&expected, "").map_err(at(&folder))? {
                let content = expected.read(&path).map_err(at(&folder.join(&path)))?;
                wanted.insert(path, content);
            }
        }
        let mut differences = Vec::new();
        let mut compare = |path: &str, before: Option<Arc<[u8]>>, after: Option<Vec<u8>>| {
            if before.as_deref() != after.as_deref() {
                differences.push(FileChange { path: format!("{EXPECTED}/{path}"), before, after });
            }
        };
        for change in &report.changes {
            compare(&change.path, wanted.remove(&change.path), change.after.clone());
        }
        // The run left these as they were, which is right if that is what they are expected to be.
        for (path, content) in wanted {
            compare(&path, Some(content), input.read(&path).ok().map(|bytes| bytes.to_vec()));
        }

        let (path, outcome) = (self.folder.join(OUTCOME), outcome_of(report));
        let recorded = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(at(&path))?),
        };
        let lines = recorded.as_deref().map(|text| text.trim_start_matches('\u{feff}').lines());
        if !lines.is_some_and(|lines| lines.eq(outcome.lines())) {
            let before = recorded.map(|text| text.into_bytes().into());
            differences.push(FileChange {
                path: OUTCOME.into(),
                before,
                after: Some(outcome.into()),
            });
        }
        Ok(differences)
    }

    /// Makes the changes that [`check`](Self::check) returned.
    pub fn update(&self, differences: &[FileChange]) -> Result<()> {
        let mut changes = krmwasm_disk::ChangeSet::new();
        for difference in differences {
            match &difference.after {
                Some(content) => changes.write(&difference.path, content.as_slice()),
                None => changes.delete(&difference.path),
            }
        }
        krmwasm_disk::commit(&Snapshot::open_for_writing(&self.folder)?, changes)
            .map_err(Error::from)
    }
}

/// Whether the step passed, or the function itself chose to fail. Go's panics exit with 2.
fn has_verdict(step: &StepReport) -> bool {
    step.status != Status::Failed
        || step.exit_code == Some(1)
        || (step.exit_code == Some(0) && step.error.is_none())
}

fn outcome_of(report: &Report) -> String {
    let mut lines = vec![if report.has_failed() { "failed" } else { "passed" }.to_owned()];
    for step in &report.steps {
        lines.extend(step.findings.iter().map(|placed| placed.finding.to_string()));
        // Without an error among its findings, stderr is all that says why a function failed.
        if step.error.is_some() {
            lines.extend(step.stderr.lines().map(|line| format!("stderr: {line}")));
        }
    }
    let deleted = report.changes.iter().filter(|change| change.after.is_none());
    lines.extend(deleted.map(|change| format!("deleted {}", change.path)));
    lines.join("\n") + "\n"
}
