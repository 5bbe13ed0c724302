//! SARIF 2.1.0.

use std::collections::BTreeSet;

use krmwasm_model::Severity;
use krmwasm_yaml::Position;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Problem;
use crate::report::repository::Repository;
use crate::report::{Report, escape};

const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(reports: &[Report]) -> Value {
    let repository = Repository::around(reports);
    let (mut rules, mut results, mut notifications) = (BTreeSet::new(), Vec::new(), Vec::new());
    for report in reports {
        let stand_in = repository.stand_in(report);
        for mut problem in Problem::all_of(report) {
            // GitHub refuses a whole file if one result has no place.
            let (path, at) =
                problem.place_in(&repository, report).unwrap_or((stand_in.clone(), None));
            let at = at.unwrap_or(Position { line: 1, column: 1 });
            let place = json!({
                "artifactLocation": {"uri": utf8_percent_encode(&path, ENCODED_IN_PATHS).to_string()},
                "region": {"startLine": at.line, "startColumn": at.column},
            });
            let mut entry = json!({
                "level": level(problem.severity),
                "message": message(&problem),
                "locations": [{"physicalLocation": place}],
            });
            if problem.is_breakdown {
                notifications.push(entry.clone());
            }
            let rule = escape::terminal(&problem.rule);
            entry["ruleId"] = json!(rule);
            rules.insert(rule);
            results.push(entry);
        }
    }
    let rules: Value = rules.into_iter().map(|id| json!({"id": id})).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "krmwasm", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": notifications.is_empty(),
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.as_str() }
}

/// Even in SARIF's plain text, `[text](target)` is a link and `{0}` a placeholder.
fn message(problem: &Problem) -> Value {
    let mut text = escape::lines(&problem.message).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": if text.is_empty() { "(no message)" } else { &text }})
}
