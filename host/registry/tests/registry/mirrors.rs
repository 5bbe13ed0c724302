use krmwasm_registry::{Client, ErrorKind, Lock, Options, Request};
use krmwasm_registry_fixture::{Image, Mock, PASSWORD, Registry, Reply, docker_config};

use crate::support::{Home, assert_fails, module, request};

fn mirrored(home: &Home, origin: &Mock, to: &str) -> Client {
    let mirrors = vec![format!("{}={to}", origin.host()).parse().unwrap()];
    Client::new(Options { mirrors, ..home.options() })
}

#[test]
fn a_mirror_serves_pulls_under_the_original_name() {
    let Some(mirror) = Registry::start_with_login() else { return };
    let origin = Mock::start(|_| Reply::status(404));
    mirror.publish("cache/team/f:v1.2.0", &Image::cncf(&module("f")));
    let home = Home::with_docker_config(&docker_config(mirror.host(), PASSWORD));
    let client = mirrored(&home, &origin, &mirror.reference("cache"));

    let wanted = Request::new(&origin.reference("team/f"), Some("^1")).unwrap();
    let function = client.fetch(&wanted).unwrap();
    assert_eq!(function.reference.name(), origin.reference("team/f"));
    assert_eq!(home.offline().fetch(&wanted).unwrap().program.wasm, module("f"));
    let mut lock = Lock::default();
    lock.insert(&wanted, &function);
    assert!(lock.to_string().contains(&origin.reference("team/f")));

    let missing = client.fetch(&request(&origin.reference("other")));
    assert_fails(missing, ErrorKind::NotFound, &mirror.reference("cache/other"));
    assert!(origin.seen().is_empty());

    client.push(&module("f"), &origin.reference("f").parse().unwrap()).unwrap_err();
    assert!(!origin.seen().is_empty());
}

#[test]
fn a_mirror_is_held_to_the_digest_and_gets_no_login_of_the_origin() {
    let origin = Mock::start(|_| Reply::status(404));
    let home = Home::with_docker_config(&docker_config(&origin.host(), PASSWORD));
    let pinned = request(&origin.reference(&format!("f@{}", Image::cncf(&module("f")).digest())));

    let stale = Mock::start(|_| Reply::ok(Image::cncf(&module("other")).manifest));
    assert_fails(
        mirrored(&home, &origin, &stale.host()).fetch(&pinned),
        ErrorKind::Mismatch,
        "digest",
    );

    let asking = Mock::start(|_| Reply::status(401).header("WWW-Authenticate", "Basic realm=x"));
    assert_fails(
        mirrored(&home, &origin, &asking.host()).fetch(&pinned),
        ErrorKind::Denied,
        "no login",
    );
    assert!(asking.seen().iter().all(|request| request.authorization.is_none()));
}
