//! Takes the secrets out of everything in a report that is not data.

use std::collections::HashSet;

use krmwasm_model::Identity;

use super::{PlacedFinding, Report};
use crate::error::Error;
use crate::package::Item;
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
        // A user or database is often named as a resource is, and a diff must be able to show that.
        let names = self.items.iter().map(Item::root).flat_map(|root| {
            [Identity::name_of(root), root.text_at(["metadata", "namespace"]).unwrap_or_default()]
        });
        let names: HashSet<&str> = names.collect();
        self.secrets.retain(|text| !names.contains(&**text));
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
    if !finding.is_summary() || finding.tags.len() > 1 {
        for (mut key, mut value) in std::mem::take(&mut finding.tags) {
            in_text(&mut key, censor);
            in_text(&mut value, censor);
            finding.tags.insert(key, value);
        }
    }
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
