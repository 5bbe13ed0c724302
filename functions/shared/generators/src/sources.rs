//! Reads keys and values. No message holds a value, or a line that might be one.

use std::collections::BTreeMap;

use krmwasm_sdk::prelude::*;

use crate::Spec;

struct Entry {
    key: String,
    value: Vec<u8>,
    /// Such as `app.env:3`.
    origin: String,
}

pub fn read(spec: &Spec, report: &mut Report) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut entries = Vec::new();
    for path in &spec.envs {
        let bytes = sandbox::read(path)?;
        // A byte order mark overrides UTF-8: Windows PowerShell's `>` writes UTF-16.
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            bail!("{path} is not {} text; save it as UTF-8", encoding.name());
        }
        entries.extend(env_file(path, &text));
    }
    for (index, text) in spec.literals.iter().enumerate() {
        entries.push(literal(text, format!("spec.literals[{index}]"))?);
    }
    for (index, source) in spec.files.iter().enumerate() {
        entries.push(file(source, format!("spec.files[{index}]"))?);
    }

    let mut origins = BTreeMap::new();
    for Entry { key, origin, .. } in &entries {
        let is_valid = is_valid_key(key);
        if let Some(first) = origins.insert(key, origin) {
            let key = if is_valid { format!("the key {key}") } else { "the same key".to_owned() };
            bail!("{first} and {origin} both give {key}; remove or rename one");
        }
        if !is_valid {
            let rule = "use at most 253 letters, digits, `-`, `_` and `.`";
            report.warning((), format_args!("{origin}: Kubernetes will refuse this key; {rule}"));
        }
    }
    Ok(entries.into_iter().map(|entry| (entry.key, entry.value)).collect())
}

fn is_valid_key(key: &str) -> bool {
    (1..=253).contains(&key.len())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// Everything after the first `=` is the value, quotes and trailing spaces included.
fn env_file(path: &str, text: &str) -> impl Iterator<Item = Entry> {
    text.lines().flat_map(|line| line.split('\r')).zip(1..).filter_map(move |(line, number)| {
        let line = line.trim_start();
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        (!key.is_empty() && !key.starts_with('#')).then(|| Entry {
            key: key.into(),
            value: value.into(),
            origin: format!("{path}:{number}"),
        })
    })
}

fn literal(text: &str, origin: String) -> Result<Entry> {
    let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.is_empty()) else {
        bail!("{origin} must have the form KEY=VALUE");
    };
    let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let value = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(value);
    Ok(Entry { key: key.into(), value: value.into(), origin })
}

fn file(source: &str, origin: String) -> Result<Entry> {
    let file_name = source.rsplit('/').next().unwrap_or(source);
    let (key, path) = source.split_once('=').unwrap_or((file_name, source));
    if key.is_empty() || path.is_empty() || path.contains('=') {
        bail!("{origin} must have the form PATH or KEY=PATH, and name a file");
    }
    Ok(Entry { key: key.into(), value: sandbox::read(path)?, origin })
}
