//! What a caller asks of the engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use krmwasm_sandbox::Stop;
use krmwasm_yaml::{Document, Map, Value};

use crate::pipeline::{Grants, Observer, Role, Step};

/// One run.
#[derive(Clone)]
pub struct Request<'a> {
    /// What it starts from.
    pub input: Input,
    /// Which steps it runs.
    pub work: Work,
    /// Where its outcome goes.
    pub output: Output,
    /// Also adds the step of [`Work::Function`] to the Kptfile.
    pub save: Option<Save>,
    /// What every step gets.
    pub grants: Arc<Grants>,
    /// Its deadline, and the way to cancel it. A run that is stopped writes nothing.
    pub stop: Stop,
    /// Is told how the run goes.
    pub observer: &'a dyn Observer,
}

impl Request<'_> {
    /// A dry run of the input's own pipeline, with nothing granted and ten minutes from now to do it.
    pub fn new(input: Input) -> Self {
        Self {
            input,
            work: Work::Pipeline,
            output: Output::DryRun,
            save: None,
            grants: Arc::default(),
            stop: Stop::default(),
            observer: &(),
        }
    }
}

/// What a run starts from.
#[derive(Clone)]
pub enum Input {
    /// A package on disk.
    Folder(PathBuf),
    /// A package in memory: each file's content by its path. It cannot be changed in place.
    Files(BTreeMap<String, Arc<[u8]>>),
    /// A ResourceList, a List or plain YAML.
    Stream {
        /// Its text.
        bytes: Arc<Vec<u8>>,
        /// What functions may read, if it holds a Kptfile or a kustomization.
        folder: Option<PathBuf>,
    },
}

impl Input {
    /// [`Input::Files`], from paths and contents.
    pub fn files(files: impl IntoIterator<Item = (impl Into<String>, impl AsRef<[u8]>)>) -> Self {
        Self::Files(
            files.into_iter().map(|(path, text)| (path.into(), text.as_ref().into())).collect(),
        )
    }
}

/// Which steps a run has.
#[derive(Clone)]
pub enum Work {
    /// Those that the input declares.
    Pipeline,
    /// This one.
    Function(Box<Step>),
    /// None: the input is only converted.
    Nothing,
    /// Those of the input's kustomization, or else of its Kptfile. Whatever the request's output,
    /// nothing is written, and the outcome is what a cluster would get, as plain YAML.
    Build(BuildOptions),
}

/// kustomize's flags.
#[derive(Clone, Copy, Default)]
pub struct BuildOptions {
    /// A kustomization may read files beyond its own folder.
    pub is_unrestricted: bool,
    /// Without `sortOptions`, resources stay in the order in which they are listed.
    pub keeps_order: bool,
    /// As `buildMetadata: [managedByLabel]`.
    pub labels_manager: bool,
}

/// Where a run's outcome goes. Text goes to [`Report::stdout`](crate::Report::stdout).
#[derive(Clone)]
pub enum Output {
    /// A folder is changed; a stream is answered in the form that it came in.
    InPlace,
    /// A package's changes are only worked out.
    DryRun,
    /// A ResourceList with this `functionConfig`, or else with the input's.
    ResourceList(Option<Box<Document>>),
    /// Plain YAML.
    Unwrap,
    /// A folder that does not exist yet.
    NewFolder(PathBuf),
}

/// What `fn eval --save` adds to the Kptfile.
#[derive(Clone)]
pub struct Save {
    /// Which list gets the step.
    pub role: Role,
    /// The step's `image` or `exec` entry.
    pub function: Map<String, Value>,
    /// Its `configPath`.
    pub config_path: Option<String>,
}
