//! Flags that several commands share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use krmwasm_model::Selector;
use krmwasm_registry::{self as registry, PullPolicy};
use krmwasm_sandbox::{Limits, Stop};
use krmwasm_yaml::Document;

use super::monitor::Monitor;
use super::replay::Saver;
use super::{console, wrong_usage};
use crate::engine::Engine;
use crate::error::{Location, Result};
use crate::package::Text;
use crate::pipeline::{Catalog, ConfigSource, Grants, MountSpec, Step, inline_config};
use crate::resolve::{FunctionRef, Options};

fn key_and_value(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(key, _)| !key.is_empty());
    pair.map(|(key, value)| (key.into(), value.into()))
        .ok_or_else(|| "write it as KEY=VALUE".into())
}

/// Seconds, or kpt's `30s` and `10m`.
fn duration(text: &str) -> Result<Duration, String> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, scale)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale));
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "give a number of seconds above zero".into())
}

/// Where functions come from, and their limits.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Functions")]
pub struct LibraryOptions {
    /// Run F, a built-in, image or .wasm file, wherever IMAGE is named
    #[arg(long, value_name = "IMAGE=F", value_parser = key_and_value)]
    replace: Vec<(String, String)>,
    /// Use no network: only built-ins, files and images that are already stored
    #[arg(long)]
    offline: bool,
    /// When to ask a registry: always, if-not-present (the default) or never
    #[arg(long, value_name = "POLICY")]
    pub image_pull_policy: Option<PullPolicy>,
    /// Reach this registry without checking its certificate, or else by plain HTTP
    #[arg(long, value_name = "HOST")]
    insecure_registry: Vec<registry::Host>,
    /// Pull what is named under FROM from TO instead
    #[arg(long, value_name = "FROM=TO")]
    registry_mirror: Vec<registry::Mirror>,
    /// The registry and path for images that have none
    #[arg(long, value_name = "PREFIX")]
    pub image_prefix: Option<String>,
    /// Time limit for each step [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<Duration>,
    /// Time limit for the whole run [default: 600, or --timeout if that is more]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    run_timeout: Option<Duration>,
    /// Memory limit for each step [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: Option<u32>,
}

impl LibraryOptions {
    pub fn engine(&self) -> Engine {
        Engine::new(self.options())
    }

    pub fn options(&self) -> Options {
        let given = std::env::var_os("KRMWASM_CACHE_DIR").filter(|folder| !folder.is_empty());
        let memory = self.max_memory.map_or(Limits::DEFAULT_MEMORY, |mib| u64::from(mib) << 20);
        let replacement =
            |(image, by): &(String, String)| (image.clone(), FunctionRef::from_user(by));
        Options {
            cache: given.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("krmwasm"))),
            registry: registry::Options {
                pull_policy: self.image_pull_policy.unwrap_or_default(),
                offline: self.offline,
                credential_files: registry::credential_files(|name| std::env::var_os(name)),
                certificate_folders: registry::certificate_folders(|name| std::env::var_os(name)),
                insecure_registries: self.insecure_registry.clone(),
                mirrors: self.registry_mirror.clone(),
                ..registry::Options::new(None)
            },
            limits: Limits::new(self.timeout.unwrap_or(Limits::DEFAULT_TIME), memory),
            replacements: self.replace.iter().map(replacement).collect(),
            image_prefix: self.image_prefix.clone(),
        }
    }

    /// The deadline of a run that starts now.
    pub fn stop(&self) -> Stop {
        let default = self.timeout.unwrap_or_default().max(Stop::DEFAULT_TIME);
        Stop::after(self.run_timeout.unwrap_or(default))
    }
}

