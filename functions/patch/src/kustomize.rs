//! Where kustomize's merge has results of its own. Those that lose data are faults.

use std::collections::{HashMap, HashSet};

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId};

use crate::directive::{Action, PATCH};
use crate::fault::{Fault, Outcome};
use crate::list::Keys;
use crate::merge;
use crate::rules::Rules;

/// Whether kustomize takes the list `patch` as it is written, in a mapping that the resource has
/// and that lacks it.
pub fn is_new_without_keys(patch: Node<'_>, keys: &Keys) -> Outcome<bool> {
    let has_key = |item: &Node<'_>| keys.first(*item).is_some();
    match (patch.items().find(|item| !has_key(item)), patch.items().any(|item| has_key(&item))) {
        (Some(item), true) if item.get(PATCH).is_some() => {
            let message = "the resource has no such list, so kustomize would drop the other items in silence; remove this one";
            Err(Fault::at(item, message))
        }
        (keyless, has_keyed) => Ok(keyless.is_some() && !has_keyed),
    }
}

/// Whether `patch` deletes every item of `list`, though by other fields than the merge key. kustomize
/// empties a list for any such patch.
pub fn deletes_all(list: Node<'_>, patch: Node<'_>, keys: &Keys) -> bool {
    let is_order =
        |item: Node<'_>| item.text_at([PATCH]) == Some("delete") && keys.first(item).is_none();
    let names = |order: Node<'_>, item: Node<'_>| {
        order.entries().all(|(key, value)| key == PATCH || item.get(key) == Some(value))
    };
    patch.items().len() > 0
        && patch.items().all(is_order)
        && list.items().all(|item| patch.items().any(|order| names(order, item)))
}

/// The `changes` to a list that kustomize acts on. It passes over some in silence, which is a fault
/// unless they would add nothing.
pub fn heeded<'a>(
    list: Node<'a>,
    changes: Vec<Node<'a>>,
    keys: &'a Keys,
    rules: &Rules<'_>,
) -> Outcome<Vec<Node<'a>>> {
    let mut by_first_key = HashMap::<_, Vec<_>>::new();
    list.items().for_each(|item| by_first_key.entry(keys.first(item)).or_default().push(item));
    let (mut heeded, mut earlier) = (Vec::new(), HashMap::new());
    // Of two new variables kustomize takes the last, as Kubernetes does.
    let is_new_env = |change: &&Node<'_>| {
        by_first_key.is_empty() && change.parent().and_then(Node::key) == Some("env")
    };
    let lasts: HashMap<_, _> =
        changes.iter().filter(is_new_env).map(|own| (keys.first(*own), *own)).collect();
    for change in changes {
        if keys.first(change).is_none() {
            let key = keys
                .first_name()
                .map_or("is no plain value".into(), |key| format!("has no `{key}`"));
            return Err(Fault::at(
                change,
                format_args!(
                    "this item {key}, so kustomize would drop the list's others in silence; correct it"
                ),
            ));
        }
        let change = lasts.get(&keys.first(change)).copied().unwrap_or(change);
        let (action, written) = (Action::of(change)?, keys.written(change));
        let similar = by_first_key.get(&keys.first(change)).map_or(&[][..], Vec::as_slice);
        let (same, others): (Vec<Node<'_>>, Vec<_>) =
            similar.iter().partition(|item| keys.written(**item) == written);
        let is_vague = |item: &Node<'_>| {
            keys.written(*item).iter().zip(&written).any(|(a, b)| a.is_some() != b.is_some())
        };
        let (unheard, cause) = match (earlier.get(&written), &same[..]) {
            (Some(&first), _) => (first, "the patch has this item twice; join the two"),
            (_, []) if let Some(item) = others.into_iter().find(is_vague) => (
                item,
                "only one of it and the resource's item has every key, such as `protocol`; give both the same keys",
            ),
            (_, &[_, .., last]) if action != Action::Delete => {
                (last, "the resource has this item twice; remove one")
            }
            (_, &[item]) if action == Action::Replace => (
                item,
                "`$patch: replace` does not work on one item; set its unwanted fields to null",
            ),
            _ => {
                earlier.insert(written, change);
                heeded.push(change);
                continue;
            }
        };
        let mut changed = Document::from_node(unheard);
        if unheard != change && action == Action::Delete {
            let message = format_args!("as in kustomize, this deletes nothing: {cause}");
            rules.warnings.borrow_mut().push(Fault::at(change, message));
        } else if unheard != change {
            merge::value(changed.root_mut(), change, rules)?;
            keys.drop_defaults(unheard, changed.root_mut());
            if changed.root() != unheard {
                let message = format_args!("kustomize would ignore this item in silence: {cause}");
                return Err(Fault::at(change, message));
            }
        }
        heeded.extend((!same.is_empty() && !earlier.contains_key(&written)).then_some(change));
    }
    Ok(heeded)
}

