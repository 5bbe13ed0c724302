//! Caps on what the host parses and holds. `docs/limits.md` lists them.

use std::sync::atomic::{AtomicUsize, Ordering};

use krmwasm_yaml::{Document, Node};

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
            let overlapping = &bytes[start..bytes.len().min(start + PIECE + 2)];
            check_resources(add(&self.resources, count(overlapping, opens_resource)))?;
            // Each entry of a collection needs one of these marks.
            let is_mark =
                |[byte]: [u8; 1]| b",[{:-?".iter().fold(false, |any, mark| any | (byte == *mark));
            check_values(add(&self.values, count(piece, is_mark)))?;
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

/// Whether a line starts with a list's dash or a document's marker.
fn opens_resource([before, first, second]: [u8; 3]) -> bool {
    let is_dash = (first == b'-') & (second <= b' ');
    ((before == b'\n') | (before == b'\r'))
        & (is_dash | (((first == b'-') | (first == b'.')) & (second == first)))
}

/// How many windows of `bytes` fit. Sums of one byte, with no branch, compile to vector instructions.
fn count<const N: usize>(bytes: &[u8], fits: impl Fn([u8; N]) -> bool) -> usize {
    let sum = |start: usize| {
        let run = &bytes[start..bytes.len().min(start + 128 + N - 1)];
        usize::from(run.array_windows().fold(0_u8, |sum, window| sum + u8::from(fits(*window))))
    };
    (0..bytes.len()).step_by(128).map(sum).sum()
}

fn add(total: &AtomicUsize, amount: usize) -> usize {
    total.fetch_add(amount, Ordering::Relaxed) + amount
}

fn check(count: usize, limit: usize, unit: &str) -> Result<()> {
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
