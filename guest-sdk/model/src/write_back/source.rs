//! One file of resources, and what is needed to write it again.

use std::borrow::Cow;
use std::collections::HashMap;

use krmwasm_yaml::{Document, Node, Position, Provenance, Stream};

use super::list::{List, is_list};
use super::{Item, Leftovers, resources_in};
use crate::{Error, Identity, Resource, Result, paths, tracking};

/// What is the matter with a file, and where.
type Remark = (Option<Position>, String);

/// A file without its resources. The default is a file that does not exist yet.
#[derive(Clone, Default)]
pub struct SourceFile {
    /// How many resources it held.
    pub resource_count: usize,
    /// What other tools would read differently.
    pub warnings: Vec<Remark>,
    /// The comments that open the file, if a blank line sets them apart from its first resource.
    pub(super) header: String,
    /// The file's manner, without its documents.
    stream: Stream,
    /// Each document with no resource in it, with the number of resources before it.
    pub(super) empty_documents: Vec<(usize, Document)>,
    lists: Vec<List>,
    /// Its last line, if that is in a block scalar and has no line break.
    open_line: Option<String>,
}

/// A document to be printed in a file.
pub struct Entry<'a> {
    /// Its place among the file's resources.
    pub index: Option<usize>,
    /// The place that it had, if it was in this file.
    pub former: Option<usize>,
    /// Its content.
    pub document: Cow<'a, Document>,
}

impl SourceFile {
    /// Takes the resources out of the `stream` that `text` parsed to. Each document must be a whole
    /// resource, a list of those, or empty. A list that `is_config` is not taken apart.
    pub fn new(
        mut stream: Stream,
        text: &str,
        is_config: bool,
    ) -> Result<(Self, Vec<Document>), Remark> {
        let (documents, mut resources) = (std::mem::take(&mut stream.documents), Vec::new());
        let mut file = Self { header: header(text).into(), stream, ..Self::default() };
        for mut document in documents {
            if let Some(terminated) = document.terminated() {
                (document, file.open_line) = (terminated, text.lines().last().map(Into::into));
            }
            file.warnings.extend(document.keys_before_their_merge().into_iter().map(ambiguity));
            let root = document.root();
            let opens = is_list(root) && !is_config && !Resource::marks_local_config(root);
            let is_empty = match opens {
                true => resources_in(root).is_empty(),
                false => root.is_null() || (is_list(root) && Identity::name_of(root).is_empty()),
            };
            if is_empty {
                file.empty_documents.push((resources.len(), document));
            } else if opens {
                let list = file.lists.push_mut(List::new(document, resources.len()));
                for (member, resource) in list.members().zip(list.resources()) {
                    check(&resource).map_err(|(_, defect)| (member.position(), defect))?;
                    resources.push(resource);
                }
            } else {
                check(&document)?;
                resources.push(document);
            }
        }
        Ok((Self { resource_count: resources.len(), ..file }, resources))
    }

    /// The list that the resource at `index` was in.
    pub(super) fn list_of(&self, index: usize) -> Option<&List> {
        let after = self.lists.partition_point(|list| list.first <= index);
        self.lists[..after].last().filter(|list| list.member(index).is_some())
    }

    /// The text of this `file` once it holds `items`, or `None` if that is what it held.
    pub fn with_items(
        &self,
        file: &str,
        mut items: Vec<&Item>,
        leftovers: &Leftovers,
    ) -> Result<Option<String>> {
        let index = |item: &Item| item.origin.as_ref().and_then(|origin| origin.index);
        items.sort_by_key(|item| index(item).unwrap_or(usize::MAX));
        let former_index = |item: &Item| item.source.as_ref().filter(|at| at.file == file)?.index;
        if paths::split(file).1 == paths::KPTFILE
            && let Some(item) = items.iter().find(|item| former_index(item).is_none())
            && (items.len() > 1 || item.root().text_at(["kind"]) != Some(paths::KPTFILE))
        {
            return Err(Error::new(format_args!(
                "this file holds one Kptfile and nothing else; give {} another path",
                item.label()
            )));
        }
        let (wants_json, mut entries) = (paths::has_extension(file, "json"), Vec::new());
        for item in &items {
            let (index, former) = (index(item), former_index(item));
            let mut document = net_of_undoing(&item.document);
            if former.is_none() && document.is_json() != wants_json {
                document = Cow::Owned(match wants_json {
                    true => Document::parse(&document.to_json())?,
                    false => Document::from_node(document.root()),
                });
            }
            let [before, after] = if wants_json { [&[][..]; 2] } else { leftovers.around(item) };
            let comments =
                |document| Entry { index, former: None, document: Cow::Borrowed(document) };
            entries.extend(before.iter().map(comments));
            entries.push(Entry { index, former, document });
            entries.extend(after.iter().map(comments));
        }
        let is_in_order =
            (0..self.resource_count).map(Some).eq(entries.iter().map(|own| own.former));
        let entries = self.with_lists(entries, wants_json);
        if is_in_order && !entries.iter().any(|entry| entry.document.is_edited()) {
            return Ok(None);
        }
        let others = self.empty_documents.iter().filter(|own| !own.1.is_empty()).count();
        if wants_json && entries.len() + others > self.resource_count.max(1) && !is_in_order {
            return Err(Error::new("a JSON file holds one resource; give the others another path"));
        }
        let text = self.join(&entries);
        // A licence stays although the resource below it has gone.
        let has_first = entries.iter().any(|entry| entry.former == Some(0));
        Ok(Some(match has_first || text.starts_with(&self.header) {
            true => text,
            false => self.header.clone() + text.trim_start_matches('\u{feff}'),
        }))
    }

