//! Takes the secrets out of everything in a report that is not data.

use krmwasm_yaml::Value;

use super::{PlacedFinding, Report};
use crate::error::Error;
use crate::package::secrets::{MASK, Mask};

impl Report {
    pub(crate) fn hide_secrets(&mut self) {
        let mask = Mask::for_messages(&self.secrets);
        for step in &mut self.steps {
            mask.hide(&mut step.stderr);
            step.error.iter_mut().for_each(|error| hide_in_error(error, &mask));
            step.findings.iter_mut().for_each(|placed| hide_in_finding(placed, &mask));
        }
        self.error
            .iter_mut()
            .chain(&mut self.warnings)
            .for_each(|error| hide_in_error(error, &mask));
    }
}

fn hide_in_error(error: &mut Error, mask: &Mask) {
    mask.hide(&mut error.message);
    error.others.iter_mut().for_each(|other| hide_in_error(other, mask));
}

fn hide_in_finding(PlacedFinding { finding, source_line, .. }: &mut PlacedFinding, mask: &Mask) {
    mask.hide(&mut finding.message);
    finding.tags.values_mut().for_each(|value| mask.hide(value));
    source_line.take_if(|line| mask.hidden(line).is_some());
    if let Some(field) = &mut finding.field {
        mask.hide(&mut field.path);
        for value in field.current.iter_mut().chain(&mut field.proposed) {
            if mask.hidden(&value.to_string()).is_some() {
                *value = Value::from(MASK);
            }
        }
    }
}
