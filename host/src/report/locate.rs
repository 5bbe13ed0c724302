//! Gives findings their lines, in the files as the user will find them after the run.

use std::collections::HashMap;

use krmwasm_model::write_back::resources_in;
use krmwasm_yaml::Stream;

use super::{PlacedFinding, Report};
use crate::error::Location;
use crate::package::field::Fields;
use crate::package::{Item, ItemKey, Sources, Text};
use crate::secrets::Secrets;

/// A longer line, as in minified JSON, is not worth showing, and too costly to copy for each finding.
pub const LONGEST_LINE: usize = 1000;

/// The findings of one file, by the place of their resource in it.
type ByResource<'a> = HashMap<usize, Vec<&'a mut PlacedFinding>>;

pub fn locate_findings(report: &mut Report, sources: &Sources) {
    let Report { steps, items, changes, is_written, .. } = report;
    let findings = steps.iter_mut().flat_map(|step| &mut step.findings);
    let mut findings = findings.filter(|placed| placed.item.is_some()).peekable();
    if findings.peek().is_none() {
        return;
    }
    let written = if *is_written { written_places(items) } else { HashMap::new() };
    let mut files: HashMap<String, ByResource<'_>> = HashMap::new();
    for placed in findings {
        let place = match &placed.item {
            Some((key, _)) if *is_written => written.get(key).copied(),
            Some((_, Some(source))) => source.index.map(|index| (&*source.file, index)),
            _ => None,
        };
        if let Some((file, index)) = place {
            files.entry(file.to_owned()).or_default().entry(index).or_default().push(placed);
        }
    }
    for (file, findings) in files {
        let text = match changes.binary_search_by(|change| change.path.cmp(&file)) {
            Ok(at) if *is_written => (changes[at].after.as_deref())
                .and_then(|bytes| Some(Text::decode(bytes).ok()?.content.into_owned())),
            _ => sources.text(&file),
        };
        locate_in(&Location::in_package(&file), &text.unwrap_or_default(), findings);
    }
}

fn locate_in(file: &Location, text: &str, mut findings: ByResource<'_>) {
    let documents = Stream::parse(text).map(|stream| stream.documents).unwrap_or_default();
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let resources = documents.iter().filter(|document| !document.is_empty());
    let resources = resources.flat_map(|document| resources_in(document.root()));
    for (index, root) in resources.enumerate() {
        let Some(findings) = findings.remove(&index) else { continue };
        let (mut fields, is_public) = (Fields::of(root), Secrets::of(root).is_empty());
        let mut locations = HashMap::new();
        for placed in findings {
            let node = fields.follow(placed.finding.field.as_ref().map_or("", |f| &f.path)).0;
            let location = locations.entry(node.id()).or_insert_with(|| file.of(node)).clone();
            let line = location.position.and_then(|at| lines.get(at.line - 1).copied());
            placed.source_line =
                line.filter(|line| is_public && line.len() <= LONGEST_LINE).map(str::to_owned);
            placed.location = Some(location);
        }
    }
}

/// Each item's file and its place in that file.
fn written_places(items: &[Item]) -> HashMap<ItemKey, (&str, usize)> {
    let mut placed: Vec<_> =
        items.iter().filter_map(|item| Some((item.origin.as_ref()?, item.key))).collect();
    placed.sort_by_key(|(origin, _)| (&origin.file, origin.index.unwrap_or(usize::MAX)));
    let files = placed.chunk_by(|a, b| a.0.file == b.0.file);
    files
        .flat_map(|file| {
            file.iter().zip(0..).map(|((origin, key), at)| (*key, (&*origin.file, at)))
        })
        .collect()
}
