//! The parts of an output's name, and of its file's.

use crate::content::{HASH_LENGTH, is_hash};

/// A name, taken apart around its hash. A later step may have put a suffix behind that.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub before: &'a str,
    pub hash: Option<&'a str>,
    pub after: &'a str,
}

impl<'a> Name<'a> {
    /// What only looks like a hash is part of the generator's `base` name, or runs on into a word.
    /// `is_known` says which hashes need no such look.
    pub fn parse(name: &'a str, base: &str, is_known: &dyn Fn(&str) -> bool) -> Self {
        let split = |(dash, _): (usize, &str)| {
            let (hash, after) = name[dash + 1..].split_at_checked(HASH_LENGTH)?;
            let is_apart = || !after.starts_with(char::is_alphanumeric) || is_known(hash);
            (is_hash(hash) && !base.contains(hash) && is_apart()).then(|| Self {
                before: &name[..dash],
                hash: Some(hash),
                after,
            })
        };
        let splits: Vec<_> = name.rmatch_indices('-').filter_map(split).collect();
        let known = splits.iter().find(|split| split.hash.is_some_and(is_known));
        known.or(splits.first()).copied().unwrap_or(Self { before: name, hash: None, after: "" })
    }

    pub fn without_hash(self) -> String {
        self.with_hash(None)
    }

    pub fn with_hash(self, hash: Option<&str>) -> String {
        let Self { before, after, .. } = self;
        hash.map_or_else(|| format!("{before}{after}"), |hash| format!("{before}-{hash}{after}"))
    }
}

/// A file that is named as the host names a new resource's: `[NAMESPACE/]KIND_NAME.yaml`.
#[derive(Clone, Copy)]
pub struct FirstFile<'a> {
    pub folder: &'a str,
    /// The path up to the name.
    start: &'a str,
    pub name: Name<'a>,
}

impl<'a> FirstFile<'a> {
    pub fn parse(path: &'a str, kind: &str, base: &str) -> Option<Self> {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let rest = file.strip_prefix(&kind.to_lowercase())?.strip_prefix('_')?;
        let name = Name::parse(rest.strip_suffix(".yaml")?, base, &|_| false);
        Some(Self { folder, start: &path[..path.len() - rest.len()], name })
    }

    pub fn with_hash(self, hash: Option<&str>) -> String {
        format!("{}{}.yaml", self.start, self.name.with_hash(hash))
    }
}

/// What stands before and after `part` in `name`.
pub fn affixes<'a>(name: &'a str, part: &str) -> Option<(&'a str, &'a str)> {
    name.rsplit_once(part).filter(|_| !part.is_empty())
}
