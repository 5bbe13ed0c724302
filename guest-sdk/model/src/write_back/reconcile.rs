//! Works out which item each returned one is, and gives the items their changes.

use std::collections::{HashMap, HashSet};

use krmwasm_yaml::{self as yaml, Document, Provenance};

use super::{Item, Origin, Places, order, place, twins};
use crate::tracking::{self, Stamp};
use crate::{Error, File, Identity, Resource, ResourceList, Result, annotation, paths};

/// Takes one mutator's output. If it fails, the items may have some of their changes.
pub struct Reconciler<'a> {
    /// The step's number, for [`Item::changed_by`].
    pub step: usize,
    /// The folder of the step's package.
    pub package: &'a str,
    /// The folder in which the step puts new resources.
    pub scope: &'a str,
    /// A function that saw only some items cannot reorder them among the others.
    pub may_reorder: bool,
    /// No item goes back into a file, so each is taken as it is returned, with any bookkeeping of
    /// kustomize's, and twins are for the caller to find.
    pub is_verbatim: bool,
    /// Where resources may go.
    pub places: &'a dyn Places,
    /// The function's output.
    pub list: &'a ResourceList<'a>,
}

/// One item of the output.
pub enum Returned {
    /// The item that was sent in its position, which has not moved and now has its changes.
    Kept,
    /// Any other, which only the whole output can explain.
    Other(Box<Document>),
}

/// What a step did.
pub struct Reconciled {
    /// To resources.
    pub tally: Tally,
    /// The `File` items that it returned.
    pub files: Vec<File>,
}

/// How many resources a step changed, created and deleted, and how many other files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    pub changed: usize,
    pub created: usize,
    pub deleted: usize,
    pub files: usize,
}

/// A [`Returned::Other`] that is a resource. Items are named by their index among all items.
struct Arrival {
    /// Its position in the output.
    position: usize,
    document: Box<Document>,
    origin: Option<Origin>,
    /// The item whose id or place it has.
    like: Option<usize>,
    /// The item that it is. Without one, it is new.
    original: Option<usize>,
}

