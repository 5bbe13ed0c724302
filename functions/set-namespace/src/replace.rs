//! v0.3 and later: old namespaces are replaced, and local config is left alone.

use std::collections::BTreeSet;

use krmwasm_function_common::scope::Scopes;
use krmwasm_sdk::prelude::*;

use crate::mover::{Mover, is_binding, is_namespace, outward_fields};

/// kpt's record of what a resource was in the package that it came from: `GROUP|KIND|NAMESPACE|NAME`.
const UPSTREAM_IDENTIFIER: &str = "internal.kpt.dev/upstream-identifier";
/// The namespace in that record of a resource that has none.
const CLUSTER_SCOPED: &str = "~C";

/// Which namespaces are replaced.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    All,
    /// All but that of a resource which was cluster-scoped upstream.
    Inherited,
    /// The one that a resource is in, or was in upstream.
    Matching(&'a str),
    /// The one with this name, and only where it is spelled out.
    Written(&'a str),
}

impl Choice<'_> {
    fn takes(self, written: Option<&str>, upstream: Option<&str>) -> bool {
        match self {
            Self::All => true,
            Self::Written(old) => written == Some(old),
            _ if upstream == Some(CLUSTER_SCOPED) => false,
            Self::Inherited => true,
            Self::Matching(old) => written.unwrap_or("default") == old || upstream == Some(old),
        }
    }
}

fn is_deployed(item: &Resource) -> bool {
    !item.is_local_config()
}

pub fn run(mover: &mut Mover<'_>, items: &mut Resources, choice: Choice<'_>) -> Result<()> {
    let scopes = Scopes::of(items);
    let (mut left, mut referrers) = (BTreeSet::new(), Vec::new());
    for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| is_deployed(item)) {
        let upstream = |part| item.annotation(UPSTREAM_IDENTIFIER)?.split('|').nth(part);
        let is_namespace = is_namespace(item);
        let (old, upstream) = match is_namespace {
            true => (Some(item.name()), upstream(3)),
            false => (item.namespace(), upstream(2)),
        };
        let can_move = || {
            is_namespace
                || matches!(choice, Choice::Written(_))
                || scopes.is_namespaced(item).unwrap_or(old.is_some())
        };
        if old != Some(mover.to) && choice.takes(old, upstream) && can_move() {
            let old = old.unwrap_or("default");
            if !left.contains(old) {
                left.insert(old.to_owned());
            }
            mover.take(index, item)?;
        }
        referrers.extend(outward_fields(item).map(|_| index));
    }
    mover.follow(items, is_deployed)?;

    for index in referrers {
        let item = &mut items[index];
        let has_subjects = is_binding(item);
        // A RoleBinding often lets in an account from a namespace that is not the package's.
        let only_left =
            matches!(choice, Choice::All | Choice::Inherited) && item.kind() == "RoleBinding";
        mover.redirect(item, |reference| match reference.text_at(["namespace"]) {
            Some(old) if only_left => left.contains(old),
            None if has_subjects || reference.get("name").is_none() => false,
            old => choice.takes(old, None),
        })?;
    }
    Ok(())
}

/// The namespace that v0.3 replaces: the matcher, the one Namespace, or the only one in use.
pub fn only_namespace(items: &mut Resources, matcher: Option<&str>) -> Result<String> {
    let reads_role_bindings = sandbox::version() >= Some((0, 3, 3));
    let (mut declared, mut used) = (Vec::new(), BTreeSet::new());
    for item in items.iter_mut().filter(|item| is_deployed(item)) {
        if is_namespace(item) && !item.name().is_empty() {
            declared.push(item.name().to_owned());
        }
        used.extend(item.namespace().map(str::to_owned));
        let is_read = reads_role_bindings || item.kind() != "RoleBinding";
        if let Some(fields) = outward_fields(item).filter(|_| is_read) {
            fields.visit(item, &mut |reference| {
                let namespace = reference.node().and_then(|node| node.text_at(["namespace"]));
                used.extend(namespace.filter(|name| !name.is_empty()).map(str::to_owned));
                Ok(())
            })?;
        }
    }
    let used = Vec::from_iter(used);
    let fault = match (matcher, &declared[..], &used[..]) {
        (Some(old), [], _) => return Ok(old.to_owned()),
        (None, [old], _) | (None, [], [old]) => return Ok(old.clone()),
        (Some(_), ..) => "takes no `namespaceMatcher` beside a Namespace; remove one".to_owned(),
        (None, [], []) => "found no namespace to replace; give the resources one".to_owned(),
        (None, [], _) => format!("found the namespaces {used:?}; pick one with `namespaceMatcher`"),
        (None, ..) => format!("found the Namespaces {declared:?}; select only one"),
    };
    bail!("set-namespace:v0.3 {fault}, or use v0.4")
}
