//! kustomize reads resources in one way, and Kubernetes in another. These edits make a document
//! mean the same to every reader.

use crate::layout::{fits_a_block, time};
use crate::tree::{Shape, Style, flag};
use crate::{Document, Kind, NodeId, Scalar};

impl Document {
    /// Makes a string of each bare `yes`, `off` and the like, as YAML 1.2 does, and gives each `>`
    /// block the value that it has once kustomize has written it and read it again.
    pub fn settle_as_kustomize(&mut self) {
        let words = self.bare_values(is_word_for_boolean).into_iter();
        let mut texts: Vec<_> = words.map(|id| (id, self.text(id).to_owned())).collect();
        // kustomize writes a resource's own annotations anew.
        let annotations = self.root().at(["metadata", "annotations"]).map(|own| own.id);
        let is_folded = |id: &NodeId| {
            let raw = self.raw(*id);
            raw.shape == Shape::BlockScalar
                && !raw.has(flag::REWRITE)
                && self.source.as_bytes().get(raw.start as usize) == Some(&b'>')
                && self.parent(*id) != annotations
        };
        let folded = (0..self.nodes.len() as u32).map(NodeId).filter(is_folded);
        texts.extend(folded.filter_map(|id| Some((id, refolded(self.text(id))?))));
        for (id, text) in texts {
            self.replace(id, |document| document.fill_string(id, &text, Style::Plain));
        }
    }

    /// Spells each boolean as `true` or `false`, and puts quotes around dates.
    pub fn settle_as_kubernetes(&mut self) {
        for id in self.bare_values(|text| is_word_for_boolean(text) || time::normal(text).is_some())
        {
            let text = self.text(id).to_owned();
            self.replace(id, |document| match Scalar::of_plain(&text) {
                Scalar::Bool(flag) => document.fill_plain(id, &flag.to_string()),
                _ => document.fill_string(id, &text, Style::Double),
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

/// kustomize puts an empty line between a line of a `>` block and an indented one that follows.
fn refolded(text: &str) -> Option<String> {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let (mut out, mut follows_text) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        if follows_text && is_indented(line) {
            out.push('\n');
        }
        follows_text = if line == "\n" { follows_text } else { !is_indented(line) };
        out.push_str(line);
    }
    let is_block = fits_a_block(&text.replace('\t', "_"));
    (is_block && out.len() > text.len() && !is_indented(text.trim_start_matches('\n')))
        .then_some(out)
}

fn is_word_for_boolean(text: &str) -> bool {
    text.len() <= 3 && matches!(Scalar::of_plain(text), Scalar::Bool(_))
}
