//! `push`, `pull` and `lock`.

use std::path::PathBuf;

use clap::Args;
use krmwasm_registry::{Host, PullPolicy, Reference};

use super::monitor::Monitor;
use super::options::LibraryOptions;
use super::{Exit, console, pull_bars};
use crate::engine::{Engine, Input, Loaded, Output, Request};
use crate::error::{Error, Location, Result, bail};
use crate::pipeline::{Grants, Package};
use crate::report::escape;
use crate::resolve::{FunctionRef, Locked, Use};

#[derive(Args)]
pub struct Push {
    /// The function's .wasm file
    file: PathBuf,
    /// Where to publish it: REGISTRY/NAME:TAG
    // Not parsed by clap, whose error would repeat a login that the text holds.
    #[arg(value_name = "REF")]
    reference: String,
    /// Reach this registry without checking its certificate, or else by plain HTTP
    #[arg(long, value_name = "HOST")]
    insecure_registry: Vec<Host>,
}

impl Push {
    pub fn execute(&self) -> Result<Exit> {
        let reference: Reference = self.reference.parse()?;
        if !self.reference.contains('/') {
            bail!("{} names no registry; write REGISTRY/NAME:TAG", self.reference);
        }
        let place = Location::given(self.file.display());
        let wasm = std::fs::read(&self.file).map_err(|error| place.error(error))?;
        krmwasm_sandbox::describe(&wasm).map_err(|error| place.error(error))?;
        let mut options = LibraryOptions::default().options();
        options.registry.insecure_registries.clone_from(&self.insecure_registry);
        let digest = Engine::new(options).library.registry().push(&wasm, &reference)?;
        console::out(format!("{reference}@{digest}\n")).map(|()| Exit::Success)
    }
}

#[derive(Args)]
pub struct Pull {
    /// A wasm image or artifact
    #[arg(value_name = "REF", required = true)]
    references: Vec<String>,
    #[command(flatten)]
    library: LibraryOptions,
}

impl Pull {
    pub fn execute(&self) -> Result<Exit> {
        let library = asking_afresh(&self.library).library;
        if library.options.cache.is_none() {
            bail!("there is no cache folder to pull into; set KRMWASM_CACHE_DIR");
        }
        let mut requests = Vec::new();
        for reference in &self.references {
            match library.request(&FunctionRef::image(reference, None))? {
                Some(request) => requests.push(request),
                None => console::warn(&format!("{reference} runs with no pull")),
            }
        }
        let mut failures = Vec::new();
        for answer in library.registry().fetch_all(&requests) {
            match answer {
                Ok(function) => console::out(format!("{}\n", function.reference))?,
                Err(error) => failures.push(error.to_string()),
            }
        }
        if failures.is_empty() { Ok(Exit::Success) } else { Err(Error::new(failures.join("\n"))) }
    }
}

#[derive(Args)]
pub struct Lock {
    /// The package
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Also pin the functions of this catalog
    #[arg(long, value_name = "FILE")]
    catalog: Vec<PathBuf>,
    #[command(flatten)]
    library: LibraryOptions,
}

impl Lock {
    pub fn execute(&self) -> Result<Exit> {
        self.lock().map_err(|mut error| {
            if let Some(place) = error.location.as_mut().filter(|place| !place.given) {
                (place.file, place.given) = (self.shown(&place.file), true);
            }
            error
        })
    }

    fn lock(&self) -> Result<Exit> {
        let (engine, mut grants) = (asking_afresh(&self.library), Grants::default());
        self.catalog.iter().try_for_each(|path| grants.catalog.add_file(path))?;
        let request = Request {
            output: Output::InPlace,
            grants: grants.into(),
            stop: self.library.stop(),
            observer: &Monitor::default(),
            ..Request::new(Input::Folder(self.folder.clone()))
        };
        let Loaded { plan, resolver, .. } = engine.job(&request).load(false, &mut Vec::new())?;
        let uses: Vec<_> = plan.packages().flat_map(uses).collect();
        let locking = resolver.lock(plan.packages().map(|package| &*package.folder), &uses)?;
        for locked in locking.functions.values() {
            match locked {
                Locked::To(reference) => console::out(format!("{reference}\n"))?,
                Locked::Not(why) => console::warn(&format!("not locked: {}", why.message)),
            }
        }
        for file in &locking.written {
            console::err(format!("wrote {}\n", escape::terminal(&self.shown(file))));
        }
        if locking.written.is_empty() {
            console::err("the lock is up to date\n");
        }
        Ok(Exit::Success)
    }

    /// A file of the package, as it is from the current folder.
    fn shown(&self, file: &str) -> String {
        let path = self.folder.join(file);
        path.strip_prefix(".").unwrap_or(&path).display().to_string()
    }
}

fn uses(package: &Package) -> impl Iterator<Item = Use<'_>> {
    let listed = package.steps.iter().map(|step| Use {
        package: &package.folder,
        function: step.function.clone(),
        declared_at: step.declared_at.as_ref(),
        is_optional: false,
    });
    // An earlier step may generate the config for any entry.
    listed.chain(package.catalog.functions().map(|function| Use {
        package: &package.folder,
        function,
        declared_at: None,
        is_optional: true,
    }))
}

/// These commands are how a user follows a tag that has moved.
fn asking_afresh(flags: &LibraryOptions) -> Engine {
    let mut options = flags.options();
    options.registry.pull_policy = flags.image_pull_policy.unwrap_or(PullPolicy::Always);
    options.registry.progress = pull_bars::on_terminal();
    Engine::new(options)
}
