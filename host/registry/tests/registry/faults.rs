use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use krmwasm_registry::{Client, ErrorKind, Options, Progress, Request};
use krmwasm_registry_fixture::{Image, Mock, Registry, Reply, digest};
use serde_json::json;

use crate::support::{Home, assert_fails, module, request, serving};

/// Serves `image`, passing the answers for paths that contain `part` through `spoil`.
fn spoiling(
    image: Image,
    part: &'static str,
    spoil: impl Fn(Reply) -> Reply + Send + Sync + 'static,
) -> Mock {
    Mock::start(move |request| {
        let reply = image.serve(request);
        if request.path.contains(part) { spoil(reply) } else { reply }
    })
}

#[test]
fn a_corrupted_blob_is_refused_and_not_stored() {
    let Some(registry) = Registry::start() else { return };
    let image = Image::wasi_container(&module("sound"), &[], &[]);
    let (home, reference) = (Home::new(), registry.publish("f:v1", &image));
    for blob in &image.blobs {
        let mut flipped = blob.clone();
        flipped[9] ^= 1;
        for damaged in [&flipped[..], &blob[1..], &[blob, &b"more"[..]].concat()] {
            fs::write(registry.stored_file(blob), damaged).unwrap();
            assert_fails(home.fetch(&reference), ErrorKind::Mismatch, "corrupted");
            assert!(home.stored_files().is_empty());
        }
        fs::write(registry.stored_file(blob), blob).unwrap();
    }
    home.fetch(&reference).unwrap();
}

#[test]
fn a_manifest_must_match_the_digest_that_is_asked_for_or_claimed() {
    let (sound, other) = (Image::cncf(&module("sound")), Image::cncf(&module("other")));
    let index = Image::index(&[("wasip1/wasm", sound.clone())]);
    let claimed = sound.digest();
    let mock = Mock::start(move |request| match request.path.rsplit('/').next() {
        Some("index") => Reply::ok(&index.manifest),
        Some("claimed") => Reply::ok(&other.manifest).header("Docker-Content-Digest", &claimed),
        _ => Reply::ok(&other.manifest),
    });
    for name in ["f:index", "f:claimed", &format!("f@{}", sound.digest())] {
        assert_fails(
            Home::new().fetch(&mock.reference(name)),
            ErrorKind::Mismatch,
            &sound.digest(),
        );
    }
}

#[test]
fn a_registry_that_dies_mid_pull_leaves_nothing_in_the_store() {
    let Some(registry) = Registry::start().map(Arc::new) else { return };
    // Larger than any socket buffer, so that most of it is unsent when the first bytes arrive.
    let wasm = [module("large"), vec![0; 48 << 20]].concat();
    let (home, reference) = (Home::new(), registry.publish("f:v1", &Image::kubewarden(&wasm)));
    let progress = std::sync::Arc::new(move |event: Progress| {
        if matches!(event, Progress::Received { .. }) {
            registry.kill();
        }
    });
    let client = Client::new(Options { progress: Some(progress), ..home.options() });
    assert_fails(client.fetch(&request(&reference)), ErrorKind::Unavailable, "connection");
    assert!(home.stored_files().is_empty());
}

#[test]
fn passing_faults_are_retried() {
    let failures = AtomicUsize::new(0);
    let mock = spoiling(Image::cncf(&module("f")), "/blobs/", move |reply| {
        match failures.fetch_add(1, Ordering::Relaxed) {
            0 => Reply::status(503),
            1 => Reply::status(429).header("Retry-After", "0"),
            2 => reply.cut_short(),
            _ => reply,
        }
    });
    assert_eq!(Home::new().fetch(&mock.reference("f")).unwrap().program.wasm, module("f"));
}

#[test]
fn retries_end_and_a_refusal_gets_none() {
    for (status, kind, attempts) in [
        (503, ErrorKind::Unavailable, 4),
        (404, ErrorKind::NotFound, 1),
        (403, ErrorKind::Denied, 1),
    ] {
        let mock = Mock::start(move |_| Reply::status(status));
        assert_fails(Home::new().fetch(&mock.reference("f:v1")), kind, &mock.reference("f:v1"));
        assert_eq!(mock.seen().len(), attempts);
    }
}

#[test]
fn a_silent_registry_times_out() {
    let (home, mock) = (Home::new(), spoiling(Image::cncf(&module("f")), "/", Reply::stalled));
    let client = Client::new(Options { timeout: Duration::from_millis(100), ..home.options() });
    assert_fails(client.fetch(&request(&mock.reference("f"))), ErrorKind::Unavailable, "timed out");
}

#[test]
fn endless_answers_are_cut_off() {
    let (home, image) = (Home::new(), Image::wasi_container(&module("f"), &[], &[]));
    let endless = |part| spoiling(image.clone(), part, Reply::endless).reference("f");
    assert_fails(home.fetch(&endless("/manifests/")), ErrorKind::TooLarge, "manifest is larger");
    assert_fails(
        home.fetch(&endless("/blobs/")),
        ErrorKind::Mismatch,
        "bytes that the manifest gives",
    );

    let tags = Mock::start(|_| Reply::ok("").endless());
    let by_constraint = Request::new(&tags.reference("f"), Some("^1")).unwrap();
    assert_fails(home.client().fetch(&by_constraint), ErrorKind::TooLarge, "tag list is larger");

    let login = Mock::start(|request| match request.path.starts_with("/token") {
        true => Reply::ok("").endless(),
        false => Reply::status(401).header("WWW-Authenticate", r#"Bearer realm="/token""#),
    });
    assert_fails(home.fetch(&login.reference("f")), ErrorKind::TooLarge, "login answer is larger");

    let error = Mock::start(|_| Reply::status(418).endless());
    assert_fails(home.fetch(&error.reference("f")), ErrorKind::Invalid, "418");

    let circle = Mock::start(|request| Reply::redirect(&request.path));
    assert_fails(home.fetch(&circle.reference("f")), ErrorKind::TooLarge, "redirects");
}

#[test]
fn a_manifest_cannot_ask_for_too_much() {
    let image = Image::wasi_container(&module("f"), &[], &[]);
    let with = |pointer: &str, value| {
        image.clone().edited(|manifest| *manifest.pointer_mut(pointer).unwrap() = value)
    };
    let layer = |size: i64| json!({"mediaType": "tar", "digest": digest(b""), "size": size});
    let nested = (0..6).fold(image.clone(), |inner, _| Image::index(&[("", inner)]));
    for (image, kind, words) in [
        (with("/config/size", json!(5 << 20)), ErrorKind::TooLarge, "config is larger"),
        (with("/layers", json!(vec![layer(200 << 20); 2])), ErrorKind::TooLarge, "256 MiB"),
        (with("/layers", json!(vec![layer(i64::MIN); 3])), ErrorKind::TooLarge, "256 MiB"),
        (with("/layers", json!(vec![layer(0); 129])), ErrorKind::TooLarge, "layers"),
        (nested, ErrorKind::TooLarge, "nested indexes"),
        (
            with("/layers/0/digest", json!("../\u{1b}[2J\n")),
            ErrorKind::Invalid,
            r"`../\u{1b}[2J\n` is not a digest",
        ),
        (with("/layers", json!("none")), ErrorKind::Invalid, "not an OCI"),
    ] {
        assert_fails(Home::new().fetch(&serving(image).reference("f")), kind, words);
    }
}