/// The `named` items come first. If some item `has_second_key`, only the new ones among them do.
pub fn order(named: &[usize], old_count: usize, has_second_key: bool) -> Vec<usize> {
    let first = named.iter().copied().filter(|at| !has_second_key || *at >= old_count);
    let mut seen = HashSet::new();
    first.chain(0..old_count).filter(|at| seen.insert(*at)).collect()
}

/// A list without a merge key is taken as it is written, directives too.
pub fn check_unkeyed(patch: Node<'_>) -> Outcome {
    let deletes = |order: &Node<'_>| order.text() == Some("delete");
    match patch.items().filter_map(|item| item.get(PATCH)).find(deletes) {
        Some(order) => Err(Fault::at(
            order,
            "no schema gives this list a merge key, so kustomize would replace all of it in silence; \
             write the whole list, use a JSON patch, or name a schema under `openapi`",
        )),
        None => Ok(()),
    }
}

/// What any merge does to all of a resource: it drops each key with nothing after it, and of a
/// list's items with one key it keeps the last, in the place of the first.
pub fn tidy(document: &mut Document, id: NodeId, rules: &Rules<'_>) -> Result<(), String> {
    let is_blank = |value: Node<'_>| value.is_null() && value.text() == Some("");
    if document.node(id).entries().any(|entry| is_blank(entry.1)) {
        document.node_mut(id).retain(|value| !is_blank(value));
    }
    let node = document.node(id);
    let collections = node.entries().filter(|entry| entry.1.text().is_none());
    let mut below: Vec<_> =
        collections.map(|(key, value)| (value.id(), rules.below(key))).collect();
    if node.is_sequence()
        && let Some(keys) = rules.keys()
    {
        drop_twins(document, id, &keys)?;
        let rules = rules.below(0);
        below.extend(document.node(id).items().map(|item| (item.id(), rules.clone())));
    }
    below.into_iter().try_for_each(|(id, rules)| tidy(document, id, &rules))
}

fn drop_twins(document: &mut Document, id: NodeId, keys: &Keys) -> Result<(), String> {
    let list = document.node(id);
    let (mut firsts, mut later, mut moves) = (HashMap::new(), HashSet::new(), Vec::new());
    let dropped = |item: Node<'_>, other: Node<'_>, cause: &str| {
        format!("kustomize would drop {} in silence, since {} {cause}", item.path(), other.path())
    };
    let (keyless, mut latest) =
        (list.items().find(|item| keys.first(*item).is_none()), HashMap::new());
    for item in list.items().filter(|item| keys.first(*item).is_some()) {
        if let Some(keyless) = keyless {
            return Err(dropped(item, keyless, "has no merge key; give it one, or remove it"));
        } else if let Some(earlier) = latest.insert(keys.first(item), item)
            && keys.has_second(earlier)
            && !keys.has_second(item)
        {
            return Err(dropped(earlier, item, "lacks a key such as `protocol`; add that"));
        }
        let first = *firsts.entry(keys.written(item)).or_insert(item);
        if first.id() == item.id() {
            continue;
        } else if first != item && list.key() != Some("env") {
            // Of two variables the last counts anyway.
            return Err(dropped(first, item, "has the same key; remove or rename one"));
        }
        later.insert(item.id());
        moves.push((first.id(), Document::from_node(item)));
    }
    for (first, value) in moves {
        document.node_mut(first).copy_from(value.root());
    }
    if !later.is_empty() {
        document.node_mut(id).retain(|item| !later.contains(&item.id()));
    }
    Ok(())
}
