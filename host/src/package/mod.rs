//! A package on disk or in a stream: loading it, and turning its items back into files.

mod changes;
mod discover;
pub mod field;
mod ignore;
pub mod limits;
mod sops;
mod source;
pub mod stream;
mod view;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use changes::{FileChange, Removal, refuse_links};
pub use discover::{Layout, Scope};
use krmwasm_disk::Snapshot;
pub use krmwasm_model::paths::{self, KPTFILE};
use krmwasm_model::write_back::SourceFile;
pub use krmwasm_model::write_back::{Item, ItemKey, Origin};
use rayon::prelude::*;
pub use source::{Text, is_resource_name};
pub use view::{Overlay, View};

use crate::error::{Error, Location, Result, bail};
use source::LoadedFile;

/// The files that a run started from.
#[derive(Default)]
pub struct Sources {
    /// Absent when the input is a stream and no package goes with it.
    pub snapshot: Option<Arc<Snapshot>>,
    /// The folders that count as packages, the root ("") included.
    pub packages: HashSet<String>,
    /// Items come from a stream, so they need no files and none is written.
    pub is_stream: bool,
    /// What is wrong with the files, but fails nothing.
    pub warnings: Vec<Error>,
    files: BTreeMap<String, LoadedFile>,
    link_targets: HashSet<String>,
    /// The files that steps take as their configs.
    configs: HashSet<String>,
    ignored: ignore::IgnoreRules,
}

impl Sources {
    /// For reading single files, before or without loading the resources.
    pub fn unloaded(snapshot: Option<Arc<Snapshot>>) -> Self {
        Self { snapshot, ..Self::default() }
    }

    /// Reads the layout's resource files, other than `skipped`. An error names every faulty one.
    pub fn load(
        snapshot: Arc<Snapshot>,
        layout: &Layout,
        skipped: &HashSet<String>,
        configs: HashSet<String>,
    ) -> Result<(Self, Vec<Item>)> {
        let packages = layout.packages.iter().cloned().chain([String::new()]).collect();
        let mut sources =
            Self { packages, configs, ignored: layout.ignored.clone(), ..Self::default() };
        let budget = limits::Budget::default();
        let candidates =
            layout.files.par_iter().with_min_len(8).filter(|file| !skipped.contains(&file.path));
        let loaded: Vec<_> = candidates
            .map(|file| (file, LoadedFile::load(&snapshot, &sources, &file.path, &budget)))
            .collect();
        let (mut items, mut faults) = (Vec::new(), layout.faults.clone());
        for (file, loaded) in loaded {
            match loaded {
                Ok(Some((source, mut own))) => {
                    sources.warn(&source.file, &Location::in_package(&file.path));
                    sources.files.insert(file.path.clone(), source);
                    sources.link_targets.extend(file.link_target.clone());
                    items.append(&mut own);
                }
                Ok(None) => {}
                // A limit on all files together.
                Err(error) if error.location.is_none() => return Err(error),
                Err(error) => faults.push(error),
            }
        }
        Error::unless_none(faults)?;
        sources.snapshot = Some(snapshot);
        Ok((sources, items))
    }

    fn warn(&mut self, file: &SourceFile, place: &Location) {
        let placed = |(position, text): &(_, _)| {
            Location { position: *position, ..place.clone() }.error(text)
        };
        self.warnings.extend(file.warnings.iter().map(placed));
    }

    /// The place at `index` in `file`, which belongs to the deepest package above it.
    pub fn origin(&self, file: String, index: Option<usize>) -> Origin {
        Origin::new(file, index, self)
    }

    /// Whether `file` was loaded as resources, under that name or through a symlink.
    pub fn holds_resources(&self, file: &str) -> bool {
        self.files.get(file).is_some_and(|source| source.file.resource_count > 0)
            || self.link_targets.contains(file)
    }

    /// A loaded resource file's text.
    pub fn text(&self, file: &str) -> Option<String> {
        Some(Text::decode(&self.files.get(file)?.bytes).ok()?.content.into_owned())
    }

    /// The real path of a file that `package` names, which must be inside that package.
    pub fn resolve(&self, package: &str, path: &str) -> Result<String> {
        let Some(snapshot) = &self.snapshot else {
            bail!(
                "{path:?} cannot be read, since the input has no package; run in a folder with a Kptfile or kustomization"
            );
        };
        let joined =
            if path.starts_with('/') { path.to_owned() } else { paths::join(package, path) };
        let real = snapshot.resolve(&joined)?;
        if paths::relative(&real, package).is_none() {
            bail!("{path:?} is outside the package {package:?}; copy it into that package");
        }
        Ok(real)
    }

    /// The bytes of a file that `package` names.
    pub fn read(&self, package: &str, path: &str) -> Result<Arc<[u8]>> {
        let real = self.resolve(package, path)?;
        self.snapshot
            .as_ref()
            .map_or_else(|| Ok(Arc::default()), |snapshot| Ok(snapshot.read(&real)?))
    }
}