/// What every step is granted.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxOptions {
    /// Set a variable for every function; a bare K takes its value from this shell
    #[arg(short, long, value_name = "K[=V]")]
    pub env: Vec<String>,
    /// Show a folder or file to every function, read-only: type=bind,src=PATH,dst=/PATH
    #[arg(long, value_name = "SPEC")]
    pub mount: Vec<MountSpec>,
    /// OpenAPI schemas or CRDs, for functions that ask for them
    #[arg(long, value_name = "FILE")]
    pub openapi: Vec<PathBuf>,
    /// A catalog that maps config kinds to functions
    #[arg(long, value_name = "FILE", alias = "trusted-catalog")]
    pub catalog: Vec<PathBuf>,
    /// Key the functions' randomness with this secret, so that they can make passwords and keys
    #[arg(long, value_name = "FILE")]
    seed_file: Option<PathBuf>,
    /// Keep the exact input of each step with STEP in its name, for `krmwasm replay`
    #[arg(long, value_name = "STEP")]
    save_input: Option<String>,
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Accepted for kpt's sake. Functions never get the network
    #[arg(long, alias = "allow-network", hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    network: Option<bool>,
}

impl SandboxOptions {
    pub fn threads(&self) -> rayon::ThreadPoolBuilder {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or(0, usize::from))
            .stack_size(8 << 20)
    }

    pub fn monitor(&self) -> Monitor {
        Monitor::new(self.save_input.clone().map(Saver::new))
    }

    /// Also sets up the threads.
    pub fn grants(&self) -> Result<Arc<Grants>> {
        // Fails only if the threads are set up already.
        let _ = self.threads().use_current_thread().build_global();
        if self.network == Some(true) {
            console::warn("--network grants nothing: functions never get the network");
        }
        if self.mount.iter().any(|mount| mount.rw) {
            console::warn(
                "mounts are read-only; a function writes files through its step's `files`",
            );
        }
        let variable = |entry: &String| match entry.split_once('=') {
            Some(("", _)) => {
                wrong_usage(format_args!("-e {entry} has no name; write -e NAME=VALUE"))
            }
            Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
            None => (entry.clone(), std::env::var(entry).ok()),
        };
        let mut catalog = Catalog::default();
        self.catalog.iter().try_for_each(|path| catalog.add_file(path))?;
        Ok(Arc::new(Grants {
            env: self.env.iter().map(variable).collect(),
            mounts: self.mount.iter().map(MountSpec::open).collect::<Result<_>>()?,
            openapi: self.openapi.iter().cloned().map(Into::into).collect(),
            catalog,
            seed: self.seed_file.as_deref().map(read_seed).transpose()?,
        }))
    }
}

/// One function in place of the pipeline.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "One function")]
pub struct FunctionOptions {
    /// A built-in or a wasm image
    #[arg(short, long, value_name = "F", group = "function")]
    pub image: Option<String>,
    /// Another tag for --image, or a version constraint
    #[arg(long, requires = "image")]
    pub tag: Option<String>,
    /// A .wasm file or a built-in, with shell-quoted arguments
    #[arg(long, value_name = "F", group = "function")]
    pub exec: Option<String>,
    /// The function's config
    #[arg(long, value_name = "FILE", requires = "function", conflicts_with = "data")]
    pub fn_config: Option<PathBuf>,
    /// Files, other than resources, that the function may write
    #[arg(long, value_name = "GLOB", requires = "function")]
    files: Vec<String>,
    /// Run only if this CEL expression over `resources` is true
    #[arg(long, value_name = "CEL", requires = "function")]
    when: Option<String>,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    excluding: Excluding,
    /// The function's config as a ConfigMap. A first word without `=` names another kind
    #[arg(last = true, value_name = "K=V", requires = "function")]
    data: Vec<String>,
}

