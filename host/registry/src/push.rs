//! Writes the CNCF wasm artifact.

use bytes::Bytes;
use serde_json::json;

use crate::net::Repository;
use crate::{Digest, Program, Result, image, limits, oci};

/// The format requires a time. A fixed one keeps the digest reproducible.
const CREATED: &str = "1970-01-01T00:00:00Z";

pub fn artifact(repository: &mut Repository, program: &Program, tag: &str) -> Result<Digest> {
    limits::DOWNLOAD.check(program.wasm.len() as u64)?;
    image::check_module(&program.wasm)?;
    let config = canonical(json!({
        "created": CREATED,
        "architecture": "wasm",
        "os": "wasip1",
        "layerDigests": [program.wasm_digest],
    }));
    let config_digest = Digest::of(&config);
    let manifest = canonical(json!({
        "schemaVersion": 2,
        "mediaType": oci::MANIFEST_TYPE,
        "config": {
            "mediaType": "application/vnd.wasm.config.v0+json",
            "digest": config_digest,
            "size": config.len(),
        },
        "layers": [{
            "mediaType": "application/wasm",
            "digest": program.wasm_digest,
            "size": program.wasm.len(),
            // oras saves only layers that have a title.
            "annotations": { "org.opencontainers.image.title": "function.wasm" },
        }],
    }));
    repository.put_blob(&program.wasm_digest, &program.wasm)?;
    repository.put_blob(&config_digest, &config)?;
    repository.put_manifest(tag, &manifest)?;
    Ok(Digest::of(&manifest))
}

fn canonical(mut document: serde_json::Value) -> Bytes {
    document.sort_all_objects();
    document.to_string().into()
}
