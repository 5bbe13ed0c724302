use serde::Deserialize;

use super::refusal::Refusal;
use crate::{ErrorKind, Result, oci};

const MAX_PATH_FOLDERS: usize = 256;

/// A container image's config. An artifact has the empty one.
pub struct Config {
    os: String,
    architecture: String,
    argv: Vec<String>,
    env: Vec<String>,
    working_dir: String,
}

#[derive(Deserialize)]
struct Document {
    os: Option<String>,
    architecture: Option<String>,
    config: Option<oci::Process>,
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let document: Document = serde_json::from_slice(json).map_err(|error| {
            ErrorKind::Invalid.error(format!("the image config is malformed: {error}"))
        })?;
        let process = document.config.unwrap_or_default();
        // `ENTRYPOINT [""]` is how a Dockerfile clears an inherited one.
        let entrypoint = process.entrypoint.filter(|words| words != &[""]);
        Ok(Self {
            os: document.os.unwrap_or_default().to_ascii_lowercase(),
            architecture: document.architecture.unwrap_or_default().to_ascii_lowercase(),
            argv: entrypoint.into_iter().chain(process.cmd).flatten().collect(),
            env: process.env.unwrap_or_default(),
            working_dir: process.working_dir.unwrap_or_default(),
        })
    }

    pub fn is_container(&self) -> bool {
        !self.os.is_empty()
    }

    pub fn native_os(&self) -> Option<String> {
        let is_wasm = self.architecture.starts_with("wasm") || self.os.starts_with("wasi");
        (self.is_container() && !is_wasm).then(|| self.os.clone())
    }

    /// Refuses an image before its layers are fetched. Builders label a wasm image as Linux unless
    /// told otherwise, so that label counts only if nothing else suggests a module.
    pub fn check_platform(&self, marked_as_wasm: bool) -> Result<()> {
        if let Some(refusal) = Refusal::for_wasm_os(&self.os) {
            return Err(refusal.into());
        }
        let starts_native = self.argv.first().is_some_and(|program| !program.contains(".wasm"));
        match self.native_os() {
            Some(os) if starts_native && !marked_as_wasm => Err(Refusal::Native(os).into()),
            _ => Ok(()),
        }
    }

    /// The program's name, which runwasi lets end in `#export`.
    pub fn module_path(&self) -> Result<Option<&str>> {
        let Some(program) = self.argv.first() else {
            return Ok(None);
        };
        match program.split_once('#') {
            None => Ok(Some(program)),
            Some((path, "_start")) => Ok(Some(path)),
            Some((_, export)) => Err(Refusal::Export(export.into()).into()),
        }
    }

    /// A bare name is sought on the image's `PATH`, then in its working directory.
    pub fn places_to_look<'a>(&'a self, program: &'a str) -> impl Iterator<Item = String> + 'a {
        let path = self.env.iter().rev().find_map(|entry| entry.strip_prefix("PATH="));
        let path = path.filter(|_| !program.contains('/'));
        let base = if program.starts_with('/') { "" } else { &self.working_dir };
        let folders = path.into_iter().flat_map(|path| path.split(':')).take(MAX_PATH_FOLDERS);
        folders.chain([base]).map(move |folder| format!("{folder}/{program}"))
    }

    pub fn args(&self) -> Vec<String> {
        self.argv.iter().skip(1).cloned().collect()
    }

    /// An entry without `=` would name a variable of the host, so it is dropped.
    pub fn env(&self) -> Vec<(String, String)> {
        let pairs = self.env.iter().filter_map(|entry| entry.split_once('='));
        pairs.map(|(key, value)| (key.into(), value.into())).collect()
    }
}
