use std::sync::atomic::{AtomicUsize, Ordering};

use krmwasm_model::Selector;
use krmwasm_model::tracking::Stamp;
use krmwasm_yaml::{Document, Node};

use super::MountSpec;
use crate::error::Location;
use crate::package::{Item, ItemKey, paths};
use crate::resolve::FunctionRef;

/// What a step may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its output replaces its input.
    Mutator,
    /// Its output is discarded.
    Validator,
}

/// Where a step's `functionConfig` comes from.
#[derive(Clone, Debug, Default)]
pub enum ConfigSource {
    /// It has none.
    #[default]
    None,
    /// This document; see [`inline_config`](super::inline_config).
    Inline(Box<Document>),
    /// A file of the package, as it is when the step starts.
    Path(String),
    /// The one resource of the package that matches when the step starts.
    Selector(Selector),
    /// The resource that declared the step.
    Item(ItemKey),
}

/// One use of a function, however it was declared.
#[derive(Clone, Debug)]
pub struct Step {
    /// Unique in this process, and no guide to order.
    pub number: usize,
    /// The folder of the declaring package.
    pub package: String,
    /// Whether it mutates or validates.
    pub role: Role,
    /// What it runs.
    pub function: FunctionRef,
    /// What reports call it.
    pub name: Option<String>,
    /// The function's arguments.
    pub args: Vec<String>,
    /// `K=V`, or a bare `K`.
    pub envs: Vec<String>,
    /// Further places at which the function sees parts of its package.
    pub mounts: Vec<MountSpec>,
    /// The function's config.
    pub config: ConfigSource,
    /// The step takes only the resources in this folder, and puts new ones there.
    pub scope: String,
    /// It takes the resources that match any of these, or all if there are none.
    pub selectors: Vec<Selector>,
    /// It leaves out the resources that match any of these.
    pub exclude: Vec<Selector>,
    /// It runs only if this CEL expression is true.
    pub when: Option<String>,
    /// Globs of the other files that it may write.
    pub files: Vec<String>,
    /// Whether it gets schemas.
    pub require_openapi: bool,
    /// Where a package declares it.
    pub declared_at: Option<Location>,
}

impl Step {
    /// A mutator with nothing but its function.
    pub fn new(package: &str, function: FunctionRef) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            package: package.into(),
            role: Role::Mutator,
            function,
            name: None,
            args: Vec::new(),
            envs: Vec::new(),
            mounts: Vec::new(),
            config: ConfigSource::None,
            scope: String::new(),
            selectors: Vec::new(),
            exclude: Vec::new(),
            when: None,
            files: Vec::new(),
            require_openapi: false,
            declared_at: None,
        }
    }

    /// What to call it in a report.
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.function.short_name())
    }

    pub(crate) fn takes_everything(&self) -> bool {
        self.scope.is_empty() && self.selectors.is_empty() && self.exclude.is_empty()
    }

    /// As in kpt, selectors see the tracking annotations too.
    pub(crate) fn selects(&self, item: &Item) -> bool {
        let mut keys = self
            .selectors
            .iter()
            .chain(&self.exclude)
            .flat_map(|selector| selector.annotations.keys());
        let stamp = keys.any(|key| Stamp::has_key(key)).then(|| item.stamp(&self.package));
        let stamped = stamp.and_then(|stamp| stamp.apply(item.document.clone_for_editing()).ok());
        item.origin
            .as_ref()
            .is_none_or(|origin| paths::relative(&origin.file, &self.scope).is_some())
            && self.matches(stamped.as_ref().map_or(item.root(), Document::root))
    }

    /// As in kpt, an empty selector takes everything and an empty exclusion nothing.
    fn matches(&self, resource: Node<'_>) -> bool {
        (self.selectors.is_empty()
            || self.selectors.iter().any(|selector| selector.matches(resource)))
            && !self
                .exclude
                .iter()
                .any(|exclusion| !exclusion.is_empty() && exclusion.matches(resource))
    }
}
