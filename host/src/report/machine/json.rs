//! `--format json`, as docs/reports.md describes it.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Tally;
use crate::error::{Error, Location};
use crate::pipeline::{PlacedFinding, Role, Status, Step, StepReport};
use crate::report::{Report, StepNames, Verdict, verb};
use crate::resolve::Identity;

/// Raised when a field is removed or changes its meaning.
const VERSION: u32 = 1;

pub fn render(reports: &[Report]) -> Value {
    let packages: Vec<Value> = reports.iter().map(package).collect();
    json!({"version": VERSION, "status": status(Verdict::of(reports)), "packages": packages})
}

fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "passed",
        Verdict::OutOfDate => "outOfDate",
        Verdict::Failed => "failed",
    }
}

fn package(report: &Report) -> Value {
    let names = StepNames::of(report);
    let steps: Value = report.steps.iter().map(|own| step(report, own, &names)).collect();
    let warnings: Value = report.warnings.iter().map(|warning| error(report, warning)).collect();
    let changes = report.changes.iter();
    let changes: Value = changes
        .map(|own| json!({"file": report.file_of(&own.path), "action": verb(own)}))
        .collect();
    json!({
        "folder": report.folder_of(""),
        "status": status(report.verdict()),
        "error": report.error.as_ref().map(|own| error(report, own)),
        "warnings": warnings,
        "steps": steps,
        "changes": changes,
        "written": report.is_written,
        "milliseconds": milliseconds(report.duration),
    })
}

fn step(report: &Report, step: &StepReport, names: &StepNames<'_>) -> Value {
    let Tally { changed, created, deleted, files } = step.tally;
    let ran = step.function.as_ref().map(|identity| match identity {
        Identity::Builtin { name, version } => json!({"builtin": name, "version": version}),
        Identity::Image(image) => json!({"image": image}),
        Identity::File(file) => json!({"file": file}),
    });
    let config = step.config.as_ref().map(|config| {
        json!({
            "resource": config.label,
            "file": config.file.as_ref().map(|file| report.file_of(file)),
            "changedBy": names.changer_of(config).map(Step::label),
        })
    });
    let findings: Value = step.findings.iter().map(|placed| finding(report, placed)).collect();
    json!({
        "name": step.step.label(),
        "package": report.folder_of(&step.step.package),
        "role": if step.step.role == Role::Mutator { "mutator" } else { "validator" },
        "function": step.step.function.to_string(),
        "ran": ran,
        "config": config,
        "status": match step.status {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Skipped => "skipped",
        },
        "resources": {"selected": step.selected, "changed": changed, "created": created, "deleted": deleted},
        "otherFiles": files,
        "findings": findings,
        "stderr": step.stderr,
        "exitCode": step.exit_code,
        "error": step.error.as_ref().map(|own| error(report, own)),
        "backtrace": step.backtrace,
        "milliseconds": milliseconds(step.duration),
    })
}

fn finding(report: &Report, placed: &PlacedFinding) -> Value {
    let mut value = placed.finding.to_value();
    if let Some(fields) = value.as_object_mut() {
        fields.shift_remove("file");
        fields.insert("location".into(), location(report, placed.location.as_ref()));
    }
    value
}

fn error(report: &Report, error: &Error) -> Value {
    let mut value =
        json!({"message": error.message, "location": location(report, error.location.as_ref())});
    if !error.others.is_empty() {
        value["others"] = error.others.iter().map(|other| self::error(report, other)).collect();
    }
    value
}

fn location(report: &Report, location: Option<&Location>) -> Value {
    let Some(at) = location else { return Value::Null };
    let (line, column) = at.position.map(|at| (at.line, at.column)).unzip();
    json!({"file": report.path_of(at), "line": line, "column": column})
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
