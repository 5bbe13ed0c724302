//! Comments that belong to no resource, and that would be lost when resources leave their file.

use std::collections::{BTreeMap, HashMap, HashSet};

use krmwasm_yaml::Document;

use super::{Item, ItemKey, SourceFile};

/// The comment-only documents that go before and after each moved item.
#[derive(Default)]
pub struct Leftovers(HashMap<ItemKey, [Vec<Document>; 2]>);

impl Leftovers {
    /// `source` gives a file as it was loaded.
    pub fn of<'a>(items: &[Item], source: impl Fn(&str) -> Option<&'a SourceFile>) -> Self {
        let mut departures: BTreeMap<&str, Vec<(usize, ItemKey)>> = BTreeMap::new();
        for item in items {
            if let (Some(from), Some(to)) = (&item.source, &item.origin)
                && from.file != to.file
            {
                departures.entry(&from.file).or_default().push((from.index.unwrap_or(0), item.key));
            }
        }
        let origins = items.iter().filter(|_| !departures.is_empty()).flat_map(|item| &item.origin);
        let inhabited: HashSet<&str> = origins.map(|origin| &*origin.file).collect();
        let mut leftovers = Self::default();
        for (file, mut gone) in departures {
            let Some(source) = source(file) else { continue };
            gone.sort_by_key(|(index, _)| *index);
            if !inhabited.contains(file) {
                leftovers.share_out(source, &gone);
            }
            for (index, key) in gone {
                let above =
                    source.list_of(index).and_then(|list| list.member(index)?.head_comment());
                let lines = above.iter().flat_map(|text| text.lines());
                leftovers.add(key, 0, &lines.map(|line| format!("# {line}\n")).collect::<String>());
            }
        }
        leftovers
    }

    /// The comments of a file that is deleted go with the next resource that moved, or else the last.
    fn share_out(&mut self, source: &SourceFile, gone: &[(usize, ItemKey)]) {
        let (Some(&(first, first_key)), Some(&(_, last_key))) = (gone.first(), gone.last()) else {
            return;
        };
        let opens_with_comments = source.empty_documents.first().is_some_and(|own| own.0 == 0);
        if !opens_with_comments && (first > 0 || source.list_of(0).is_some()) {
            self.add(first_key, 0, &source.header);
        }
        for (before, comments) in source.empty_documents.iter().filter(|own| own.1.is_empty()) {
            match gone.get(gone.partition_point(|(index, _)| index < before)) {
                Some((_, next)) => self.add(*next, 0, &comments.to_string()),
                None => self.add(last_key, 1, &comments.to_string()),
            }
        }
    }

    fn add(&mut self, key: ItemKey, side: usize, text: &str) {
        if let Some(comments) = text.contains('#').then(|| Document::parse(text).ok()).flatten() {
            self.0.entry(key).or_default()[side].push(comments);
        }
    }

    pub(super) fn around(&self, item: &Item) -> [&[Document]; 2] {
        self.0.get(&item.key).map_or([&[], &[]], |[before, after]| [before, after])
    }
}
