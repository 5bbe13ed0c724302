//! Annotation keys with a meaning to function hosts.

/// The file that holds a resource, relative to the resource's own package.
pub const PATH: &str = "internal.config.kubernetes.io/path";
/// A resource's place in its file, from zero.
pub const INDEX: &str = "internal.config.kubernetes.io/index";
/// Tells the host which input a returned resource is.
pub const ID: &str = "internal.config.kubernetes.io/id";
/// The folder of a resource's package in the sandbox, such as `/db`. Only subpackages have it.
pub const PACKAGE_PATH: &str = "internal.config.kubernetes.io/package-path";
/// Set by the SDK on a resource that a function built anew under another's [`ID`], so that the host
/// does not take the comments that it lacks as removed.
pub const REBUILT: &str = "internal.config.kubernetes.io/rebuilt";
/// In a build, the places that hold one label or annotation between them.
pub const TIES: &str = "internal.config.kubernetes.io/ties";
/// The older spelling of [`PATH`].
pub const LEGACY_PATH: &str = "config.kubernetes.io/path";
/// The older spelling of [`INDEX`].
pub const LEGACY_INDEX: &str = "config.kubernetes.io/index";
/// The older spelling of [`ID`].
pub const LEGACY_ID: &str = "config.k8s.io/id";
/// Marks a resource that is not meant for a cluster.
pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";
/// With kustomize's `buildMetadata`, where a resource came from.
pub const ORIGIN: &str = "config.kubernetes.io/origin";
/// With kustomize's `buildMetadata`, the transformers that have run.
pub const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";
/// Where a config names its own function, and the older spelling of that.
pub const DECLARATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

/// Whether `key` is a host's bookkeeping, which is never written to a file.
pub fn is_internal(key: &str) -> bool {
    key.starts_with("internal.config.kubernetes.io/")
        || matches!(
            key,
            LEGACY_PATH | LEGACY_INDEX | LEGACY_ID | "internal.config.k8s.io/kpt-resource-id"
        )
}
