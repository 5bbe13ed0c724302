//! Finds the item that a finding is about, while the items are as its step left them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use krmwasm_model::{Finding, Identity, ResourceRef};

use super::PlacedFinding;
use super::{ConfigSource, INLINE_NAME, Step};
use crate::error::Location;
use crate::package::field::Fields;
use crate::package::{Item, paths};
use crate::secrets::Secrets;

/// `package` is the one that declared the step.
pub fn match_items(findings: &mut [PlacedFinding], package: &str, items: &[Item]) {
    if findings
        .iter()
        .all(|placed| placed.finding.resource.is_none() && placed.finding.file.is_none())
    {
        return;
    }
    let (index, mut examined) = (Index::of(items, package), HashMap::new());
    let mut namesakes = HashMap::new();
    for placed in findings {
        let file = placed.finding.file.as_ref().map(|file| file.path.trim_start_matches('/'));
        let file = file.and_then(|file| krmwasm_disk::check_path(file).ok());
        let item = index.find(&placed.finding, file.as_deref(), &mut namesakes);
        placed.location = match item.and_then(|item| item.origin.as_ref()) {
            Some(origin) => Some(Location::in_package(&origin.file)),
            None => file.map(|file| Location::in_package(&paths::join(package, &file))),
        };
        placed.item = item.map(|item| (item.key, item.source.clone()));
        if let Some(item) = item {
            let is_secret =
                *examined.entry(item.key).or_insert_with(|| !Secrets::of(item.root()).is_empty());
            if let Some(field) = placed.finding.field.as_mut().filter(|_| is_secret) {
                (field.current, field.proposed) = (None, None);
            }
        }
    }
}

/// Keeps each finding's item as it is now, which no file shows and a later step may change.
pub fn keep_as_seen(findings: &mut [PlacedFinding], items: &[Item]) {
    let keys = findings.iter().filter_map(|placed| Some((placed.item.as_ref()?.0, None)));
    let mut copies: HashMap<_, _> = keys.collect();
    for item in items {
        copies.entry(item.key).and_modify(|copy| *copy = Some(Arc::new(item.document.clone())));
    }
    for placed in findings {
        placed.seen = placed.item.as_ref().and_then(|item| copies.get(&item.0)?.clone());
    }
}

/// Nobody wrote the resource that carries an inline config, so a finding about it is put at the step.
pub fn match_inline_config(findings: &mut [PlacedFinding], step: &Step) {
    if !matches!(step.config, ConfigSource::Inline(_)) {
        return;
    }
    for placed in findings.iter_mut().filter(|placed| placed.item.is_none()) {
        let Finding { resource, field, .. } = &placed.finding;
        if resource.as_ref().is_some_and(|resource| resource.name == INLINE_NAME) {
            let key = field.as_ref().and_then(|field| field.path.strip_prefix("data"));
            let key = key.unwrap_or_default();
            placed.setting = Some(match (&step.declared_at, key.trim_start_matches('.')) {
                (Some(_), _) => format!("configMap{key}"),
                (None, "") => "the KEY=VALUE arguments".into(),
                (None, key) => format!("the argument {key}"),
            });
            placed.location.clone_from(&step.declared_at);
        }
    }
}

/// A path is from the step's package, or from the item's own, as its annotation has it.
#[derive(Default)]
struct Index<'a> {
    by_place: HashMap<(&'a str, usize), &'a Item>,
    /// By path, name and namespace. An item is listed without path and namespace too, since
    /// functions leave them out.
    by_name: HashMap<[&'a str; 3], Vec<&'a Item>>,
}

impl<'a> Index<'a> {
    fn of(items: &'a [Item], package: &str) -> Self {
        let mut index = Self::default();
        for item in items {
            let name = Identity::name_of(item.root());
            let namespace = item.root().text_at(["metadata", "namespace"]).unwrap_or_default();
            let mut keys = vec![["", name, namespace], ["", name, ""]];
            if let Some(origin) = &item.origin {
                let path = paths::relative(&origin.file, package).unwrap_or(&origin.file);
                index.by_place.entry((path, origin.index.unwrap_or(0))).or_insert(item);
                keys.extend([[path, name, namespace], [origin.path(), name, namespace]]);
            }
            keys.dedup();
            keys.into_iter().for_each(|key| index.by_name.entry(key).or_default().push(item));
        }
        index
    }

    /// Subpackages can hold resources alike in path and name. Of those, a finding is about one that
    /// has its field's value, and a repeated finding is about the next such one.
    fn find(
        &self,
        finding: &Finding,
        file: Option<&str>,
        namesakes: &mut HashMap<String, VecDeque<&'a Item>>,
    ) -> Option<&'a Item> {
        let place = file.zip(finding.file.as_ref().map(|file| file.index));
        let placed = place.and_then(|place| HashMap::get(&self.by_place, &place).copied());
        let Some(reference) = &finding.resource else { return placed };
        let fits = |item: &&Item| is_named(item, reference);
        let (name, namespace) = (reference.name.as_str(), reference.namespace.as_str());
        let named = |path| self.by_name.get(&[path, name, namespace]);
        let listed = file.and_then(named).or_else(|| named("")).map_or(&[][..], Vec::as_slice);
        let candidates = || listed.iter().copied().filter(fits);
        if listed.len() > 1 && candidates().nth(1).is_some() {
            let queue = namesakes.entry(finding.to_value().to_string()).or_insert_with(|| {
                let mut found: Vec<_> = candidates().filter(|item| agrees(item, finding)).collect();
                found.sort_by_key(|item| placed.is_none_or(|placed| placed.key != item.key));
                found.into()
            });
            if let Some(item) = queue.pop_front() {
                queue.push_back(item);
                return Some(item);
            }
        }
        let anywhere = || named("")?.iter().copied().find(fits);
        placed.filter(fits).or_else(|| candidates().next()).or_else(anywhere)
    }
}

/// Whether the item has the index and the value that the finding gives.
fn agrees(item: &Item, Finding { file, field, .. }: &Finding) -> bool {
    let index = item.origin.as_ref().and_then(|origin| origin.index).unwrap_or(0);
    let current = field.as_ref().and_then(|field| Some((&field.path, field.current.as_ref()?)));
    file.as_ref().is_none_or(|file| file.index == index)
        && current.is_none_or(|(path, value)| {
            Fields::of(item.root()).get(path).is_some_and(|node| node.to_value() == *value)
        })
}

fn is_named(item: &Item, reference: &ResourceRef) -> bool {
    let fields: [(&[&str], _); 3] = [
        (&["kind"], &reference.kind),
        (&["metadata", "namespace"], &reference.namespace),
        (&["apiVersion"], &reference.api_version),
    ];
    (reference.name.is_empty() || reference.name == Identity::name_of(item.root()))
        && fields
            .into_iter()
            .all(|(path, wanted)| wanted.is_empty() || item.root().text_at(path) == Some(wanted))
}
