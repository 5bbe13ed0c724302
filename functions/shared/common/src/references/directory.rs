//! Which resource a reference meant before a step renamed or moved any.

use std::collections::HashMap;

use krmwasm_sdk::Resource;
use krmwasm_sdk::annotation::PACKAGE_PATH;

use super::kinds::Kind;
use super::{Destination, Lookup, Reference};
use crate::scope::Scopes;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'a> {
    In(&'a str),
    /// The resource goes to whichever namespace it is applied to.
    Unstated,
    Cluster,
    /// Any of the above.
    Any,
}

#[derive(PartialEq, Eq, Hash)]
struct Address<'a> {
    kind: Kind<'a>,
    name: &'a str,
    place: Place<'a>,
    /// `None` for any package.
    package: Option<&'a str>,
}

/// The resource that a reference meant.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub index: usize,
    pub destination: Destination<'a>,
    /// The referrer is in a namespace and the resource named none, so they may not meet.
    pub is_tentative: bool,
}

pub struct Directory<'a> {
    /// `None` where several resources had the address, and have parted ways.
    answers: HashMap<Address<'a>, Option<Answer<'a>>>,
    scopes: &'a Scopes,
    has_subpackages: bool,
}

fn package_of(item: &Resource) -> &str {
    item.annotation(PACKAGE_PATH).unwrap_or_default()
}

impl<'a> Directory<'a> {
    pub fn new(items: &[Resource], scopes: &'a Scopes) -> Self {
        let has_subpackages = items.iter().any(|item| !package_of(item).is_empty());
        Self { answers: HashMap::new(), scopes, has_subpackages }
    }

    /// Lists the item at `index` under a namespace and name that it had.
    pub fn add(
        &mut self,
        index: usize,
        item: &'a Resource,
        namespace: Option<&'a str>,
        name: &'a str,
    ) {
        let place = match (self.scopes.is_namespaced(item), namespace) {
            (Some(false), _) | (None, None) => Place::Cluster,
            (_, Some(namespace)) => Place::In(namespace),
            (Some(true), None) => Place::Unstated,
        };
        let moved_to = item.namespace().filter(|now| Some(*now) != namespace);
        let destination = Destination { name: item.name(), namespace: moved_to };
        let answer = Answer { index, destination, is_tentative: false };
        let (kind, own_package) = (Kind::of(item), self.has_subpackages.then(|| package_of(item)));
        for package in [None].into_iter().chain(own_package.map(Some)) {
            for place in [place, Place::Any] {
                let address = Address { kind, name, place, package };
                let known = self.answers.entry(address).or_insert(Some(answer));
                known.take_if(|known| known.destination != destination);
            }
        }
    }

    /// `home` is the namespace that `referrer` had.
    pub fn find(
        &self,
        Reference { kind, lookup, name }: Reference<'a>,
        referrer: &'a Resource,
        home: Option<&'a str>,
    ) -> Option<Answer<'a>> {
        let places: &[Place<'_>] = match (lookup, home) {
            (Lookup::Anywhere, _) => &[Place::Any],
            (Lookup::Stated(namespace), _) | (Lookup::Beside, Some(namespace)) => {
                &[Place::In(namespace), Place::Unstated, Place::Cluster]
            }
            (Lookup::Beside, None) => &[Place::Unstated, Place::In("default"), Place::Cluster],
        };
        let own_package = self.has_subpackages.then(|| package_of(referrer));
        let at = |&place| {
            let within = |package| self.answers.get(&Address { kind, name, place, package });
            Some((place, *own_package.and_then(|own| within(Some(own))).or_else(|| within(None))?))
        };
        let (place, answer) = places.iter().find_map(at)?;
        let is_abroad = lookup == Lookup::Beside && home.is_some_and(|home| home != "default");
        Some(Answer { is_tentative: is_abroad && place == Place::Unstated, ..answer? })
    }
}
