//! kustomize reads resources as YAML 1.2, and its own settings as YAML 1.1. These edits make a
//! document mean the same to every reader.

use crate::layout::time;
use crate::tree::flag;
use crate::{Document, Kind, NodeId, Scalar};

impl Document {
    /// Makes a string of each bare `yes`, `off` and the like, as YAML 1.2 reads them.
    pub fn settle_as_yaml_1_2(&mut self) {
        for id in self.bare_values(is_word_for_boolean) {
            let word = self.text(id).to_owned();
            self.node_mut(id).set_str(&word);
        }
    }

    /// Spells each boolean as `true` or `false`, and puts quotes around dates.
    pub fn settle_as_yaml_1_1(&mut self) {
        for id in self.bare_values(|text| is_word_for_boolean(text) || time::normal(text).is_some())
        {
            let text = self.text(id).to_owned();
            self.replace(id, |document| match Scalar::of_plain(&text) {
                Scalar::Bool(flag) => document.fill_plain(id, &flag.to_string()),
                _ => document.fill_string(id, &text, crate::tree::Style::Double),
            });
        }
    }

    fn bare_values(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<NodeId> {
        let is_bare = |id: &NodeId| {
            let raw = self.raw(*id);
            raw.kind == Kind::Scalar && raw.has(flag::TYPED) && !raw.has(flag::ALIAS)
        };
        let is_value = |id: &NodeId| self.node(*id).key_node().is_none_or(|key| key.id != *id);
        let ids = (0..self.nodes.len() as u32).map(NodeId);
        ids.filter(is_bare).filter(|id| is_wanted(self.text(*id))).filter(is_value).collect()
    }
}

fn is_word_for_boolean(text: &str) -> bool {
    text.len() <= 3 && matches!(Scalar::of_plain(text), Scalar::Bool(_))
}
