//! Folders and files that a function sees beside its package. All are read-only.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use krmwasm_disk::{Access, Snapshot};
use krmwasm_sandbox::Mount;
use serde::Deserialize;

use crate::error::{Error, Result, bail};
use crate::package::{Overlay, View};

/// A mount as `--mount` or a function annotation gives it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MountSpec {
    #[serde(rename = "type")]
    kind: String,
    /// The folder or file.
    pub src: String,
    /// Where the function sees it.
    pub dst: String,
    /// Asks for writing, which is never granted.
    pub rw: bool,
}

impl MountSpec {
    pub(crate) fn check(&self) -> Result<()> {
        if !matches!(&*self.kind, "" | "bind") {
            bail!(
                "a {} mount cannot be given, since functions only read; use `type=bind`",
                self.kind
            );
        } else if self.src.is_empty() || !self.dst.starts_with('/') {
            bail!("a mount needs `src`, and a `dst` that starts with `/`");
        }
        Ok(())
    }

    /// Opens a source that the user named, and that may therefore be anywhere.
    pub fn open(&self) -> Result<Mount> {
        let source = Path::new(&self.src).canonicalize();
        let source = source.map_err(|error| {
            Error::new(error).context(format_args!("cannot mount {:?}", self.src))
        })?;
        let (folder, name) = match (source.parent(), source.file_name()) {
            (Some(parent), Some(name)) if !source.is_dir() => (parent, name.to_string_lossy()),
            _ => (&*source, "".into()),
        };
        let snapshot = Arc::new(Snapshot::open_with(folder, Access::Unlocked, |_| {})?);
        let root = snapshot.resolve(&name)?;
        Ok(Mount {
            guest_path: self.dst.clone(),
            tree: Arc::new(View { snapshot, overlay: Overlay::new() }),
            root,
        })
    }
}

/// Docker's syntax, with kpt's and kustomize's spellings of each key.
impl FromStr for MountSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut spec = Self::default();
        for option in text.split(',') {
            match option.split_once('=').unwrap_or((option, "true")) {
                ("type", kind) => spec.kind = kind.into(),
                ("src" | "source", source) => spec.src = source.into(),
                ("dst" | "destination" | "target", target) => spec.dst = target.into(),
                ("rw", value) => spec.rw = value == "true",
                ("ro" | "readonly", _) => {}
                _ => {
                    return Err(format!(
                        "unknown option {option:?}; write type=bind,src=FOLDER,dst=/PATH"
                    ));
                }
            }
        }
        spec.check().map(|()| spec).map_err(|error| error.message)
    }
}
