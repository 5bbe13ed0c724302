//! Turns a function's name into a module that is ready to run.

mod builtin;
mod function;
mod library;
mod locks;
mod memo;
mod patience;
mod place;
mod reference;
mod tag;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use builtin::{Builtin, CATALOG, KUSTOMIZE, WHEN};
pub use function::{Code, Function, Identity, Located};
use krmwasm_disk::Snapshot;
use krmwasm_registry::{Client, ErrorKind, Request};
use krmwasm_sandbox::{Invocation, Limits, Module, Outcome, Stop};
use library::Supply;
pub use library::{Library, Options};
use locks::Locks;
pub use locks::{Locked, Use};
use memo::Memo;
use patience::unless_stopped;
use place::Place;
pub use reference::FunctionRef;
pub use tag::minor_versions;

use crate::error::{Category, Error, Result, bail};
use crate::package::{Sources, paths};
use crate::suggest::near_miss;

/// Finds the functions of one run.
pub struct Resolver<'a> {
    library: &'a Library,
    pub stop: Stop,
    /// Reads the package's modules and lock files.
    files: Sources,
    /// The folder that is built, where the snapshot is the whole tree around it.
    start: Option<PathBuf>,
    locks: Locks,
    pulled: Memo<Request, Result<krmwasm_registry::Function>>,
    resolved: Memo<(String, FunctionRef), Result<Arc<Function>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(library: &'a Library, snapshot: Option<Arc<Snapshot>>, stop: Stop) -> Self {
        Self {
            library,
            stop,
            files: Sources::unloaded(snapshot),
            start: None,
            locks: Locks::default(),
            pulled: Memo::default(),
            resolved: Memo::default(),
        }
    }

    /// For the layers of a build, which may share a module from anywhere in their tree.
    pub fn for_tree(library: &'a Library, tree: Arc<Snapshot>, start: &str, stop: Stop) -> Self {
        Self { start: Some(tree.root().join(start)), ..Self::new(library, Some(tree), stop) }
    }

    /// Refuses an image that its package's lock file does not list.
    pub fn require_locked(&mut self) {
        self.locks.is_required = true;
    }

    /// A call of `function` that is granted nothing.
    pub fn invocation(&self, function: &Function, args: &[String], stdin: String) -> Invocation {
        Invocation {
            args: function.command_line(args),
            stdin: stdin.into_bytes().into(),
            limits: self.library.options.limits,
            stop: self.stop.clone(),
            ..Invocation::default()
        }
    }

    pub fn run(&self, function: &Function, invocation: Invocation) -> Outcome {
        self.library.sandbox.run(&function.module, invocation)
    }

    fn supply(&self) -> &'a Arc<Supply> {
        let folder = self.files.snapshot.as_deref().and_then(Snapshot::folder);
        // Without a work tree, a build's snapshot holds everything, and so the cache too.
        let start =
            self.start.as_deref().filter(|_| folder.is_some_and(|top| !top.join(".git").exists()));
        self.library.supply(start.or(folder))
    }

    /// Pulls and compiles these functions side by side. A failure waits for the step that needs it.
    pub fn prepare(&self, functions: &[(&str, &FunctionRef)]) {
        let mut seen = HashSet::new();
        let distinct =
            functions.iter().filter(|(package, function)| seen.insert(self.key(package, function)));
        let (builtins, others): (Vec<_>, Vec<_>) =
            distinct.partition(|(_, function)| self.is_builtin(function));
        let resolve_all = |functions: &[&(&str, &FunctionRef)]| {
            functions.iter().for_each(|(package, function)| drop(self.resolve(package, function)));
        };
        // Threads of their own, since they mostly wait for the network or for the compiler's threads.
        std::thread::scope(|scope| {
            for share in others.chunks(others.len().div_ceil(Client::PARALLEL_PULLS).max(1)) {
                scope.spawn(move || resolve_all(share));
            }
            resolve_all(&builtins);
        });
    }

    pub fn resolve(&self, package: &str, function: &FunctionRef) -> Result<Arc<Function>> {
        self.resolved.get(self.key(package, function), || {
            self.load(self.locate(package, function)?).map_err(|error| error.context(function))
        })
    }

    /// What decides which module `function` is: its package for a file, its lock for an image.
    fn key(&self, package: &str, function: &FunctionRef) -> (String, FunctionRef) {
        let folder =
            if function.is_image() { self.lock_folder(package).unwrap_or("") } else { package };
        (folder.into(), function.clone())
    }

    fn is_builtin(&self, function: &FunctionRef) -> bool {
        matches!(self.library.place(function), Ok(Place::Builtin(..)))
    }

    /// A built-in that the host itself uses.
    pub fn internal(&self, name: &str) -> Result<Arc<Function>> {
        let builtin = Builtin::internal(name)
            .ok_or_else(|| Error::new(format_args!("this build lacks `{name}`")))?;
        self.load(Located::builtin(builtin, None))
    }

    fn load(&self, located: Located) -> Result<Arc<Function>> {
        let module = match &located.code {
            Code::Builtin(builtin) => {
                match self.library.sandbox.load_embedded(builtin.bundle.code)? {
                    Some(module) => module,
                    // The user's limits are for strangers' modules. That of the whole run still holds.
                    None => {
                        let limits = Limits::new(Duration::MAX, Limits::DEFAULT_MEMORY);
                        self.compile(builtin.bundle.wasm()?.into(), limits)?
                    }
                }
            }
            Code::Wasm(wasm) => self.compile(wasm.clone(), self.library.options.limits)?,
        };
        Ok(located.with_module(module).into())
    }

    fn compile(&self, wasm: Arc<[u8]>, limits: Limits) -> Result<Module> {
        let (sandbox, cache) = (self.library.sandbox.clone(), self.supply().cache.clone());
        Ok(unless_stopped(&self.stop, move || sandbox.compile(&wasm, &limits, cache.as_deref()))??)
    }

    /// Finds the module, pulling it if need be.
    pub fn locate(&self, package: &str, function: &FunctionRef) -> Result<Located> {
        Ok(match self.library.place(function)? {
            Place::Builtin(builtin, version) => Located::builtin(builtin, version),
            Place::Registry(request) => self.pull(self.pinned(package, function, request)?)?,
            Place::File(file) => Located::file(file.to_string(), self.read(package, &file)?),
        })
    }

    fn read(&self, package: &str, function: &FunctionRef) -> Result<Arc<[u8]>> {
        let (path, wasm) = match function {
            FunctionRef::PackageFile(path) if self.start.is_some() => {
                (path.clone(), self.files.read("", &paths::join(package, path)))
            }
            FunctionRef::PackageFile(path) => (path.clone(), self.files.read(package, path)),
            FunctionRef::Checked(function, wanted) => {
                let wasm = self.read(package, function)?;
                let found = krmwasm_sandbox::describe(&wasm)?.digest;
                if found.strip_prefix("sha256:") != Some(wanted) {
                    bail!(
                        "{function} has the digest {found}, not sha256:{wanted}; restore the file, or update `sha256`"
                    );
                }
                return Ok(wasm);
            }
            _ => (
                function.to_string(),
                std::fs::read(function.to_string()).map(Arc::from).map_err(Error::from),
            ),
        };
        wasm.map_err(|error| match path.ends_with(".wasm") {
            true => error.context(format_args!("cannot read {path}")),
            false => Error::new(format_args!(
                "{path} is not a .wasm file here or a built-in, and native programs are never run; \
                 rebuild it for wasm (`GOOS=wasip1 GOARCH=wasm go build`, or `cargo build --target wasm32-wasip1`){}",
                near_miss(&path, Builtin::all().map(|builtin| builtin.name))
            )),
        })
    }

    fn pull(&self, request: Request) -> Result<Located> {
        let (supply, asked) = (self.supply().clone(), request.clone());
        let fetch = move || {
            match supply.registry.fetch(&request) {
            Err(error) if error.kind() == ErrorKind::Offline && supply.cache.is_none() => Err(Error::new(format_args!(
                "{request} cannot run offline, since there is no cache folder outside the package \
                 to keep it in; set KRMWASM_CACHE_DIR to one"
            )).of(Category::Network)),
            answer => Ok(answer?),
        }
        };
        self.pulled.get(asked, || unless_stopped(&self.stop, fetch)?).map(Located::image)
    }
}
