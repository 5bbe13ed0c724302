//! Finds known secrets in text, in time that grows only with the text.

use std::collections::{HashMap, HashSet};

use super::MASK;
use super::forms::{escapes, parts};

/// A shorter value would be found in ordinary words.
pub(super) const SHORTEST: usize = 4;
/// A value of this length is hidden also within a word.
pub(super) const TELLING: usize = 8;

fn pieces(text: &str, longest: usize) -> impl Iterator<Item = &[u8]> {
    let last = &text.as_bytes()[text.len().saturating_sub(longest)..];
    text.as_bytes().chunks_exact(longest).chain([last]).filter(|piece| piece.len() >= SHORTEST)
}

/// Pieces of secrets. The default hides nothing.
#[derive(Default)]
pub struct Mask {
    pieces: HashSet<Box<[u8]>>,
    /// A bit for the length of each piece that starts so.
    lengths: HashMap<[u8; SHORTEST], u64>,
}

impl Mask {
    /// For `messages`, which may hold a secret in part, or escaped.
    pub fn for_messages(spellings: &[String], messages: &str) -> Self {
        // A run's messages are usually far shorter than its secrets.
        let starts: HashSet<&[u8]> = messages.as_bytes().windows(SHORTEST).collect();
        let mut mask = Self::default();
        for text in spellings {
            for part in parts(text).chain([&**text]) {
                let mut add = |text: &str| {
                    mask.add(pieces(text, 12).filter(|piece| starts.contains(&piece[..SHORTEST])));
                };
                add(part);
                escapes(part).iter().for_each(|escaped| add(escaped));
            }
        }
        mask
    }

    /// For files, where hiding an ordinary line would spoil a patch: whole values that are telling.
    pub fn for_copies(spellings: &[String]) -> Self {
        let mut mask = Self::default();
        let whole = spellings.iter().filter(|text| text.len() >= TELLING && !text.contains('\n'));
        mask.add(whole.flat_map(|text| pieces(text, 48)));
        mask
    }

    fn add<'a>(&mut self, pieces: impl Iterator<Item = &'a [u8]>) {
        for piece in pieces {
            if let Some(start) = piece.first_chunk() {
                *self.lengths.entry(*start).or_default() |= 1 << piece.len();
                self.pieces.insert(piece.into());
            }
        }
    }

    /// The end of the longest piece that starts at `start`.
    fn end_of_piece(&self, text: &[u8], start: usize) -> Option<usize> {
        let lengths = *self.lengths.get(text[start..].first_chunk()?)?;
        let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let is_word = |end| !is_letter(start.wrapping_sub(1)) && !is_letter(end);
        let ends = (SHORTEST..64)
            .rev()
            .filter(|length| lengths >> length & 1 == 1)
            .map(|length| start + length);
        ends.filter(|end| end - start >= TELLING || is_word(*end))
            .find(|end| text.get(start..*end).is_some_and(|piece| self.pieces.contains(piece)))
    }

    /// The text without its secrets, if it has any.
    pub fn hidden(&self, text: &str) -> Option<String> {
        let (mut out, mut shown_to) = (None::<String>, 0);
        for start in (0..text.len()).take_while(|_| !self.pieces.is_empty()) {
            let Some(end) = self.end_of_piece(text.as_bytes(), start) else { continue };
            let start = text.floor_char_boundary(start);
            if out.is_none() || start > shown_to {
                out.get_or_insert_default().extend([&text[shown_to..start], MASK]);
            }
            shown_to = shown_to.max(text.ceil_char_boundary(end));
        }
        Some(out? + &text[shown_to..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::forms::spellings;

    fn hidden(secret: &str, text: &str) -> Option<String> {
        Mask::for_messages(&spellings(secret), text).hidden(text)
    }

    #[test]
    fn a_secret_is_hidden_however_it_is_spelt() {
        for (secret, text, expected) in [
            ("hunter2hunter2", "bad: hunter2hunter2!", "bad: ***!"),
            ("hunter2", "aHVudGVyMg==", "***=="),
            ("aHVudGVyMg==", "got \"hunter2\"", "got \"***\""),
            ("pass=hunter2", "hunter2", "***"),
            ("a\"b\\c", r#"got "a\"b\\c""#, "got \"***\""),
            ("p&ss<w>é9", r"p\u0026ss\u003cw\u003eé9", "***"),
            ("Xk9\"é", r#"Xk9\\\"\\u00e9"#, "***"),
            (r#"{"user":"app","password":"Hunter22xyz"}"#, "`Hunter22xyz`", "`***`"),
            ("db://app:s3same@host/shop", "for s3same", "for ***"),
            ("first line\nsecond line\n", "at second line", "at ***"),
            ("user: root\ntoken: \"t0ps3cret\"\n", "t0ps3cret", "***"),
            ("0123456789abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmn...", "***..."),
            ("aéééééééééééé", "é aéééééééééééé é", "é *** é"),
        ] {
            assert_eq!(hidden(secret, text).as_deref(), Some(expected), "{secret}");
        }
    }

    #[test]
    fn ordinary_words_stay() {
        for (secret, text) in [("admin", "administrator"), ("true", "is true"), ("abc", "abc")] {
            assert_eq!(hidden(secret, text), None);
        }
    }
}
