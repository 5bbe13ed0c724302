//! Lists whose items are told apart by key, or are scalars.

use std::collections::{HashMap, HashSet};

use krmwasm_sdk::Schema;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, Segment};

use crate::directive::{self, Action};
use crate::fault::{Fault, Outcome};
use crate::rules::Rules;
use crate::{kustomize, merge};

/// The fields that identify an item, each with its default. A scalar is its own key.
#[derive(Default)]
pub struct Keys(Vec<(String, Option<String>)>);

impl Keys {
    pub fn of(list: &Schema<'_>) -> Self {
        let default = |key: &str| match list
            .at([Segment::from(0), key.into()])
            .as_ref()
            .and_then(|own| own.keyword("default"))
        {
            Some(Value::String(text)) => Some(text.clone()),
            Some(other) => Some(other.to_string()),
            // Kubernetes leaves defaults out of its v2 schemas.
            None => (key == "protocol").then(|| "TCP".into()),
        };
        let names = list.merge_keys().unwrap_or_default();
        Self(names.into_iter().map(|key| (key.to_owned(), default(key))).collect())
    }

    fn values<'a>(&'a self, item: Node<'a>) -> impl Iterator<Item = Option<&'a str>> {
        let own = self.0.is_empty().then(|| item.text());
        self.0
            .iter()
            .map(move |(key, default)| item.text_at([key]).or(default.as_deref()))
            .chain(own)
    }

    /// The keys that `item` spells out.
    pub fn written<'a>(&self, item: Node<'a>) -> Vec<Option<&'a str>> {
        let own = self.0.is_empty().then(|| item.text());
        self.0.iter().map(|(key, _)| item.text_at([key])).chain(own).collect()
    }

    pub fn first<'a>(&self, item: Node<'a>) -> Option<&'a str> {
        self.0.first().map_or(item.text(), |(key, _)| item.text_at([key]))
    }

    pub fn first_name(&self) -> Option<&str> {
        Some(&self.0.first()?.0)
    }

    pub fn has_second(&self, item: Node<'_>) -> bool {
        self.0.iter().skip(1).any(|(key, _)| item.text_at([key]).is_some())
    }

    /// Takes from `copy` each key that `item` leaves to its default, if it has just that value.
    pub fn drop_defaults(&self, item: Node<'_>, mut copy: NodeMut<'_>) {
        for (key, default) in self.0.iter().filter(|(key, _)| item.get(key).is_none()) {
            if copy.as_node().text_at([key]) == default.as_deref() {
                copy.remove(key);
            }
        }
    }

    /// Whether `item` has every key that `patch` spells out.
    fn allow(&self, item: Node<'_>, patch: Node<'_>) -> bool {
        let mut keys = self.0.iter().zip(self.values(item));
        keys.all(|((key, _), own)| patch.text_at([key]).is_none_or(|given| Some(given) == own))
    }
}

/// Finds a list's items by their keys.
struct Index<'a> {
    keys: &'a Keys,
    items: Vec<Node<'a>>,
    by_all_keys: HashMap<Vec<Option<&'a str>>, Vec<usize>>,
    by_first_key: HashMap<Option<&'a str>, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(list: Node<'a>, keys: &'a Keys) -> Self {
        let (by_all_keys, by_first_key) = Default::default();
        let mut index = Self { keys, items: Vec::new(), by_all_keys, by_first_key };
        for item in list.items() {
            index.add(item);
        }
        index
    }

    fn add(&mut self, item: Node<'a>) -> usize {
        let (at, values) = (self.items.len(), Vec::from_iter(self.keys.values(item)));
        self.by_first_key.entry(values[0]).or_default().push(at);
        self.by_all_keys.entry(values).or_default().push(at);
        self.items.push(item);
        at
    }

    /// The item that `patch` names, and its twins. A patch may leave out the keys after the first.
    fn find(&self, patch: Node<'a>) -> Outcome<&[usize]> {
        let values = Vec::from_iter(self.keys.values(patch));
        let is_keyed = self.keys.0.iter().any(|(key, _)| patch.text_at([key]).is_some());
        match self.keys.0.first() {
            Some((key, _)) if !is_keyed => {
                Err(Fault::at(patch, format_args!("this item needs its merge key `{key}`")))
            }
            None if values[0].is_none() => {
                Err(Fault::at(patch, "the schema gives this list no merge key; replace it whole"))
            }
            _ => {
                let twins = self.by_all_keys.get(&values).or_else(|| {
                    let mut similar = self.by_first_key.get(&values[0])?.iter();
                    let at = similar.find(|at| self.keys.allow(self.items[**at], patch))?;
                    self.by_all_keys.get(&Vec::from_iter(self.keys.values(self.items[*at])))
                });
                Ok(twins.map_or(&[], Vec::as_slice))
            }
        }
    }
}

