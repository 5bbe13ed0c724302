//! The parts of OCI's documents that this crate reads. Docker's schema 2 has the same shapes.

use std::collections::BTreeMap;

use serde::Deserialize;

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
pub const MANIFEST_AND_INDEX_TYPES: [&str; 4] = [
    MANIFEST_TYPE,
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
];
pub const CONTAINER_CONFIG_TYPES: [&str; 2] =
    ["application/vnd.oci.image.config.v1+json", "application/vnd.docker.container.image.v1+json"];

#[derive(Deserialize)]
pub struct ImageManifest {
    pub config: Descriptor,
    pub layers: Vec<Descriptor>,
    pub annotations: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
pub struct Index {
    pub manifests: Vec<Descriptor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub media_type: String,
    /// Parsed only when used: an entry that is passed over may have another algorithm.
    pub digest: String,
    pub size: i64,
    pub platform: Option<Platform>,
}

#[derive(Deserialize)]
pub struct Platform {
    #[serde(default)]
    pub os: String,
}

/// The `config` field of a container's config.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Process {
    pub entrypoint: Option<Vec<String>>,
    pub cmd: Option<Vec<String>>,
    pub env: Option<Vec<String>>,
    pub working_dir: Option<String>,
}

#[derive(Deserialize)]
pub struct TagList {
    /// `null` for a repository without tags, but never missing.
    #[serde(deserialize_with = "Option::deserialize")]
    pub tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Failures {
    pub errors: Vec<Failure>,
}

#[derive(Deserialize)]
pub struct Failure {
    pub code: FailureCode,
}

/// The distribution specification's codes, and three older ones that registries still send.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FailureCode {
    BlobUnknown,
    BlobUploadInvalid,
    BlobUploadUnknown,
    Denied,
    DigestInvalid,
    ManifestBlobUnknown,
    ManifestInvalid,
    ManifestUnknown,
    ManifestUnverified,
    NameInvalid,
    NameUnknown,
    NotFound,
    SizeInvalid,
    TagInvalid,
    Toomanyrequests,
    Unauthorized,
    Unsupported,
}
