//! The package's files and the step's environment.
//!
//! `std::fs` and `std::env` give the same answers in the sandbox. These also work in unit tests,
//! where they see what the [`test`](crate::test) set up, and their errors name the file.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use krmwasm_yaml::Document;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Stands in for the sandbox during a unit test.
#[derive(Clone, Default)]
pub(crate) struct Simulated {
    pub files: BTreeMap<String, Vec<u8>>,
    pub environment: Vec<(String, String)>,
    pub args: Vec<String>,
}

thread_local! {
    pub(crate) static SIMULATED: RefCell<Option<Simulated>> = const { RefCell::new(None) };
}

fn simulated<T>(read: impl FnOnce(&Simulated) -> T) -> Option<T> {
    SIMULATED.with_borrow(|sandbox| sandbox.as_ref().map(read))
}

/// `path` from the top of the package, which `..` must not leave.
pub(crate) fn inside(path: &str) -> Result<String> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." {
            parts.push(part);
        } else if parts.pop().is_none() {
            return Err(Error::new(format!(
                "cannot read {path}: it is outside the package; move it inside"
            )));
        }
    }
    Ok(parts.join("/"))
}

fn unreadable(path: &str, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => {
            Error::new(format!("cannot read {path}: the package has no such file"))
        }
        _ => Error::new(format!("cannot read {path}: {error}")),
    }
}

/// A file's bytes. `path` is relative to the package.
pub fn read(path: &str) -> Result<Vec<u8>> {
    let inside = inside(path)?;
    simulated(|sandbox| sandbox.files.get(&inside).cloned().ok_or(io::ErrorKind::NotFound.into()))
        .unwrap_or_else(|| std::fs::read(path))
        .map_err(|error| unreadable(path, &error))
}

/// A file's text, without any byte order mark. It is UTF-8, or UTF-16 with such a mark.
pub fn read_to_string(path: &str) -> Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match &read(path)?[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(str::to_owned),
    };
    text.ok_or_else(|| Error::new(format!("{path} is not UTF-8 text; save it as UTF-8")))
}

/// Decodes a YAML or JSON file of one document. An error names the file, line and field.
///
/// ```
/// # use std::collections::BTreeMap;
/// # use krmwasm_sdk::prelude::*;
/// #[derive(Deserialize)]
/// struct Ports {}
///
/// impl Validator for Ports {
///     const KIND: &str = "Ports";
///
///     fn validate(&self, _: &Resources, report: &mut Report) -> Result<()> {
///         if sandbox::exists("net/ports.yaml") {
///             let ports: BTreeMap<String, u16> = sandbox::read_yaml("net/ports.yaml")?;
///             report.info((), ports["web"]);
///         }
///         Ok(())
///     }
/// }
///
/// let test = krmwasm_sdk::test::validator::<Ports>;
/// assert!(test().run().findings().is_empty());
/// let with = |text| test().plain_file("net/ports.yaml", text).run().findings();
/// assert_eq!(with("web: 80"), ["info: 80"]);
/// assert!(with("web: 80\ndb: pg")[0].starts_with("error: net/ports.yaml:2:5: db: "));
/// ```
pub fn read_yaml<T: DeserializeOwned>(path: &str) -> Result<T> {
    let decoded = Document::parse(&read_to_string(path)?).and_then(|file| file.root().decode());
    decoded.map_err(|error| {
        let place = error.position().map(|at| format!(":{}:{}", at.line, at.column));
        let field = error.path().map(|field| format!(": {field}"));
        let [place, field] = [place, field].map(Option::unwrap_or_default);
        Error::new(format_args!("{path}{place}{field}: {}", error.message()))
    })
}

/// Whether the package has this file or folder. See [`read_yaml`] for an example.
pub fn exists(path: &str) -> bool {
    inside(path).is_ok_and(|inside| {
        let is_within = |file: &String| Path::new(file).starts_with(&inside);
        simulated(|sandbox| sandbox.files.keys().any(is_within))
            .unwrap_or_else(|| Path::new(".").join(path).exists())
    })
}

/// The names in a folder, sorted. A folder's name ends with `/`.
pub fn list(folder: &str) -> Result<Vec<String>> {
    let prefix = inside(folder)? + "/";
    let name = |path: &String| {
        let below = path.strip_prefix(prefix.trim_start_matches('/'))?;
        below.split_inclusive('/').next().map(str::to_owned)
    };
    let entry_name = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        Ok(entry.file_name().to_string_lossy().into_owned()
            + if entry.path().is_dir() { "/" } else { "" })
    };
    let names: io::Result<BTreeSet<String>> =
        simulated(|sandbox| Ok(sandbox.files.keys().filter_map(name).collect())).unwrap_or_else(
            || {
                std::fs::read_dir(if folder.is_empty() { "." } else { folder })?
                    .map(entry_name)
                    .collect()
            },
        );
    Ok(names.map_err(|error| unreadable(folder, &error))?.into_iter().collect())
}

/// The step's environment variables.
pub fn vars() -> Vec<(String, String)> {
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    simulated(|sandbox| sandbox.environment.clone()).unwrap_or_else(|| {
        std::env::vars_os().map(|(key, value)| (lossy(key), lossy(value))).collect()
    })
}

/// One environment variable.
pub fn var(key: &str) -> Option<String> {
    vars().into_iter().find(|entry| entry.0 == key).map(|entry| entry.1)
}

/// The program's name, and then the step's arguments.
pub fn args() -> Vec<String> {
    simulated(|sandbox| sandbox.args.clone()).unwrap_or_else(|| {
        std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect()
    })
}

/// Which of the `versions` in [`describe!`](crate::describe) a built-in stands in for, as major,
/// minor and patch. `None` means the latest.
pub fn version() -> Option<(u32, u32, u32)> {
    let name = args().into_iter().next()?;
    let mut numbers = name.rsplit_once(":v")?.1.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??, numbers.next()??))
}

/// Whether a built-in stands in for a tag older than `tag`. The latest is older than none.
pub fn is_before(tag: (u32, u32, u32)) -> bool {
    version().is_some_and(|running| running < tag)
}
