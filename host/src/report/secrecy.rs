//! Takes the secrets out of everything in a report that is not data.

use super::{PlacedFinding, Report};
use crate::error::Error;
use crate::secrets::{MASK, Mask};

/// Is given each text, and returns what to show instead, if anything.
type Censor<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

impl Report {
    pub(crate) fn hide_secrets(&mut self) {
        if self.secrets.is_empty() {
            return;
        }
        let mut messages = String::new();
        self.censor(&mut |text| {
            messages.push_str(text);
            None
        });
        let mask = Mask::for_messages(&self.secrets, &messages);
        self.censor(&mut |text| mask.hidden(text));
    }

    fn censor(&mut self, censor: Censor<'_>) {
        for step in &mut self.steps {
            in_text(&mut step.stderr, censor);
            step.error.iter_mut().for_each(|error| in_error(error, censor));
            step.findings.iter_mut().for_each(|placed| in_finding(placed, censor));
        }
        self.error.iter_mut().chain(&mut self.warnings).for_each(|error| in_error(error, censor));
    }
}

fn in_text(text: &mut String, censor: Censor<'_>) {
    if let Some(hidden) = censor(text) {
        *text = hidden;
    }
}

fn in_error(error: &mut Error, censor: Censor<'_>) {
    in_text(&mut error.message, censor);
    error.others.iter_mut().for_each(|other| in_error(other, censor));
}

fn in_finding(PlacedFinding { finding, source_line, .. }: &mut PlacedFinding, censor: Censor<'_>) {
    in_text(&mut finding.message, censor);
    finding.tags.values_mut().for_each(|value| in_text(value, censor));
    source_line.take_if(|line| censor(line).is_some());
    if let Some(field) = &mut finding.field {
        in_text(&mut field.path, censor);
        for value in field.current.iter_mut().chain(&mut field.proposed) {
            if censor(&value.to_string()).is_some() {
                *value = MASK.into();
            }
        }
    }
}
