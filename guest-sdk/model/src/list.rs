//! Reading ResourceLists.

use std::ops::Range;

use krmwasm_yaml::{self as yaml, Document, Node, unindented_lines};

use crate::writer::LOSSLESS;
use crate::{Finding, Severity};

/// A ResourceList or a `List`, whose items become documents one at a time.
#[derive(Debug)]
pub struct ResourceList<'a> {
    /// The list's other fields. Its own `items` are not to be used.
    pub envelope: Document,
    /// Each item's text and its first line. Without any, the items are in the envelope.
    pieces: Vec<(&'a str, usize)>,
    is_lossless: bool,
}

impl<'a> ResourceList<'a> {
    /// Gives `take` the list in `text`, which is any YAML or JSON. If the list was [`cut`](Self::cut)
    /// and `take` fails, the cuts may be at fault, so `take` gets it again, parsed whole.
    pub fn read<T, E: From<yaml::Error>>(
        text: &'a str,
        mut take: impl FnMut(Self) -> Result<T, E>,
    ) -> Result<T, E> {
        match Self::cut(text).map(&mut take) {
            Some(Ok(taken)) => Ok(taken),
            _ => take(Self::whole(Document::parse(text)?)?),
        }
    }

    /// A list that is already parsed. Whether it is a list at all is for the caller to check.
    pub fn whole(envelope: Document) -> Result<Self, yaml::Error> {
        match envelope.root().get("items") {
            Some(items) if !items.is_sequence() && !items.is_null() => {
                Err(yaml::Error::mistyped(items, "a list"))
            }
            _ => Ok(Self { envelope, pieces: Vec::new(), is_lossless: false }),
        }
    }

    /// Cuts the items apart at the dashes in the first column, so that each keeps its own text.
    ///
    /// The cuts are right if every item then parses. They can be wrong only for text that neither
    /// [`ListWriter`](crate::ListWriter) nor kyaml writes: aliases across items, or scalars continued
    /// in the first column.
    pub fn cut(text: &'a str) -> Option<Self> {
        let key_end = memchr::memmem::find(text.as_bytes(), b"\nitems:\n")? + "\nitems:".len();
        let (starts, end) = item_starts(text, key_end);
        let envelope = Document::parse(&[&text[..key_end], " []\n", &text[end..]].concat()).ok()?;
        let breaks =
            |range: Range<usize>| memchr::memchr_iter(b'\n', text[range].as_bytes()).count();
        let (first, key_line) = (*starts.first()?, 1 + breaks(0..key_end));
        if envelope.root().get("items")?.position()?.line != key_line {
            return None;
        }
        let (mut pieces, mut line) = (Vec::new(), key_line + breaks(key_end..first));
        for (&start, &end) in starts.iter().zip(starts[1..].iter().chain([&end])) {
            pieces.push((&text[start..end], line));
            line += breaks(start..end);
        }
        Some(Self { envelope, pieces, is_lossless: text.starts_with(LOSSLESS) })
    }

    /// Whether its `kind` is that of a list.
    pub fn is_list(&self) -> bool {
        matches!(self.kind(), Some("ResourceList" | "List"))
    }

    /// The document's `kind`.
    pub fn kind(&self) -> Option<&str> {
        self.envelope.root().text_at(["kind"])
    }

    /// Whether the writer says that it kept the formatting and comments of what it was given.
    pub fn is_lossless(&self) -> bool {
        self.is_lossless
    }

    /// How many items it has.
    pub fn item_count(&self) -> usize {
        self.pieces.len().max(self.field("items").map_or(0, |items| items.items().len()))
    }

    /// An item's text, dash included, if the list was cut.
    pub fn item_text(&self, index: usize) -> Option<&'a str> {
        self.pieces.get(index).map(|piece| piece.0)
    }

    /// An item as a document of its own. One past the end is empty.
    pub fn item(&self, index: usize) -> Result<Document, yaml::Error> {
        if let Some(&(text, line)) = self.pieces.get(index) {
            return Document::parse_item(text.into(), line);
        }
        let item = self.field("items").and_then(|items| items.get(index));
        Ok(item.map(Document::from_node).unwrap_or_default())
    }

    /// Every item.
    pub fn items(&self) -> impl Iterator<Item = Result<Document, yaml::Error>> {
        (0..self.item_count()).map(|index| self.item(index))
    }

    /// A top-level field such as `functionConfig`, unless it is absent or null.
    pub fn field(&self, key: &str) -> Option<Node<'_>> {
        self.envelope.root().get(key).filter(|node| !node.is_null())
    }

    /// Its `results`. If its function `failed`, one with no severity is an error, as the
    /// specification has it.
    pub fn findings(&self, failed: bool) -> Vec<Finding> {
        let unspecified = if failed { Severity::Error } else { Severity::Info };
        let results = self.field("results");
        results.map(|results| Finding::read_all(results, unspecified)).unwrap_or_default()
    }
}

/// Where each item starts, and where the last one ends. Comments in the first column go with the
/// item after them.
fn item_starts(text: &str, key_end: usize) -> (Vec<usize>, usize) {
    let bytes = text.as_bytes();
    let (mut starts, mut comments, mut line_end) = (Vec::new(), None, key_end);
    let rest = unindented_lines(&text[key_end..]).map(|start| key_end + start);
    for start in rest.chain([text.len()]) {
        let follows_indented_lines = start > line_end + 1;
        if follows_indented_lines && starts.is_empty() {
            break;
        }
        comments = comments.filter(|_| !follows_indented_lines);
        match bytes[start..] {
            [b'-', b' ' | b'\n', ..] => starts.push(comments.take().unwrap_or(start)),
            [b'#', ..] => comments = comments.or(Some(start)),
            [b'\n', ..] => {}
            _ => return (starts, comments.unwrap_or(start)),
        }
        line_end = memchr::memchr(b'\n', &bytes[start..]).map_or(text.len(), |at| start + at);
    }
    (starts, text.len())
}