impl Reconciler<'_> {
    fn merge(&self, item: &mut Item, returned: Document) {
        if self.is_verbatim {
            return item.replace(returned, self.step);
        }
        let annotations = returned.root().at(["metadata", "annotations"]);
        let has = |key| annotations.is_some_and(|annotations| annotations.get(key).is_some());
        let provenance = match self.list.is_lossless() {
            true if has(annotation::ID) && !has(annotation::REBUILT) => Provenance::Edited,
            true => Provenance::Unrelated,
            false => Provenance::Reserialised,
        };
        item.merge(returned, provenance, self.step);
    }

    /// The first step, for each item of the output on its own. `sent` had its position in the input.
    /// Most items end here, so the output is never held parsed as a whole.
    pub fn take(&self, document: Document, sent: Option<&mut Item>) -> Returned {
        let root = document.root();
        let stamp = Stamp { legacy_id: None, ..Stamp::read(root) };
        let is_it = |item: &&mut Item| {
            stamp == item.stamp(self.package)
                && Resource::defect(root).is_none()
                && (!File::is_wrapper(root) || File::is_wrapper(item.root()))
        };
        match sent.filter(is_it) {
            Some(item) => self.merge(item, document),
            None => return Returned::Other(document.into()),
        }
        Returned::Kept
    }

    /// [`take`](Self::take) for every item, on this thread. `sent` are the indexes in `items`.
    pub fn take_all(
        &self,
        items: &mut [Item],
        sent: &[usize],
    ) -> Result<Vec<Returned>, yaml::Error> {
        let take = |(position, document): (usize, Result<Document, _>)| {
            Ok(self.take(document?, sent.get(position).map(|at| &mut items[*at])))
        };
        self.list.items().enumerate().map(take).collect()
    }

    /// The second step: moves, makes, deletes and orders items. New ones get ids from `next_id`.
    pub fn finish(
        &self,
        items: &mut Vec<Item>,
        sent: &[usize],
        returned: Vec<Returned>,
        next_id: &mut usize,
    ) -> Result<Reconciled> {
        // Each item's position in the output.
        let mut positions = vec![None; items.len()];
        let mut others = Vec::new();
        for (position, returned) in returned.into_iter().enumerate() {
            match returned {
                Returned::Kept => positions[sent[position]] = Some(position),
                Returned::Other(document) => others.push((position, document)),
            }
        }
        let (mut arrivals, files) = self.identify(others, items, sent)?;
        claim(&mut arrivals, items, sent, &mut positions);
        check_slots(&arrivals, items, &positions)?;
        let is_aimed = |new: &&Arrival| new.original.is_none() && new.origin.is_some();
        let aimed: HashSet<_> = arrivals.iter().filter(is_aimed).map(|new| new.position).collect();
        self.place_new(&mut arrivals)?;
        check_against_unsent(&arrivals, items, sent)?;

        let known = items.len();
        // Copies come last, and so start from their originals as the step leaves them.
        arrivals.sort_by_key(|arrival| arrival.original.is_none());
        for arrival in arrivals {
            positions.extend(arrival.original.is_none().then_some(Some(arrival.position)));
            self.apply(arrival, items, next_id);
        }
        let stayed = || sent.iter().filter(|at| positions[**at].is_some());
        let tally = Tally {
            changed: stayed().filter(|at| items[**at].changed_by == Some(self.step)).count(),
            created: items.len() - known,
            deleted: sent.len() - stayed().count(),
            files: 0,
        };
        let is_aimed =
            |at: &usize| positions[*at].is_some_and(|position| aimed.contains(&position));
        let aimed = (known..items.len()).filter(is_aimed).map(|at| items[at].key).collect();
        let ranks = order::ranks(positions, sent, self.may_reorder);
        order::arrange(items, &ranks, *next_id);
        if !self.is_verbatim {
            twins::check(items, self.step, &aimed)?;
        }
        Ok(Reconciled { tally, files })
    }

    /// Checks each item, and reads its stamp.
    fn identify(
        &self,
        others: Vec<(usize, Box<Document>)>,
        items: &[Item],
        sent: &[usize],
    ) -> Result<(Vec<Arrival>, Vec<File>)> {
        let sent = sent.iter().filter(|_| !others.is_empty()).map(|at| (&items[*at], *at));
        let by_id: HashMap<_, _> =
            sent.clone().map(|(item, at)| (item.id.to_string(), at)).collect();
        let by_slot: HashMap<_, _> =
            sent.filter_map(|(item, at)| Some((item.origin.as_ref()?.slot()?, at))).collect();
        let (mut arrivals, mut files) = (Vec::new(), Vec::new());
        for (position, document) in others {
            let (root, stamp) = (document.root(), Stamp::read(document.root()));
            let like = stamp.id.as_deref().and_then(|id| by_id.get(id)).copied();
            if File::is_wrapper(root) && !like.is_some_and(|at| File::is_wrapper(items[at].root()))
            {
                files.push(File::read(root)?);
                continue;
            } else if let Some((_, defect)) = Resource::defect(root) {
                let place = format_args!("items[{position}] of the function's output is invalid");
                return Err(Error::new(defect).context(place));
            }
            let origin =
                place::stamped(&stamp, like.map(|at| &items[at]), self.package, self.places)
                    .map_err(|error| error.context(Identity::of(root)))?;
            let like = like.or_else(|| by_slot.get(&origin.as_ref()?.slot()?).copied());
            arrivals.push(Arrival { position, document, origin, like, original: None });
        }
        Ok((arrivals, files))
    }

    fn place_new(&self, arrivals: &mut [Arrival]) -> Result<()> {
        let lacks_file = |new: &&mut Arrival| new.original.is_none() && new.origin.is_none();
        for arrival in arrivals.iter_mut().filter(|_| self.places.needs_files()).filter(lacks_file)
        {
            let root = arrival.document.root();
            let path = paths::join(self.scope, &tracking::default_path(root));
            let file = self.places.destination(self.package, &path);
            let file = file.map_err(|error| error.context(Identity::of(root)))?;
            arrival.origin = Some(Origin::new(file, None, self.places));
        }
        Ok(())
    }

    fn apply(&self, arrival: Arrival, items: &mut Vec<Item>, next_id: &mut usize) {
        let Arrival { mut document, origin, like, original, .. } = arrival;
        if let Some(item) = original.map(|at| &mut items[at]) {
            self.merge(item, *document);
            if item.origin != origin {
                if item.package() != origin.as_ref().map_or("", Origin::package) {
                    item.renamed = Some((self.step, twins::digest(item.key)));
                }
                item.origin = origin;
                item.mark_changed(self.step);
            }
            return;
        }
        let mut item = if let Some(like) = like {
            let mut copy = Item::new(items[like].document.clone(), origin);
            self.merge(&mut copy, *document);
            copy
        } else if self.is_verbatim {
            Item::new(*document, origin)
        } else {
            tracking::undo(&mut document, None);
            Item::new(document.into_standalone(), origin)
        };
        item.mark_changed(self.step);
        item.renamed = Some((self.step, twins::digest(item.key)));
        (item.id, *next_id) = (*next_id, *next_id + 1);
        items.push(item);
    }
}

