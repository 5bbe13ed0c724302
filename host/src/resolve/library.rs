//! Where functions come from, for every run of an engine.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use krmwasm_registry::{self as registry, Client};
use krmwasm_sandbox::{Limits, Sandbox};

use super::FunctionRef;

/// How an [`Engine`](crate::Engine) finds and limits functions. The default keeps nothing on disk.
#[derive(Clone)]
pub struct Options {
    /// Where pulled images and compiled modules are kept.
    pub cache: Option<PathBuf>,
    /// How registries are reached. Its `store` is replaced by a folder in `cache`.
    pub registry: registry::Options,
    /// What each step may use.
    pub limits: Limits,
    /// An image, with or without its tag, and what runs in its place. The last that fits wins.
    pub replacements: Vec<(String, FunctionRef)>,
    /// The registry and path for images that have none.
    pub image_prefix: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cache: None,
            registry: registry::Options::new(None),
            limits: Limits::default(),
            replacements: Vec::new(),
            image_prefix: None,
        }
    }
}

pub struct Library {
    pub options: Options,
    pub sandbox: Arc<Sandbox>,
    cached: Arc<Supply>,
    uncached: Arc<Supply>,
}

pub(super) struct Supply {
    pub cache: Option<PathBuf>,
    pub registry: Client,
}

impl Library {
    pub fn new(options: Options) -> Self {
        let supply = |cache: Option<PathBuf>| {
            let store = cache.as_ref().map(|cache| cache.join("store"));
            let registry = Client::new(registry::Options { store, ..options.registry.clone() });
            Arc::new(Supply { cache, registry })
        };
        let (cached, uncached) = (supply(options.cache.clone()), supply(None));
        Self { options, sandbox: Arc::default(), cached, uncached }
    }

    pub fn registry(&self) -> &Client {
        &self.cached.registry
    }

    /// A package must not supply its own native code or store, so one that holds the cache folder
    /// does without. `root` is canonical.
    pub(super) fn supply(&self, root: Option<&Path>) -> &Arc<Supply> {
        match (&self.cached.cache, root) {
            (Some(cache), Some(root)) if leads_through(cache, root) => &self.uncached,
            _ => &self.cached,
        }
    }
}

/// Whether the way to the cache's own folders takes any name in `root`, which could be a symlink.
fn leads_through(cache: &Path, root: &Path) -> bool {
    let is_inside = |folder: &Path| folder.canonicalize().is_ok_and(|real| real.starts_with(root));
    let cache = Path::new(".").join(cache);
    let names = cache
        .ancestors()
        .filter(|path| matches!(path.components().next_back(), Some(Component::Normal(_))));
    is_inside(&cache) || names.filter_map(Path::parent).any(is_inside)
}
