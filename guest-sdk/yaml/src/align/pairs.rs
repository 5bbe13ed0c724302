//! The pairs of old and new items so far, and ways to find more in linear time.

use std::collections::{HashMap, VecDeque};

use super::Source;

/// Which list an index is in.
pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

pub(super) struct Pairs {
    /// For each new item.
    pub sources: Vec<Option<Source>>,
    taken: Vec<bool>,
}

/// Where a free item stands among the paired ones that kept their order.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Spot {
    /// How many of those come before it.
    pub gap: usize,
    /// How many free items of its list are before and after it in that gap.
    pub before: usize,
    pub after: usize,
    /// How many of its list's items in that gap have moved.
    pub moved: usize,
}

impl Pairs {
    pub fn new(old: usize, new: usize) -> Self {
        Self { sources: vec![None; new], taken: vec![false; old] }
    }

    fn len(&self, side: usize) -> usize {
        [self.taken.len(), self.sources.len()][side]
    }

    pub fn is_free(&self, side: usize, at: usize) -> bool {
        if side == OLD { !self.taken[at] } else { self.sources[at].is_none() }
    }

    pub fn free(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.len(side)).filter(move |at| self.is_free(side, *at))
    }

    /// Pairs two items, unless one is paired already.
    pub fn join(&mut self, old: usize, new: usize, is_guess: bool) {
        if self.is_free(OLD, old) && self.is_free(NEW, new) {
            (self.sources[new], self.taken[old]) = (Some(Source { index: old, is_guess }), true);
        }
    }

    /// Pairs free items that share a key which no other free item has.
    pub fn by_unique<K: IntoIterator<Item = u64>>(&mut self, keys: impl Fn(usize, usize) -> K) {
        let mut holders: [HashMap<u64, Option<usize>>; 2] = Default::default();
        for side in [OLD, NEW] {
            for at in self.free(side) {
                for key in keys(side, at) {
                    let holder = holders[side].entry(key).or_insert(Some(at));
                    *holder = holder.filter(|holder| *holder == at);
                }
            }
        }
        for new in self.free(NEW).collect::<Vec<_>>() {
            let own = keys(NEW, new).into_iter().filter(|key| holders[NEW][key].is_some());
            own.filter_map(|key| *holders[OLD].get(&key)?)
                .for_each(|old| self.join(old, new, false));
        }
    }

    /// Pairs free items that have the same key, first with first.
    pub fn in_order(&mut self, key: impl Fn(usize, usize) -> u64) {
        let mut queues: HashMap<u64, VecDeque<usize>> = HashMap::new();
        self.free(OLD).for_each(|old| queues.entry(key(OLD, old)).or_default().push_back(old));
        for new in self.free(NEW).collect::<Vec<_>>() {
            if let Some(old) = queues.get_mut(&key(NEW, new)).and_then(VecDeque::pop_front) {
                self.join(old, new, false);
            }
        }
    }

    /// The spot of each free item, by side and index.
    pub fn spots(&self) -> [Vec<Spot>; 2] {
        let ranks: Vec<_> = self.sources.iter().map(|source| source.map(|own| own.index)).collect();
        let mut stays = [vec![false; self.taken.len()], longest_run(&ranks)];
        for (new, old) in ranks.iter().enumerate().filter_map(|(new, old)| Some((new, (*old)?))) {
            stays[OLD][old] = stays[NEW][new];
        }
        [OLD, NEW].map(|side| {
            let (mut spots, mut start) = (vec![Spot::default(); self.len(side)], 0);
            for (gap, run) in stays[side].split(|stays| *stays).enumerate() {
                let free = (start..start + run.len()).filter(|at| self.is_free(side, *at));
                let count = free.clone().count();
                for (before, at) in free.enumerate() {
                    spots[at] =
                        Spot { gap, before, after: count - before - 1, moved: run.len() - count };
                }
                start += run.len() + 1;
            }
            spots
        })
    }
}

/// Which of the ranks make up their longest ascending run.
pub(crate) fn longest_run(ranks: &[Option<usize>]) -> Vec<bool> {
    let (mut run_ends, mut previous) = (Vec::<usize>::new(), vec![None; ranks.len()]);
    for (at, rank) in ranks.iter().enumerate().filter(|(_, rank)| rank.is_some()) {
        let length = run_ends.partition_point(|end| ranks[*end] < *rank);
        previous[at] = length.checked_sub(1).map(|shorter| run_ends[shorter]);
        match run_ends.get_mut(length) {
            Some(end) => *end = at,
            None => run_ends.push(at),
        }
    }
    let mut in_run = vec![false; ranks.len()];
    std::iter::successors(run_ends.last().copied(), |at| previous[*at])
        .for_each(|at| in_run[at] = true);
    in_run
}