/// Gives each sent item to one arrival: the one that stayed in its place, or else one with its id and
/// name, or else the first with its id, or else one that lost its stamp and has its name.
fn claim(
    arrivals: &mut [Arrival],
    items: &[Item],
    sent: &[usize],
    positions: &mut [Option<usize>],
) {
    let give = |arrival: &mut Arrival, item: Option<usize>, positions: &mut [Option<usize>]| {
        if let Some(at) = item.filter(|at| positions[*at].is_none() && arrival.original.is_none()) {
            (positions[at], arrival.original) = (Some(arrival.position), Some(at));
            arrival.origin = arrival.origin.take().or_else(|| items[at].origin.clone());
        }
    };
    for arrival in arrivals.iter_mut().filter(|arrival| arrival.origin.is_some()) {
        let unmoved = arrival.like.filter(|at| items[*at].origin == arrival.origin);
        give(arrival, unmoved, positions);
    }
    for arrival in arrivals.iter_mut() {
        let parts = Identity::parts(arrival.document.root());
        let namesake = arrival.like.filter(|at| Identity::parts(items[*at].root()) == parts);
        give(arrival, namesake, positions);
    }
    for arrival in arrivals.iter_mut() {
        give(arrival, arrival.like, positions);
    }
    // The second time without the group, which changes when a kind is upgraded.
    for skipped in [0, 1] {
        let name = |root: yaml::Node<'_>| twins::digest(&Identity::parts(root)[skipped..]);
        let is_lost = |new: &&mut Arrival| {
            new.like.is_none() && new.origin.is_none() && new.original.is_none()
        };
        let mut by_name = None;
        for arrival in arrivals.iter_mut().filter(is_lost) {
            let by_name: &HashMap<_, _> = by_name.get_or_insert_with(|| {
                let unclaimed = sent.iter().rev().filter(|at| positions[**at].is_none());
                unclaimed.map(|at| (name(items[*at].root()), *at)).collect()
            });
            let found = by_name.get(&name(arrival.document.root())).copied();
            give(arrival, found, positions);
        }
    }
}

/// As in kpt, no item may take the place of another that the function returned.
fn check_slots(arrivals: &[Arrival], items: &[Item], positions: &[Option<usize>]) -> Result<()> {
    let has_moved = |arrival: &&Arrival| {
        arrival.original.is_none_or(|original| items[original].origin != arrival.origin)
    };
    let moved: Vec<&Arrival> = arrivals.iter().filter(has_moved).collect();
    let vacated: HashSet<usize> = moved.iter().filter_map(|arrival| arrival.original).collect();
    let stays = |at: &usize| !moved.is_empty() && positions[*at].is_some() && !vacated.contains(at);
    let staying = (0..items.len()).filter(stays);
    let mut taken: HashSet<_> =
        staying.filter_map(|at| items[at].origin.as_ref()?.slot()).collect();
    for arrival in moved {
        if let Some((file, index)) = arrival.origin.as_ref().and_then(Origin::slot)
            && !taken.insert((file, index))
        {
            return Err(Error::new(format_args!(
                "{}: another resource is already at index {index} of {file:?}; give this one another path or index, or none",
                Identity::of(arrival.document.root())
            )));
        }
    }
    Ok(())
}

/// A generator that cannot see its earlier output would add one more copy on every run.
fn check_against_unsent(arrivals: &[Arrival], items: &[Item], sent: &[usize]) -> Result<()> {
    fn key<'a>(origin: &'a Option<Origin>, document: &Document) -> Option<(&'a str, Identity)> {
        Some((&origin.as_ref()?.file, Identity::of(document.root())))
    }
    let new = arrivals.iter().filter(|arrival| arrival.original.is_none());
    let new: HashSet<_> = new.filter_map(|new| key(&new.origin, &new.document)).collect();
    let unsent = (0..items.len()).filter(|at| !new.is_empty() && sent.binary_search(at).is_err());
    let mut keys = unsent.filter_map(|at| key(&items[at].origin, &items[at].document));
    match keys.find(|key| new.contains(key)) {
        Some((file, resource)) => Err(Error::new(format_args!(
            "the function made {resource}, which {file:?} has already; widen the step's selectors so that it sees that one"
        ))),
        None => Ok(()),
    }
}
