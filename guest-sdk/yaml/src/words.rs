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
pub(crate) fn find_any<const N: usize>(bytes: &[u8], mut at: usize, wanted: [u8; N]) -> usize {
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
pub(crate) fn skip_spaces(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match word_at(bytes, at) ^ (ONES * u64::from(b' ')) {
            0 => at += 8,
            others => return at + others.trailing_zeros() as usize / 8,
        }
    }
}

/// The first line after `at` that does not open with a space.
pub(crate) fn next_unindented(bytes: &[u8], mut at: usize) -> Option<usize> {
    const LOW: u64 = ONES * 0x7f;
    let others = |word: u64, byte: u8| {
        let word = word ^ (ONES * u64::from(byte));
        ((word & LOW) + LOW) | word
    };
    while at + 1 < bytes.len() {
        let found =
            !others(word_at(bytes, at), b'\n') & others(word_at(bytes, at + 1), b' ') & !LOW;
        if found != 0 {
            return Some(at + 1 + found.trailing_zeros() as usize / 8)
                .filter(|at| *at < bytes.len());
        }
        at += 8;
    }
    None
}

/// `a == b`. Most keys and values are short, and in wasm `memcmp` goes byte by byte.
#[inline(always)]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        bytes.first_chunk().zip(bytes.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0..4 => a.iter().eq(b),
            4..8 => ends::<4>(a) == ends(b),
            8..=16 => ends::<8>(a) == ends(b),
            _ => {
                a.last_chunk::<8>() == b.last_chunk()
                    && a.as_chunks::<8>().0.iter().eq(b.as_chunks().0)
            }
        }
}

/// Whether `text` has no control character but the line feed, and none that YAML treats apart.
pub(crate) fn has_only_usual_characters(text: &str) -> bool {
    // Without an early exit, this is compiled to vector instructions.
    let unusual = text.bytes().fold(0, |any, byte| {
        any | u8::from((byte.wrapping_sub(b' ') > b'~' - b' ') & (byte != b'\n'))
    });
    unusual == 0 || !text.contains(|c| c != '\n' && crate::quote::needs_escape(c))
}
