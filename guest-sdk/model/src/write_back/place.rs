//! Where a resource is, and where a function's annotations put it.

use std::borrow::Cow;

use super::Item;
use crate::tracking::Stamp;
use crate::{Error, Result, paths};

/// Where a resource is, or is to be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Relative to the root package.
    pub file: String,
    /// Its place among the file's resources. Without one, it goes last.
    pub index: Option<usize>,
    package_length: usize,
}

impl Origin {
    /// The place at `index` in `file`, which belongs to the deepest package above it.
    pub fn new(file: String, index: Option<usize>, places: &dyn Places) -> Self {
        let package = paths::ancestors(&file).find(|folder| places.is_package(folder));
        Self { package_length: package.map_or(0, str::len), file, index }
    }

    /// The folder of its package.
    pub fn package(&self) -> &str {
        &self.file[..self.package_length]
    }

    /// The file, relative to its own package.
    pub fn path(&self) -> &str {
        paths::relative(&self.file, self.package()).unwrap_or(&self.file)
    }

    pub(super) fn slot(&self) -> Option<(&str, usize)> {
        Some((&self.file, self.index?))
    }
}

/// The packages of a run, and where resources may go in them.
pub trait Places: Sync {
    /// Whether the folder is a package.
    fn is_package(&self, folder: &str) -> bool;

    /// Checks a path that a step gave to a resource of `package`, and returns it from the root.
    fn destination(&self, package: &str, path: &str) -> Result<String>;

    /// Whether a resource that names no file must be given one.
    fn needs_files(&self) -> bool;
}

/// Where `stamp` puts an item that a step of `viewer` returned, if it names a file.
/// `like` is the item whose id it bears.
pub(super) fn stamped(
    stamp: &Stamp<'_>,
    like: Option<&Item>,
    viewer: &str,
    places: &dyn Places,
) -> Result<Option<Origin>> {
    let before = like.map(|item| item.stamp(viewer)).unwrap_or_default();
    let former = like.and_then(|item| item.origin.as_ref());
    let Some(path) = newer(&stamp.paths, &before.paths[0], "path")? else {
        return Ok(None);
    };
    let number = |index: &str| {
        let message = || format!("the index annotation {index:?} is not a whole number");
        index.parse().map_err(|_| Error::new(message()))
    };
    let index = newer(&stamp.indexes, &before.indexes[0], "index")?.map(number).transpose()?;
    let folder = stamp.package.as_ref().or(before.package.as_ref());
    let package = folder.map(|folder| paths::join(viewer, folder.trim_matches('/')));
    let package = package.as_deref().filter(|folder| places.is_package(folder)).unwrap_or(viewer);
    Ok(Some(match former {
        Some(former) if former.package() == package && former.path() == path => {
            Origin { index, ..former.clone() }
        }
        _ => Origin::new(places.destination(package, path)?, index, places),
    }))
}

/// Of an annotation's two spellings, the one that the function changed.
fn newer<'a>(
    spellings: &'a [Option<Cow<'_, str>>; 2],
    before: &Option<Cow<'_, str>>,
    name: &str,
) -> Result<Option<&'a str>> {
    let before = before.as_deref();
    Ok(match spellings.each_ref().map(Option::as_deref) {
        [internal, Some(legacy)] if internal == before => Some(legacy),
        [Some(internal), Some(legacy)] if internal != legacy && Some(legacy) != before => {
            return Err(Error::new(format_args!(
                "the two {name} annotations disagree, {internal:?} and {legacy:?}; set one, or both alike"
            )));
        }
        [internal, legacy] => internal.or(legacy),
    })
}
