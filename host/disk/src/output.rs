//! Files and folders at places that the user names.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use tempfile::Builder;

use crate::error::Doing;
use crate::names::TEMPORARY;
use crate::new_names::NewNames;
use crate::{Error, Result, check_path, faults, flush, sys};

/// Makes a folder of `files`, given as untrusted path and bytes. It appears whole or not at all.
pub fn write_new_dir(
    path: impl AsRef<Path>,
    files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> Result<()> {
    let path = path.as_ref();
    let exists = || Error::Exists { path: path.into() };
    let name = path.file_name().ok_or_else(exists)?;
    let parent = folder_of(path);
    if fs::symlink_metadata(parent.join(name)).is_ok() {
        return Err(exists());
    }
    let mut names = NewNames::default();
    let mut checked = Vec::new();
    for (file, bytes) in files {
        let file = check_path(file.as_ref())?;
        names.add(&file, None)?;
        checked.push((file, bytes));
    }

    let open =
        |folder: &Path| Dir::open_ambient_dir(folder, ambient_authority()).doing("create", path);
    create_folders(parent).doing("create", parent)?;
    let mut temporary =
        Builder::new().prefix(TEMPORARY).tempdir_in(parent).doing("create", path)?;
    let dir = open(temporary.path())?;
    for folder in &names.folders {
        dir.create_dir(folder).doing("create", path.join(folder))?;
    }
    let mut written = flush::Batch::default();
    for (file, bytes) in &checked {
        sys::create(&dir, file)
            .and_then(|mut created| {
                created.write_all(bytes.as_ref())?;
                written.add_file(created)
            })
            .doing("write", path.join(file))?;
    }
    for folder in &names.folders {
        dir.open_dir(folder).and_then(|dir| written.add_folder(&dir)).doing("flush", path)?;
    }
    written.finish(&dir).doing("flush", path)?;
    // Windows does not rename a folder that is open.
    drop(dir);

    let parent = open(parent)?;
    let staged = temporary.path().file_name().unwrap_or_default();
    match sys::rename_to_new(&parent, staged.as_ref(), &parent, name.as_ref()) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(exists()),
        renamed => renamed.doing("create", path)?,
    }
    temporary.disable_cleanup(true);
    flush::folder(&parent).doing("flush", path)
}

/// Replaces or creates one file, and the folders above it. Readers see the old bytes or the new.
/// A symlink at `path` is replaced, not followed.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    let existing = sys::if_present(fs::symlink_metadata(path)).doing("write", path)?;
    let original = existing.filter(|found| !found.is_symlink());
    if original.as_ref().is_some_and(|found| !found.is_file()) {
        return Err(Error::NotRegular { path: path.into() });
    }
    replace(path, bytes.as_ref(), original).doing("write", path)
}

fn replace(path: &Path, bytes: &[u8], original: Option<fs::Metadata>) -> io::Result<()> {
    let parent = folder_of(path);
    create_folders(parent)?;
    let mut builder = Builder::new();
    #[cfg(unix)]
    if original.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut temporary = builder.prefix(TEMPORARY).tempfile_in(parent)?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(original) = original {
        sys::inherit(temporary.as_file(), &original)?;
    }
    flush::file(temporary.as_file())?;
    faults::point("rename")?;
    temporary.persist(path)?;
    flush_folder(parent)
}

/// Makes the missing folders of `path`, and flushes their names.
fn create_folders(path: &Path) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    fs::create_dir_all(path)?;
    missing.into_iter().map(folder_of).try_for_each(flush_folder)
}

fn flush_folder(path: &Path) -> io::Result<()> {
    match Dir::open_ambient_dir(path, ambient_authority()) {
        // Writing to a folder takes no right to read it.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        opened => flush::folder(&opened?),
    }
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
