//! Findings, errors and a function's stderr.

use krmwasm_model::Severity;
use unicode_width::UnicodeWidthStr;

use super::steps::INDENT;
use super::{Printer, Verbosity};
use crate::error::Error;
use crate::report::escape::{clip, terminal};
use crate::report::paint::{CYAN, DIM, RED, YELLOW};
use crate::report::{PlacedFinding, Report, StepReport};

const PROBLEMS_SHOWN: usize = 50;
/// Listing things is some functions' whole purpose.
const NOTES_SHOWN: usize = 200;
const LINES_SHOWN: usize = 40;
const FRAMES_SHOWN: usize = 8;
const CHARACTERS_SHOWN: usize = 2000;
/// With its margin, an excerpt fits in 80 columns.
const EXCERPT_WIDTH: usize = 60;

impl Printer {
    pub(super) fn details(&mut self, report: &Report, step: &StepReport) {
        // Counted by severity, so that no flood of notes can hide an error.
        let (mut seen, mut left_out) = ([0_usize; 3], 0);
        for placed in &step.findings {
            let severity = placed.finding.severity;
            let is_wanted = match self.verbosity {
                Verbosity::Quiet => severity == Severity::Error || step.error.is_some(),
                Verbosity::Normal => !placed.finding.is_summary(),
                Verbosity::Verbose => true,
            };
            if !is_wanted {
                continue;
            }
            seen[severity as usize] += 1;
            let usual = if severity == Severity::Info { NOTES_SHOWN } else { PROBLEMS_SHOWN };
            if seen[severity as usize] > self.cap(usual) {
                left_out += 1;
            } else {
                self.finding(report, placed);
            }
        }
        self.left_out(INDENT, left_out, "result");
        if !step.stderr.is_empty() {
            self.block(INDENT, &self.paint.with(DIM, "| ").to_string(), step.stderr.lines());
        }
        step.error.iter().for_each(|error| self.problem(INDENT, report, Severity::Error, error));
        let frames = self.cap(FRAMES_SHOWN);
        for frame in step.backtrace.iter().take(frames) {
            let frame = terminal(&clip(frame, self.cap(CHARACTERS_SHOWN)));
            self.line(INDENT + 2, self.paint.with(DIM, format_args!("in {frame}")));
        }
        self.left_out(INDENT + 2, step.backtrace.len().saturating_sub(frames), "frame");
    }

    pub(super) fn problem(
        &mut self,
        indent: usize,
        report: &Report,
        severity: Severity,
        error: &Error,
    ) {
        let place = error.location.as_ref().map(|at| format!("{}: ", report.place_of(at)));
        self.message(indent, severity, &(place.unwrap_or_default() + &error.message));
    }

    fn message(&mut self, indent: usize, severity: Severity, text: &str) {
        let mut lines = text.lines();
        let first = clip(lines.next().unwrap_or_default(), self.cap(CHARACTERS_SHOWN));
        let room =
            self.width.map(|width| width.saturating_sub(indent + severity.as_str().len() + 2));
        let word = self.paint.with(style(severity), severity.as_str());
        for (at, part) in wrap(&first, room.unwrap_or(usize::MAX)).into_iter().enumerate() {
            match at {
                0 => self.line(indent, format_args!("{word}: {}", terminal(part))),
                _ => self.line(indent + 2, terminal(part)),
            }
        }
        self.block(indent + 2, "", lines);
    }

    /// Of a flood, the start and the end, where the cause of a failure usually is.
    fn block<'a>(&mut self, indent: usize, margin: &str, lines: impl Iterator<Item = &'a str>) {
        let lines: Vec<&str> = lines.collect();
        let left_out = lines.len().saturating_sub(self.cap(LINES_SHOWN));
        let gap = LINES_SHOWN / 2..LINES_SHOWN / 2 + left_out;
        for (at, line) in lines.into_iter().enumerate() {
            if !gap.contains(&at) {
                let line = terminal(&clip(line, self.cap(CHARACTERS_SHOWN)));
                self.line(indent, format_args!("{margin}{line}"));
            } else if at == gap.start {
                self.left_out(indent, left_out, "line");
            }
        }
    }

    fn finding(&mut self, report: &Report, placed: &PlacedFinding) {
        let (paint, severity) = (self.paint, placed.finding.severity);
        self.message(INDENT, severity, &placed.finding.message);
        let place = placed.location.as_ref().map(|at| report.place_of(at));
        let parts: Vec<String> = place.into_iter().chain(placed.subject()).collect();
        let length = INDENT + parts.iter().map(|part| part.width() + 2).sum::<usize>() + 3;
        let per_line = if self.width.is_some_and(|width| length > width) { 1 } else { 2 };
        for (lead, parts) in ["at", "in"].into_iter().zip(parts.chunks(per_line)) {
            let text = terminal(&clip(&parts.join("  "), self.cap(CHARACTERS_SHOWN)));
            self.line(INDENT + 2, format_args!("{} {text}", paint.with(DIM, lead)));
        }
        let position = placed.location.as_ref().and_then(|at| at.position);
        if let (Some(line), Some(at)) = (&placed.source_line, position)
            && (severity > Severity::Info || self.verbosity == Verbosity::Verbose)
        {
            let (before, from_column) = excerpt(line, at.column);
            let number = at.line.to_string();
            let margin = |text: &str| paint.with(DIM, format!("{text:>0$} |", number.len()));
            let caret = paint.with(style(severity), "^");
            let shown = terminal(&format!("{before}{from_column}"));
            self.line(INDENT + 2, format_args!("{} {shown}", margin(&number)));
            let width = terminal(&before).width();
            self.line(INDENT + 2, format_args!("{} {:width$}{caret}", margin(""), ""));
        }
    }
}

/// Breaks only at spaces, so that a path stays whole.
fn wrap(text: &str, room: usize) -> Vec<&str> {
    let (mut lines, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
    for word in text.split_inclusive(' ') {
        if used > 0 && used + word.trim_end().width() > room {
            lines.push(text[start..end].trim_end());
            (start, used) = (end, 0);
        }
        (end, used) = (end + word.len(), used + word.width());
    }
    lines.push(&text[start..]);
    lines
}

fn style(severity: Severity) -> anstyle::Style {
    match severity {
        Severity::Error => RED.bold(),
        Severity::Warning => YELLOW.bold(),
        Severity::Info => CYAN,
    }
}

/// The part of a line around a column: what comes before it, and the rest.
fn excerpt(line: &str, column: usize) -> (String, String) {
    let characters: Vec<char> = line.trim_end().replace('\t', " ").chars().collect();
    let at = column.saturating_sub(1).min(characters.len());
    let start =
        at.saturating_sub(EXCERPT_WIDTH / 2).min(characters.len().saturating_sub(EXCERPT_WIDTH));
    let mark = if start > 0 { "..." } else { "" };
    let before: String = mark.chars().chain(characters[start..at].iter().copied()).collect();
    let rest: String = characters[at..].iter().collect();
    (before, clip(&rest, EXCERPT_WIDTH - (at - start)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_wraps_between_words() {
        assert_eq!(super::wrap("one two a/long/path é", 7), ["one two", "a/long/path", "é"]);
        assert_eq!(super::wrap("", 0), [""]);
    }
}
