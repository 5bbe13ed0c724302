//! Two resources with one identity.

use std::collections::HashMap;

use krmwasm_model::Finding;

use super::builder::{Builder, Log};
use super::{identity, trail};
use crate::error::{Error, Location, Result};
use crate::package::Item;

pub fn check<'a>(
    items: impl Iterator<Item = &'a Item>,
    builder: &Builder<'_>,
    log: &Log,
) -> Result<()> {
    let mut seen = HashMap::new();
    for item in items {
        if let Some(first) = seen.insert(identity::effective(item.root()), item) {
            return Err(describe(&item.label(), [Some(first), Some(item)], builder, log));
        }
    }
    Ok(())
}

/// The built-in finds those that its own earlier work has made alike, and names their positions.
pub fn from_finding(
    finding: &Finding,
    items: &[Item],
    builder: &Builder<'_>,
    log: &Log,
) -> Option<Error> {
    let (first, second) = finding.tags.get("twins")?.split_once(',')?;
    let twins = [first, second].map(|position| items.get(position.parse::<usize>().ok()?));
    Some(describe(&finding.message, twins, builder, log))
}

fn describe(label: &str, twins: [Option<&Item>; 2], builder: &Builder<'_>, log: &Log) -> Error {
    let Builder { tree, plan, .. } = builder;
    let [first, mut second] = twins.map(|item| {
        let trail = log.trails.iter().find(|own| item.is_some_and(|item| item.key == own.0));
        trail.into_iter().flat_map(|own| own.1.entries()).collect::<Vec<&Location>>()
    });
    // The entries of the layer in which their ways part.
    let shared = first.iter().rev().zip(second.iter().rev()).take_while(|(a, b)| a == b).count();
    let parting = |entries: &[&Location]| entries.len().saturating_sub(shared + 1);
    let source = |item: Option<&Item>, entries: &[&Location]| {
        let through =
            entries.get(parting(entries)).map(|at| format!(", through {}", tree.describe(at)));
        match item.and_then(|item| item.source.as_ref()) {
            Some(source) => {
                let file = plan.files.iter().find(|file| file.path == source.file);
                let read =
                    file.zip(source.index).and_then(|(file, index)| file.documents.get(index));
                let position = read.and_then(|own| own.root().position());
                tree.describe(&Location { position, ..Location::in_package(&source.file) })
                    + &through.unwrap_or_default()
            }
            None => "a generator or function".into(),
        }
    };
    let (one, other) = (source(twins[0], &first), source(twins[1], &second));
    let way_out =
        "remove or rename one, or list one under `patches` if it is meant to change the other";
    let message = format!(
        "there are two of {label}; {way_out}\none is from {one}\nthe other is from {other}"
    );
    let is_changed = twins.iter().flatten().any(|item| item.changed_by.is_some());
    let message = message
        + if is_changed {
            "\na `namespace`, patch or function may have made them alike"
        } else {
            ""
        };
    second.drain(..parting(&second));
    trail::explain(second, Error::new(message), tree)
}
