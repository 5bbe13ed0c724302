use krmwasm_registry::{Client, ErrorKind, PullPolicy, Request, highest_match, is_constraint};
use krmwasm_registry_fixture::{Image, Mock, Registry, Reply};
use serde_json::json;

use crate::support::{Home, assert_fails, module};

#[test]
fn constraints_pick_what_kpt_would() {
    let tags = "latest sha256-abc v0.0.3 v0.0.4 v0.2.3 v0.2.10 v0.3.0 v1 v1.2 v1.2.0 v1.2.5 1.3.1 \
                v1.10.0 v2.0.0-rc.2 v2.0.0-rc.10 v2.1.0 v3.0.0-beta v9.0.0-git-abc 4.x";
    for (constraint, expected) in [
        ("*", "v2.1.0"),
        ("1.x", "v1.10.0"),
        ("v1.2.*", "v1.2.5"),
        ("=1.2", "v1.2.5"),
        ("=1.2.0", "v1.2.0"),
        ("^1.2.3", "v1.10.0"),
        ("^0.2", "v0.2.10"),
        ("^0.0.3", "v0.0.3"),
        ("^0.0", "v0.0.4"),
        ("^0", "v0.3.0"),
        ("~1", "v1.10.0"),
        ("~1.2.3", "v1.2.5"),
        ("~> 0.2", "v0.2.10"),
        ("~0.0.0", "v2.1.0"),
        ("<1.2", "v1"),
        ("<=1.2", "v1.2.5"),
        ("=<1.2.0", "v1.2.0"),
        (">1.2 <1.10", "1.3.1"),
        (">1.2, <1.3", ""),
        (">1.2.0, <1.3", "v1.2.5"),
        (">= 1.0, < 2, != 1.10.0", "1.3.1"),
        ("!=2.x", "v1.10.0"),
        ("0.1 - 1.2", "v1.2.5"),
        ("^0.2 || ~1.3 || ^5", "1.3.1"),
        (">=2.0.0-0 <2.1.0", "v2.0.0-rc.10"),
        (">=3", ""),
        (">=3.0.0-0", "v3.0.0-beta"),
        ("^99999999999999999999", ""),
    ] {
        assert_eq!(
            highest_match(constraint, tags.split(' ')).unwrap_or(""),
            expected,
            "{constraint}"
        );
    }
}

#[test]
fn a_version_or_a_word_is_a_literal_tag() {
    for tag in [
        "v1.2.3",
        "v0.4",
        "1",
        "1.0.0-rc.1",
        "latest",
        "main-x",
        "1.2.3.4",
        "",
        ">",
        "^1 ||",
        "1 -",
    ] {
        assert!(!is_constraint(tag), "{tag}");
    }
    for tag in ["1.x", "*", "^1", "=1.2.3", "1 - 2", "1 || 2"] {
        assert!(is_constraint(tag), "{tag}");
    }
}

#[test]
fn a_constraint_is_resolved_by_the_registry_then_remembered() {
    let Some(registry) = Registry::start() else { return };
    let publish = |tag: &str| registry.publish(&format!("f:{tag}"), &Image::cncf(&module(tag)));
    let fetch = |client: Client, constraint| {
        client.fetch(&Request::new(&registry.reference("f:old"), Some(constraint)).unwrap())
    };
    let tag =
        |client, constraint| fetch(client, constraint).unwrap().reference.tag().unwrap().to_owned();
    let home = Home::new();
    home.fetch(&publish("v1.0.0")).unwrap();
    publish("v1.1.0");
    publish("v2.0.0");

    assert_eq!(tag(home.offline(), "^1"), "v1.0.0");
    assert_eq!(tag(home.client(), "^1"), "v1.1.0");
    assert_eq!(fetch(home.offline(), "~1.1").unwrap().program.wasm, module("v1.1.0"));
    publish("v1.2.0");
    assert_eq!(tag(home.client(), "^1"), "v1.1.0");
    assert_eq!(tag(home.with_policy(PullPolicy::Always), "^1"), "v1.2.0");
    assert_fails(
        fetch(home.client(), "^3"),
        ErrorKind::NotFound,
        "highest released version is v2.0.0",
    );
}

fn page(tags: &[&str], link: &str) -> Reply {
    Reply::ok(json!({"name": "f", "tags": tags}).to_string()).header("Link", link)
}

#[test]
fn every_page_of_tags_is_read() {
    let mock = Mock::start(|request| match request.path.split_once('?').map(|(_, query)| query) {
        Some("n=1000") => page(&["v1.0.0"], r#"</v2/f/tags/list?second>; rel="next""#),
        Some("second") => {
            page(&["v1.1.0", "v1.9.0+/../x"], r#"<?n=1000>; rel="prev", <?third>; rel=next"#)
        }
        Some(_) => page(&["v1.2.0", "v2.0.0"], r#"<?second>; rel="prev""#),
        None => Image::cncf(&module("f")).serve(request),
    });
    let function =
        Home::new().client().fetch(&Request::new(&mock.reference("f"), Some("^1")).unwrap());
    assert_eq!(function.unwrap().reference.tag(), Some("v1.2.0"));
}

#[test]
fn pages_that_never_end_are_refused() {
    let mock = Mock::start(|_| page(&[], r#"<?again>; rel="next""#));
    let outcome =
        Home::new().client().fetch(&Request::new(&mock.reference("f"), Some("^1")).unwrap());
    assert_fails(outcome, ErrorKind::TooLarge, "pages of tags");
}

/// The tag that `^1` gets from a registry without `Link`s, and how many pages were asked for.
fn without_links(after: impl Fn(Option<&str>) -> Reply + Send + Sync + 'static) -> (String, usize) {
    let mock = Mock::start(move |request| match request.path.contains("/tags/") {
        true => after(request.path.split_once("&last=").map(|(_, last)| last)),
        false => Image::cncf(&module("f")).serve(request),
    });
    let request = Request::new(&mock.reference("f"), Some("^1")).unwrap();
    let function = Home::new().client().fetch(&request).unwrap();
    let pages = mock.seen().iter().filter(|request| request.path.contains("/tags/")).count();
    (function.reference.tag().unwrap().into(), pages)
}

fn listing(tags: &[impl AsRef<str>]) -> Reply {
    Reply::ok(json!({"tags": tags.iter().map(AsRef::as_ref).collect::<Vec<_>>()}).to_string())
}

#[test]
fn without_links_tags_are_paged_by_the_last_one() {
    for (page_size, pages) in [(1000, 3), (100, 16)] {
        let found = without_links(move |last| {
            let all = (1000..2500).map(|minor| format!("v1.{minor}.0"));
            let rest = all.filter(|tag| Some(tag.as_str()) > last);
            listing(&rest.take(page_size).collect::<Vec<_>>())
        });
        assert_eq!(found, ("v1.2499.0".into(), pages));
    }
}

#[test]
fn a_registry_that_ignores_or_refuses_paging_is_asked_only_twice() {
    assert_eq!(without_links(|_| listing(&["v1.0.0", "v1.1.0"])), ("v1.1.0".into(), 2));
    let refusal = || Reply::status(400).header("Content-Type", "application/json");
    let refusing = move |last: Option<&str>| last.map_or(listing(&["v1.0.0"]), |_| refusal());
    assert_eq!(without_links(refusing), ("v1.0.0".into(), 2));
}
