//! Searches text eight bytes at a time. Tokens are too short to repay a call to `memchr`.

const ONES: u64 = u64::from_le_bytes([1; 8]);

/// The eight bytes at `at`, with line feeds past the end.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    rest.first_chunk().map_or_else(|| last_word(rest), |word| u64::from_le_bytes(*word))
}

#[cold]
fn last_word(rest: &[u8]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(b'\n')))
}

/// The first offset from `at` that holds one of `wanted`, which must include the line feed, or else
/// the end.
#[inline(always)]
pub(super) fn find_any<const N: usize>(bytes: &[u8], mut at: usize, wanted: [u8; N]) -> usize {
    loop {
        let word = word_at(bytes, at);
        // The lowest zero byte sets its top bit here. Those above it may be wrong, and are not used.
        let zeros = |word: u64| word.wrapping_sub(ONES) & !word;
        let found =
            wanted.iter().fold(0, |all, byte| all | zeros(word ^ (ONES * u64::from(*byte))));
        match found & (ONES << 7) {
            0 => at += 8,
            found => return at + found.trailing_zeros() as usize / 8,
        }
    }
}

#[inline(always)]
pub(super) fn skip_spaces(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match word_at(bytes, at) ^ (ONES * u64::from(b' ')) {
            0 => at += 8,
            others => return at + others.trailing_zeros() as usize / 8,
        }
    }
}

/// Whether `text` has no control character but the line feed, and none that YAML treats apart.
pub(super) fn has_only_usual_characters(text: &str) -> bool {
    // Without an early exit, this is compiled to vector instructions.
    let unusual = text.bytes().fold(0, |any, byte| {
        any | u8::from((byte.wrapping_sub(b' ') > b'~' - b' ') & (byte != b'\n'))
    });
    unusual == 0 || !text.contains(|c| c != '\n' && crate::quote::needs_escape(c))
}
