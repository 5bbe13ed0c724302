//! v0.1 and v0.2: whatever is not known to be cluster-scoped gets the namespace.

use std::collections::HashSet;

use krmwasm_function_common::field_spec::FieldSpec;
use krmwasm_function_common::scope::Scopes;
use krmwasm_sdk::prelude::*;

use crate::mover::{Mover, is_binding, is_namespace};

pub fn run(
    mover: &mut Mover<'_>,
    items: &mut Resources,
    additional: &[FieldSpec],
    knows_accounts_by_name: bool,
) -> Result<()> {
    let scopes = Scopes::of(items);
    for (index, item) in items.iter_mut().enumerate() {
        if is_namespace(item) || scopes.is_namespaced(item) != Some(false) {
            mover.take(index, item)?;
        }
    }
    mover.follow(items, |_| true)?;

    let mut accounts = HashSet::from(["default".to_owned()]);
    if knows_accounts_by_name {
        accounts.extend(items.of_kind("", "ServiceAccount").map(|account| account.name().into()));
    }
    let is_own_account = |subject: Node<'_>| {
        subject.text_at(["kind"]) == Some("ServiceAccount")
            && subject.text_at(["name"]).is_some_and(|name| accounts.contains(name))
    };
    let knows_conversion_webhooks = sandbox::version() >= Some((0, 1, 4));
    for item in items.iter_mut() {
        let has_subjects = is_binding(item);
        if knows_conversion_webhooks || item.kind() != "CustomResourceDefinition" {
            mover.redirect(item, |reference| !has_subjects || is_own_account(reference))?;
        }
        for spec in additional {
            spec.visit(item, &mut |field| mover.set(field))?;
        }
    }
    Ok(())
}
