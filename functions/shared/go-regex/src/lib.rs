//! Regular expressions in Go's syntax, which is what the catalog's images, kustomize and Kubernetes
//! take. The `regex` crate runs them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

pub use regex::Regex;

mod respell;
#[cfg(test)]
mod tests;

/// Go takes `\pL{1,1000}`, which is far above the `regex` crate's own limit.
pub const MAX_COMPILED_BYTES: usize = 128 << 20;
const CACHED_PATTERNS: usize = 128;

/// A pattern that does not compile.
#[derive(Debug)]
pub struct Error {
    pattern: String,
    cause: String,
}

impl Error {
    fn new(pattern: &str, cause: impl Into<String>) -> Self {
        Self { pattern: pattern.into(), cause: cause.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is not a regular expression in Go's syntax: {}", self.pattern, self.cause)
    }
}

impl std::error::Error for Error {}

/// Whether a name is meant as a regular expression. A dot alone is too common in names to say so.
pub fn is_expression(name: &str) -> bool {
    name.contains(['*', '+', '?', '|', '(', '[', '{', '^', '$', '\\'])
}

/// What follows the match, at the start of `text`, of a pattern that is no [expression](is_expression).
/// Its dots match any character. This spares compiling a plain name.
pub fn strip_plain<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    let fits = |wanted| rest.next().is_some_and(|own| own == wanted || wanted == '.');
    pattern.chars().all(fits).then_some(rest.as_str())
}

/// The same pattern in the `regex` crate's syntax, for a library that compiles it itself.
pub fn translate(pattern: &str) -> Result<String, Error> {
    respell::respell(pattern).map_err(|cause| Error::new(pattern, cause))
}

/// A pattern that may match anywhere in a text.
pub fn compile(pattern: &str) -> Result<Regex, Error> {
    build(pattern, &translate(pattern)?)
}

/// A pattern that must match all of a text.
pub fn compile_whole(pattern: &str) -> Result<Regex, Error> {
    build(pattern, &format!("^(?:{})$", translate(pattern)?))
}

/// Like [`compile`], for a script or policy that tries one pattern on many resources.
pub fn cached(pattern: &str) -> Result<Rc<Regex>, Error> {
    thread_local!(static CACHE: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(Rc::clone(regex));
        }
        if cache.len() == CACHED_PATTERNS {
            cache.clear();
        }
        let regex = Rc::new(compile(pattern)?);
        cache.insert(pattern.to_owned(), Rc::clone(&regex));
        Ok(regex)
    })
}

fn build(pattern: &str, translated: &str) -> Result<Regex, Error> {
    regex::RegexBuilder::new(translated).size_limit(MAX_COMPILED_BYTES).build().map_err(|error| {
        // The lines before the last show the translated pattern, which nobody wrote.
        let message = error.to_string();
        Error::new(pattern, message.lines().last().unwrap_or_default().replace("error: ", ""))
    })
}

/// The text between matches, in at most `limit` pieces. As in Go, an empty match at either end of
/// the text cuts nothing off.
pub fn split<'t>(regex: &Regex, text: &'t str, limit: usize) -> Vec<&'t str> {
    let cuts = regex.find_iter(text).filter(|found| found.end() > 0 && found.start() < text.len());
    let (mut pieces, mut start) = (Vec::new(), 0);
    for cut in cuts.take(limit.saturating_sub(1)) {
        pieces.push(&text[start..cut.start()]);
        start = cut.end();
    }
    if !text.is_empty() || !regex.as_str().is_empty() {
        pieces.push(&text[start..]);
    }
    pieces
}
