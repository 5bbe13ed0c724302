//! A run's changes as a patch in Git's format.

mod binary;
mod hunks;

use std::fmt::Write;

use super::paint::{BOLD, Paint};
use super::repository::Repository;
use super::{Report, escape};
use crate::package::{FileChange, Text};
use crate::secrets::{Mask, masked_lines};
use hunks::Side;

#[derive(Default)]
pub struct Patch {
    pub text: String,
    /// Some secret was left out, so it cannot be applied as it is.
    pub is_masked: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub shows_secrets: bool,
    /// Lines that would act on a terminal stay text, for a caller that escapes them.
    pub is_raw: bool,
    pub paint: Paint,
}

pub fn patch(reports: &[Report], manner: Manner) -> Patch {
    let (repository, mut patch) = (Repository::around(reports), Patch::default());
    for report in reports.iter().filter(|report| report.is_written || !report.has_failed()) {
        let copies = Mask::for_copies(&report.secrets);
        for change in &report.changes {
            let file = report.root.join(&change.path);
            let path = match change.after {
                Some(_) => repository.path(&file),
                None => repository.path_of_entry(&file),
            };
            patch.add(&path, change, manner, &copies);
        }
    }
    patch
}

impl Patch {
    fn add(&mut self, path: &str, change: &FileChange, manner: Manner, copies: &Mask) {
        let Manner { shows_secrets, paint, .. } = manner;
        let (before, after) = (change.before.as_deref(), change.after.as_deref());
        let masks = [before, after].map(|bytes| {
            let text = bytes.filter(|_| !shows_secrets).and_then(|bytes| Text::decode(bytes).ok());
            text.map(|text| masked_lines(&text.content, copies)).unwrap_or_default()
        });
        let side = |bytes, masks| Side::of(Option::unwrap_or_default(bytes), masks);
        let sides = side(before, &masks[0]).zip(side(after, &masks[1]));
        let hunks = sides.and_then(|(old, new)| hunks::write(&old, &new, manner));

        let (old_name, new_name) = (quoted("a", path), quoted("b", path));
        let mut header = vec![format!("diff --git {old_name} {new_name}")];
        header.extend(before.is_none().then(|| "new file mode 100644".into()));
        header.extend(after.is_none().then(|| "deleted file mode 100644".into()));
        let old_name = before.map_or("/dev/null", |_| &old_name);
        let new_name = after.map_or("/dev/null", |_| &new_name);
        let body = match hunks {
            Some(hunks) => {
                if !hunks.text.is_empty() {
                    let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
                    header.push(format!("--- {old_name}{}", end(old_name)));
                    header.push(format!("+++ {new_name}{}", end(new_name)));
                }
                hunks
            }
            None if masks.iter().all(|masks| masks.is_empty()) => {
                Self { text: binary::patch(before, after), is_masked: false }
            }
            None => Self {
                text: format!("Binary files {old_name} and {new_name} differ\n"),
                is_masked: true,
            },
        };
        for line in header {
            let _ = writeln!(self.text, "{}", paint.with(BOLD, line));
        }
        self.text += &body.text;
        self.is_masked |= body.is_masked;
    }
}

/// A name as it is, or in Git's C-style quotes.
fn quoted(side: &str, path: &str) -> String {
    let name = format!("{side}/{path}");
    if escape::is_inert(&name) && !name.contains(['"', '\\', '\t']) {
        return name;
    }
    let byte = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\#".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", name.bytes().map(byte).collect::<String>())
}
