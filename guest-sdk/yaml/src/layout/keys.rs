//! The order of keys, in which `a2` comes before `a10`.

use std::cmp::Ordering;

use super::Word;
use crate::Scalar;

/// One part of a key, in the order in which they sort.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Punctuation(char),
    /// Its value, and how many digits spell it.
    Digits(u64, usize),
    Letter(char),
}

pub fn compare(a: &Word<'_>, b: &Word<'_>) -> Ordering {
    let value = |text| match Scalar::of_plain(text) {
        Scalar::Bool(flag) => Some(i128::from(flag)),
        Scalar::Int(number) => Some(number),
        _ => None,
    };
    match (a, b) {
        (Word::String(a), Word::String(b)) => ranks(a).cmp(ranks(b)),
        (Word::Bare(a), Word::Bare(b)) => value(a).cmp(&value(b)),
        (Word::Bare(_), Word::String(_)) => Ordering::Less,
        (Word::String(_), Word::Bare(_)) => Ordering::Greater,
    }
}

fn ranks(key: &str) -> impl Iterator<Item = Rank> {
    let mut characters = key.chars().peekable();
    std::iter::from_fn(move || {
        let (mut number, mut length) = (0_u64, 0);
        while let Some(digit) = characters.next_if(char::is_ascii_digit) {
            number = number.saturating_mul(10).saturating_add(u64::from(digit) - u64::from('0'));
            length += 1;
        }
        if length > 0 {
            return Some(Rank::Digits(number, length));
        }
        let next = characters.next()?;
        Some(if next.is_alphabetic() { Rank::Letter(next) } else { Rank::Punctuation(next) })
    })
}
