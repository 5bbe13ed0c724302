//! File system calls, with what differs between platforms.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, IoSliceMut, Read};
use std::iter;
use std::path::Path;
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, DirBuilder, OpenOptions};

use crate::{MAX_FILE_SIZE, faults};

/// Opens without following a symlink and without waiting for the other end of a FIFO.
pub(crate) fn open(dir: &Dir, path: &str, options: &mut OpenOptions) -> io::Result<File> {
    let file = dir.open_with(path, options.follow(FollowSymlinks::No).nonblock(true))?;
    Ok(file.into_std())
}

pub(crate) fn create(dir: &Dir, path: &str) -> io::Result<File> {
    faults::point("create")?;
    open(dir, path, OpenOptions::new().write(true).create_new(true))
}

#[allow(clippy::large_enum_variant, reason = "a box would cost each read an allocation")]
pub(crate) enum Contents {
    Regular(Arc<[u8]>, File, Metadata),
    TooLarge,
    Special,
}

/// Takes four system calls, and the kernel copies straight into the bytes that are returned.
pub(crate) fn read(dir: &Dir, path: &str) -> io::Result<Contents> {
    let mut file = match open(dir, path, OpenOptions::new().read(true)) {
        // Platforms disagree on the error for a symlink, a socket or a folder.
        Err(_) if dir.symlink_metadata(path).is_ok_and(|found| !found.is_file()) => {
            return Ok(Contents::Special);
        }
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Ok(Contents::Special);
    }
    if metadata.len() > MAX_FILE_SIZE {
        return Ok(Contents::TooLarge);
    }
    let size = metadata.len() as usize;
    let (mut bytes, mut spare): (Arc<[u8]>, _) = (iter::repeat_n(0, size).collect(), [0]);
    // With one spare byte, a single call shows that the file ends where its size says.
    let buffers = &mut [IoSliceMut::new(Arc::make_mut(&mut bytes)), IoSliceMut::new(&mut spare)];
    let got = file.read_vectored(buffers)?;
    // Windows fills only the first buffer.
    if got != size || cfg!(not(unix)) {
        let mut all: Vec<u8> = bytes.iter().chain(&spare).take(got).copied().collect();
        (&file).take(MAX_FILE_SIZE).read_to_end(&mut all)?;
        bytes = all.into();
    }
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Ok(Contents::TooLarge);
    }
    Ok(Contents::Regular(bytes, file, metadata))
}

/// Turns "there is no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn create_private_dir(dir: &Dir, name: &str) -> io::Result<()> {
    faults::point("create folder")?;
    let builder = &mut DirBuilder::new();
    #[cfg(unix)]
    cap_std::fs::DirBuilderExt::mode(builder, 0o700);
    dir.create_dir_with(name, builder)
}

pub(crate) fn rename(from: &Dir, old: &str, to: &Dir, new: &str) -> io::Result<()> {
    faults::point("rename")?;
    from.rename(old, to, new)
}

pub(crate) fn remove(dir: &Dir, name: &str) -> io::Result<()> {
    faults::point("remove")?;
    if_present(dir.remove_file_or_symlink(name)).map(drop)
}

/// Whether the file system lacks the call that failed.
pub(crate) fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::NOTSUP) {
        return true;
    }
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
}

#[derive(Clone, Copy)]
pub(crate) enum Rename {
    Exchange,
    NoReplace,
}

/// Renames between single names. Returns false if the file system lacks this kind of rename.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
pub(crate) fn try_rename(
    how: Rename,
    from: &Dir,
    old: &Path,
    to: &Dir,
    new: &Path,
) -> io::Result<bool> {
    use rustix::fs::{RenameFlags, renameat_with};
    let flags = match how {
        Rename::Exchange => RenameFlags::EXCHANGE,
        Rename::NoReplace => RenameFlags::NOREPLACE,
    };
    let renamed = faults::point("rename with flags")
        .and_then(|()| Ok(renameat_with(from, old, to, new, flags)?));
    match renamed {
        Ok(()) => Ok(true),
        Err(error) if is_unsupported(&error) => Ok(false),
        Err(error) => Err(error),
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
pub(crate) fn try_rename(_: Rename, _: &Dir, _: &Path, _: &Dir, _: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Renames between single names, unless something has the new one.
pub(crate) fn rename_to_new(from: &Dir, old: &Path, to: &Dir, new: &Path) -> io::Result<()> {
    if try_rename(Rename::NoReplace, from, old, to, new)? {
        return Ok(());
    }
    if if_present(to.symlink_metadata(new))?.is_some() {
        return Err(ErrorKind::AlreadyExists.into());
    }
    faults::point("rename")?;
    from.rename(old, to, new)
}

/// Gives `file` the mode of the file that it replaces, and its owner and group where allowed.
pub(crate) fn inherit(file: &File, original: &Metadata) -> io::Result<()> {
    let own = file.metadata()?;
    let permissions = original.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        let (user, group) = (Some(original.uid()), Some(original.gid()));
        if (own.uid(), own.gid()) == (original.uid(), original.gid())
            || fchown(file, user, group).is_ok()
        {
            permissions
        } else {
            // Only root gives files away, but a member of the group can keep that. Set-id bits
            // would now name somebody else.
            let _ = fchown(file, None, group);
            PermissionsExt::from_mode(permissions.mode() & !0o6000)
        }
    };
    if own.permissions() == permissions {
        return Ok(());
    }
    file.set_permissions(permissions)
}

/// Copies extended attributes, and so access control lists, where allowed.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
pub(crate) fn inherit_attributes(file: &File, original: &File) {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};
    let mut names = [0; 1024];
    let length = flistxattr(original, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|&byte| byte == 0) {
        // The kernel drops capabilities from a file that is written to.
        if name.is_empty() || name == b"security.capability" {
            continue;
        }
        let mut value = [0; 4096];
        if let Ok(length) = fgetxattr(original, name, &mut value[..]) {
            let _ = fsetxattr(file, name, &value[..length], XattrFlags::empty());
        }
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
pub(crate) fn inherit_attributes(_: &File, _: &File) {}

/// A symlink's target, with `/` between its names.
pub(crate) fn read_link(dir: &Dir, path: &str) -> io::Result<String> {
    let target = dir.read_link_contents(path)?;
    let target = target.to_string_lossy();
    Ok(target.replace(std::path::MAIN_SEPARATOR, "/"))
}
