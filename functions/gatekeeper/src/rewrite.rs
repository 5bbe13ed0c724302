//! What the passes that reword a policy for regorus share.

use std::num::NonZeroU32;
use std::ops::Range;

use anyhow::Result;
use regorus::Source;
use regorus::unstable::{Lexer, Parser, Span, TokenKind};

/// A token. A string or number has no text.
pub struct Word {
    pub text: String,
    pub is_name: bool,
    pub start: usize,
    pub line: u32,
}

pub fn words(source: &Source) -> Result<Vec<Word>> {
    let (mut lexer, mut words) = (Lexer::new(source), Vec::new());
    lexer.set_max_col(NonZeroU32::MAX);
    loop {
        let token = lexer.next_token()?;
        let (kind, span) = (token.0, token.1);
        let text = match kind {
            TokenKind::Eof => return Ok(words),
            TokenKind::Ident | TokenKind::Symbol => span.text(),
            _ => "",
        };
        let (is_name, start) = (kind == TokenKind::Ident, span.start as usize);
        words.push(Word { text: text.into(), is_name, start, line: span.line });
    }
}

/// One that takes the statements of both versions of Rego.
pub fn parser(source: &Source) -> Result<Parser<'_>> {
    let mut parser = Parser::new(source)?;
    parser.set_max_col(NonZeroU32::MAX);
    parser.set_future_keyword("in", &None)?;
    parser.set_future_keyword("every", &None)?;
    Ok(parser)
}

/// Where an expression or statement is. Its span leaves out the quote of a string at either end.
pub fn extent(text: &str, span: &Span) -> Range<usize> {
    const QUOTES: [char; 2] = ['"', '`'];
    let (start, end) = (span.start as usize, span.end as usize);
    let opens = text.get(..start).is_some_and(|before| before.ends_with(QUOTES));
    let closes = text.get(end..).is_some_and(|after| after.starts_with(QUOTES));
    start - usize::from(opens)..end + usize::from(closes)
}

/// `text` with each edit's text in its place. Those at one place keep their order.
pub fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(place, _)| place.start);
    let (mut result, mut done) = (String::new(), 0);
    for (place, replacement) in edits {
        result.extend([text.get(done..place.start).unwrap_or_default(), &replacement]);
        done = done.max(place.end);
    }
    result + text.get(done..).unwrap_or_default()
}
