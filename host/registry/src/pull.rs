//! From a request to a verified program. Nothing reaches the store until all of it is checked.

use bytes::Bytes;

use crate::image::{self, Manifest};
use crate::net::Repository;
use crate::oci::{Descriptor, ImageManifest};
use crate::store::Store;
use crate::{ErrorKind, Pin, Program, Request, Result, highest_match, limits};

/// Takes the bytes received so far and their total.
type Report<'a> = &'a dyn Fn(u64, u64);

pub fn request(
    repository: &mut Repository,
    store: &Store,
    request: &Request,
    report: Report,
) -> Result<(Pin, Program)> {
    let fixed = request.fixed()?;
    let (pin, manifest) = match &fixed {
        Some(pin) => (pin.clone(), pinned_manifest(repository, request, pin)?),
        None => {
            let tag = choose_tag(repository, request)?;
            let (digest, manifest) = repository.manifest_by_tag(&tag)?;
            (Pin { tag: Some(tag), digest }, manifest)
        }
    };
    let program = match store.program(&pin.digest) {
        Some(program) => program,
        None => {
            let program = download(repository, &manifest, report)?;
            store.put_program(&pin.digest, &program);
            program
        }
    };
    // Only the registry may say what a tag means. A pin is a package's word, and must not reach others.
    if fixed.is_none() {
        store.put_pin(request, &pin);
        if let (Some(_), Some(tag)) = (request.constraint(), &pin.tag) {
            store.put_pin(&request.reference().with_tag(tag)?.into(), &pin);
        }
    }
    Ok((pin, program))
}

fn pinned_manifest(repository: &mut Repository, request: &Request, pin: &Pin) -> Result<Bytes> {
    repository.manifest_by_digest(&pin.digest).map_err(|error| match error.kind() {
        ErrorKind::NotFound if request.pin.is_some() => ErrorKind::Mismatch.error(format!(
            "it is locked to {}, which the registry does not have; if the content was meant to \
             change, run `krmwasm lock`",
            pin.digest
        )),
        _ => error,
    })
}

fn choose_tag(repository: &mut Repository, request: &Request) -> Result<String> {
    let Some(constraint) = request.constraint() else {
        return Ok(request.reference().tag().unwrap_or_default().into());
    };
    let tags = repository.tags()?;
    let tags = || tags.iter().map(String::as_str);
    highest_match(constraint, tags()).map(String::from).ok_or_else(|| {
        let newest = highest_match("*", tags()).unwrap_or("none");
        ErrorKind::NotFound.error(format!(
            "no tag matches the constraint; the highest released version is {newest}"
        ))
    })
}

fn download(repository: &mut Repository, manifest: &[u8], report: Report) -> Result<Program> {
    let manifest = through_indexes(repository, manifest)?;
    let config = match image::runtime_config(&manifest)? {
        Some(config) => repository.blob(config, limits::CONFIG, &|_| ())?,
        None => Bytes::from_static(b"{}"),
    };
    let wanted = image::wanted_layers(&manifest, &config)?;
    let size = |layer: &Descriptor| layer.size.unsigned_abs();
    let total = wanted.iter().copied().map(size).fold(0, u64::saturating_add);
    limits::DOWNLOAD.check(total)?;

    let (mut layers, mut done) = (Vec::new(), 0);
    for layer in wanted {
        layers
            .push(repository.blob(layer, limits::DOWNLOAD, &|bytes| report(done + bytes, total))?);
        done += size(layer);
    }
    image::unpack_image(&config, &layers)
}

fn through_indexes(repository: &mut Repository, top: &[u8]) -> Result<ImageManifest> {
    let mut manifest = Manifest::parse(top)?;
    for _ in 0..=limits::NESTED_INDEXES {
        match manifest {
            Manifest::Image(image) => return Ok(*image),
            Manifest::Index { wasm_entry } => {
                manifest = Manifest::parse(&repository.manifest_by_digest(&wasm_entry)?)?;
            }
        }
    }
    Err(limits::too_many("nested indexes", limits::NESTED_INDEXES))
}
