//! A `List` or typed list in a file. Its items are resources, and are edited where they stand.

use std::collections::{BTreeSet, HashSet};

use krmwasm_yaml::{Document, Node, NodeId, Provenance};

use crate::{Identity, Resource};

/// Whether a document's top mapping is a list. A named resource may have a kind such as `AccessList`.
pub(super) fn is_list(root: Node<'_>) -> bool {
    let kind = root.text_at(["kind"]).unwrap_or_default();
    let items = root.get("items").filter(|_| kind.ends_with("List"));
    items.filter(|items| items.is_sequence() || items.is_null()).is_some_and(|items| {
        let is_resource = |item| Resource::defect(item).is_none();
        kind == "List"
            || Identity::name_of(root).is_empty()
            || (items.items().len() > 0 && items.items().all(is_resource))
    })
}

/// What stands for resources in a document: itself, or the items of the list that it is.
pub fn resources_in(root: Node<'_>) -> Vec<Node<'_>> {
    match root.get("items").filter(|_| is_list(root)) {
        Some(items) => items.items().flat_map(resources_in).collect(),
        None => vec![root],
    }
}

/// What a member leaves to its typed list, as the API server's do.
fn implied(member: Node<'_>) -> impl Iterator<Item = (&'static str, &str)> {
    let list = member.parent().and_then(Node::parent);
    let kind = list.and_then(|list| list.text_at(["kind"])?.strip_suffix("List"));
    let kind = kind.filter(|kind| !kind.is_empty());
    let version = kind.and_then(|_| list?.text_at(["apiVersion"]));
    let fields = [("apiVersion", version), ("kind", kind)].into_iter();
    fields.filter_map(move |(key, value)| Some((key, value.filter(|_| member.get(key).is_none())?)))
}

#[derive(Clone)]
pub(super) struct List {
    /// With its aliases written out, so that each member is one place.
    document: Document,
    /// How many of its file's resources come before it.
    pub first: usize,
    members: Vec<NodeId>,
}

impl List {
    pub fn new(mut document: Document, first: usize) -> Self {
        document.expand_aliases();
        let members = resources_in(document.root()).into_iter().map(Node::id).collect();
        Self { document, first, members }
    }

    pub fn members(&self) -> impl Iterator<Item = Node<'_>> {
        self.members.iter().map(|id| self.document.node(*id))
    }

    /// Each member as a resource of its own.
    pub fn resources(&self) -> impl Iterator<Item = Document> {
        self.members().map(|member| {
            let mut resource = Document::excerpt(member);
            for (key, value) in implied(member) {
                // It fails only for a member that is no mapping, which is refused anyway.
                let _ = resource.root_mut().set_at([key], value);
            }
            resource
        })
    }

    /// The member that is at `index` in its file.
    pub fn member(&self, index: usize) -> Option<Node<'_>> {
        Some(self.document.node(*self.members.get(index.checked_sub(self.first)?)?))
    }

    /// The list once it holds these resources, each with the index that it had in the file.
    pub fn holding(&self, resources: &[(Option<usize>, &Document)]) -> Document {
        let mut document = self.document.clone();
        let mut gone: HashSet<NodeId> = self.members.iter().copied().collect();
        for (former, resource) in resources {
            if let Some(member) = former.and_then(|index| self.member(index)) {
                let mut node = document.node_mut(member.id());
                node.update(resource.root(), Provenance::Edited);
                for (key, value) in implied(member) {
                    if resource.root().text_at([key]) == Some(value) {
                        node.remove(key);
                    }
                }
                // The comment after a dash is no part of the resource.
                node.set_comment(resource.root().comment().or(member.comment()));
                gone.remove(&member.id());
            } else if let Some(mut items) = document.root_mut().at(["items"])
                && let Ok(mut node) = items.insert(usize::MAX)
            {
                node.copy_from(resource.root());
            }
        }
        let holders = gone.iter().filter_map(|id| Some(self.document.node(*id).parent()?.id()));
        for holder in holders.collect::<BTreeSet<_>>() {
            document.node_mut(holder).retain(|item| !gone.contains(&item.id()));
        }
        document
    }
}
