//! Points the references that mean the output at its present name.

use std::collections::{BTreeSet, HashSet};

use krmwasm_function_common::references::{self, Lookup, Mention, Moves};
use krmwasm_sdk::prelude::*;

use crate::name::Name;
use crate::output::Output;

/// `stems` are the names, without a hash, that the output at `index` has had. Returns how many
/// fields changed.
pub fn follow(
    items: &mut Resources,
    index: usize,
    stems: &BTreeSet<String>,
    output: &Output<'_>,
    report: &mut Report,
) -> Result<usize> {
    // A reference may bear the hash of an output that was never committed.
    let is_own_name = |name: &str| {
        let as_suffixed = Name::parse(name, output.base_name, &|_| true);
        stems.contains(name) || stems.contains(&as_suffixed.without_hash())
    };
    let kind = output.content.kind;
    let mentioned = references::mentions(items, kind).into_iter().map(|mention| mention.name);
    let mut moves = Moves::default();
    let mut names: BTreeSet<_> =
        mentioned.filter(|name| is_own_name(name)).map(str::to_owned).collect();
    for name in &names {
        moves.alias(index, items[index].namespace(), name);
        moves.alias(index, output.namespace, name);
    }
    let followed = moves.follow(items, &|item| !(item.is("", kind) && item.is_local_config()))?;

    names.remove(items[index].name());
    if output.namespace.is_none() && !names.is_empty() {
        warn_of_dangling(items, kind, &names, report);
    }
    Ok(followed)
}

/// Only a later step could bring these referrers and the output into one namespace.
fn warn_of_dangling(items: &Resources, kind: &str, names: &BTreeSet<String>, report: &mut Report) {
    let present: HashSet<_> =
        items.of_kind("", kind).map(|item| (item.namespace(), item.name())).collect();
    for Mention { referrer, lookup, name } in references::mentions(items, kind) {
        let is_answered = present.contains(&(referrer.namespace(), name));
        if lookup == Lookup::Beside && names.contains(name) && !is_answered {
            let cause = "since the generated one is not in its namespace";
            let way_out = "set the namespace in an earlier step, or give the generator one";
            let message =
                format_args!("its reference to the {kind} {name} stays, {cause}; {way_out}");
            report.warning(referrer, message);
        }
    }
}
