//! When kustomize adds a label or annotation in several places of a resource, they hold one value
//! between them: whatever then changes one of them changes all. So an overlay's plain label can
//! reach the selector that a base's `commonLabels` made.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId, Path, Segment};

#[derive(Default)]
pub struct Ties(Vec<Tie>);

struct Tie {
    value: String,
    places: Vec<NodeId>,
}

fn is_in_a_list(path: &Path) -> bool {
    path.into_iter().any(|step| matches!(step, Segment::Index(_)))
}

impl Ties {
    /// From what [`text`](Self::text) gave.
    pub fn read(text: &str, item: &Resource) -> Self {
        let groups = Document::parse(text).unwrap_or_default();
        let step = |step: Node<'_>| match step.as_str() {
            Some(key) => Segment::from(key.to_owned()),
            None => Segment::Index(step.decode().unwrap_or(usize::MAX)),
        };
        let mut ties = Self::default();
        for group in groups.root().items() {
            let places = group.items().filter_map(|path| item.root().at(path.items().map(step)));
            ties.add(places.map(Node::id).collect(), item);
        }
        ties
    }

    /// The paths of each tie's places, as JSON; empty if there is none.
    pub fn text(&self, item: &Resource) -> String {
        let step = |step: &Segment<'_>| match step {
            Segment::Key(key) => json!(key),
            Segment::Index(index) => json!(index),
        };
        let path = |id: &NodeId| {
            let path = item.document().node(*id).path();
            let is_still_there = item.root().at(&path).is_some_and(|node| node.id() == *id);
            is_still_there.then(|| Value::from_iter(path.segments().iter().map(step)))
        };
        let groups = self.0.iter().map(|tie| Value::from_iter(tie.places.iter().filter_map(path)));
        if self.0.is_empty() { String::new() } else { Value::from_iter(groups).to_string() }
    }

    pub fn add(&mut self, places: Vec<NodeId>, item: &Resource) {
        if let [first, _, ..] = places[..] {
            let value = item.document().node(first).text().unwrap_or_default().into();
            self.0.push(Tie { value, places });
        }
    }

    /// Takes the places that `is_free` picks out of their ties.
    pub fn release(&mut self, item: &Resource, is_free: impl Fn(&Path) -> bool) {
        for tie in &mut self.0 {
            tie.places.retain(|id| !is_free(&item.document().node(*id).path()));
        }
    }

    /// Gives all of a tie's places the value of one that has changed.
    pub fn spread(&mut self, item: &mut Resource) {
        for tie in &mut self.0 {
            let has_changed = |id: &&NodeId| item.document().node(**id).text() != Some(&tie.value);
            if let Some(changed) = tie.places.iter().rfind(has_changed) {
                tie.copy_from(*changed, item);
            }
        }
    }

    /// The same after a strategic merge `patch`, in which the last place by its keys counts.
    pub fn spread_patch(&mut self, patch: Node<'_>, item: &mut Resource) {
        let is_replaced = |path: &Path| {
            let mut nodes = path
                .into_iter()
                .scan(patch, |node, step| node.get(step).inspect(|next| *node = *next));
            nodes.any(|node| {
                node.is_null()
                    || node.is_sequence()
                    || node.text_at(["$patch"]).is_some_and(|own| own != "merge")
            })
        };
        self.release(item, is_replaced);
        for tie in &mut self.0 {
            let paths = tie.places.iter().map(|id| (item.document().node(*id).path(), *id));
            let named = paths.filter(|(path, _)| !is_in_a_list(path) && patch.at(path).is_some());
            if let Some((_, last)) = named.max_by_key(|(path, _)| path.to_string()) {
                tie.copy_from(last, item);
            }
        }
    }
}

impl Tie {
    fn copy_from(&mut self, place: NodeId, item: &mut Resource) {
        let value = Document::from_node(item.document().node(place));
        self.value = value.root().text().unwrap_or_default().into();
        for id in &self.places {
            item.document_mut().node_mut(*id).copy_from(value.root());
        }
    }
}
