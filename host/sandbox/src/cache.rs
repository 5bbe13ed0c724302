//! Keeps native code between runs. Whatever goes wrong here is a miss.
//!
//! An entry is wasmtime's artifact followed by a seal: the entry's key and a checksum. Ownership
//! and modes keep out other people's files; the seal catches damage and renaming.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use wasmtime::{Engine, Module};

use crate::LoadError;

const FOLDER_MODE: u32 = 0o700;
/// Git cannot check out a file with this mode, so a cache inside a work tree is safe from commits.
const ENTRY_MODE: u32 = 0o400;
/// Ends the name of every file written here. Nothing else is ever deleted.
const SUFFIX: &str = ".krmwasm-code";
const CAPACITY: u64 = 2 << 30;

/// The place of one module's native code.
pub(crate) struct Slot<'a> {
    engine: &'a Engine,
    folder: PathBuf,
    key: String,
}

impl<'a> Slot<'a> {
    /// `None` if there is no private folder to be had.
    pub fn new(cache_dir: &Path, engine: &'a Engine, digest: &str) -> Option<Self> {
        let folder = cache_dir.join("compiled");
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(FOLDER_MODE);
        builder.create(&folder).ok()?;
        let metadata = fs::symlink_metadata(&folder).ok()?;
        (metadata.is_dir() && is_ours(&metadata, FOLDER_MODE)).then(|| {
            let mut settings = DefaultHasher::new();
            engine.precompile_compatibility_hash().hash(&mut settings);
            let key = format!("{digest}-{:016x}", settings.finish());
            Self { engine, folder, key }
        })
    }

    pub fn load_or(
        &self,
        compile: impl FnOnce() -> Result<Module, LoadError>,
    ) -> Result<Module, LoadError> {
        self.load().or_else(|_| compile().inspect(|module| drop(self.store(module))))
    }

    #[allow(unsafe_code)]
    fn load(&self) -> wasmtime::Result<Module> {
        // Checks are made on the open file, so nothing can be swapped in after them.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(self.path(), flags, Mode::empty())?);
        let metadata = file.metadata()?;
        wasmtime::ensure!(metadata.is_file() && is_ours(&metadata, ENTRY_MODE));

        // SAFETY: only this user can change the file, and entries are replaced, never rewritten.
        let entry = unsafe { memmap2::Mmap::map(&file) }?;
        let (code, seal) = entry.split_at(entry.len().saturating_sub(self.seal(&[]).len()));
        wasmtime::ensure!(seal == self.seal(code).as_bytes());
        drop(entry);
        // SAFETY: as above, and the seal shows that `store` wrote these bytes for this key.
        unsafe { Module::deserialize_open_file(self.engine, file) }
    }

    /// Nothing is synced: an entry torn by a power cut fails its seal.
    fn store(&self, module: &Module) -> wasmtime::Result<()> {
        let code = module.serialize()?;
        evict_oldest(&self.folder, CAPACITY.saturating_sub(code.len() as u64))?;
        let mut file = tempfile::NamedTempFile::with_suffix_in(SUFFIX, &self.folder)?;
        file.write_all(&code)?;
        file.write_all(self.seal(&code).as_bytes())?;
        let read_only = Permissions::from_mode(ENTRY_MODE);
        file.as_file().set_permissions(read_only)?;
        file.persist(self.path())?;
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{}{SUFFIX}", self.key))
    }

    fn seal(&self, code: &[u8]) -> String {
        format!("{}-{:08x}", self.key, crc32fast::hash(code))
    }
}

fn is_ours(metadata: &Metadata, mode: u32) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o777 == mode
}

/// Each rebuild of a function leaves an entry behind, some of them tens of megabytes.
fn evict_oldest(folder: &Path, mut room: u64) -> std::io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX))
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .collect();
    entries.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.mtime()));
    for (path, metadata) in entries {
        match room.checked_sub(metadata.len()) {
            Some(left) => room = left,
            // Another process may have removed it first.
            None => drop(fs::remove_file(path)),
        }
    }
    Ok(())
}
