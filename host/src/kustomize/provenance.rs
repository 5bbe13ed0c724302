//! The line that set a field, from a traced build.

use std::collections::HashMap;

use krmwasm_model::Identity;
use krmwasm_yaml::{Node, Position, Stream};

use super::operation::Operation;
use crate::error::Location;
use crate::package::field::{Fields, named_path};
use crate::package::{ItemKey, Text};
use crate::pipeline::{Edit, StepReport};
use crate::report::Report;
use crate::secrets::Secrets;

/// The keys from a root down to a node, and the names of the list items on the way.
fn way_to(node: Node<'_>) -> (Vec<String>, Vec<&str>) {
    let (mut keys, mut names) = (Vec::new(), Vec::new());
    for step in std::iter::successors(Some(node), |node| node.parent()) {
        keys.extend(step.key().map(String::from));
        names.extend(
            step.text_at(["name"]).filter(|_| step.parent().is_some_and(Node::is_sequence)),
        );
    }
    keys.reverse();
    (keys, names)
}

fn root_of(node: Node<'_>) -> Node<'_> {
    std::iter::successors(Some(node), |node| node.parent()).last().unwrap_or(node)
}

impl Operation {
    /// The line that is most to do with what the operation did to `field`.
    pub fn line_for(&self, field: Node<'_>) -> Location {
        let found = match self.kind.to_lowercase().starts_with("patch") {
            true => self.line_in_patches(field),
            false => self.line_with_key(field),
        };
        found.unwrap_or_else(|| self.spec.place())
    }

    fn line_in_patches(&self, field: Node<'_>) -> Option<Location> {
        let spec = self.spec.node();
        let inline =
            ["patch", "jsonOp", "patches"].into_iter().filter_map(|key| spec.get_in_any_case(key));
        let inline =
            inline.chain([spec].into_iter().filter(|_| self.files.is_empty())).filter_map(|node| {
                let (rank, at) = best_in(node.text()?, field)?;
                Some((rank, self.spec.place_within(node, at)))
            });
        let in_files = self.files.iter().filter_map(|file| {
            let (rank, at) = best_in(str::from_utf8(&file.bytes).ok()?, field)?;
            Some((rank, Location { position: Some(at), ..file.place.clone() }))
        });
        in_files.chain(inline).max_by_key(|found| found.0).map(|found| found.1)
    }

    /// A label's key, a literal, a line of an env file, or a file that is the whole value.
    fn line_with_key(&self, field: Node<'_>) -> Option<Location> {
        let key = field.key()?;
        let assigns = |text: &str| text.trim_start().split('=').next() == Some(key);
        let is_generator = self.kind.ends_with("Generator");
        let is_it = |node: &Node<'_>| {
            node.key() == Some(key) && node.text() == field.text()
                || is_generator
                    && node.key().is_none()
                    && node
                        .text()
                        .is_some_and(|text| assigns(text) || text.rsplit('/').next() == Some(key))
        };
        let settings = || [&self.spec].into_iter().chain(self.context.iter().map(|own| &own.1));
        let in_settings =
            settings().find_map(|own| Some(own.place_of(own.node().descendants().find(is_it)?)));
        in_settings.or_else(|| {
            self.files.iter().find_map(|file| {
                let line = Text::decode(&file.bytes).ok()?.content.lines().position(assigns)? + 1;
                Some(Location {
                    position: Some(Position { line, column: 1 }),
                    ..file.place.clone()
                })
            })
        })
    }
}

/// Of the nodes in some patches that stand for `field` or for what holds it, the likeliest.
fn best_in(text: &str, field: Node<'_>) -> Option<((bool, usize, bool), Position)> {
    let ((keys, names), resource) = (way_to(field), Identity::of(root_of(field)));
    let mut found = Vec::new();
    for document in &Stream::parse(text).ok()?.documents {
        let root = document.root();
        let is_for_it = root.text_at(["kind"]) == Some(&resource.kind)
            && resource.name.contains(Identity::name_of(root));
        for node in root.descendants() {
            let (mut own_keys, own_names) = way_to(node);
            if root.is_sequence() {
                let operation = std::iter::successors(Some(node), |node| node.parent())
                    .find(|own| own.parent().is_some_and(|list| list.id() == root.id()));
                let Some(pointer) = operation.and_then(|own| own.text_at(["path"])) else {
                    continue;
                };
                if own_keys.first().is_some_and(|key| key != "value") {
                    continue;
                }
                let tokens = pointer
                    .split('/')
                    .skip(1)
                    .filter(|token| *token != "-" && token.parse::<i64>().is_err());
                let tokens = tokens.map(|token| token.replace("~1", "/").replace("~0", "~"));
                own_keys = tokens.chain(own_keys.into_iter().skip(1)).collect();
            }
            if keys.starts_with(&own_keys) && own_names.iter().all(|name| names.contains(name)) {
                found.extend(
                    node.position().map(|at| ((is_for_it, own_keys.len(), node == field), at)),
                );
            }
        }
    }
    found.into_iter().max_by_key(|found| found.0)
}

type Edits<'a> = Vec<(&'a StepReport, &'a Edit)>;

/// Puts each finding at the line that last set its field. `lines` gives a line of a file.
pub fn locate_findings(report: &mut Report, line_at: &dyn Fn(&Location) -> Option<String>) {
    let (mut edits, mut places) = (HashMap::<ItemKey, Edits<'_>>::new(), Vec::new());
    for (index, step) in report.steps.iter().enumerate() {
        step.edits.iter().for_each(|edit| edits.entry(edit.key).or_default().push((step, edit)));
        for (position, placed) in step.findings.iter().enumerate() {
            let (Some((key, source)), Some(seen)) = (&placed.item, &placed.seen) else { continue };
            let path = placed.finding.field.as_ref().map_or("", |field| &field.path);
            let field = Fields::of(seen.root()).follow(path).0;
            let file = source.as_ref().map(|source| Location::in_package(&source.file));
            let earlier = edits.get(key).map_or(&[][..], Vec::as_slice);
            let place = setter_of(field, earlier, file, report);
            let line =
                place.as_ref().filter(|_| Secrets::of(seen.root()).is_empty()).and_then(line_at);
            places.push((index, position, place, line));
        }
    }
    for (index, position, place, line) in places {
        let placed = &mut report.steps[index].findings[position];
        (placed.location, placed.source_line) = (place, line);
    }
}

/// A value is set by the last step that changed it, and a mapping or list by the one that made it.
fn setter_of(
    field: Node<'_>,
    edits: &[(&StepReport, &Edit)],
    file: Option<Location>,
    report: &Report,
) -> Option<Location> {
    let (path, mut oldest) = (named_path(field), field);
    for (step, edit) in edits.iter().rev() {
        let before =
            edit.before.as_ref().and_then(|own| Fields::of(own.document.root()).get(&path));
        match before.filter(|before| field.text().is_none() || *before == field) {
            Some(before) => oldest = before,
            None => return report.line_of_edit(step, field),
        }
    }
    file.map(|file| file.of(oldest))
}

impl Report {
    /// Where `step` was told to do what it did to `field`.
    pub(crate) fn line_of_edit(&self, step: &StepReport, field: Node<'_>) -> Option<Location> {
        let of_operation = self.operations.get(&step.step.number).map(|own| own.line_for(field));
        of_operation.or_else(|| step.step.declared_at.clone())
    }
}
