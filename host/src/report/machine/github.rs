//! GitHub Actions' workflow commands, which annotate a pull request.

use std::fmt::Write;

use krmwasm_model::Severity;

use super::Problem;
use crate::report::repository::Repository;
use crate::report::{Report, escape};

pub fn render(reports: &[Report]) -> String {
    let (repository, mut out) = (Repository::around(reports), String::new());
    for report in reports {
        for mut problem in Problem::all_of(report) {
            let place = problem.place_in(&repository, report);
            let Problem { severity, rule, message, .. } = problem;
            let command = if severity == Severity::Info { "notice" } else { severity.as_str() };
            let _ = write!(out, "::{command} ");
            if let Some((path, position)) = place {
                let _ = write!(out, "file={},", property(&path));
                out.extend(position.map(|at| format!("line={},col={},", at.line, at.column)));
            }
            let _ = writeln!(out, "title={}::{}", property(&rule), data(&message));
        }
    }
    out
}

fn data(text: &str) -> String {
    escape::lines(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
