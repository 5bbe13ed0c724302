//! Keys that stand twice in a mapping, which kustomize takes in places.

use std::collections::HashMap;

use crate::{Document, Error, ErrorKind, Stream};

impl Stream {
    /// Like [`Stream::parse`], but a key may stand again after a null or the same value.
    pub fn parse_with_harmless_repeats(text: &str) -> Result<Self, Error> {
        let mut stream = Self::parse_with_repeated_keys(text)?;
        stream.documents.iter_mut().try_for_each(drop_repeats).map(|()| stream)
    }
}

fn drop_repeats(document: &mut Document) -> Result<(), Error> {
    let mut repeats = Vec::new();
    for mapping in document.root().descendants() {
        let mut earlier = HashMap::new();
        for (key, value) in mapping.pairs() {
            let Some(first) = earlier.insert(key.text(), value) else { continue };
            if first != value && !first.is_null() {
                let (name, line) =
                    (key.text().unwrap_or_default(), first.position().map_or(1, |at| at.line));
                let message = format!(
                    "`{name}` stands on line {line} too, and one would be dropped in silence; join the two"
                );
                return Err(Error::new(ErrorKind::Unsupported, message, key.position()));
            }
            repeats.push((mapping.id(), first.id()));
        }
    }
    for (mapping, value) in repeats {
        document.node_mut(mapping).retain(|own| own.id() != value);
    }
    Ok(())
}
