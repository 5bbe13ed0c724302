//! The report for people.

mod details;
mod steps;
mod summary;

use std::fmt::{Display, Write};

use krmwasm_model::Severity;

use super::escape::terminal;
use super::paint::{BOLD, DIM, Paint, YELLOW};
use super::{Report, Verdict};
use crate::error::Error;

const FILES_SHOWN: usize = 100;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// Only what fails the run.
    Quiet,
    #[default]
    Normal,
    /// Nothing is left out or cut short.
    Verbose,
}

struct Printer {
    out: String,
    paint: Paint,
    verbosity: Verbosity,
    width: Option<usize>,
}

/// One report for each folder, and a summary of them all. Messages wrap at `width`.
pub fn render(
    reports: &[Report],
    verbosity: Verbosity,
    paint: Paint,
    width: Option<usize>,
) -> String {
    let mut printer = Printer { out: String::new(), paint, verbosity, width };
    for report in reports {
        let has_news = report.verdict() != Verdict::Passed;
        if reports.len() > 1 && (has_news || verbosity > Verbosity::Quiet) {
            let gap = if printer.out.is_empty() { "" } else { "\n" };
            let folder = terminal(&report.folder_of(""));
            printer.line(0, format_args!("{gap}{}", paint.with(BOLD, folder)));
        }
        printer.report(report);
    }
    let is_build = reports.iter().all(|report| report.is_build);
    if verbosity > if is_build { Verbosity::Normal } else { Verbosity::Quiet } {
        printer.summary(reports);
    }
    printer.out
}

impl Printer {
    fn line(&mut self, indent: usize, text: impl Display) {
        let _ = writeln!(self.out, "{:indent$}{text}", "");
    }

    /// How much of something is shown.
    fn cap(&self, usual: usize) -> usize {
        if self.verbosity == Verbosity::Verbose { usize::MAX } else { usual }
    }

    fn left_out(&mut self, indent: usize, number: usize, noun: &str) {
        if number > 0 {
            let text = format!("... {} left out; --verbose shows all", count(number, noun));
            self.line(indent, self.paint.with(DIM, text));
        }
    }

    fn report(&mut self, report: &Report) {
        if self.verbosity > Verbosity::Quiet {
            report.warnings.iter().for_each(|e| self.problem(0, report, Severity::Warning, e));
        }
        self.steps(report);
        let (errors, shown) = (|| report.error.iter().flat_map(Error::all), self.cap(FILES_SHOWN));
        errors().take(shown).for_each(|error| self.problem(0, report, Severity::Error, error));
        self.left_out(0, errors().count().saturating_sub(shown), "error");
        if report.is_stale() || report.is_written && self.verbosity == Verbosity::Verbose {
            self.files(report);
        }
    }

    fn files(&mut self, report: &Report) {
        let shown = self.cap(FILES_SHOWN);
        for change in report.changes.iter().take(shown) {
            let verb = super::verb(change);
            let action =
                if report.is_written { format!("{verb}d") } else { format!("would {verb}") };
            let path = terminal(&report.file_of(&change.path));
            self.line(0, format_args!("{} {path}", self.paint.with(YELLOW, action)));
        }
        self.left_out(0, report.changes.len().saturating_sub(shown), "file");
    }
}

/// `1 file`, `2 files`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn time(duration: std::time::Duration) -> String {
    match duration.as_secs_f64() * 1000.0 {
        ms if ms < 9.95 => format!("{ms:.1} ms"),
        ms if ms < 999.5 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1000.0),
    }
}
