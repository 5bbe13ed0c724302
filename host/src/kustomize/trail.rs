//! The entries by which a build came to a layer or file.

use std::sync::Arc;

use super::Tree;
use crate::error::{Error, Location};

/// Of a longer chain, only the ends are shown.
const LINKS_SHOWN: usize = 8;

#[derive(Clone, Default)]
pub struct Trail(Option<Arc<(Location, Trail)>>);

impl Trail {
    pub fn then(&self, entry: &Location) -> Self {
        Self(Some(Arc::new((entry.clone(), self.clone()))))
    }

    /// From the innermost outward.
    pub fn entries(&self) -> impl Iterator<Item = &Location> {
        std::iter::successors(self.0.as_deref(), |link| link.1.0.as_deref()).map(|link| &link.0)
    }

    /// Adds a line for each entry. An error with no place is put at the innermost.
    pub fn explain(&self, error: Error, tree: &Tree) -> Error {
        explain(self.entries().collect(), error, tree)
    }
}

pub fn explain(mut entries: Vec<&Location>, mut error: Error, tree: &Tree) -> Error {
    if error.location.is_none() && !entries.is_empty() {
        error.location = Some(entries.remove(0).clone());
    }
    let left_out = LINKS_SHOWN / 2..entries.len().saturating_sub(LINKS_SHOWN / 2);
    for (index, entry) in entries.into_iter().enumerate() {
        if !left_out.contains(&index) {
            error.message += &format!("\nfrom {}", tree.describe(entry));
        } else if index == left_out.start {
            error.message += &format!("\nfrom {} more layers", left_out.len());
        }
    }
    error
}