macro_rules! selector_flags {
    ($name:ident, $prefix:literal, $verb:literal) => {
        #[derive(Args, Clone, Default)]
        struct $name {
            #[arg(long = concat!($prefix, "-api-version"), id = concat!($prefix, "-api-version"), value_name = "VERSION")]
            #[arg(requires = "function", help = concat!($verb, " resources with this apiVersion"))]
            api_version: Option<String>,
            #[arg(long = concat!($prefix, "-kind"), id = concat!($prefix, "-kind"), value_name = "KIND")]
            #[arg(requires = "function", help = concat!($verb, " resources of this kind"))]
            kind: Option<String>,
            #[arg(long = concat!($prefix, "-name"), id = concat!($prefix, "-name"), value_name = "NAME")]
            #[arg(requires = "function", help = concat!($verb, " resources with this name"))]
            name: Option<String>,
            #[arg(long = concat!($prefix, "-namespace"), id = concat!($prefix, "-namespace"), value_name = "NAME")]
            #[arg(requires = "function", help = concat!($verb, " resources in this namespace"))]
            namespace: Option<String>,
            #[arg(long = concat!($prefix, "-labels"), id = concat!($prefix, "-labels"), value_name = "K=V")]
            #[arg(requires = "function", value_parser = key_and_value, help = concat!($verb, " resources with this label"))]
            labels: Vec<(String, String)>,
            #[arg(long = concat!($prefix, "-annotations"), id = concat!($prefix, "-annotations"), value_name = "K=V")]
            #[arg(requires = "function", value_parser = key_and_value, help = concat!($verb, " resources with this annotation"))]
            annotations: Vec<(String, String)>,
        }

        impl $name {
            /// None, or the one that the flags make together.
            fn selectors(&self) -> Vec<Selector> {
                let selector = Selector {
                    api_version: self.api_version.clone().unwrap_or_default(),
                    kind: self.kind.clone().unwrap_or_default(),
                    name: self.name.clone().unwrap_or_default(),
                    namespace: self.namespace.clone().unwrap_or_default(),
                    labels: self.labels.iter().cloned().collect(),
                    annotations: self.annotations.iter().cloned().collect(),
                };
                Some(selector).into_iter().filter(|selector| !selector.is_empty()).collect()
            }
        }
    };
}

selector_flags!(Matching, "match", "Take only");
selector_flags!(Excluding, "exclude", "Leave out");

impl FunctionOptions {
    pub fn step(&self) -> Result<Option<Step>> {
        let (function, args) = match (&self.image, &self.exec) {
            (Some(image), _) => (FunctionRef::image(image, self.tag.as_deref()), Vec::new()),
            (_, Some(command)) => {
                FunctionRef::command(command, |path| FunctionRef::UserFile(path.into()))?
            }
            (None, None) => return Ok(None),
        };
        let kind = self.data.first().filter(|word| !word.contains('='));
        let data = self.data.iter().skip(usize::from(kind.is_some())).map(|entry| {
            entry.split_once('=').unwrap_or_else(|| {
                wrong_usage(format_args!("write {entry:?} after `--` as KEY=VALUE"))
            })
        });
        let config = match &self.fn_config {
            Some(path) => ConfigSource::Inline(read_config(path)?.into()),
            None if self.data.is_empty() => ConfigSource::None,
            None => ConfigSource::Inline(
                inline_config(kind.map_or("ConfigMap", String::as_str), data).into(),
            ),
        };
        Ok(Some(Step {
            args,
            config,
            selectors: self.matching.selectors(),
            exclude: self.excluding.selectors(),
            when: self.when.clone(),
            files: self.files.clone(),
            ..Step::new("", function)
        }))
    }
}

/// Without the white space around it, which editors and shells add and drop.
fn read_seed(path: &std::path::Path) -> Result<Vec<u8>> {
    let place = Location::given(path.display());
    let bytes =
        std::fs::read(path).map_err(|error| place.error(error).context("cannot read the seed"))?;
    match bytes.trim_ascii() {
        [] => Err(place.error("the seed is empty; make one with `openssl rand -hex 32`")),
        seed => Ok(seed.into()),
    }
}

pub fn read_config(path: &std::path::Path) -> Result<Document> {
    let place = Location::given(path.display());
    Text::parse_one(
        &std::fs::read(path)
            .map_err(|error| place.error(error).context("cannot read the config"))?,
        &place,
    )
}
