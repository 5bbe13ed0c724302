//! Walks one resource along the table, and works out the edits that its references need.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Path, Segment};

use super::field::{Field, Holds, Link};
use super::kinds::{Kind, Kinds};
use super::spelling::Parts;
use super::{Destination, Lookup, Reference, table};
use crate::scope;

/// Which references are of interest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everything,
    /// Those that can name a namespace, which most resources lack.
    Namespaces,
}

type Decide<'a, 'd> = &'d mut dyn FnMut(Reference<'a>) -> Option<Destination<'a>>;

pub struct Search<'a, 's> {
    referrer: &'a Resource,
    kinds: &'s Kinds<'a, 's>,
    reach: Reach,
    decide: Decide<'a, 's>,
    trail: Vec<Segment<'static>>,
    edits: Vec<(Path, String)>,
}

impl<'a, 's> Search<'a, 's> {
    /// The fields to set so that each reference has the destination that `decide` gives, if any.
    pub fn run(
        referrer: &'a Resource,
        kinds: &'s Kinds<'a, 's>,
        reach: Reach,
        decide: Decide<'a, 's>,
    ) -> Vec<(Path, String)> {
        let trail = Vec::with_capacity(16);
        let mut search = Self { referrer, kinds, reach, decide, trail, edits: Vec::new() };
        search.fields(referrer.root(), table::EVERY_KIND);
        search.fields(referrer.root(), table::of_kind(referrer.kind()));
        search.edits
    }

    fn fields(&mut self, mapping: Node<'a>, fields: &'static [Field]) {
        for field in fields {
            if field.names_a_namespace || self.reach == Reach::Everything {
                self.descend(mapping, field.path, &field.holds);
            }
        }
    }

    fn descend(&mut self, node: Node<'a>, path: &'static str, holds: &'static Holds) {
        if node.is_sequence() {
            for (index, item) in node.items().enumerate() {
                self.step(index.into(), item, path, holds);
            }
        } else if !path.is_empty() {
            let (key, rest) = path.split_once('/').unwrap_or((path, ""));
            if let Some(child) = node.get(key) {
                self.step(key.into(), child, rest, holds);
            }
        } else {
            match holds {
                Holds::Fields(fields) => self.fields(node, fields),
                Holds::Link(link) => self.link(node, link),
            }
        }
    }

    fn step(
        &mut self,
        segment: Segment<'static>,
        node: Node<'a>,
        path: &'static str,
        holds: &'static Holds,
    ) {
        self.trail.push(segment);
        self.descend(node, path, holds);
        self.trail.pop();
    }

    fn link(&mut self, holder: Node<'a>, link: &Link) {
        let Some(names) = holder.get(link.key) else { return };
        if link.condition.is_some_and(|(key, value)| holder.text_at([key]) != Some(value)) {
            return;
        }
        let kinds = self.kinds.meant(link.referent, holder, self.referrer);
        self.name(holder, link, &kinds, names, None);
        for (index, name) in names.items().enumerate() {
            self.name(holder, link, &kinds, name, Some(index));
        }
    }

    fn name(
        &mut self,
        holder: Node<'a>,
        link: &Link,
        kinds: &[Kind<'a>],
        name: Node<'a>,
        index: Option<usize>,
    ) {
        let Some(text) = name.text().filter(|_| !name.is_null()) else { return };
        let stated = link.namespace_key.and_then(|key| holder.text_at([key]));
        let lookup = match stated.filter(|namespace| !namespace.is_empty()) {
            Some(namespace) => Lookup::Stated(namespace),
            None if scope::is_namespaced(self.referrer) == Some(false) => Lookup::Anywhere,
            None => Lookup::Beside,
        };
        let mut moved_to = None;
        let respelled = link.spelling.respell(text, &mut |Parts { kind, namespace, name }| {
            let lookup = namespace.map_or(lookup, Lookup::Stated);
            let mut kinds = kind.iter().chain(kinds);
            let new = kinds.find_map(|&kind| (self.decide)(Reference { kind, lookup, name }))?;
            moved_to = new.namespace;
            Some(new)
        });
        if let Some(new) = respelled.filter(|new| new != text) {
            self.edit([link.key.into()].into_iter().chain(index.map(Segment::from)), new);
        }
        if let (Some(key), Some(namespace)) = (link.namespace_key, moved_to) {
            let must_be_written = match lookup {
                Lookup::Stated(old) => old != namespace,
                Lookup::Beside => self.referrer.namespace().unwrap_or("default") != namespace,
                Lookup::Anywhere => link.needs_namespace,
            };
            if must_be_written {
                self.edit([key.into()], namespace.into());
            }
        }
    }

    fn edit(&mut self, rest: impl IntoIterator<Item = Segment<'static>>, value: String) {
        self.edits.push((self.trail.iter().cloned().chain(rest).collect(), value));
    }
}
