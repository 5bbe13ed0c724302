//! Decides which items of a changed list are the same items as before.
//!
//! Stronger evidence pairs items first: their data and comments, then merge keys, then likeness,
//! and last their places.

mod evidence;
mod likeness;
mod pairs;

use std::sync::Arc;

use evidence::{Comments, hash, identity};
pub(crate) use evidence::{fingerprint, is_specific};
pub(crate) use pairs::longest_run;
use pairs::{NEW, OLD, Pairs};

use crate::tree::Shape;
use crate::{Kind, Node, Provenance};

/// The old item that a new one is.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub index: usize,
    /// It may as well have been replaced.
    pub is_guess: bool,
}

/// Whether each item of the new list is plainly the one that had its index.
pub(crate) fn stays_in_place(
    old: Node<'_>,
    new: Node<'_>,
    equal: impl Fn(Node<'_>, Node<'_>) -> bool,
) -> bool {
    let (count, mut names) = (old.items().len(), Vec::new());
    let same = |(a, b)| {
        let name = identity(a).filter(|own| identity(b) == Some(*own));
        names.extend(name.filter(|_| count > 1));
        name.is_some() || equal(a, b)
    };
    count == new.items().len() && old.items().zip(new.items()).all(same) && {
        names.sort_unstable();
        names.windows(2).all(|pair| pair[0] != pair[1])
    }
}

/// For each new item, the old one that it is.
pub(crate) fn align(
    old: &[Node<'_>],
    new: &[Node<'_>],
    provenance: Provenance,
) -> Vec<Option<Source>> {
    let (items, mut pairs) = ([old, new], Pairs::new(old.len(), new.len()));
    let data = items.map(|items| Vec::from_iter(items.iter().copied().map(fingerprint)));
    let comments = items.map(|items| Vec::from_iter(items.iter().copied().map(Comments::of)));

    // Two states of one parsed text share their nodes.
    if old
        .first()
        .zip(new.first())
        .is_some_and(|(a, b)| Arc::ptr_eq(&a.document.source, &b.document.source))
    {
        let is_parsed = |item: &Node<'_>| item.document.raw(item.id).shape != Shape::New;
        pairs.by_unique(|side, at| {
            Some(items[side][at]).filter(is_parsed).map(|item| hash(item.id))
        });
    }
    pairs.by_unique(|side, at| {
        let own = &comments[side][at];
        (!own.is_empty()).then(|| hash((data[side][at], &own.at_line_ends, &own.on_own_lines)))
    });
    // Some libraries put comments back by position, so an unchanged collection outweighs them.
    pairs.by_unique(|side, at| (items[side][at].kind() != Kind::Scalar).then(|| data[side][at]));
    pairs.by_unique(|side, at| comments[side][at].at_line_ends.iter().copied());
    pairs.by_unique(|side, at| [data[side][at]]);

    let spots = pairs.spots();
    pairs.in_order(|side, at| hash((data[side][at], spots[side][at].gap, spots[side][at].before)));
    pairs.in_order(|side, at| hash((data[side][at], spots[side][at].gap, spots[side][at].after)));
    pairs.in_order(|side, at| hash((data[side][at], spots[side][at].gap)));
    pairs.in_order(|side, at| data[side][at]);

    pairs.by_unique(|side, at| identity(items[side][at]).map(hash));
    pairs.by_unique(|side, at| comments[side][at].on_own_lines.iter().copied());
    if pairs.free(OLD).next().is_some() && pairs.free(NEW).next().is_some() {
        likeness::pair(&mut pairs, items, &comments[OLD], provenance);
    }
    pairs.sources
}
