//! One file of resources, and what is needed to write it again.

use std::borrow::Cow;

use krmwasm_yaml::{Document, Position, Provenance, Stream};

use super::Item;
use crate::{Error, Resource, Result, paths, tracking};

/// A file without its resources. The default is a file that does not exist yet.
#[derive(Clone, Default)]
pub struct SourceFile {
    /// How many resources it held.
    pub resource_count: usize,
    /// The comments that open the file, if a blank line sets them apart from its first resource.
    header: String,
    /// The file's manner, without its documents.
    stream: Stream,
    /// Each comment-only document, with the number of resources before it.
    empty_documents: Vec<(usize, Document)>,
}

impl SourceFile {
    /// Takes the resources out of the `stream` that `text` parsed to. Each document must be a whole
    /// resource, or be empty.
    pub fn new(
        mut stream: Stream,
        text: &str,
    ) -> Result<(Self, Vec<Document>), (Option<Position>, String)> {
        let (mut resources, mut empty_documents) = (Vec::new(), Vec::new());
        for document in std::mem::take(&mut stream.documents) {
            if document.is_empty() {
                empty_documents.push((resources.len(), document));
            } else if let Some((node, defect)) = Resource::defect(document.root()) {
                return Err((node.position(), defect));
            } else {
                resources.push(document);
            }
        }
        let (resource_count, header) = (resources.len(), header(text).into());
        Ok((Self { resource_count, header, stream, empty_documents }, resources))
    }

    /// The text of this `file` once it holds `items`, or `None` if that is what it held.
    pub fn with_items(&self, file: &str, mut items: Vec<&Item>) -> Result<Option<String>> {
        let index = |item: &Item| item.origin.as_ref().and_then(|origin| origin.index);
        items.sort_by_key(|item| index(item).unwrap_or(usize::MAX));
        let former_index = |item: &Item| item.source.as_ref().filter(|at| at.file == file)?.index;
        let mut documents: Vec<_> =
            items.iter().map(|item| net_of_undoing(&item.document)).collect();
        let is_untouched =
            |at: usize| former_index(items[at]) == Some(at) && !documents[at].is_edited();
        if items.len() == self.resource_count && (0..items.len()).all(is_untouched) {
            return Ok(None);
        }
        if paths::split(file).1 == paths::KPTFILE
            && let Some(item) = items.iter().find(|item| former_index(item).is_none())
            && (items.len() > 1 || item.root().text_at(["kind"]) != Some(paths::KPTFILE))
        {
            return Err(Error::new(format_args!(
                "this file holds one Kptfile and nothing else; give {} another path",
                item.label()
            )));
        }
        let wants_json = paths::has_extension(file, "json");
        if wants_json && items.len() > self.resource_count.max(1) {
            return Err(Error::new("a JSON file holds one resource; give the others another path"));
        }
        for (item, document) in items.iter().zip(&mut documents) {
            if former_index(item).is_none() && document.is_json() != wants_json {
                *document = Cow::Owned(match wants_json {
                    true => Document::parse(&document.to_json())?,
                    false => Document::from_node(document.root()),
                });
            }
        }
        let text =
            self.print(items.iter().map(|item| index(item)).zip(documents.iter().map(|d| &**d)));
        // A licence stays although the resource below it has gone.
        let has_first = items.iter().any(|item| former_index(item) == Some(0));
        Ok(Some(match has_first || text.starts_with(&self.header) {
            true => text,
            false => self.header.clone() + text.trim_start_matches('\u{feff}'),
        }))
    }

    /// The file holding these documents, each with its index. Comment-only documents keep their places.
    pub fn print<'a>(
        &'a self,
        documents: impl IntoIterator<Item = (Option<usize>, &'a Document)>,
    ) -> String {
        let (mut all, mut empty) = (Vec::new(), self.empty_documents.iter().peekable());
        for (index, document) in documents {
            while let Some((_, comments)) =
                empty.next_if(|(before, _)| *before <= index.unwrap_or(usize::MAX))
            {
                all.push(comments);
            }
            all.push(document);
        }
        self.stream.print_with(all.into_iter().chain(empty.map(|entry| &entry.1)))
    }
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
