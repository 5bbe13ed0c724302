//! One aligned line for each step, and what belongs under it.

use krmwasm_model::Severity;
use krmwasm_model::write_back::Tally;
use unicode_width::UnicodeWidthStr;

use super::{Printer, Verbosity, count, time};
use crate::pipeline::{ConfigSource, Role, Status, StepReport};
use crate::report::escape::terminal;
use crate::report::paint::{DIM, GREEN, RED, YELLOW};
use crate::report::{Report, StepNames};
use crate::resolve::Identity;

/// Details start under the step's name.
pub const INDENT: usize = 5;
/// A longer name pushes only its own line out of the columns.
const WIDEST_COLUMN: usize = 32;

struct Row<'a> {
    step: &'a StepReport,
    name: String,
    /// Empty if all steps are the top package's.
    package: String,
    outcome: String,
    /// The catalog image's version that a built-in ran as.
    stands_in_for: Option<&'a str>,
}

impl Printer {
    pub(super) fn steps(&mut self, report: &Report) {
        let has_subpackages = report.steps.iter().any(|step| !step.step.package.is_empty());
        let has_news = |step: &StepReport| {
            !step.stderr.is_empty() || step.findings.iter().any(|own| !own.finding.is_summary())
        };
        let is_shown = |step: &&StepReport| match self.verbosity {
            _ if step.status == Status::Failed => true,
            Verbosity::Quiet => false,
            Verbosity::Normal => !report.is_build || has_news(step),
            Verbosity::Verbose => true,
        };
        let row = |step| Row::of(step, has_subpackages);
        let rows: Vec<Row<'_>> = report.steps.iter().filter(is_shown).map(row).collect();
        let widest = |cell: fn(&Row<'_>) -> usize| {
            rows.iter().map(cell).filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or(0)
        };
        let widths = [
            widest(|row| row.name.width()),
            widest(|row| row.package.width()),
            widest(|row| row.outcome.len()),
        ];
        let names = StepNames::of(report);
        for row in &rows {
            self.step_line(row, widths);
            self.ingredients(report, row.step, &names);
            self.details(report, row.step);
        }
    }

    fn step_line(&mut self, row: &Row<'_>, widths: [usize; 3]) {
        let (paint, Row { step, name, package, outcome, stands_in_for }) = (self.paint, row);
        let status = match step.status {
            Status::Passed => paint.with(GREEN, "ok  "),
            Status::Failed => paint.with(RED.bold(), "FAIL"),
            Status::Skipped => paint.with(YELLOW, "skip"),
        };
        let cell = |text: &str, width: usize| match text {
            "" => String::new(),
            text => format!("{text}{:1$}  ", "", width.saturating_sub(text.width())),
        };
        let end = match stands_in_for {
            Some(version) => {
                let note = paint.with(DIM, format!("built-in {}", terminal(version)));
                format!("{}{note}", cell(outcome, widths[2]))
            }
            None => outcome.clone(),
        };
        let (name, package) = (cell(name, widths[0]), cell(package, widths[1]));
        let time = paint.with(DIM, format!("{:>6}", time(step.duration)));
        self.line(0, format_args!("{status} {name}{package}{time}  {end}"));
    }

    /// What ran and with which config, where the Kptfile alone does not tell.
    fn ingredients(&mut self, report: &Report, step: &StepReport, names: &StepNames<'_>) {
        let (paint, is_verbose) = (self.paint, self.verbosity == Verbosity::Verbose);
        if let Some(function) = step.function.as_ref().filter(|_| is_verbose) {
            let function = match function {
                Identity::Builtin { name, .. } => format!("the built-in {name}"),
                Identity::Image(name) | Identity::File(name) => terminal(name),
            };
            let given = count(step.selected, "resource");
            self.line(INDENT, paint.with(DIM, format_args!("ran {function} on {given}")));
        }
        let is_named_by_path = matches!(step.step.config, ConfigSource::Path(_));
        if let Some(config) = &step.config
            && (is_verbose || !is_named_by_path || config.changed_by.is_some())
        {
            let text = terminal(&config.describe(report, names));
            self.line(INDENT, paint.with(DIM, format_args!("config {text}")));
        }
    }
}

impl<'a> Row<'a> {
    fn of(step: &'a StepReport, shows_package: bool) -> Self {
        let package = match &*step.step.package {
            "" if shows_package => ".".into(),
            folder => terminal(folder),
        };
        let stands_in_for = match &step.function {
            Some(Identity::Builtin { version, .. }) => version.as_deref(),
            _ => None,
        };
        let label = step.step.label();
        // The tag is not said twice.
        let is_tag_shown = stands_in_for.is_some() && step.step.name.is_none();
        let name = label.split_once(':').filter(|_| is_tag_shown).map_or(&*label, |parts| parts.0);
        Self { step, name: terminal(name), package, outcome: outcome(step), stands_in_for }
    }
}

fn outcome(step: &StepReport) -> String {
    let Tally { changed, created, deleted, files } = step.tally;
    let resources = [(changed, "changed"), (created, "created"), (deleted, "deleted")];
    let others = [
        (files, "file"),
        (step.count(Severity::Error), "error"),
        (step.count(Severity::Warning), "warning"),
    ];
    let resources =
        resources.iter().filter(|part| part.0 > 0).map(|(n, verb)| format!("{n} {verb}"));
    let others = others.iter().filter(|part| part.0 > 0).map(|(n, noun)| count(*n, noun));
    let parts: Vec<String> = resources.chain(others).collect();
    match step.status {
        _ if !parts.is_empty() => parts.join(", "),
        Status::Skipped => "`when` is false".into(),
        Status::Failed => "failed".into(),
        Status::Passed if step.selected == 0 => "no resources selected".into(),
        Status::Passed if step.step.role == Role::Validator => format!("{} checked", step.selected),
        Status::Passed => "no changes".into(),
    }
}