pub fn merge(mut own: NodeMut<'_>, patch: Node<'_>, keys: &Keys, rules: &Rules<'_>) -> Outcome {
    let before = Document::from_node(own.as_node());
    let mut index = Index::of(before.root(), keys);
    let old_count = index.items.len();
    let (mut named, mut changes) = (Vec::new(), HashMap::<usize, Vec<Node<'_>>>::new());
    // Twins share their fate, which is kept under the first. Of two variables the last counts.
    let (mut first_twins, mut deleted) = (HashMap::new(), HashSet::new());
    let is_data = |item: &Node<'_>| !directive::is_about_list(*item) && !item.is_null();
    let mut wanted: Vec<_> = patch.items().filter(is_data).collect();
    if rules.is_kustomize() {
        if let Some(null) = patch.items().find(|item| item.is_null() && !index.items.is_empty()) {
            let message =
                "at this empty item, kustomize would drop the list's others in silence; remove it";
            return Err(Fault::at(null, message));
        }
        wanted = kustomize::heeded(before.root(), wanted, keys, rules)?;
    }
    for change in wanted {
        let first = index.find(change)?.first().copied().unwrap_or_else(|| index.add(change));
        if !first_twins.contains_key(&first) {
            first_twins.extend(index.find(change)?.iter().map(|twin| (*twin, first)));
        }
        if Action::of(change)? == Action::Delete {
            deleted.insert(first);
            changes.remove(&first);
        } else {
            named.push(first);
            changes.entry(first).or_default().push(change);
        }
    }
    own.retain(|_| false);
    let order = match rules.is_kustomize() {
        true => {
            let mut items = before.root().items().chain(patch.items());
            kustomize::order(&named, old_count, items.any(|item| keys.has_second(item)))
        }
        false => order(&named, old_count),
    };
    for at in order {
        let first = first_twins.get(&at).copied().unwrap_or(at);
        let is_old = at < old_count && !deleted.contains(&first);
        let changes = changes.get(&first).map_or(&[][..], Vec::as_slice);
        if !is_old && (changes.is_empty() || at != first) {
            continue;
        }
        let position = own.as_node().items().len();
        append(&mut own, index.items[at], is_old)?;
        for &change in changes {
            merge::value(own.make([position]).map_err(Fault::about(change))?, change, rules)?;
        }
    }
    Ok(())
}

pub fn set_order(mut own: NodeMut<'_>, directive: Node<'_>, keys: &Keys) -> Outcome {
    let before = Document::from_node(own.as_node());
    let index = Index::of(before.root(), keys);
    let first = |item| index.find(item).map(|twins| twins.first().copied()).transpose();
    let named = directive::listed(directive)?.filter_map(first);
    let named = named.collect::<Outcome<Vec<_>>>()?;
    if before.root().is_sequence() {
        own.retain(|_| false);
    }
    let order = order(&named, index.items.len());
    order.into_iter().try_for_each(|at| append(&mut own, index.items[at], true))
}

/// Adds an item under the comment that is above `model`, and with its value or a null.
fn append(list: &mut NodeMut<'_>, model: Node<'_>, with_value: bool) -> Outcome {
    let mut item = list.insert(usize::MAX).map_err(Fault::about(model))?;
    item.set_head_comment(model.head_comment().as_deref());
    if with_value {
        item.copy_from(model);
    }
    Ok(())
}

/// Kubernetes' order: the `named` items as the patch has them, and each other old item before the
/// first named one that it used to precede. Positions from `old_count` on are new items.
fn order(named: &[usize], old_count: usize) -> Vec<usize> {
    let mut pending: HashSet<usize> = named.iter().copied().collect();
    let others: Vec<usize> = (0..old_count).filter(|at| !pending.contains(at)).collect();
    let (mut others, mut order) = (others.into_iter().peekable(), Vec::new());
    for &at in named.iter().filter(|at| pending.remove(at)) {
        order.extend(std::iter::from_fn(|| others.next_if(|other| at < old_count && *other < at)));
        order.push(at);
    }
    order.extend(others);
    order
}
