//! Reads and checks a function's output.

use krmwasm_model::ResourceList;
use krmwasm_model::write_back::{Item, Reconciler, Returned};
use krmwasm_yaml as yaml;
use rayon::prelude::*;

use super::sent::Sent;
use crate::error::{Category, Error, Result, bail};
use crate::package::limits::{self, Budget};

/// Only an item that does not parse is a reason to read the list in another way.
pub type Parsed<T> = Result<Result<T>, yaml::Error>;

/// Gives `take` the ResourceList that a function printed. See [`ResourceList::read`].
pub fn read<T>(stdout: &[u8], mut take: impl FnMut(&ResourceList<'_>) -> Parsed<T>) -> Result<T> {
    let mut read = || {
        let text = std::str::from_utf8(stdout)
            .map_err(|_| Error::new("the function's output is not UTF-8 text"))?;
        if text.trim_start().is_empty() {
            bail!(
                "the function printed nothing; it must print a ResourceList, with `items: []` to delete everything"
            );
        }
        limits::check_text(text).map_err(too_much)?;
        ResourceList::read(text, |list| check(&list).map_or_else(|e| Ok(Err(e)), |()| take(&list)))
            .map_err(|error| {
                Error::from(error).context("the function's output is no valid ResourceList")
            })?
    };
    read().map_err(|error| error.unless_limit(Category::Function))
}

/// Comes before any item is copied out, since a copy expands aliases.
fn check(list: &ResourceList<'_>) -> Result<()> {
    limits::check_resources(list.item_count())
        .and_then(|()| list.field("results").map_or(Ok(()), limits::check_results))
        .and_then(|()| Budget::default().hold(&list.envelope))
        .map_err(too_much)?;
    if !list.is_list() {
        bail!(
            "the function's output is not a ResourceList; it needs `kind: ResourceList` and `items`"
        );
    }
    Ok(())
}

/// Parses each item that is not the same bytes as were sent. With a `reconciler`, `items` get their changes.
pub fn items(
    list: &ResourceList<'_>,
    sent: &Sent,
    items: &mut [Item],
    reconciler: Option<&Reconciler<'_>>,
) -> Parsed<Vec<Returned>> {
    let budget = Budget::default();
    let mut originals: Vec<_> = sent.pick(items).map(Some).collect();
    originals.resize_with(list.item_count(), || None);
    let take = |(position, original): (usize, Option<&mut Item>)| {
        if list.item_text(position).is_some_and(|text| sent.has_text(position, text)) {
            return Ok(Ok(Returned::Kept));
        }
        let document = list.item(position)?;
        Ok(budget.hold(&document).map_err(too_much).map(|()| match reconciler {
            Some(reconciler) => reconciler.take(document, original),
            None => Returned::Kept,
        }))
    };
    originals.into_par_iter().enumerate().with_min_len(16).map(take).collect()
}

fn too_much(error: Error) -> Error {
    error.context("in the function's output")
}
