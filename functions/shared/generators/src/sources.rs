//! Reads keys and values. No message holds either: a key may be a stray line of a value.

use std::collections::BTreeMap;

use krmwasm_sdk::prelude::*;

/// Where a generator's keys and values come from.
pub struct Sources<'a> {
    /// What messages put before the name of each list.
    pub section: &'a str,
    pub envs: &'a [String],
    pub files: &'a [String],
    pub literals: &'a [String],
    pub read: &'a dyn Fn(&str) -> Result<Vec<u8>>,
}

struct Entry {
    key: String,
    value: Vec<u8>,
    /// Such as `app.env:3`.
    origin: String,
}

impl Sources<'_> {
    pub fn entries(
        &self,
        is_secret: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut entries = Vec::new();
        for path in self.envs {
            let bytes = (self.read)(path)?;
            // A byte order mark overrides UTF-8: Windows PowerShell's `>` writes UTF-16.
            let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
            if is_malformed {
                bail!("{path} is not {} text; save it as UTF-8", encoding.name());
            }
            entries.extend(env_file(path, &text, is_secret)?);
        }
        for (index, text) in self.literals.iter().enumerate() {
            entries.push(literal(text, format!("{}literals[{index}]", self.section))?);
        }
        for (index, source) in self.files.iter().enumerate() {
            entries.push(self.file(source, format!("{}files[{index}]", self.section))?);
        }

        let mut origins = BTreeMap::new();
        for Entry { key, origin, .. } in &entries {
            if let Some(first) = origins.insert(key, origin) {
                bail!("{first} and {origin} give the same key; remove or rename one");
            }
            if !is_valid_key(key) {
                let rule = "use at most 253 letters, digits, `-`, `_` and `.`";
                warn(format!("{origin}: Kubernetes will refuse this key; {rule}"));
            }
        }
        Ok(entries.into_iter().map(|entry| (entry.key, entry.value)).collect())
    }

    fn file(&self, source: &str, origin: String) -> Result<Entry> {
        let file_name = source.rsplit('/').next().unwrap_or(source);
        let (key, path) = source.split_once('=').unwrap_or((file_name, source));
        if key.is_empty() || path.is_empty() || path.contains('=') {
            bail!("{origin} must have the form PATH or KEY=PATH, and name a file");
        }
        Ok(Entry { key: key.into(), value: (self.read)(path)?, origin })
    }
}

fn is_valid_key(key: &str) -> bool {
    (1..=253).contains(&key.len())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// Everything after the first `=` is the value, quotes and trailing spaces included.
fn env_file(path: &str, text: &str, is_secret: bool) -> Result<Vec<Entry>> {
    let lines: Vec<&str> = text.lines().flat_map(|line| line.split('\r')).collect();
    let closes = |line: &str, quote| line.trim_end().ends_with(quote) && is_unpaired(line, quote);
    let last_closings =
        ['"', '\''].map(|quote| (quote, lines.iter().rposition(|line| closes(line, quote))));
    // The next lines of such a value would become keys, which tools show in the clear.
    let goes_on = |value: &str, index: usize| {
        let is_closed_later = |(quote, last): &(char, Option<usize>)| {
            value.starts_with(*quote) && is_unpaired(value, *quote) && *last > Some(index)
        };
        last_closings.iter().any(is_closed_later)
            || value.contains("-----BEGIN ") && !value.contains("-----END ")
    };
    let mut entries = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let (line, origin) = (line.trim_start(), format!("{path}:{}", index + 1));
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        if key.is_empty() || key.starts_with('#') {
            continue;
        } else if is_secret && goes_on(value, index) {
            bail!(
                "{origin}: a value must end on its line, and this one goes on; \
                 put it in a file of its own, and list that under `files`"
            );
        }
        entries.push(Entry { key: key.into(), value: value.into(), origin });
    }
    Ok(entries)
}

fn is_unpaired(text: &str, quote: char) -> bool {
    text.matches(quote).count() % 2 == 1
}

fn literal(text: &str, origin: String) -> Result<Entry> {
    let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.is_empty()) else {
        bail!("{origin} must have the form KEY=VALUE");
    };
    let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let value = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(value);
    Ok(Entry { key: key.into(), value: value.into(), origin })
}
