//! Decides from manifests alone what is worth fetching.

use super::config::Config;
use super::refusal::Refusal;
use crate::oci::{CONTAINER_CONFIG_TYPES, Descriptor, ImageManifest, Index};
use crate::{Digest, ErrorKind, Result, limits};

/// Annotations by which Solo's tools and crun recognise a module in an ordinary image.
const WASM_MARKS: [&str; 2] = ["module.wasm.image/variant", "run.oci.handler"];

pub enum Manifest {
    Image(Box<ImageManifest>),
    Index { wasm_entry: Digest },
}

impl Manifest {
    pub fn parse(json: &[u8]) -> Result<Self> {
        if let Ok(image) = serde_json::from_slice(json) {
            return Ok(Self::Image(image));
        }
        match serde_json::from_slice::<Index>(json) {
            Ok(index) => Ok(Self::Index { wasm_entry: choose(&index.manifests)?.digest.parse()? }),
            Err(_) => Err(ErrorKind::Invalid.error(
                "the registry's answer is not an OCI or Docker schema 2 manifest; check that the \
                 host is a registry, or push the image again",
            )),
        }
    }
}

/// How likely an index entry is to hold the function, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Wasi,
    Unlabelled,
    OtherWasm,
    /// Its config decides: a builder may have given a module the host's platform.
    Native,
    Attestation,
}

fn os(entry: &Descriptor) -> String {
    let os = entry.platform.as_ref().map(|platform| platform.os.as_str());
    os.unwrap_or_default().to_ascii_lowercase()
}

fn fit(entry: &Descriptor) -> Fit {
    match os(entry).as_str() {
        "wasip1" | "wasi" => Fit::Wasi,
        "" => Fit::Unlabelled,
        "unknown" => Fit::Attestation,
        other if Refusal::for_wasm_os(other).is_some() => Fit::OtherWasm,
        _ => Fit::Native,
    }
}

fn choose(entries: &[Descriptor]) -> Result<&Descriptor> {
    let best = entries.iter().min_by_key(|entry| fit(entry)).ok_or(Refusal::NoModule)?;
    if let Some(refusal) = Refusal::for_wasm_os(&os(best)) {
        return Err(refusal.into());
    }
    let unlabelled = entries.iter().filter(|entry| fit(entry) == Fit::Unlabelled).count();
    if fit(best) == Fit::Unlabelled && unlabelled > 1 {
        return Err(Refusal::SeveralEntries(unlabelled).into());
    }
    Ok(best)
}

/// The config, if it is a container's. Those of artifacts say nothing that the module does not.
pub fn runtime_config(manifest: &ImageManifest) -> Result<Option<&Descriptor>> {
    let config = &manifest.config;
    let mut types = manifest.layers.iter().chain([config]).map(|blob| &blob.media_type);
    if types.any(|media_type| media_type.contains(".spin.")) {
        return Err(Refusal::Spin.into());
    }
    let is_containers = CONTAINER_CONFIG_TYPES.contains(&config.media_type.as_str());
    Ok((is_containers && config.size > 0).then_some(config))
}

/// The layers labelled as wasm or, if there is none, all of them.
pub fn wanted_layers<'a>(
    manifest: &'a ImageManifest,
    config: &[u8],
) -> Result<Vec<&'a Descriptor>> {
    let is_wasm = |layer: &&Descriptor| layer.media_type.contains("wasm");
    let modules: Vec<_> = manifest.layers.iter().filter(is_wasm).collect();
    let mut annotations = manifest.annotations.iter().flatten();
    let marked = annotations.any(|(key, _)| WASM_MARKS.contains(&key.as_str()));
    Config::parse(config)?.check_platform(marked || !modules.is_empty())?;
    if manifest.layers.len() > limits::LAYERS {
        return Err(limits::too_many("layers", limits::LAYERS));
    }
    Ok(if modules.is_empty() { manifest.layers.iter().collect() } else { modules })
}
