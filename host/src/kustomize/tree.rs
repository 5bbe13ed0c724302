//! The folders and files that a build may read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use krmwasm_disk::{self as disk, Kind, Snapshot};

use crate::engine::{BuildOptions, path_within};
use crate::error::{Error, Location, Result, bail};
use crate::package::paths;
use crate::suggest::near_miss;

pub struct Tree {
    /// The Git work tree, or else all that lies above the folder that is built.
    pub snapshot: Arc<Snapshot>,
    /// That folder, as a path in the snapshot and as the user named it.
    pub start: String,
    pub named: PathBuf,
    pub options: BuildOptions,
}

impl Tree {
    /// Where the snapshot for `folder` starts, and the path from there.
    pub fn around(folder: &Path) -> Result<(PathBuf, String)> {
        let real = folder.canonicalize()?;
        if !real.is_dir() {
            bail!("it is a file; name its folder");
        }
        let listable = || real.ancestors().take_while(|above| above.read_dir().is_ok());
        let top =
            listable().find(|above| above.join(".git").exists()).or_else(|| listable().last());
        let top = top.unwrap_or(&real);
        let start = path_within(&real, top)
            .ok_or_else(|| Error::new("the folder's path is not UTF-8 text; rename it"))?;
        Ok((top.into(), start))
    }

    /// A path of the snapshot as reports have it: from the folder that is built.
    pub fn shown(&self, path: &str) -> String {
        let mut above = [&*self.start].into_iter().chain(paths::ancestors(&self.start)).enumerate();
        let found = above.find_map(|(up, folder)| Some((up, paths::relative(path, folder)?)));
        let (up, rest) = found.unwrap_or((0, path));
        ("../".repeat(up) + rest).trim_end_matches('/').into()
    }

    pub fn place(&self, path: &str) -> Location {
        Location::in_package(&self.shown(path))
    }

    /// A place as the user sees it, for the text of a message.
    pub fn describe(&self, place: &Location) -> String {
        let file = crate::report::path_from(&self.named, &place.file);
        Location { file, ..place.clone() }.to_string()
    }

    /// The real path of what the layer in `folder` names, and whether that is a folder.
    pub fn find(&self, folder: &str, written: &str) -> Result<(String, bool)> {
        let joined = paths::join(folder, written);
        let found = if written.contains('\n') || written.starts_with('{') {
            bail!("this must be a path, not YAML; put the text into a file");
        } else if Path::new(written).has_root() {
            bail!("{written:?} is an absolute path; give it from this kustomization's folder");
        } else {
            self.snapshot.resolve(&joined)
        };
        match found {
            Ok(real) => Ok((real.clone(), self.snapshot.kind(&real)? == Kind::Dir)),
            Err(_) if is_remote(written) => bail!(
                "{written:?} is remote, and krmwasm does not fetch it; copy it into the repository"
            ),
            Err(disk::Error::NotFound { .. } | disk::Error::NotAFolder { .. }) => {
                let (above, name) = paths::split(joined.trim_end_matches('/'));
                let siblings = self.snapshot.list(above).unwrap_or_default();
                let hint = match near_miss(name, siblings.iter().map(|entry| &*entry.name)) {
                    hint if hint.is_empty() => "; correct the path, or remove the entry".into(),
                    hint => hint,
                };
                bail!("{written:?} does not exist{hint}")
            }
            Err(disk::Error::LinkLeaves { .. }) => bail!(
                "{written:?} is behind a symlink that is absolute or leaves the Git work tree; make the link relative, or copy its target in"
            ),
            Err(disk::Error::BadPath { problem: disk::PathProblem::Leaves, .. }) => {
                bail!("{written:?} is outside the Git work tree; copy it in")
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Fails unless the layer in `folder` may read the file at `real`.
    pub fn permit(&self, folder: &str, written: &str, real: &str) -> Result<()> {
        if !self.options.is_unrestricted && paths::relative(real, folder).is_none() {
            bail!(
                "{written:?} is outside this kustomization's folder; move it in, make its folder a base, or pass `--load-restrictor LoadRestrictionsNone`"
            );
        }
        Ok(())
    }

    /// The real path of a file that the layer in `folder` names.
    pub fn file(&self, folder: &str, written: &str) -> Result<String> {
        let (real, is_folder) = self.find(folder, written)?;
        if is_folder {
            bail!("{written:?} is a folder; name a file");
        }
        self.permit(folder, written, &real).map(|()| real)
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.snapshot.kind(&paths::join(folder, name)).is_ok_and(|kind| kind != Kind::Dir)
    }
}

fn is_remote(path: &str) -> bool {
    let is_host = |first: &str| first.trim_matches('.').contains('.') && path.contains("//");
    path.contains("://")
        || path.contains("?ref=")
        || ["git@", "git::", "github.com/"].iter().any(|start| path.starts_with(start))
        || path.split('/').next().is_some_and(is_host)
}
