use std::cmp::Ordering;

/// ASCII lines of `key<TAB>value`, sorted by key and searched where they lie.
pub(crate) struct Table(pub(crate) &'static str);

impl Table {
    pub(crate) fn get(&self, wanted: &str) -> Option<&'static str> {
        let mut rest = self.0;
        loop {
            let line_start = rest.get(..rest.len() / 2)?.rfind('\n');
            let (before, from_line) = rest.split_at(line_start.map_or(0, |at| at + 1));
            let (line, after) = from_line.split_once('\n')?;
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
