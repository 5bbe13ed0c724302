//! A package's report as a part of a kustomization's.

use super::Report;
use crate::error::{Error, Location};
use crate::package::paths;

impl Report {
    /// Gives each of its paths from the folder of a build, in which the package is at `folder`.
    pub(crate) fn move_below(&mut self, folder: &str) {
        let file = |file: &mut String| *file = paths::join(folder, file);
        let place = |place: &mut Option<Location>| {
            place.iter_mut().filter(|place| !place.given).for_each(|place| file(&mut place.file))
        };
        let error = |error: &mut Error| {
            place(&mut error.location);
            error.others.iter_mut().for_each(|other| place(&mut other.location));
        };
        self.error.iter_mut().chain(&mut self.warnings).for_each(error);
        self.items.iter_mut().flat_map(|item| &mut item.source).for_each(|at| file(&mut at.file));
        for report in &mut self.steps {
            report.step.package =
                paths::join(folder, &report.step.package).trim_end_matches('/').into();
            place(&mut report.step.declared_at);
            report.error.iter_mut().for_each(error);
            report.findings.iter_mut().for_each(|placed| place(&mut placed.location));
            report.config.iter_mut().flat_map(|config| &mut config.file).for_each(file);
            let versions = report
                .edits
                .iter_mut()
                .flat_map(|edit| edit.before.iter_mut().chain(&mut edit.after));
            versions.flat_map(|own| own.file.iter_mut().chain(&mut own.source)).for_each(file);
        }
    }
}
