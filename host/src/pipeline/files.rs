//! The files, other than resources, that a step's `files` lets it write.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use krmwasm_model::{File, ListWriter};
use krmwasm_sandbox::{FileTree, Kind};

use super::Step;
use crate::error::{Category, Error, Result, bail};
use crate::package::{Overlay, Sources, View, paths};

#[derive(Default)]
pub struct Writable {
    globs: GlobSet,
    /// The matching files as the step finds them, by their path in its package.
    pub sent: BTreeMap<String, Arc<[u8]>>,
}

impl Writable {
    pub fn find(step: &Step, sources: &Sources, view: Option<&View>) -> Result<Self> {
        if step.files.is_empty() {
            return Ok(Self::default());
        }
        let Some(view) = view.filter(|_| !sources.is_stream) else {
            let message = "`files` needs a package on disk, but the input is a stream; run on the folder instead";
            return Err(Error::new(message).of(Category::Usage));
        };
        let mut globs = GlobSet::builder();
        let mut patterns = Vec::new();
        for pattern in &step.files {
            let pattern = pattern.trim_start_matches("./");
            if pattern.starts_with('/') || pattern.split('/').any(|part| part == "..") {
                bail!(
                    "the `files` pattern {pattern:?} leaves the package; make it relative to the package"
                );
            }
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            globs.add(glob.map_err(|error| Error::new(error).context("`files` is invalid"))?);
            patterns.push(pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default());
        }
        let mut writable =
            Self { globs: globs.build().map_err(Error::new)?, sent: BTreeMap::new() };
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let in_root =
                |path: &str| paths::join(&step.package, path).trim_end_matches('/').to_owned();
            let unreadable = |path: &str, error| {
                Error::new(error)
                    .context(format_args!("cannot read {path:?}, which `files` matches"))
            };
            for (name, kind) in
                view.list(&in_root(&folder)).map_err(|error| unreadable(&folder, error))?
            {
                let path = paths::join(&folder, &name);
                let may_match = |prefix: &&str| {
                    path.starts_with(prefix) || paths::relative(prefix, &path).is_some()
                };
                if kind == Kind::Dir && patterns.iter().any(may_match) {
                    folders.push(path);
                } else if kind == Kind::File
                    && writable.globs.is_match(&path)
                    && !sources.holds_resources(&in_root(&path))
                {
                    let content =
                        view.read(&in_root(&path)).map_err(|error| unreadable(&path, error))?;
                    writable.sent.insert(path, content);
                }
            }
        }
        Ok(writable)
    }

    pub fn write_items(&self, list: &mut ListWriter) {
        for (path, content) in &self.sent {
            File { path: path.clone(), content: content.to_vec() }
                .to_resource()
                .document()
                .write_item(list.items());
        }
    }

    /// What the step changed, given the `File` items that it returned.
    pub fn changes(&self, step: &Step, sources: &Sources, returned: Vec<File>) -> Result<Overlay> {
        let mut after = BTreeMap::new();
        for file in returned {
            let path = krmwasm_disk::check_path(&file.path)?;
            if !self.globs.is_match(&path) {
                let way_out = match step.declared_at {
                    Some(_) => "add it to `files`",
                    None => "pass `--files GLOB` with a pattern that matches it",
                };
                bail!(
                    "the function wrote {path:?}, which the step's `files` does not allow; {way_out} if that is intended"
                );
            } else if after.insert(path, file.content).is_some() {
                bail!("the function returned two File items for {:?}", file.path);
            }
        }
        let deleted = self.sent.keys().filter(|path| !after.contains_key(*path));
        let mut changes: Overlay =
            deleted.map(|path| (paths::join(&step.package, path), None)).collect();
        for (path, content) in after {
            if self.sent.get(&path).is_none_or(|before| **before != content) {
                let file = sources.file_destination(&step.package, &path)?;
                sources.check_plain(&file, &content)?;
                changes.insert(file, Some(content.into()));
            }
        }
        Ok(changes)
    }
}
