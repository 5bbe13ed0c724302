//! A scratch package, and the binary run in it with a cleared environment.

pub mod guests;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_krmwasm");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `None`, and a notice that the test is skipped, if the program is not installed.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|folder| folder.join(name)).find(|p| p.is_file());
    if found.is_none() {
        krmwasm_registry_fixture::skip_for_want_of(name);
    }
    found
}

/// A Kptfile with this text under `pipeline:`.
pub fn kptfile(pipeline: &str) -> String {
    let indented: String = pipeline.lines().map(|line| format!("  {line}\n")).collect();
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: test\npipeline:\n{indented}")
}

/// One entry of `mutators` or `validators` that runs this Starlark, with `items` already bound.
pub fn starlark(script: &str) -> String {
    let lines = ["items = ctx.resource_list[\"items\"]"].into_iter().chain(script.lines());
    let source: String = lines.map(|line| format!("      {line}\n")).collect();
    format!("- image: starlark\n  configMap:\n    source: |\n{source}")
}

pub fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

/// A folder `package`, inside a scratch folder that tests may use as "outside".
pub struct Package {
    scratch: TempDir,
}

impl Package {
    pub fn new() -> Self {
        let package = Self { scratch: tempfile::tempdir().unwrap() };
        fs::create_dir(package.path("")).unwrap();
        package
    }

    /// A copy of a folder of this repository.
    pub fn copy_of(folder: &str) -> Self {
        let files = files_in(&repository().join(folder));
        files.into_iter().fold(Self::new(), |package, (path, bytes)| package.with(&path, bytes))
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.scratch.path().join("package").join(path)
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Every regular file with its bytes.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.path(""))
    }

    pub fn names(&self) -> Vec<String> {
        self.files().into_keys().collect()
    }

    /// The binary, to be run in the package. Tests share one cache of compiled modules.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        command.args(args).current_dir(self.path("")).env_clear();
        command.env("KRMWASM_CACHE_DIR", cache).env("HOME", self.scratch.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.pipe("", args)
    }

    pub fn pipe(&self, stdin: &str, args: &[&str]) -> Run {
        Run::of(&mut self.command(args), stdin)
    }

    /// Checks that the command fails with each of `words`, and changes no file.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], words: &[&str]) -> Run {
        let before = self.files();
        let run = self.run(args).exits(1).mentions(words);
        assert!(self.files() == before, "a failed run changed files:\n{}", run.stderr);
        run
    }
}

fn files_in(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (path, kind) = (entry.path(), entry.file_type().unwrap());
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() {
                let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
                files.insert(name, fs::read(path).unwrap());
            }
        }
    }
    files
}

#[derive(Debug)]
pub struct Run {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // The program may end without reading.
            scope.spawn(move || drop(pipe.write_all(stdin.as_bytes())));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn mentions(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in:\n{}", self.stderr);
        }
        self
    }
}
