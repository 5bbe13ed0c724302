//! The list of a commit's changes, as bytes.
//!
//! After a format name and a seal come entries: `d` and a folder to make, or `f`, a path and its old
//! and new versions. Text ends with a zero byte. A version is `-`, or `+` and a SHA-256 hash.

use std::path::{Component, Path};

use super::version::Version;
use crate::names::off_limits;

const FORMAT: &str = "krmwasm commit 1";

#[derive(Default)]
pub(crate) struct Journal {
    pub folders: Vec<String>,
    /// A record's position is the number of its slot.
    pub records: Vec<Record>,
}

pub(crate) struct Record {
    pub path: String,
    pub old: Version,
    pub new: Version,
}

impl Journal {
    pub fn encode(&self, seal: &str) -> Vec<u8> {
        let mut bytes = format!("{FORMAT}\0{seal}\0").into_bytes();
        for folder in &self.folders {
            bytes.extend(format!("d{folder}\0").as_bytes());
        }
        for Record { path, old, new } in &self.records {
            bytes.extend(format!("f{path}\0").as_bytes());
            for version in [old, new] {
                match version {
                    Version::Present(hash) => bytes.extend(b"+".iter().chain(hash)),
                    _ => bytes.push(b'-'),
                }
            }
        }
        bytes
    }

    /// Returns the journal and its seal, unless the bytes are anything that no commit writes.
    pub fn decode(mut bytes: &[u8]) -> Option<(Self, &str)> {
        let rest = &mut bytes;
        take_text(rest).filter(|&format| format == FORMAT)?;
        let seal = take_text(rest)?;
        let mut journal = Self::default();
        while let Some(tag) = rest.split_off_first() {
            let path = take_text(rest).filter(|path| stays_inside(path))?.to_owned();
            match tag {
                b'd' => journal.folders.push(path),
                b'f' => {
                    let (old, new) = (take_version(rest)?, take_version(rest)?);
                    journal.records.push(Record { path, old, new });
                }
                _ => return None,
            }
        }
        Some((journal, seal))
    }

    pub fn touches(&self, folder: &Path) -> bool {
        let inside = |record: &Record| Path::new(&record.path).starts_with(folder);
        self.records.iter().any(inside)
    }
}

fn take_text<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    let end = rest.iter().position(|&byte| byte == 0)?;
    str::from_utf8(&rest.split_off(..=end)?[..end]).ok()
}

fn take_version(rest: &mut &[u8]) -> Option<Version> {
    match rest.split_off_first()? {
        b'-' => Some(Version::Absent),
        b'+' => Some(Version::Present(rest.split_off(..32)?.try_into().ok()?)),
        _ => None,
    }
}

fn stays_inside(path: &str) -> bool {
    path.split('/').all(|name| {
        let is_one_name = Path::new(name).components().eq([Component::Normal(name.as_ref())]);
        is_one_name && off_limits(name).is_none()
    })
}
