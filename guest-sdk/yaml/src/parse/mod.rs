//! From text to a document's nodes.
//!
//! Two readers feed one [`Builder`]. `scan` finds the structure of everyday YAML in one pass, and
//! declines anything else. `events` then reads the text with granit-parser, so every error is its.

mod builder;
mod decode;
mod events;
mod scan;

use builder::Builder;
pub use builder::MAX_DEPTH;

use crate::tree::flag;
use crate::{Document, Error, ErrorKind, NodeId};

/// Offsets are 32 bits wide, and edits need room too.
const MAX_BYTES: usize = 1 << 30;

/// Fills in a document that has only its source.
pub(crate) fn parse(mut document: Document) -> Result<Document, Error> {
    if document.source.len() > MAX_BYTES {
        let message = "the document is larger than the limit of 1 GiB".to_owned();
        return Err(Error::new(ErrorKind::Limit, message, None));
    }
    let source = document.source.clone();
    if scan::read(&source, Builder::new(&mut document)).is_none() {
        events::read(&source, Builder::new(&mut document))?;
    }
    Ok(document)
}

/// The end of the `|` or `>` at `start`, with its indicators.
pub(crate) fn header_end(source: &str, start: usize) -> usize {
    let header = source.as_bytes().get(start..).unwrap_or_default();
    start
        + header.iter().take_while(|b| matches!(b, b'|' | b'>' | b'+' | b'-' | b'0'..=b'9')).count()
}

impl Document {
    /// For tests and fuzzing: reads each document of `text` with both readers, as it stands and as a
    /// list item. Returns how many the scanner took, or else the first difference.
    #[doc(hidden)]
    pub fn compare_readers(text: &str) -> Result<usize, String> {
        let text = crate::lines::regular(text);
        let item = Self::with_source((*text).into(), 1, crate::document::Frame::Item);
        let mut taken = 0;
        for mut scanned in crate::stream::cut(&text).into_iter().chain([item]) {
            let (source, mut parsed) = (scanned.source.clone(), scanned.clone());
            let outcome = events::read(&source, Builder::new(&mut parsed));
            if outcome.is_ok() && parsed.hides_a_comment() {
                return Err(format!("a comment's node is not marked in {source:?}"));
            } else if scan::read(&source, Builder::new(&mut scanned)).is_none() {
                continue;
            }
            outcome.map_err(|error| format!("only the scanner takes {source:?}: {error}"))?;
            let (ours, theirs) = (scanned.anatomy(), parsed.anatomy());
            if let Some((ours, theirs)) = ours.zip(theirs).find(|(ours, theirs)| ours != theirs) {
                return Err(format!("in {source:?}\nscanned {ours}\nparsed  {theirs}"));
            }
            taken += 1;
        }
        Ok(taken)
    }

    fn hides_a_comment(&self) -> bool {
        self.subtree(self.root).any(|id| {
            self.comment(id) != self.find_comment(id)
                || self.head_comment(id) != self.find_head_comment(id)
        })
    }

    /// All that a reader decides, but for where a scalar's text is stored.
    fn anatomy(&self) -> impl Iterator<Item = String> {
        let whole = format!("{:?}", (self.nodes.len(), self.root, self.traits, &self.extras));
        let nodes = self.nodes.iter().zip(0..).map(|(raw, id)| {
            let class = (raw.kind, raw.style, raw.shape, raw.flags & !flag::OWNED);
            let content = (self.text(NodeId(id)), self.children(NodeId(id)));
            format!("{:?}", (class, raw.parent, self.span(NodeId(id)), content))
        });
        nodes.chain([whole])
    }
}
