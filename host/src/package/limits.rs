//! Caps on what the host parses and holds. `docs/limits.md` lists them.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use krmwasm_yaml::{Document, Node};
use memchr::memchr_iter;
use memchr::memmem::Finder;

use crate::error::{Category, Error, Result};

pub const MAX_BYTES: usize = 1 << 30;
const MAX_RESOURCES: usize = 1_000_000;
const MAX_RESULTS: usize = 1_000_000;
const MAX_VALUES: usize = 30_000_000;

/// How much of each limit one package, stream or step's output has used. Threads share it.
#[derive(Default)]
pub struct Budget {
    bytes: AtomicUsize,
    resources: AtomicUsize,
    values: AtomicUsize,
    expanded_bytes: AtomicUsize,
    expanded_values: AtomicUsize,
}

/// Checks one text on its own before it is parsed.
pub fn check_text(text: &str) -> Result<()> {
    // A shorter one is within every limit.
    if text.len() <= 2 * MAX_RESOURCES { Ok(()) } else { Budget::default().parse(text) }
}

impl Budget {
    pub fn read(&self, bytes: usize) -> Result<()> {
        check_bytes(add(&self.bytes, bytes))
    }

    /// Counts what parsing `text` could make at most, since parsing it may take too much memory.
    pub fn parse(&self, text: &str) -> Result<()> {
        // In pieces, so that a flood is refused without being read to its end.
        const PIECE: usize = 1 << 16;
        let bytes = text.as_bytes();
        for (piece, start) in bytes.chunks(PIECE).zip((0..).step_by(PIECE)) {
            let opens_resource = |mark: &usize| opens_resource(&bytes[start + mark + 1..]);
            let marks = OPENINGS.iter().flat_map(|opening| {
                opening.find_iter(&bytes[start..bytes.len().min(start + PIECE + 1)])
            });
            check_resources(add(&self.resources, marks.filter(opens_resource).count()))?;
            // Each entry of a collection needs one of these marks.
            let marks = b",[{:-?".iter().map(|mark| memchr_iter(*mark, piece).count());
            check_values(add(&self.values, marks.sum()))?;
        }
        Ok(())
    }

    /// Counts a resource as it may come to be written.
    pub fn hold(&self, document: &Document) -> Result<()> {
        let (values, bytes) = document.expanded_size();
        check_values(add(&self.expanded_values, values))?;
        check_bytes(add(&self.expanded_bytes, bytes))
    }
}

static OPENINGS: LazyLock<[Finder<'_>; 4]> =
    LazyLock::new(|| ["\n-", "\n.", "\r-", "\r."].map(Finder::new));

fn opens_resource(line: &[u8]) -> bool {
    matches!(
        line,
        [b'-', b' ' | b'\n' | b'\r', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..]
    )
}

fn add(total: &AtomicUsize, amount: usize) -> usize {
    total.fetch_add(amount, Ordering::Relaxed) + amount
}

pub fn check(count: usize, limit: usize, unit: &str) -> Result<()> {
    if count > limit {
        let message =
            format!("there is more than the limit of {limit} {unit}; work on smaller packages");
        return Err(Error::new(message).of(Category::Limit));
    }
    Ok(())
}

pub fn check_bytes(count: usize) -> Result<()> {
    check(count.div_ceil(1 << 20), MAX_BYTES >> 20, "MiB")
}

pub fn check_resources(count: usize) -> Result<()> {
    check(count, MAX_RESOURCES, "resources")
}

fn check_values(count: usize) -> Result<()> {
    check(count, MAX_VALUES, "values")
}

/// The legacy forms of `results` nest more lists under `items` or `results`.
pub fn check_results(results: Node<'_>) -> Result<()> {
    fn count(node: Node<'_>) -> usize {
        match node.get("items").or(node.get("results")) {
            Some(nested) => count(nested).max(1),
            None if node.is_sequence() => node.items().map(count).sum(),
            None => 1,
        }
    }
    check(count(results), MAX_RESULTS, "results")
}
