//! Paths as Git and code hosts want them: from the top of the repository, with `/`.

use std::path::{Path, PathBuf};

use super::Report;
use crate::error::Location;
use crate::package::KPTFILE;

pub struct Repository {
    top: PathBuf,
}

impl Repository {
    /// The Git work tree around all the folders, or else the current folder if that holds them,
    /// or else the nearest folder that does.
    pub fn around(reports: &[Report]) -> Self {
        let current = real(Path::new("."));
        let roots: Vec<PathBuf> = reports.iter().map(|report| real(&report.root)).collect();
        let holds_all = |folder: &&Path| roots.iter().all(|root| root.starts_with(folder));
        let shared =
            || roots.first().into_iter().flat_map(|root| root.ancestors()).filter(holds_all);
        let top = (shared().find(|folder| folder.join(".git").exists()))
            .or(Some(&*current).filter(holds_all))
            .or_else(|| shared().next());
        Self { top: top.unwrap_or(&current).to_owned() }
    }

    /// Through any symlink, since that is where the content is. A file outside keeps its whole path.
    pub fn path(&self, file: &Path) -> String {
        let file = real(file);
        let path = file.strip_prefix(&self.top).unwrap_or(&file);
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// `None` for a file outside, which no code host could show.
    pub fn path_of(&self, report: &Report, location: &Location) -> Option<String> {
        Some(self.path(Path::new(&report.path_of(location))))
            .filter(|path| !Path::new(path).has_root())
    }

    /// Where a problem with no place of its own is put: the Kptfile, or else the folder.
    pub fn stand_in(&self, report: &Report) -> String {
        let places = [report.root.join(KPTFILE), report.root.clone()];
        let paths = places.iter().filter(|place| Path::new(".").join(place).exists());
        let mut paths = paths.map(|place| self.path(place));
        paths.find(|path| !path.is_empty() && !Path::new(path).has_root()).unwrap_or(".".into())
    }

    /// A symlink's own path.
    pub fn path_of_entry(&self, file: &Path) -> String {
        let folder = self.path(file.parent().unwrap_or(file));
        crate::package::paths::join(
            &folder,
            &file.file_name().unwrap_or_default().to_string_lossy(),
        )
    }
}

/// Canonical as far as it exists.
fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let from = |existing: &Path| {
        let (real, rest) = (existing.canonicalize().ok()?, path.strip_prefix(existing).ok()?);
        Some(real.iter().chain(rest).collect())
    };
    path.ancestors().find_map(from).unwrap_or_else(|| path.clone())
}
