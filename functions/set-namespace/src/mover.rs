//! The edits that every version makes.

use krmwasm_function_common::references::Moves;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Place, Target, existing};

pub struct Mover<'a> {
    pub to: &'a str,
    /// How many fields have changed.
    pub changed: usize,
    moves: Moves,
}

impl<'a> Mover<'a> {
    pub fn new(to: &'a str) -> Self {
        Self { to, changed: 0, moves: Moves::default() }
    }

    /// Renames a Namespace, and moves anything else. `index` is its place among the items.
    pub fn take(&mut self, index: usize, item: &mut Resource) -> Result<()> {
        let key = if is_namespace(item) { "name" } else { "namespace" };
        if key == "namespace" || !item.name().is_empty() {
            self.moves.note(index, item);
            self.changed += usize::from(item.set(["metadata", key], self.to)?);
        }
        Ok(())
    }

    /// Updates the references to what has been taken.
    pub fn follow(
        &mut self,
        items: &mut Resources,
        takes_part: fn(&Resource) -> bool,
    ) -> Result<()> {
        self.changed += std::mem::take(&mut self.moves).follow(items, &takes_part)?;
        Ok(())
    }

    pub fn set(&mut self, mut field: Place<'_>) -> Result<()> {
        self.changed += usize::from(field.set(self.to)?);
        Ok(())
    }

    /// Sets the `namespace` in each of the item's [`outward_fields`] that `moves` accepts.
    pub fn redirect(
        &mut self,
        item: &mut Resource,
        mut moves: impl FnMut(Node<'_>) -> bool,
    ) -> Result<()> {
        let Some(target) = outward_fields(item) else { return Ok(()) };
        target.visit(item, &mut |mut reference| {
            if reference.node().is_some_and(&mut moves) {
                self.changed += usize::from(reference.set_entry("namespace", self.to)?);
            }
            Ok(())
        })
    }
}

pub fn is_namespace(item: &Resource) -> bool {
    item.is("", "Namespace")
}

pub fn is_binding(item: &Resource) -> bool {
    matches!(item.kind(), "RoleBinding" | "ClusterRoleBinding")
}

/// The mappings whose `namespace` the images set even if the package lacks what they name.
pub fn outward_fields(item: &Resource) -> Option<Target<'static>> {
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
