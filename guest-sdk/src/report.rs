use std::fmt::Display;

use crate::{Finding, Severity, Subject};

/// A function's findings. Any error among them fails the step.
///
/// A finding's subject is a [`Resource`](crate::Resource), a [`Field`](crate::Field), or `()`.
///
/// ```
/// # use krmwasm_sdk::prelude::*;
/// let (app, mut report) = (Resource::new("apps/v1", "Deployment", "web"), Report::default());
/// report.info((), "about the package");
/// report.warning(&app, "about a resource");
/// assert!(!report.has_errors());
/// report.error(app.at(["spec", "replicas"]), "about a field, which need not exist");
/// assert!(report.has_errors());
/// ```
#[derive(Debug, Default)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
}

impl Report {
    /// Reports something that fails the step.
    pub fn error(&mut self, subject: impl Subject, message: impl Display) {
        self.push(Finding::new(Severity::Error, subject, message));
    }

    /// Reports something worth fixing.
    pub fn warning(&mut self, subject: impl Subject, message: impl Display) {
        self.push(Finding::new(Severity::Warning, subject, message));
    }

    /// Reports something worth knowing.
    pub fn info(&mut self, subject: impl Subject, message: impl Display) {
        self.push(Finding::new(Severity::Info, subject, message));
    }

    /// Reports a count of the function's own work, which krmwasm shows only when verbose.
    pub fn summary(&mut self, message: impl Display) {
        self.push(Finding::summary(message));
    }

    /// Adds a finding made by hand, such as one with tags or a proposed value.
    pub fn push(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}
