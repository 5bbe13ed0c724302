//! Makes a node equal to another by the fewest edits.
//!
//! The walk is in document order, so an anchored value is up to date before its aliases are
//! compared. An alias that then has the right value stays an alias.

use std::collections::{HashMap, HashSet};

use crate::align::{align, stays_in_place};
use crate::node::{Entries, equal_by};
use crate::scalar::differs_between_versions;
use crate::tree::flag;
use crate::{Document, Kind, Node, NodeId, NodeMut, comment};

/// How a new value relates to the one it updates, which says how far to trust its formatting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// It comes from elsewhere. Its comments are taken, and none is removed.
    Unrelated,
    /// It is this value after lossless edits. A comment that it lacks was removed on purpose.
    Edited,
    /// It is this value after a trip through another YAML or JSON library, which may have dropped
    /// or moved comments, and may read `on` or `0755` as YAML 1.2 does. None of that is a change.
    Reserialised,
}

impl NodeMut<'_> {
    /// Applies the differences in data and comments between this node and `new`. Returns whether
    /// there were any.
    pub fn update(&mut self, new: Node<'_>, provenance: Provenance) -> bool {
        let comments = !self.document.traits.json && !new.document.traits.from_json;
        if !self.document.uses.is_empty() && self.id != self.document.root && self.as_node() != new
        {
            self.document.unshare_subtree(self.id);
        }
        let weighs_comments = comments && provenance == Provenance::Reserialised;
        let mut update = Update {
            before: if weighs_comments { self.document.to_string() } else { String::new() },
            document: self.document,
            from: new,
            provenance,
            comments,
            surplus: None,
            changed: false,
            is_guessing: false,
            removed: Vec::new(),
            added: Vec::new(),
        };
        update.node(self.id, new);
        if provenance != Provenance::Edited {
            update.document.rehome(&update.removed, &update.added);
        }
        update.changed
    }
}

struct Update<'a> {
    document: &'a mut Document,
    from: Node<'a>,
    provenance: Provenance,
    comments: bool,
    /// The document's text before the update, if `surplus` may be needed.
    before: String,
    /// How many more times each comment occurs in the new value than in the old.
    surplus: Option<HashMap<String, isize>>,
    changed: bool,
    /// The walk is in a list item that may not be the one that the new value means.
    is_guessing: bool,
    /// The values that have left the document, and those that have come into it.
    removed: Vec<NodeId>,
    added: Vec<NodeId>,
}

