//! Which step set each field, from a traced run.

mod compare;
mod print;

use std::collections::{HashMap, HashSet};

use krmwasm_model::Identity;
use krmwasm_yaml::{Node, Scalar, Value};
pub use print::Printer;

use super::{Report, StepReport};
use crate::error::{Result, bail};
use crate::package::Item;
use crate::package::field::{Fields, first_name};
use crate::pipeline::{Edit, Version};
use crate::suggest::near_miss;

pub struct Question {
    pub kind: String,
    pub name: String,
    /// Empty for the whole resource.
    pub field: String,
}

/// One resource's way through a run.
pub struct History<'a> {
    edits: Vec<(&'a StepReport, &'a Edit)>,
    /// Absent if a step deleted it.
    item: Option<&'a Item>,
}

fn kind_and_name(root: Node<'_>) -> (&str, &str) {
    (root.text_at(["kind"]).unwrap_or_default(), Identity::name_of(root))
}

fn versions(edit: &Edit) -> impl Iterator<Item = &Version> {
    edit.before.iter().chain(&edit.after)
}

/// A misspelling of one of `names`, or else one with more or less of a prefix or suffix.
fn similar_name(typed: &str, names: Vec<&str>) -> String {
    let overlaps = |name: &&str| name.contains(typed) || typed.contains(name);
    match near_miss(typed, names.iter().copied()) {
        hint if hint.is_empty() => {
            let name = names.into_iter().filter(|name| !name.is_empty()).find(overlaps);
            name.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
        }
        hint => hint,
    }
}

impl Question {
    fn names(&self, root: Node<'_>) -> bool {
        let (kind, name) = kind_and_name(root);
        name == self.name && kind.eq_ignore_ascii_case(&self.kind)
    }

    /// Every resource that had the kind and name at any point of the run.
    pub fn histories<'a>(&self, report: &'a Report) -> Result<Vec<History<'a>>> {
        let edits =
            || report.steps.iter().flat_map(|step| step.edits.iter().map(move |e| (step, e)));
        let roots = || {
            let earlier =
                edits().flat_map(|(_, e)| versions(e).map(|v| (e.key, v.document.root())));
            report.items.iter().map(|item| (item.key, item.root())).chain(earlier)
        };
        let (mut histories, mut places) = (Vec::new(), HashMap::new());
        for (key, _) in roots().filter(|(_, root)| self.names(*root)) {
            places.entry(key).or_insert_with(|| {
                histories.push(History { edits: Vec::new(), item: None });
                histories.len() - 1
            });
        }
        for (step, edit) in edits() {
            places
                .get(&edit.key)
                .into_iter()
                .for_each(|at| histories[*at].edits.push((step, edit)));
        }
        for item in &report.items {
            places.get(&item.key).into_iter().for_each(|at| histories[*at].item = Some(item));
        }
        if histories.is_empty() {
            let (kind, name) = (&self.kind, &self.name);
            let known = || roots().map(|(_, root)| kind_and_name(root));
            let of_kind = || known().filter(|own| own.0.eq_ignore_ascii_case(kind));
            let hint = match of_kind().next() {
                Some(_) => similar_name(name, of_kind().map(|own| own.1).collect()),
                None => near_miss(kind, known().map(|own| own.0)),
            };
            let place = if report.is_build { "build" } else { "package" };
            bail!("there is no {kind}/{name} in this {place}, before or after any step{hint}");
        }
        self.keep_those_with_field(&mut histories)?;
        Ok(histories)
    }

    fn keep_those_with_field(&self, histories: &mut Vec<History<'_>>) -> Result<()> {
        let roots = histories.iter().flat_map(History::roots);
        let nearest = roots.map(|root| Fields::of(root).follow(&self.field));
        if let Some((node, rest)) = nearest.min_by_key(|(_, rest)| rest.len())
            && !rest.is_empty()
        {
            let keys = || node.entries().map(|entry| entry.0);
            let hints = [near_miss(rest, keys()), near_miss(first_name(rest), keys())];
            let hint = hints.into_iter().find(|hint| !hint.is_empty()).unwrap_or_default();
            bail!("{}/{} never has the field {}{hint}", self.kind, self.name, self.field);
        }
        histories.retain(|history| history.roots().any(|root| self.field_in(root).is_some()));
        Ok(())
    }

    fn field_in<'a>(&self, root: Node<'a>) -> Option<Node<'a>> {
        Fields::of(root).get(&self.field)
    }

    /// The files' places of the resources in which the field is one value that no step changed.
    /// In a package that is rendered already, a step may be holding it at that value.
    pub fn unchanged(&self, histories: &[History<'_>]) -> HashSet<(String, Option<usize>)> {
        let place = |history: &History<'_>| {
            let item = history.item?;
            let value = self.field_in(item.root()).filter(|node| node.text().is_some())?;
            let is_steady = history.roots().all(|root| self.field_in(root) == Some(value));
            item.source.clone().filter(|_| is_steady).map(|source| (source.file, source.index))
        };
        histories.iter().filter_map(place).collect()
    }

    /// Gives the field another value of its type, to see whether a step puts it back.
    pub fn disturb(&self, item: &mut Item) -> Result<()> {
        let Some(node) = self.field_in(item.root()) else { return Ok(()) };
        let other: Value = match node.scalar() {
            Some(Scalar::Bool(value)) => (!value).into(),
            Some(Scalar::Int(value)) => (if value == 1 { 2 } else { 1 }).into(),
            _ => format!("{}0", node.text().unwrap_or_default()).into(),
        };
        let id = node.id();
        item.document.node_mut(id).set(other);
        Ok(())
    }

    /// The first step of a disturbed run that gave the field back the value it has in `history`.
    pub fn restorer<'a>(&self, history: &History<'_>, rerun: &'a Report) -> Option<&'a StepReport> {
        let item = history.item?;
        let value = self.field_in(item.root())?;
        let twin =
            rerun.items.iter().find(|own| own.source.is_some() && own.source == item.source)?;
        let has_value = |version: &Option<Version>| {
            version.as_ref().is_some_and(|own| self.field_in(own.document.root()) == Some(value))
        };
        let restores = |edit: &Edit| {
            edit.key == twin.key && has_value(&edit.after) && !has_value(&edit.before)
        };
        rerun.steps.iter().find(|step| step.edits.iter().any(restores))
    }
}

impl<'a> History<'a> {
    /// The file that it was read from.
    fn source(&self) -> Option<&'a str> {
        match self.edits.first() {
            Some((_, first)) => first.before.as_ref()?.source.as_deref(),
            None => Some(&self.item?.source.as_ref()?.file),
        }
    }

    /// Each version, oldest first.
    fn roots(&self) -> impl Iterator<Item = Node<'a>> {
        let earlier = self.edits.iter().flat_map(|(_, edit)| versions(edit));
        earlier.map(|version| version.document.root()).chain(self.item.map(Item::root))
    }
}
