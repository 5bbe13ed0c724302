//! A resource's history as text.

use std::fmt::{Display, Write};

use krmwasm_model::annotation;
use krmwasm_yaml::Node;
use similar::{ChangeTag, TextDiff};

use super::compare::{Difference, compare};
use super::{History, Question, kind_and_name};
use crate::error::Location;
use crate::pipeline::{ConfigSource, Edit, Version};
use crate::report::escape::{clip, terminal};
use crate::report::paint::{BOLD, DIM, GREEN, Paint, RED};
use crate::report::{Report, StepNames, StepReport};
use crate::secrets::{MASK, Secrets};

const CONFIG_WIDTH: usize = 200;

pub struct Printer<'a> {
    pub question: &'a Question,
    pub shows_secrets: bool,
    pub paint: Paint,
    pub out: String,
}

impl Printer<'_> {
    fn line(&mut self, indent: usize, style: anstyle::Style, text: impl Display) {
        let text = self.paint.with(style, terminal(&text.to_string()));
        let _ = writeln!(self.out, "{:indent$}{text}", "");
    }

    fn secrets_of(&self, root: Option<Node<'_>>) -> Secrets {
        root.filter(|_| !self.shows_secrets).map(Secrets::of).unwrap_or_default()
    }

    /// `rerun` is the run in which unchanged fields were disturbed.
    pub fn history(&mut self, report: &Report, history: &History<'_>, rerun: Option<&Report>) {
        let Some(last) = history.roots().last() else { return };
        self.heading(report, history, last);
        let is_secret = history.roots().any(|root| !self.secrets_of(Some(root)).is_empty());
        let (names, length) = (StepNames::of(report), self.out.len());
        if report.is_build {
            self.source(report, history);
        }
        for (step, edit) in &history.edits {
            self.edit(report, step, edit, &names, is_secret);
        }
        if self.out.len() > length {
            return;
        }
        let Some(value) = self.question.field_in(last).filter(|node| node.text().is_some()) else {
            self.out += "\nNo step changes it. Name one field to see whether a step holds it at its value.\n";
            return;
        };
        let value = show(value, &self.secrets_of(Some(last)));
        self.out.push('\n');
        let plain = anstyle::Style::new();
        match rerun.and_then(|rerun| Some((rerun, self.question.restorer(history, rerun)?))) {
            Some((rerun, step)) => {
                self.line(
                    0,
                    plain,
                    format_args!("It is {value} already, and this step keeps it so:"),
                );
                self.step(rerun, step, &StepNames::of(rerun), is_secret);
            }
            None => {
                self.line(0, plain, format_args!("It is {value} in the file; no step changes it."))
            }
        }
    }

    /// The file that a build read the resource from, and what the field holds there.
    fn source(&mut self, report: &Report, history: &History<'_>) {
        let (Some(first), Some(file)) = (history.roots().next(), history.source()) else { return };
        let field = self.question.field_in(first);
        let place = report.place_of(&Location::in_package(file).of(field.unwrap_or(first)));
        let _ = writeln!(self.out, "\nfrom {}", self.paint.with(BOLD, terminal(&place)));
        let (mut values, secrets) =
            (Vec::new(), [Secrets::default(), self.secrets_of(Some(first))]);
        compare(
            &self.question.field,
            None,
            field.filter(|_| !self.question.field.is_empty()),
            &mut values,
        );
        values.iter().for_each(|value| self.difference(value, &secrets, None));
    }

    fn heading(&mut self, report: &Report, history: &History<'_>, last: Node<'_>) {
        let (kind, name) = kind_and_name(last);
        let mut text = format!("{kind}/{name} {}", self.question.field).trim_end().to_owned();
        let namespace = last.text_at(["metadata", "namespace"]).filter(|_| report.is_build);
        text.extend(namespace.map(|namespace| format!(" in the namespace {namespace}")));
        let file = match history.item {
            Some(item) => item.origin.as_ref().map(|origin| &origin.file),
            None => history.edits.last().and_then(|(_, edit)| edit.before.as_ref()?.file.as_ref()),
        };
        text.extend(
            file.filter(|_| !report.is_build).map(|file| format!(" in {}", report.file_of(file))),
        );
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.line(0, BOLD, text);
    }

    fn edit(
        &mut self,
        report: &Report,
        step: &StepReport,
        edit: &Edit,
        names: &StepNames<'_>,
        is_secret: bool,
    ) {
        let (question, mut differences) = (self.question, Vec::new());
        let [old, new] = [&edit.before, &edit.after].map(|v| v.as_ref().map(|v| v.document.root()));
        let [old_field, new_field] = [old, new].map(|root| question.field_in(root?));
        if new.is_some() {
            compare(&question.field, old_field, new_field, &mut differences);
        }
        differences.retain(|own| !(report.is_build && is_bookkeeping(own)));
        let event = match (&edit.before, &edit.after) {
            (None, _) => Some("created the resource".into()),
            (_, None) => Some("deleted the resource".into()),
            (Some(before), Some(Version { file: Some(file), .. }))
                if question.field.is_empty() && before.file.as_ref() != Some(file) =>
            {
                Some(format!("moved it to {}", report.file_of(file)))
            }
            _ => None,
        };
        if event.is_none() && differences.is_empty() {
            return;
        }
        self.step(report, step, names, is_secret);
        event.into_iter().for_each(|event| self.line(2, anstyle::Style::new(), event));
        let secrets = [old, new].map(|root| self.secrets_of(root));
        for difference in &differences {
            let line =
                difference.new.or(difference.old).and_then(|own| report.line_of_edit(step, own));
            let line = line.filter(|line| Some(line) != step.step.declared_at.as_ref());
            self.difference(difference, &secrets, line.map(|line| report.place_of(&line)));
        }
    }

    /// The config of a step that changes a Secret may hold the very value, so only its keys show.
    fn step(&mut self, report: &Report, step: &StepReport, names: &StepNames<'_>, is_secret: bool) {
        let name = self.paint.with(BOLD, terminal(&step.step.label()));
        let place = step.step.declared_at.as_ref().map(|at| format!(" at {}", report.place_of(at)));
        let place = self.paint.with(DIM, terminal(&place.unwrap_or_default()));
        let _ = writeln!(self.out, "\nby {name}{place}");
        let config = match (&step.config, &step.step.config) {
            (Some(config), _) => config.describe(report, names),
            (None, ConfigSource::Path(path)) => {
                report.file_of(&crate::package::paths::join(&step.step.package, path))
            }
            (None, ConfigSource::Inline(config)) => {
                let entry = |(key, value): (&str, Node<'_>)| match value.text() {
                    Some(text) if !is_secret && !text.contains('\n') => format!("{key}={text}"),
                    _ => format!("{key}=..."),
                };
                let data = config.root().get("data").into_iter().flat_map(Node::entries);
                clip(&data.map(entry).collect::<Vec<_>>().join(", "), CONFIG_WIDTH)
            }
            (None, _) => String::new(),
        };
        if !config.is_empty() {
            self.line(2, DIM, format_args!("config {config}"));
        }
    }

    fn difference(
        &mut self,
        Difference { path, old, new }: &Difference<'_>,
        secrets: &[Secrets; 2],
        place: Option<String>,
    ) {
        let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
        let _ =
            writeln!(self.out, "  {}{}", terminal(path), self.paint.with(DIM, terminal(&place)));
        let is_secret =
            [old, new].into_iter().zip(secrets).any(|(n, s)| n.is_some_and(|n| s.has(n)));
        if let (Some(old), Some(new)) = (old.and_then(Node::as_str), new.and_then(Node::as_str))
            && old.contains('\n')
            && !is_secret
        {
            for change in TextDiff::from_lines(old, new).iter_all_changes() {
                let line = change.value().trim_end_matches(['\r', '\n']);
                match change.tag() {
                    ChangeTag::Delete => self.line(4, RED, format_args!("- {line}")),
                    ChangeTag::Insert => self.line(4, GREEN, format_args!("+ {line}")),
                    ChangeTag::Equal => {}
                }
            }
            return;
        }
        for ((sign, style, node), secrets) in
            [('-', RED, old), ('+', GREEN, new)].iter().zip(secrets)
        {
            if let Some(node) = node {
                let value = if is_secret { MASK.into() } else { show(*node, secrets) };
                self.line(4, *style, format_args!("{sign} {value}"));
            }
        }
    }
}

/// In a build, kustomize's annotations carry a resource's earlier names from step to step.
fn is_bookkeeping(Difference { old, new, .. }: &Difference<'_>) -> bool {
    let is_note = |key| [annotation::ORIGIN, annotation::TRANSFORMATIONS].contains(&key);
    new.or(*old).and_then(Node::key).is_some_and(|key| annotation::is_internal(key) || is_note(key))
}

/// In JSON, which tells `"1"` from `1`.
fn show(node: Node<'_>, secrets: &Secrets) -> String {
    if secrets.has(node) { MASK.into() } else { node.to_value().to_string() }
}
