//! Strategic merge: mappings merge by key, and lists as their schema says.

use std::collections::HashSet;

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, Kind};

use crate::directive::{self, Action, DELETE_FROM, RETAIN_KEYS, SET_ORDER};
use crate::fault::{Fault, Outcome};
use crate::rules::Rules;
use crate::{kustomize, list, unkeyed};

/// Merges `patch`, which is no deletion, into `own`.
pub fn value(mut own: NodeMut<'_>, patch: Node<'_>, rules: &Rules<'_>) -> Outcome {
    let present = own.as_node();
    let starts_afresh = present.is_null();
    if rules.takes_as_written(patch) {
        kustomize::check_unkeyed(patch)?;
        own.copy_from(patch);
        return Ok(());
    } else if !starts_afresh && Action::of(patch)? == Action::Replace {
        let mut replacement = Document::default();
        value(replacement.root_mut(), patch, rules)?;
        own.copy_from(replacement.root());
        return Ok(());
    }
    if !starts_afresh && present.kind() != patch.kind() {
        let (path, has, gives) = (present.path(), present.type_name(), patch.type_name());
        let place = if path.segments().is_empty() { "a resource".into() } else { path.to_string() };
        let message = format!("{place} is {has}, but the patch gives {gives}");
        return Err(Fault::at(patch, message));
    }
    rules.check_shape(patch).map_err(|why| Fault::at(patch, why))?;
    match (patch.kind(), rules.keys()) {
        (Kind::Scalar, _) if patch.as_str().is_none() && rules.keeps_quotes(present) => {
            own.set(patch.text());
        }
        (Kind::Scalar, _) => rules.write(own, patch).map_err(|why| Fault::at(patch, why))?,
        (Kind::Mapping, _) => {
            if starts_afresh {
                // The copy brings the patch's comments, and the merge then takes out its orders.
                own.copy_from(patch);
                own.retain_keys(|key| !rules.obeys(key));
            }
            mapping(own, patch, rules, starts_afresh)?;
        }
        (Kind::Sequence, Some(keys))
            if rules.is_kustomize() && kustomize::deletes_all(present, patch, &keys) =>
        {
            own.retain(|_| false);
        }
        (Kind::Sequence, Some(keys)) => {
            if starts_afresh {
                own.set(json!([]));
            }
            list::merge(own, patch, &keys, &rules.below(0))?;
        }
        (Kind::Sequence, None) => {
            let replacement = unkeyed::replacement(patch)?;
            rules.write(own, replacement.root()).map_err(|why| Fault::at(patch, why))?;
        }
    }
    Ok(())
}

fn mapping(mut own: NodeMut<'_>, patch: Node<'_>, rules: &Rules<'_>, is_copy: bool) -> Outcome {
    for (key, change) in patch.entries().filter(|(key, _)| !rules.obeys(key)) {
        let rules = &rules.below(key);
        if !rules.takes_as_written(change) && Action::of(change)? == Action::Delete {
            own.remove(key);
            continue;
        }
        let mut field = own.make([key]).map_err(Fault::about(change))?;
        if is_copy && change.text().is_none() {
            field.set(Value::Null);
        }
        let is_absent = rules.is_kustomize() && !is_copy && field.as_node().is_null();
        match (is_absent && change.is_sequence()).then(|| rules.keys()).flatten() {
            Some(keys) if kustomize::is_new_without_keys(change, &keys)? => {
                field.copy_from(change);
            }
            _ => value(field, change, rules)?,
        }
    }
    for (key, directive) in patch.entries().filter(|(key, _)| rules.obeys(key)) {
        let texts = || Ok(directive::listed(directive)?.map(Node::text).collect::<HashSet<_>>());
        if key == RETAIN_KEYS {
            let kept = texts()?;
            own.retain(|value| kept.contains(&value.key()));
        } else if let Some(mut list) = key.strip_prefix(DELETE_FROM).and_then(|key| own.at([key])) {
            let unwanted = texts()?;
            list.retain(|item| item.text().is_none() || !unwanted.contains(&item.text()));
        } else if let Some(key) = key.strip_prefix(SET_ORDER)
            && let Some(list) = own.at([key])
        {
            list::set_order(list, directive, &rules.below(key).keys().unwrap_or_default())?;
        }
    }
    Ok(())
}
