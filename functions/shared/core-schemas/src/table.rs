use std::cmp::Ordering;

use memchr::{memchr, memrchr};

/// ASCII lines of `key<TAB>value`, sorted by key and searched where they lie.
pub(crate) struct Table(pub(crate) &'static str);

impl Table {
    pub(crate) fn get(&self, wanted: &str) -> Option<&'static str> {
        let mut rest = self.0;
        loop {
            let line_start = memrchr(b'\n', &rest.as_bytes()[..rest.len() / 2]);
            let (before, from_line) = rest.split_at(line_start.map_or(0, |at| at + 1));
            let end = memchr(b'\n', from_line.as_bytes())?;
            let (line, after) = (&from_line[..end], &from_line[end + 1..]);
            let (key, value) = line.split_once('\t')?;
            rest = match wanted.cmp(key) {
                Ordering::Less => before,
                Ordering::Equal => return Some(value),
                Ordering::Greater => after,
            };
        }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.lines().filter_map(|line| line.split('\t').next())
    }
}
