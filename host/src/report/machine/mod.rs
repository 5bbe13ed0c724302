//! Reports for programs. Each is whole however the run ended.

mod github;
mod json;
mod junit;
mod sarif;

use std::path::Path;

use krmwasm_model::Severity;
use krmwasm_yaml::Position;

use super::repository::Repository;
use super::{Report, StepReport, escape};
use crate::error::{Error, Location};
use crate::package::FileChange;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Junit,
}

/// Empty for the text format, which goes to stderr.
pub fn render(format: Format, reports: &[Report]) -> String {
    match format {
        Format::Text => String::new(),
        Format::Json => escape::json(&json::render(reports)),
        Format::Sarif => escape::json(&sarif::render(reports)),
        Format::Github => github::render(reports),
        Format::Junit => junit::render(reports),
    }
}

/// The rule of a problem that is no one step's.
const RUN_RULE: &str = "krmwasm";
const STALE_RULE: &str = "out-of-date";
/// Of a failed function's stderr, how much goes into the message about it.
const STDERR_LINES: usize = 20;

/// A finding, an error or a file that is out of date.
struct Problem {
    severity: Severity,
    rule: String,
    message: String,
    location: Option<Location>,
    /// It stopped the work, and is no verdict on the package.
    is_breakdown: bool,
}

impl Problem {
    fn all_of(report: &Report) -> impl Iterator<Item = Self> {
        report.steps.iter().flat_map(Self::of_step).chain(Self::of_run(report))
    }

    /// Its file from the top of the repository. A file outside that is named in the message instead.
    fn place_in(
        &mut self,
        repository: &Repository,
        report: &Report,
    ) -> Option<(String, Option<Position>)> {
        let location = self.location.as_ref()?;
        let path = repository.path_of(report, location);
        if path.is_none() {
            let name = Path::new(&location.file).file_name().unwrap_or_default();
            let place = Location { file: name.to_string_lossy().into(), ..location.clone() };
            self.message = format!("{place}: {}", self.message);
        }
        Some((path?, location.position))
    }

    /// A finding that has no place of its own is put where its step is declared.
    fn of_step(step: &StepReport) -> impl Iterator<Item = Self> {
        let findings = step.findings.iter().filter(|placed| !placed.finding.is_summary());
        let findings = findings.map(|placed| Self {
            severity: placed.finding.severity,
            rule: step.step.label(),
            message: match placed.subject() {
                Some(subject) => format!("{subject}: {}", placed.finding.message),
                None => placed.finding.message.clone(),
            },
            location: placed.location.clone().or_else(|| step.step.declared_at.clone()),
            is_breakdown: false,
        });
        findings.chain(step.error.iter().map(|error| {
            let mut problem = Self::of_error(Severity::Error, error);
            let skipped = step.stderr.lines().count().saturating_sub(STDERR_LINES);
            let last_words = step.stderr.lines().skip(skipped).map(|line| escape::clip(line, 500));
            problem.message.extend(last_words.map(|line| format!("\n{line}")));
            Self { rule: step.step.label(), ..problem }
        }))
    }

    fn of_run(report: &Report) -> impl Iterator<Item = Self> {
        let warnings = report.warnings.iter().map(|error| Self::of_error(Severity::Warning, error));
        let error = report.error.iter().flat_map(Error::all).map(|error| {
            let mut problem = Self::of_error(Severity::Error, error);
            if error.location.is_none() && !report.root.as_os_str().is_empty() {
                problem.message = format!("{}: {}", report.folder_of(""), error.message);
            }
            problem
        });
        let stale = report.changes.iter().filter(|_| report.is_stale());
        warnings.chain(error).chain(stale.map(|change| Self::of_change(report, change)))
    }

    fn of_error(severity: Severity, error: &Error) -> Self {
        Self {
            severity,
            rule: RUN_RULE.into(),
            message: error.message.clone(),
            location: error.location.clone(),
            is_breakdown: severity == Severity::Error,
        }
    }

    fn of_change(report: &Report, change: &FileChange) -> Self {
        let first_difference = |(before, after): (&[u8], &[u8])| {
            let shared = before.iter().zip(after).take_while(|(a, b)| a == b).count();
            let within = &before[..shared.min(before.len().saturating_sub(1))];
            Position { line: 1 + memchr::memchr_iter(b'\n', within).count(), column: 1 }
        };
        let position = change.before.as_deref().zip(change.after.as_deref()).map(first_difference);
        let (verb, file) = (super::verb(change), report.file_of(&change.path));
        Self {
            severity: Severity::Error,
            rule: STALE_RULE.into(),
            message: format!(
                "a run would {verb} {file}; run without --check, and commit the result"
            ),
            location: Some(Location { position, ..Location::in_package(&change.path) }),
            is_breakdown: false,
        }
    }
}