    /// The file holding these entries, in their order.
    pub fn print(&self, entries: Vec<Entry<'_>>) -> String {
        self.join(&self.with_lists(entries, false))
    }

    /// Puts the resources that came from a list back in it, where the first of them stands.
    fn with_lists<'a>(&self, entries: Vec<Entry<'a>>, takes_newcomers: bool) -> Vec<Entry<'a>> {
        let (mut outer, mut inner) = (Vec::new(), HashMap::new());
        for entry in entries {
            let open = self.lists.last().filter(|_| takes_newcomers);
            let Some(list) = entry.former.map_or(open, |former| self.list_of(former)) else {
                outer.push(entry);
                continue;
            };
            let (_, _, members) = inner.entry(list.first).or_insert_with(|| {
                let document = Cow::Owned(Document::default());
                outer.push(Entry { index: entry.index, former: Some(list.first), document });
                (outer.len() - 1, list, Vec::new())
            });
            members.push(entry);
        }
        for (at, list, members) in inner.into_values() {
            let members: Vec<_> = members.iter().map(|own| (own.former, &*own.document)).collect();
            outer[at].document = Cow::Owned(net_of_undoing(&list.holding(&members)).into_owned());
        }
        outer
    }

    /// Documents with no resource keep their places.
    fn join(&self, entries: &[Entry<'_>]) -> String {
        let (mut all, mut empty) = (Vec::new(), self.empty_documents.iter().peekable());
        for Entry { index, document, .. } in entries {
            while let Some((_, comments)) =
                empty.next_if(|(before, _)| *before <= index.unwrap_or(usize::MAX))
            {
                all.push(comments);
            }
            all.push(document);
        }
        let mut text = self.stream.print_with(all.into_iter().chain(empty.map(|entry| &entry.1)));
        if self.open_line.is_some() && text.lines().last() == self.open_line.as_deref() {
            text.truncate(text.trim_end_matches(['\r', '\n']).len());
        }
        text
    }
}

fn check(document: &Document) -> Result<(), Remark> {
    Resource::defect(document.root())
        .map_or(Ok(()), |(node, defect)| Err((node.position(), defect)))
}

fn ambiguity(value: Node<'_>) -> Remark {
    let key = value.key().unwrap_or_default();
    let message = format!(
        "the `<<` below sets {key:?} too: kubectl takes its value, while kustomize and krmwasm \
         take this one; move the `<<` above this line"
    );
    (value.position(), message)
}

/// The document with only its last state's differences from its source. What one step changed and a
/// later one changed back so keeps its bytes.
fn net_of_undoing(document: &Document) -> Cow<'_, Document> {
    let Some(mut original) = document.is_edited().then(|| document.unedited()).flatten() else {
        return Cow::Borrowed(document);
    };
    let mut last = document.clone();
    tracking::remove_where(&mut last, Some(original.root()), |_| false);
    original.root_mut().update(last.root(), Provenance::Edited);
    Cow::Owned(original)
}

fn header(text: &str) -> &str {
    let (mut length, mut header, mut has_comment) = (0, "", false);
    for line in text.split_inclusive('\n') {
        length += line.len();
        match line.trim_start_matches('\u{feff}').trim() {
            "" if has_comment => header = &text[..length],
            "" => {}
            line if line.starts_with('#') => has_comment = true,
            _ => break,
        }
    }
    header
}
