//! Turns items back into files.

use std::collections::BTreeMap;
use std::sync::Arc;

use krmwasm_disk::{self as disk, Snapshot};
use krmwasm_model::write_back::{Leftovers, Places};
use rayon::prelude::*;

use super::ignore::IGNORE_FILE;
use super::limits::Budget;
use super::source::LoadedFile;
use super::{Item, KPTFILE, Overlay, Sources, is_resource_name, paths};
use crate::error::{Result, bail};

/// A file that a run creates, changes or deletes.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// Relative to the root package.
    pub path: String,
    /// Its content, unless it is new.
    pub before: Option<Arc<[u8]>>,
    /// Its new content, unless it is deleted.
    pub after: Option<Vec<u8>>,
}

/// What becomes of a file that no longer has anything in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Removal {
    Delete,
    Keep,
}

impl Places for Sources {
    fn is_package(&self, folder: &str) -> bool {
        self.packages.contains(folder)
    }

    fn destination(&self, package: &str, path: &str) -> krmwasm_model::Result<String> {
        Ok(self.resource_destination(package, path)?)
    }

    fn needs_files(&self) -> bool {
        !self.is_stream
    }
}

impl Sources {
    fn resource_destination(&self, package: &str, path: &str) -> Result<String> {
        // In the sandbox, the package is `/`.
        let file = paths::join(package, &disk::check_path(path.trim_start_matches('/'))?);
        if let Some(snapshot) =
            self.snapshot.as_ref().filter(|_| !self.is_stream && !self.files.contains_key(&file))
        {
            refuse_links(snapshot, &file)?;
            if snapshot.kind(&file).is_ok() {
                bail!(
                    "{file:?} exists but was not loaded as resources, so it would be overwritten; use another path"
                );
            } else if !is_resource_name(&file) {
                bail!("{file:?} would not be read as resources again; end the name with .yaml");
            } else if let Some(reason) = self.ignored.reason(&file) {
                bail!(
                    "{file:?} would not be read as resources again, since {reason}; use another path"
                );
            }
        }
        Ok(file)
    }

    /// Checks the path of a `File` item from a step of `package`, and returns it from the root.
    pub fn file_destination(&self, package: &str, path: &str) -> Result<String> {
        let file = paths::join(package, &disk::check_path(path)?);
        refuse_steering(&file)?;
        if self.holds_resources(&file) {
            bail!("{file:?} holds resources; change those as items, not as a File");
        }
        self.snapshot.as_ref().map_or(Ok(()), |snapshot| refuse_links(snapshot, &file))?;
        Ok(file)
    }

    /// Resources must not arrive as a plain file, where no later step or validator would see them.
    pub fn check_plain(&self, file: &str, content: &[u8]) -> Result<()> {
        if is_resource_name(file) && self.ignored.reason(file).is_none() {
            let (_, resources) =
                LoadedFile::parse(content.into(), file, &Budget::default())?.unwrap_or_default();
            if !resources.is_empty() {
                bail!(
                    "the File item for {file:?} holds resources; return those as items, or list the file in .krmignore"
                );
            }
        }
        Ok(())
    }

    /// The content of every file that holds items or was written by a step, by path.
    pub fn contents(&self, items: &[Item], overlay: &Overlay) -> Result<BTreeMap<String, Vec<u8>>> {
        let new_file = LoadedFile::default();
        let leftovers = Leftovers::of(items, |file| Some(&self.files.get(file)?.file));
        let print = |(file, items): (&str, _)| {
            Ok((
                file.to_owned(),
                self.files.get(file).unwrap_or(&new_file).with_items(file, items, &leftovers)?,
            ))
        };
        let printed =
            Vec::from_iter(Item::by_file(items)).into_par_iter().with_min_len(16).map(print);
        let mut contents =
            printed.collect::<Vec<Result<_>>>().into_iter().collect::<Result<BTreeMap<_, _>>>()?;
        for (file, content) in
            overlay.iter().filter_map(|(file, content)| Some((file, content.as_ref()?)))
        {
            if contents.insert(file.clone(), content.to_vec()).is_some() {
                bail!(
                    "{file:?} was given both resources and a File item; use another path for one of them"
                );
            }
        }
        Ok(contents)
    }

    /// How the files on disk differ from the items and the steps' writes, sorted by path.
    pub fn changes(
        &self,
        items: &[Item],
        overlay: &Overlay,
        removal: Removal,
    ) -> Result<Vec<FileChange>> {
        overlay.keys().try_for_each(|file| refuse_steering(file))?;
        let mut after: BTreeMap<_, _> = self
            .contents(items, overlay)?
            .into_iter()
            .map(|(file, bytes)| (file, Some(bytes)))
            .collect();
        let loaded = self
            .files
            .iter()
            .filter(|(_, source)| source.file.resource_count > 0)
            .map(|entry| entry.0);
        for file in loaded.chain(overlay.keys()).filter(|_| removal == Removal::Delete) {
            if !after.contains_key(file) {
                after.insert(file.clone(), None);
            }
        }
        self.refuse_broken_seals(items, &after)?;
        let mut changes = Vec::new();
        for (path, after) in after {
            let before = match (self.files.get(&path), &self.snapshot) {
                (Some(source), _) => Some(source.bytes.clone()),
                (None, Some(snapshot)) if snapshot.kind(&path).is_ok() => {
                    Some(snapshot.read(&path)?)
                }
                _ => None,
            };
            if before.as_deref() != after.as_deref() {
                changes.push(FileChange { path, before, after });
            }
        }
        Ok(changes)
    }
}

/// A wide pattern in `files` must not let a function choose what later runs pull, load or skip.
fn refuse_steering(file: &str) -> Result<()> {
    let name = paths::split(file).1.to_uppercase().to_lowercase();
    if [KPTFILE, IGNORE_FILE, "krmwasm.lock"].iter().any(|own| own.eq_ignore_ascii_case(&name)) {
        bail!("{file:?} steers later runs, so no File item may change it; leave it out of `files`");
    }
    Ok(())
}

/// A symlink would let a path that looks allowed land on any other file.
pub fn refuse_links(snapshot: &Snapshot, file: &str) -> Result<()> {
    let is_link = |path: &&str| matches!(snapshot.kind(path), Ok(disk::Kind::Symlink { .. }));
    match std::iter::once(file).chain(paths::ancestors(file)).filter(is_link).last() {
        Some(link) => bail!(
            "{file:?} would be written through the symlink {link:?}; use a real path in the package"
        ),
        None => Ok(()),
    }
}