impl Update<'_> {
    fn node(&mut self, id: NodeId, new: Node<'_>) {
        if !self.has_comments(id, new) {
            return self.value(id, new);
        }
        // On the wrong item, a marker would make the next run overwrite this value.
        if self.is_guessing && comment::is_marker(self.document.comment(id)) {
            self.document.write_comment(id, new.document.comment(new.id));
        }
        self.value(id, new);
        if self.comments {
            self.line_comment(id, new);
        }
    }

    fn value(&mut self, id: NodeId, new: Node<'_>) {
        let old = self.document.node(id);
        if is_same_scalar(old, new) {
            return;
        }
        if old.is_alias() && self.is_same(old, new) {
            return;
        }
        match (old.kind(), new.kind()) {
            (Kind::Scalar, Kind::Scalar) if self.is_same(old, new) => {}
            (Kind::Mapping, Kind::Mapping) => self.mapping(id, new),
            (Kind::Sequence, Kind::Sequence) => self.sequence(id, new),
            _ => {
                self.changed = true;
                match new.as_str().filter(|_| old.as_str().is_some()) {
                    Some(text) => drop(self.document.assign_string(id, text)),
                    None => {
                        self.removed.extend(self.document.children(id));
                        self.added.extend((new.kind() != Kind::Scalar).then_some(id));
                        self.document.replace(id, |document| document.fill_from_node(id, new));
                    }
                }
            }
        }
    }

    fn has_comments(&self, id: NodeId, new: Node<'_>) -> bool {
        self.document.may_have_comments(id)
            || (self.comments && new.document.may_have_comments(new.id))
    }

    fn is_same(&self, old: Node<'_>, new: Node<'_>) -> bool {
        let typed = |node: Node<'_>| node.document.raw(node.target()).has(flag::TYPED);
        equal_by(old, new, &|old, new| {
            let text = old.document.text(old.id);
            let same_text = text == new.document.text(new.id);
            // Quotes that a YAML writer added may be meant; JSON has no way to leave them off.
            let misread = || {
                self.provenance == Provenance::Reserialised
                    && differs_between_versions(text)
                    && (typed(new) || new.document.traits.from_json)
            };
            (same_text && (typed(old) == typed(new) || misread())) || old.scalar() == new.scalar()
        })
    }

    fn mapping(&mut self, id: NodeId, new: Node<'_>) {
        self.document.expand_alias(id);
        if self.has_same_keys(id, new) {
            return self.in_step(id, new);
        }
        let mut entries = Entries::of(new);
        let merges = self.document.raw(id).has(flag::MERGES);
        if merges {
            self.update_merge_sources(id, new);
        }
        // For each new entry, the key that already stands for it.
        let mut present = vec![None; entries.list.len()];
        let (mut pairs, mut removed) = (Vec::with_capacity(present.len()), Vec::new());
        for entry in self.document.children(id).chunks_exact(2) {
            if merges && self.document.is_merge_key(entry[0]) {
                continue;
            }
            match entries.find(self.document.text(entry[0])) {
                Some(index) => {
                    present[index] = Some(entry[0]);
                    pairs.push((entry[0], entry[1], index));
                }
                None => removed.extend(entry),
            }
        }
        if !removed.is_empty() {
            let gone: HashSet<&NodeId> = removed.iter().collect();
            self.document.children_mut(id).retain(|child| !gone.contains(child));
            self.document.detached(&removed);
            self.removed.extend(removed.iter().skip(1).step_by(2));
            self.changed = true;
        }
        for &(key, value, index) in &pairs {
            let (new_key, new_value) = entries.list[index];
            // An alias as a key must keep its text when its anchor's value has changed.
            if self.document.node(key).is_alias() {
                self.document.assign_string(key, new_key.text().unwrap_or_default());
            }
            self.head_comment(key, new_key);
            self.node(value, new_value);
        }
        // A merged key can only be removed by writing out the others.
        if merges && self.document.node(id).entries().any(|(key, _)| entries.find(key).is_none()) {
            self.document.expand_merges(id);
            self.changed = true;
            return self.mapping(id, new);
        }
        if pairs.len() < present.len() {
            let in_order = !merges && pairs.is_sorted_by_key(|pair| pair.2);
            self.add_entries(id, &entries, &present, in_order);
        }
    }

    /// Whether both mappings spell out the same keys, in the same order.
    fn has_same_keys(&self, id: NodeId, new: Node<'_>) -> bool {
        let (ours, theirs) = (self.document.children(id), new.document.children(new.target()));
        let mut keys = ours.iter().zip(theirs).step_by(2);
        ours.len() == theirs.len()
            && !self.document.raw(id).has(flag::MERGES)
            && keys.all(|(ours, theirs)| {
                is_same_scalar(self.document.node(*ours), new.document.node(*theirs))
            })
    }

    /// Updates a collection whose entries all stay where they are.
    fn in_step(&mut self, id: NodeId, new: Node<'_>) {
        let (from, stride) = (new.document, self.document.raw(id).stride());
        for (index, entry) in from.children(new.target()).chunks_exact(stride).enumerate() {
            let ours = &self.document.children(id)[index * stride..];
            let (head, value) = (ours[0], ours[stride - 1]);
            self.head_comment(head, from.node(entry[0]));
            self.node(value, from.node(entry[stride - 1]));
        }
    }

    /// A mapping written in place after `<<` may hold an anchor, and is only reached from here.
    fn update_merge_sources(&mut self, id: NodeId, new: Node<'_>) {
        let source = |document: &Document, mapping| {
            let mut entries = document.children(mapping).chunks_exact(2);
            entries.find(|entry| document.is_merge_key(entry[0])).map(|entry| entry[1])
        };
        let ours = source(self.document, id).filter(|ours| {
            self.document.node(*ours).is_mapping() && !self.document.node(*ours).is_alias()
        });
        let theirs = source(new.document, new.target()).map(|theirs| new.document.node(theirs));
        if let (Some(ours), Some(theirs)) = (ours, theirs.filter(|theirs| theirs.is_mapping())) {
            self.node(ours, theirs);
        }
    }

    /// New keys go where the new value has them if it kept the order of the others, or else last.
    fn add_entries(
        &mut self,
        id: NodeId,
        entries: &Entries<'_>,
        present: &[Option<NodeId>],
        in_order: bool,
    ) {
        let mut children = if in_order { Vec::new() } else { self.document.children(id).to_vec() };
        let mut existing =
            if in_order { self.document.children(id).to_vec() } else { Vec::new() }.into_iter();
        let mut added = false;
        for (&(key, value), present) in entries.list.iter().zip(present) {
            if present.is_some() {
                children.extend(existing.by_ref().take(2));
                continue;
            }
            let inherited = self.document.inherited_value(id, key.text().unwrap_or_default());
            if !inherited
                .is_some_and(|inherited| self.is_same(self.document.node(inherited), value))
            {
                children.extend([key, value].map(|node| self.document.import(node, id)));
                self.added.extend(children.last());
                added = true;
            }
        }
        if added {
            *self.document.children_mut(id) = children;
            self.changed = true;
        }
    }

    fn sequence(&mut self, id: NodeId, new: Node<'_>) {
        self.document.expand_alias(id);
        if stays_in_place(self.document.node(id), new, |a, b| self.is_same(a, b)) {
            return self.in_step(id, new);
        }
        let (old, items) = (self.document.children(id).to_vec(), new.items().collect::<Vec<_>>());
        let old_items: Vec<_> = self.document.node(id).items().collect();
        let sources = align(&old_items, &items, self.provenance);
        let mut left: Vec<_> = old.iter().copied().map(Some).collect();
        let mut children = Vec::with_capacity(items.len());
        for (source, item) in sources.iter().zip(&items) {
            children.push(match source.and_then(|source| left[source.index].take()) {
                Some(kept) => kept,
                None => *self.added.push_mut(self.document.import(*item, id)),
            });
        }
        if children != old {
            let removed: Vec<_> = left.into_iter().flatten().collect();
            self.document.children_mut(id).clone_from(&children);
            self.document.detached(&removed);
            if !sources.iter().flatten().is_sorted_by_key(|source| source.index) {
                self.document.reordered(id);
            }
            self.removed.extend(removed);
            self.changed = true;
        }
        let was_guessing = self.is_guessing;
        for ((child, item), source) in children.into_iter().zip(items).zip(sources) {
            if let Some(source) = source {
                self.is_guessing = was_guessing || source.is_guess;
                self.head_comment(child, item);
                self.node(child, item);
            }
        }
        self.is_guessing = was_guessing;
    }

    fn line_comment(&mut self, id: NodeId, new: Node<'_>) {
        let (old, comment) = (self.document.comment(id), new.document.comment(new.id));
        let replaces = !old.is_empty() && !comment.is_empty();
        // An alias that stays has its anchor's comment already.
        let is_inherited = old.is_empty()
            && comment::is_same(self.document.comment(self.document.resolve(id)), comment);
        if !comment::is_same(old, comment) && !is_inherited && (replaces || self.accepts(comment)) {
            self.document.write_comment(id, comment);
            self.changed = true;
        }
    }

    fn head_comment(&mut self, id: NodeId, new: Node<'_>) {
        if !self.comments || !self.has_comments(id, new) {
            return;
        }
        let comment = new.document.head_comment(new.id);
        if !comment::is_same(&self.document.head_comment(id), &comment) && self.accepts(&comment) {
            self.document.write_head_comment(id, &comment);
            self.changed = true;
        }
    }

    /// Whether a comment that differs from ours, perhaps by being absent, is a real change.
    fn accepts(&mut self, comment: &str) -> bool {
        match self.provenance {
            Provenance::Edited => true,
            Provenance::Unrelated => !comment.is_empty(),
            Provenance::Reserialised => comment.lines().any(|line| self.is_surplus(line)),
        }
    }

    fn is_surplus(&mut self, line: &str) -> bool {
        let surplus = self.surplus.get_or_insert_with(|| {
            let mut counts = HashMap::new();
            let new = Document::from_node(self.from).to_string();
            for (text, weight) in [(&new, 1), (&self.before, -1)] {
                for comment in text.lines().filter_map(last_comment) {
                    *counts.entry(comment.to_owned()).or_default() += weight;
                }
            }
            counts
        });
        last_comment(line).and_then(|line| surplus.get(line)).is_some_and(|count| *count > 0)
    }
}

/// Whether both are scalars, written out, with the same text and the same way of taking a type.
#[inline(always)]
fn is_same_scalar(old: Node<'_>, new: Node<'_>) -> bool {
    let (ours, theirs) = (old.document.raw(old.id), new.document.raw(new.id));
    (ours.kind, theirs.kind) == (Kind::Scalar, Kind::Scalar)
        && (ours.flags ^ theirs.flags) & flag::TYPED == 0
        && (ours.flags | theirs.flags) & flag::ALIAS == 0
        && crate::words::same(old.document.bytes_of(ours), new.document.bytes_of(theirs))
}

/// What follows a line's last `#`, which is the same wherever the comment stands.
fn last_comment(line: &str) -> Option<&str> {
    line.rsplit_once('#').map(|(_, text)| text.trim())
}
