use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::{Result, bail};

/// How a step names its function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FunctionRef {
    /// A built-in or an image.
    Image {
        /// With any registry, tag and digest.
        name: String,
        /// Replaces the name's own, and may be a version constraint.
        tag: Option<String>,
    },
    /// A module within the declaring package.
    PackageFile(String),
    /// A module that the user named, which may be anywhere.
    UserFile(PathBuf),
    /// A module whose bytes must have this SHA-256, in hexadecimal.
    Checked(Box<FunctionRef>, String),
}

impl FunctionRef {
    /// A built-in or an image. An empty tag is none.
    pub fn image(name: &str, tag: Option<&str>) -> Self {
        Self::Image { name: name.into(), tag: tag.filter(|tag| !tag.is_empty()).map(str::to_owned) }
    }

    /// An `exec` program: a built-in's name, or else a path for `file` to wrap.
    pub fn program(path: &str, file: impl FnOnce(String) -> Self) -> Self {
        let name = path.split(':').next().unwrap_or(path);
        if super::Builtin::named(name).is_some() {
            Self::image(path, None)
        } else {
            file(path.into())
        }
    }

    /// An `exec` program and its shell-quoted arguments.
    pub fn command(
        command: &str,
        file: impl FnOnce(String) -> Self,
    ) -> Result<(Self, Vec<String>)> {
        match shlex::split(command).as_deref() {
            Some([program, args @ ..]) => Ok((Self::program(program, file), args.to_vec())),
            Some([]) => bail!("`exec` is empty; name a .wasm file"),
            None => bail!("`exec` has a quote that is not closed: {command}"),
        }
    }

    /// A function on the command line: a module's path, or else an image.
    pub fn from_user(text: &str) -> Self {
        let is_path = text.ends_with(".wasm") || text.starts_with(['.', '/']);
        if is_path { Self::UserFile(text.into()) } else { Self::image(text, None) }
    }

    /// Fixes the content, unless `sha256` is empty.
    pub fn pinned(self, sha256: &str) -> Self {
        match (self, sha256.trim_start_matches("sha256:").to_ascii_lowercase()) {
            (function, hex) if hex.is_empty() => function,
            (Self::Image { name, .. }, hex) => Self::image(
                &format!("{}@sha256:{hex}", name.split('@').next().unwrap_or(&name)),
                None,
            ),
            (function, hex) => Self::Checked(function.into(), hex),
        }
    }

    /// For a function that a file of the user's names: its path is relative to that file.
    pub fn beside(self, file: &Path) -> Self {
        match self {
            Self::PackageFile(path) => Self::UserFile(file.with_file_name("").join(path)),
            Self::Checked(function, hex) => Self::Checked(function.beside(file).into(), hex),
            function => function,
        }
    }

    pub(crate) fn is_image(&self) -> bool {
        matches!(self, Self::Image { .. })
    }

    /// The name without its registry or folder.
    pub fn short_name(&self) -> String {
        let name = self.to_string();
        let name = name.split('@').next().unwrap_or(&name);
        name.rsplit(['/', '\\']).next().unwrap_or(name).trim_end_matches(":latest").to_owned()
    }
}

impl fmt::Display for FunctionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Image { name, .. } | Self::PackageFile(name) => f.write_str(name),
            Self::UserFile(path) => path.display().fmt(f),
            Self::Checked(function, _) => function.fmt(f),
        }
    }
}

/// An image's repository, tag and digest.
pub(super) fn split_image(image: &str) -> (&str, Option<&str>, Option<&str>) {
    let (name, digest) =
        image.split_once('@').map_or((image, None), |(name, digest)| (name, Some(digest)));
    match name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
        Some((repository, tag)) => (repository, Some(tag), digest),
        None => (name, None, digest),
    }
}
