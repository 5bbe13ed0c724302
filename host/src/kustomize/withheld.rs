//! The schemas in CRDs are most of the bytes of most builds, and hardly any operation looks at
//! them. So the built-in first gets a word in their place. If that run fails, or the word has not
//! stayed just where it was, it is done again with the whole resources.

use std::collections::HashMap;

use krmwasm_yaml::{Document, Node, NodeMut};
use memchr::memmem::{self, Finder};

use super::Operation;
use crate::error::Result;
use crate::package::{Item, ItemKey};

const KEY: &str = "versions";
const WORD: &str = "krmwasm-withholds-this-list";

/// The whole document of each item that has only the word now.
pub struct Withheld(HashMap<ItemKey, Document>);

/// A path that leads into the list would find nothing there, which is not always an error.
pub fn may_be_named_by(operation: &Operation) -> bool {
    let names = |node: Node<'_>| {
        node.key() == Some(KEY) || node.text().is_some_and(|own| own.contains(KEY))
    };
    let mut settings =
        [&operation.spec].into_iter().chain(operation.context.iter().map(|own| &own.1));
    let in_files =
        || operation.files.iter().any(|file| memmem::find(&file.bytes, KEY.as_bytes()).is_some());
    !operation.kind.ends_with("Generator")
        && (settings.any(|setting| setting.node().descendants().any(names)) || in_files())
}

fn list_in(root: Node<'_>) -> Option<Node<'_>> {
    root.at(["spec", KEY]).filter(|_| root.text_at(["kind"]) == Some("CustomResourceDefinition"))
}

impl Withheld {
    /// Also returns the items to send, unless there is nothing to withhold.
    pub fn take_from(items: &mut [Item]) -> Result<Option<(Self, Vec<Item>)>> {
        let mut whole = HashMap::new();
        for item in
            items.iter_mut().filter(|item| list_in(item.root()).is_some_and(Node::is_sequence))
        {
            let mut rest = Document::default();
            copy_all_but_list(item.root(), rest.root_mut())?;
            rest.root_mut().set_at(["spec", KEY], WORD)?;
            whole.insert(item.key, std::mem::replace(&mut item.document, rest));
        }
        Ok((!whole.is_empty()).then(|| (Self(whole), items.to_vec())))
    }

    pub fn was_left_alone(&self, returned: &[Item]) -> bool {
        let word = Finder::new(WORD);
        returned.iter().all(|item| {
            let has_word = |node: &Node<'_>| node.text().is_some_and(|text| text.contains(WORD));
            let count = || item.root().descendants().filter(has_word).count();
            match self.0.contains_key(&item.key) {
                true => list_in(item.root()).and_then(Node::text) == Some(WORD) && count() == 1,
                false => !item.document.may_contain(&word),
            }
        })
    }

    /// Gives each item its whole document, with the changes that it has had.
    pub fn give_back(mut self, items: &mut [Item]) -> Result<()> {
        for item in items {
            if let Some(mut whole) = self.0.remove(&item.key) {
                copy_all_but_list(item.root(), whole.root_mut())?;
                item.document = whole;
            }
        }
        Ok(())
    }
}

fn copy_all_but_list(from: Node<'_>, mut to: NodeMut<'_>) -> Result<()> {
    let is_top = from.parent().is_none();
    to.retain_keys(|key| from.get(key).is_some());
    for (key, value) in from.entries().filter(|entry| is_top || entry.0 != KEY) {
        match is_top && key == "spec" {
            true => copy_all_but_list(value, to.make([key])?)?,
            false => drop(to.make([key])?.copy_from(value)),
        }
    }
    Ok(())
}
