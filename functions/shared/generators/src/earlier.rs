//! Decides which resources are a generator's earlier outputs.

use std::collections::{BTreeMap, HashSet};

use krmwasm_function_common::references;
use krmwasm_function_common::scope::Scopes;
use krmwasm_sdk::annotation::PACKAGE_PATH;
use krmwasm_sdk::prelude::*;

use crate::evidence::Candidate;
use crate::name::affixes;
use crate::output::Output;

fn is_deployed_from_here(item: &Resource) -> bool {
    item.annotation(PACKAGE_PATH).is_none() && !item.is_local_config()
}

/// The earlier outputs, which differ at most in their hashes.
pub fn find<'a>(items: &'a Resources, output: &'a Output<'a>) -> Result<Vec<Candidate<'a>>> {
    let (in_own_file, elsewhere): (Vec<_>, Vec<_>) = (items.iter().enumerate())
        .filter(|(_, item)| item.is("", output.content.kind) && is_deployed_from_here(item))
        .filter(|(_, item)| !item.name().is_empty())
        .filter_map(|(index, item)| Candidate::of(index, item, output))
        .partition(|candidate| candidate.own_file().is_some());
    let (namesakes, others): (Vec<_>, Vec<_>) =
        elsewhere.into_iter().partition(Candidate::is_namesake);

    let (mut found, doubtful): (Vec<_>, Vec<_>) =
        first_in_each_file(in_own_file, output).into_iter().partition(|one| {
            let has_hashed_file = one.own_file().is_some_and(|file| file.name.hash.is_some());
            has_hashed_file || one.is_namesake() || one.resembles
        });
    let has_own_file = !found.is_empty();
    found.extend(namesakes.into_iter().filter(|one| {
        one.resembles || one.has_true_hash() || one.is_same_object() && !has_own_file
    }));
    if found.is_empty() && !doubtful.is_empty() {
        let rest = Rest::of(items, &doubtful);
        if let Some(candidate) = doubtful.iter().find(|one| !rest.went_with(one, output)) {
            return Err(doubt(candidate, "it is in the output's file, but has none of its keys"));
        }
        found = doubtful;
    } else if found.is_empty() {
        found = carried_away(items, others, output)?;
    }
    let differs = |a: &Candidate<'_>, b: &Candidate<'_>| {
        a.stem != b.stem || a.item.namespace() != b.item.namespace()
    };
    if let Some([one, other]) = found.array_windows().find(|[a, b]| differs(a, b)) {
        let file = one.item.file().unwrap_or("the input");
        return Err(doubt(other, &format!("{} in {file} may be too", one.item.name())));
    }
    Ok(found)
}

fn doubt(candidate: &Candidate<'_>, reason: &str) -> Error {
    let way_out = "if it is, delete it to have it made anew; \
                   if not, move it to a file of another name, or rename the generator";
    let message =
        format!("cannot tell whether this is the generator's earlier output: {reason}; {way_out}");
    Error::at(candidate.item, message)
}

/// People and scripts may have added resources to the output's file.
fn first_in_each_file<'a>(
    candidates: Vec<Candidate<'a>>,
    output: &Output<'_>,
) -> Vec<Candidate<'a>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    candidates.into_iter().for_each(|one| by_file.entry(one.item.file()).or_default().push(one));
    let mut firsts = Vec::new();
    for file in by_file.into_values() {
        let unlikeness = |one: &&Candidate<'_>| {
            (!one.is_namesake(), !one.resembles, !one.stem.contains(output.base_name))
        };
        let first = file.iter().min_by_key(unlikeness);
        let first = first.map(|first| (first.stem.clone(), first.item.namespace()));
        let is_like_first = |one: &Candidate<'a>| {
            first.as_ref().is_some_and(|(stem, namespace)| {
                *stem == one.stem && *namespace == one.item.namespace()
            })
        };
        firsts.extend(file.into_iter().filter(is_like_first));
    }
    firsts
}

/// Outputs that have lost both their file and their name or namespace. One counts only if the whole
/// package went the same way.
fn carried_away<'a>(
    items: &'a Resources,
    mut candidates: Vec<Candidate<'a>>,
    output: &Output<'_>,
) -> Result<Vec<Candidate<'a>>> {
    let siblings: HashSet<_> = (items.of_kind("krmwasm.dev", output.generator_kind))
        .map(|config| (config.name(), config.namespace()))
        .filter(|config| *config != (output.base_name, output.namespace))
        .collect();
    candidates.retain(|one| {
        let is_claimed = |namespace| siblings.contains(&(&one.stem, namespace));
        let is_made = one.is_plain_forerunner() || one.has_true_hash() || one.is_up_to_date();
        one.resembles
            && is_made
            && output.namespace.is_none_or(|own| one.item.namespace() == Some(own))
            && !one.is_in_anothers_file()
            && !is_claimed(one.item.namespace())
            && !is_claimed(None)
    });
    if candidates.is_empty() {
        return Ok(candidates);
    }
    let rest = Rest::of(items, &candidates);
    let (found, apart): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|one| rest.went_with(one, output));
    if found.is_empty() {
        // A second output beside a hashed one would leave its users with the stale data.
        let mentions = references::mentions(items, output.content.kind);
        let used: HashSet<_> = mentions.iter().map(|mention| mention.name).collect();
        let is_in_use =
            |one: &&Candidate<'_>| used.contains(one.item.name()) && one.has_true_hash();
        if let Some(one) = apart.iter().find(is_in_use).filter(|_| !used.contains(output.base_name))
        {
            return Err(doubt(
                one,
                "it was generated with like keys, under another name or namespace",
            ));
        }
    }
    Ok(found)
}

/// What the package's other namespaced resources have in common.
struct Rest<'a> {
    namespaces: HashSet<Option<&'a str>>,
    /// The longest start and end that all their names share.
    shared: Option<(&'a [u8], &'a [u8])>,
}

impl<'a> Rest<'a> {
    fn of(items: &'a Resources, candidates: &[Candidate<'_>]) -> Self {
        let scopes = Scopes::of(items);
        let left_out: HashSet<_> = candidates.iter().map(|one| one.index).collect();
        let mut rest = Self { namespaces: HashSet::new(), shared: None };
        for (index, item) in items.iter().enumerate() {
            let counts = is_deployed_from_here(item) && !item.name().is_empty();
            if counts && !left_out.contains(&index) && scopes.is_namespaced(item) == Some(true) {
                rest.add(item);
            }
        }
        rest
    }

    fn add(&mut self, item: &'a Resource) {
        let name = item.name().as_bytes();
        let (start, end) = self.shared.unwrap_or((name, name));
        let is_same = |(a, b): &(&u8, &u8)| a == b;
        let start_length = start.iter().zip(name).take_while(is_same).count();
        let end_length = end.iter().rev().zip(name.iter().rev()).take_while(is_same).count();
        self.shared = Some((&start[..start_length], &end[end.len() - end_length..]));
        self.namespaces.insert(item.namespace());
    }

    fn went_with(&self, candidate: &Candidate<'a>, output: &Output<'_>) -> bool {
        let namespace = candidate.item.namespace();
        let fits_namespace = namespace == output.namespace
            || self.namespaces.len() == 1 && self.namespaces.contains(&namespace);
        let affixes = affixes(&candidate.stem, output.base_name);
        fits_namespace
            && self.shared.zip(affixes).is_some_and(|((start, end), (prefix, suffix))| {
                start.starts_with(prefix.as_bytes()) && end.ends_with(suffix.as_bytes())
            })
    }
}
