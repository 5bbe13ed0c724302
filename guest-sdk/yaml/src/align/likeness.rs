//! Pairs the items that nothing names, by what they have in common and by their places.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::evidence::{Comments, hash, leaves, rival_keys};
use super::pairs::{NEW, OLD, Pairs, Spot};
use crate::{Node, Provenance};

/// A feature that would link more pairs than this says nothing about any of them.
const MOST_LINKS: usize = 64;
/// A value in common counts for more than a key does.
const VALUE_WEIGHT: usize = 4;

/// What two items share.
#[derive(Clone, Copy, Default)]
struct Link {
    weight: usize,
    /// No other item of either list has it.
    is_telling: bool,
}

struct Lists<'a> {
    items: [&'a [Node<'a>]; 2],
    leaves: [Vec<HashSet<(u64, bool)>>; 2],
    provenance: Provenance,
}

/// How one old item compares with one new item.
struct Resemblance {
    /// Values were only added, or only removed.
    is_contained: bool,
    keeps_half: bool,
    /// The old one has a single value, which any edit changes.
    is_single: bool,
    /// Their merge keys differ, with no sign of a rename.
    are_rivals: bool,
    /// Their merge keys differ, whatever the signs.
    keys_differ: bool,
}

impl Resemblance {
    /// Whether an item that stands just where the old one stood is surely that one.
    fn is_edit_in_place(&self) -> bool {
        (self.keeps_half || self.is_single) && !self.are_rivals
    }
}

pub(super) fn pair<'a>(
    pairs: &mut Pairs,
    items: [&'a [Node<'a>]; 2],
    old_comments: &[Comments],
    provenance: Provenance,
) {
    let leaves = items.map(|items| items.iter().copied().map(leaves).collect());
    let lists = Lists { items, leaves, provenance };
    lists.by_features(pairs);
    lists.by_place(pairs, old_comments);
}

impl Lists<'_> {
    fn compare(&self, old: usize, new: usize) -> Resemblance {
        let (ours, theirs) = (&self.leaves[OLD][old], &self.leaves[NEW][new]);
        let shared = ours.intersection(theirs).count();
        let keys = rival_keys(self.items[OLD][old], self.items[NEW][new]);
        let is_number = |text: &str| text.parse::<u16>().is_ok();
        let is_renamed = |[before, after]: [&str; 2]| {
            // A function that was given the item more likely changed a port than replaced it all.
            let is_port = self.provenance == Provenance::Reserialised && is_number(before);
            self.items[OLD][old].is_mapping()
                && (ours.len() == 1
                    || is_port
                    || (before.len() > 2 && !is_number(before) && after.contains(before))
                    || ours.intersection(theirs).any(|leaf| leaf.1))
        };
        Resemblance {
            is_contained: shared > 0 && shared == ours.len().min(theirs.len()),
            keeps_half: 2 * shared >= ours.len(),
            is_single: ours.len() <= 1,
            are_rivals: keys.is_some_and(|keys| !is_renamed(keys)),
            keys_differ: keys.is_some(),
        }
    }

    fn links(&self, pairs: &Pairs) -> BTreeMap<[usize; 2], Link> {
        let mut holders: HashMap<(u64, usize), [Vec<usize>; 2]> = HashMap::new();
        for side in [OLD, NEW] {
            for (at, item) in self.items[side].iter().enumerate() {
                let values = self.leaves[side][at].iter().map(|leaf| (leaf.0, VALUE_WEIGHT));
                for feature in values.chain(item.entries().map(|(key, _)| (hash(key), 1))) {
                    holders.entry(feature).or_default()[side].push(at);
                }
            }
        }
        let mut links: BTreeMap<_, Link> = BTreeMap::new();
        for ((_, weight), mut holders) in holders {
            let is_telling = holders.iter().all(|holders| holders.len() == 1);
            for side in [OLD, NEW] {
                holders[side].retain(|at| pairs.is_free(side, *at));
            }
            if holders[OLD].len().saturating_mul(holders[NEW].len()) > MOST_LINKS {
                continue;
            }
            for ends in
                holders[OLD].iter().flat_map(|old| holders[NEW].iter().map(|new| [*old, *new]))
            {
                let link = links.entry(ends).or_default();
                (link.weight, link.is_telling) =
                    (link.weight + weight, link.is_telling || is_telling);
            }
        }
        links
    }

    /// Pairs items that are more like each other than like any other.
    fn by_features(&self, pairs: &mut Pairs) {
        let (links, spots) = (self.links(pairs), pairs.spots());
        // Each item's heaviest link, and how many links are as heavy.
        let mut best = self.items.map(|items| vec![(0, 0); items.len()]);
        for (ends, link) in &links {
            for side in [OLD, NEW] {
                let (weight, count) = &mut best[side][ends[side]];
                if link.weight > *weight {
                    (*weight, *count) = (link.weight, 0);
                }
                *count += usize::from(link.weight == *weight);
            }
        }
        for ([old, new], Link { weight, is_telling }) in links {
            if [best[OLD][old], best[NEW][new]] != [(weight, 1); 2] {
                continue;
            }
            let (like, from, to) = (self.compare(old, new), spots[OLD][old], spots[NEW][new]);
            let is_named = is_telling && !like.keys_differ;
            let signs = [is_telling, like.keeps_half, !like.keys_differ, from.gap == to.gap];
            let is_sure = like.is_contained
                || (is_named && like.keeps_half)
                || (from == to && like.is_edit_in_place());
            let is_likely = !like.are_rivals && signs.into_iter().filter(|sign| *sign).count() >= 3;
            if is_sure || is_named || is_likely {
                pairs.join(old, new, !is_sure);
            }
        }
    }

    /// Where a gap has shrunk, nothing says which of its items went, so their comments all go.
    fn by_place(&self, pairs: &mut Pairs, old_comments: &[Comments]) {
        let spots = pairs.spots();
        let place = |spot: Spot| (spot.gap, spot.before);
        let olds: HashMap<_, _> =
            pairs.free(OLD).map(|old| (place(spots[OLD][old]), old)).collect();
        for new in pairs.free(NEW).collect::<Vec<_>>() {
            let Some(&old) = olds.get(&place(spots[NEW][new])) else { continue };
            let (like, from, to) = (self.compare(old, new), spots[OLD][old], spots[NEW][new]);
            let is_sure = from == to && like.is_edit_in_place();
            let is_likely = match self.provenance {
                // It would have kept the comments, and those are paired already.
                Provenance::Edited => is_sure && old_comments[old].on_own_lines.is_empty(),
                Provenance::Reserialised if from == to => {
                    is_sure || like.keeps_half || !like.are_rivals
                }
                _ => is_sure || (from.after <= to.after && !like.keys_differ),
            };
            if is_likely || old_comments[old].is_empty() {
                pairs.join(old, new, !is_sure);
            }
        }
    }
}
