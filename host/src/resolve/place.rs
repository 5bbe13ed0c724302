//! What a function's name means, once replacements and built-ins are accounted for.

use krmwasm_registry::Request;

use super::reference::split_image;
use super::{Builtin, CATALOG, FunctionRef, Library};
use crate::error::{Result, bail};
use crate::suggest::near_miss;

pub enum Place {
    /// With the version that it is to be, unless that is the latest.
    Builtin(&'static Builtin, Option<String>),
    Registry(Request),
    File(FunctionRef),
}

impl Library {
    /// The registry request for `function`, if it needs one.
    pub fn request(&self, function: &FunctionRef) -> Result<Option<Request>> {
        Ok(match self.place(function)? {
            Place::Registry(request) => Some(request),
            Place::Builtin(..) | Place::File(_) => None,
        })
    }

    /// The tags of `image` that can run with no network.
    pub fn local_tags(&self, image: &str) -> Result<Vec<String>> {
        Ok(match self.place(&FunctionRef::image(image, None))? {
            Place::Builtin(builtin, _) => builtin.metadata().versions.clone(),
            Place::Registry(request) => {
                self.registry().stored_tags(request.reference()).into_iter().collect()
            }
            Place::File(_) => Vec::new(),
        })
    }

    pub(super) fn place(&self, function: &FunctionRef) -> Result<Place> {
        let function = self.replacement(function).unwrap_or(function);
        let FunctionRef::Image { name, tag } = function else {
            return Ok(Place::File(function.clone()));
        };
        let prefix = self.options.image_prefix.as_deref().filter(|_| !name.contains('/'));
        let name = prefix.map_or_else(
            || name.clone(),
            |prefix| format!("{}/{name}", prefix.trim_end_matches('/')),
        );
        let (repository, own_tag, digest) = split_image(&name);
        match Builtin::for_repository(repository).filter(|_| digest.is_none()) {
            Some(builtin) => {
                Ok(Place::Builtin(builtin, builtin.version_for(tag.as_deref().or(own_tag))?))
            }
            None if name.contains('/') => Ok(Place::Registry(Request::new(&name, tag.as_deref())?)),
            None if digest.is_some() => {
                Ok(Place::Registry(Request::new(&format!("{CATALOG}/{name}"), tag.as_deref())?))
            }
            None => {
                let hint = near_miss(repository, Builtin::all().map(|builtin| builtin.name));
                bail!(
                    "there is no built-in function {repository:?}; see `krmwasm list`, or give the image's registry{hint}"
                )
            }
        }
    }

    pub(super) fn replacement(&self, function: &FunctionRef) -> Option<&FunctionRef> {
        let FunctionRef::Image { name, tag: step_tag } = function else { return None };
        fn canonical(repository: &str) -> &str {
            Builtin::for_repository(repository).map_or_else(
                || {
                    repository
                        .strip_prefix(CATALOG)
                        .map_or(repository, |rest| rest.trim_start_matches('/'))
                },
                |b| b.name,
            )
        }
        let (repository, tag, digest) = split_image(name);
        let applies = |(image, _): &&(String, FunctionRef)| {
            let wanted = split_image(image);
            canonical(wanted.0) == canonical(repository)
                && wanted
                    .1
                    .is_none_or(|wanted| wanted == step_tag.as_deref().or(tag).unwrap_or("latest"))
                && wanted.2.is_none_or(|wanted| Some(wanted) == digest)
        };
        self.options.replacements.iter().rfind(applies).map(|entry| &entry.1)
    }
}
