//! A file tree in memory that holds the sandbox to the rules of `FileTree`.

use std::io;
use std::sync::{Arc, Mutex};

use krmwasm_sandbox::{Entry, FileTree, Invocation, Kind, Mount};

/// Built from lines such as `dir/`, `file=contents` and `link->target`.
pub struct Tree {
    entries: Vec<(&'static str, Entry, &'static str)>,
    pub reads: Mutex<Vec<String>>,
}

impl Tree {
    pub fn new(lines: &[&'static str]) -> Arc<Self> {
        let entry = |line: &&'static str| {
            if let Some((path, target)) = line.split_once("->") {
                let target = target.to_owned();
                (path, Entry::Symlink { target }, "")
            } else if let Some((path, text)) = line.split_once('=') {
                let size = text.len() as u64;
                (path, Entry::File { size }, text)
            } else {
                (line.trim_end_matches('/'), Entry::Dir, "")
            }
        };
        Arc::new(Self {
            entries: lines.iter().chain(&["/"]).map(entry).collect(),
            reads: Mutex::default(),
        })
    }

    pub fn mount(self: &Arc<Self>, root: &str, guest_path: &str) -> Mount {
        Mount { guest_path: guest_path.to_owned(), tree: self.clone(), root: root.to_owned() }
    }

    fn find(&self, path: &str) -> Option<&(&'static str, Entry, &'static str)> {
        if !path.is_empty() {
            let (parent, name) = split(path);
            assert!(!path.starts_with('/') && !["", ".", ".."].contains(&name), "{path}");
            assert_eq!(self.kind(parent), Some(Entry::Dir), "{path}");
        }
        self.entries.iter().find(|entry| entry.0 == path)
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl FileTree for Tree {
    fn kind(&self, path: &str) -> Option<Entry> {
        self.find(path).map(|entry| entry.1.clone())
    }

    fn list(&self, dir: &str) -> io::Result<Vec<(String, Kind)>> {
        assert_eq!(self.kind(dir), Some(Entry::Dir));
        let inside = self.entries.iter().filter(|e| !e.0.is_empty() && split(e.0).0 == dir);
        Ok(inside.map(|e| (split(e.0).1.to_owned(), e.1.kind())).collect())
    }

    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.reads.lock().unwrap().push(path.to_owned());
        match self.find(path).unwrap().2 {
            "unreadable" => Err(io::ErrorKind::PermissionDenied.into()),
            text => Ok(text.as_bytes().into()),
        }
    }
}

pub fn mounting(mounts: impl Into<Vec<Mount>>) -> Invocation {
    Invocation { mounts: mounts.into(), ..Invocation::default() }
}

/// A small package at `/`, with some input.
pub fn package() -> Invocation {
    let lines = ["file=0123456789", "dir/", "dir/inner=inner", "link->file", "locked=unreadable"];
    Invocation { stdin: b"input".to_vec().into(), ..mounting([Tree::new(&lines).mount("", "/")]) }
}
