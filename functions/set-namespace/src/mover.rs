//! The edits that every version makes.

use krmwasm_function_common::depends_on::Moves;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Place, Target, existing};

pub struct Mover<'a> {
    pub to: &'a str,
    /// How many fields have changed.
    pub changed: usize,
    moves: Moves,
}

impl<'a> Mover<'a> {
    pub fn new(to: &'a str, items: &[Resource]) -> Self {
        Self { to, changed: 0, moves: Moves::among(items) }
    }

    pub fn move_resource(&mut self, item: &mut Resource) -> Result<()> {
        self.moves.record(item, Some(self.to), item.name());
        self.changed += usize::from(item.set(["metadata", "namespace"], self.to)?);
        Ok(())
    }

    pub fn rename_namespace(&mut self, item: &mut Resource) -> Result<()> {
        self.moves.record(item, None, self.to);
        self.changed += usize::from(item.set(["metadata", "name"], self.to)?);
        Ok(())
    }

    pub fn set(&mut self, mut field: Place<'_>) -> Result<()> {
        self.changed += usize::from(field.set(self.to)?);
        Ok(())
    }

    /// Sets the `namespace` in each of the item's [`references`] that `moves` accepts.
    pub fn move_references(
        &mut self,
        item: &mut Resource,
        mut moves: impl FnMut(Node<'_>) -> bool,
    ) -> Result<()> {
        let Some(target) = references(item) else { return Ok(()) };
        target.visit(item, &mut |mut reference| {
            if reference.node().is_some_and(&mut moves) {
                self.changed += usize::from(reference.set_entry("namespace", self.to)?);
            }
            Ok(())
        })
    }

    pub fn update_depends_on<'r>(
        &mut self,
        items: impl IntoIterator<Item = &'r mut Resource>,
    ) -> Result<()> {
        self.changed += self.moves.follow(items)?;
        Ok(())
    }
}

pub fn is_namespace(item: &Resource) -> bool {
    item.is("", "Namespace")
}

pub fn is_binding(item: &Resource) -> bool {
    matches!(item.kind(), "RoleBinding" | "ClusterRoleBinding")
}

/// The mappings in which the item names another resource by `namespace` and `name`.
pub fn references(item: &Resource) -> Option<Target<'static>> {
    let path = if is_binding(item) {
        "subjects[]"
    } else if item.is("apiregistration.k8s.io", "APIService") {
        "spec/service"
    } else if item.is("apiextensions.k8s.io", "CustomResourceDefinition") {
        "spec/conversion/webhook/clientConfig/service"
    } else {
        return None;
    };
    Some(existing(path))
}
