use indoc::indoc;
use krmwasm_sdk::test::{self, Test};

use super::SearchReplace;

const APP: &str = indoc! {"
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop-web
      labels:
        app.test/rev: abc # ours
    spec:
      replicas: 3
      zones:
      - shop-a
"};

fn request(pairs: &[(&str, &str)]) -> Test {
    test::mutator::<SearchReplace>().data(pairs.iter().copied()).file("apps/web.yaml", APP)
}

#[track_caller]
fn assert_replaces(pairs: &[(&str, &str)], from: &str, to: &str) {
    assert_eq!(request(pairs).run().file("apps/web.yaml"), APP.replace(from, to));
}

#[test]
fn a_search_lists_the_fields_and_hides_secrets() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: shop-key}\n";
    let run = request(&[("by-value-regex", "^shop")]).file("s.yaml", secret).run();
    assert_eq!(
        run.findings(),
        [
            "info apps/web.yaml Deployment/shop-web metadata.name: matched \"shop-web\"",
            "info apps/web.yaml Deployment/shop-web spec.zones[0]: matched \"shop-a\"",
            "info s.yaml Secret/s stringData.key: matched",
        ]
    );
}

#[test]
fn a_value_takes_its_fields_type() {
    assert_replaces(&[("by-value", "3"), ("put-value", "4")], "3", "4");
    assert_replaces(&[("by-value", "abc"), ("put-value", "4")], "abc", "\"4\"");
}

#[test]
fn groups_are_filled_in_and_setters_are_not() {
    let regex = ("by-value-regex", "shop-(.*)");
    assert_replaces(&[regex, ("put-value", "bank-${1}")], "shop", "bank");
    let comment = [regex, ("by-path", "**.zones[*]"), ("put-comment", "kpt-set: ${app}-${1}")];
    assert_replaces(&comment, "shop-a", "shop-a # kpt-set: ${app}-a");
    let findings = request(&[regex, ("put-value", "${2}")]).run().findings();
    assert!(findings[0].ends_with("metadata.name: `by-value-regex` has no group 2"));
}

#[test]
fn a_regex_has_go_syntax() {
    assert_replaces(&[("by-value-regex", r"(?i)^\<?\pL{2}C{?$"), ("put-value", "x")], "abc", "x");
}

#[test]
fn a_new_key_with_dots_does_not_nest_where_only_text_fits() {
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\n";
    let put = [("by-path", "data.app.conf"), ("put-value", "x"), ("by-file-path", "m.yaml")];
    let run = request(&put).file("m.yaml", map).run();
    assert_eq!(run.file("m.yaml"), format!("{map}data:\n  app.conf: x\n"));
}

#[test]
fn only_v0_1_needs_something_to_match_by() {
    let fails = |tag| request(&[("put-value", "x")]).version(tag).run().failed();
    assert_eq!(["v0.1.1", "v0.2.0"].map(fails), [true, false]);
}

#[test]
fn a_list_takes_a_comment() {
    assert_replaces(
        &[("by-path", "spec.zones"), ("put-comment", "# all")],
        "zones:",
        "zones: # all",
    );
}

#[test]
fn an_exact_path_is_created() {
    let put = |path| [("by-path", path), ("put-value", "x")];
    assert_replaces(&put("spec.a.b"), "shop-a\n", "shop-a\n  a:\n    b: x\n");
    assert_replaces(&put("spec.zones.0"), "shop-a", "x");
    assert_replaces(&put("metadata.labels.app.test/rev"), "abc", "x");
    assert_replaces(&put("metadata.labels.app.test/new"), "ours\n", "ours\n    app.test/new: x\n");
    assert_eq!(request(&put("spec.*.b")).run().findings(), ["info: no matches"]);
    assert!(request(&put("spec.replicas.b")).run().failed());
}

#[test]
fn the_hosts_annotations_are_never_matched() {
    for value in ["apps/web.yaml", "0"] {
        let run = request(&[("by-value", value), ("put-value", "other.yaml")]).run();
        assert_eq!(run.findings(), ["info: no matches"]);
    }
}

#[test]
fn files_are_picked_by_glob() {
    for (glob, matches) in
        [("**/web.yaml", true), ("**/apps/*.{yml,yaml}", true), ("*.yaml", false)]
    {
        let run = request(&[("by-file-path", glob), ("by-value", "3")]).run();
        assert_eq!(run.findings() != ["info: no matches"], matches, "{glob}");
    }
    assert!(request(&[("by-file-path", "*")]).version("v0.1.0").run().failed());
}

#[test]
fn nothing_matches_without_a_question() {
    let empty =
        test::mutator::<SearchReplace>().config("kind: ConfigMap\ndata: ~").file("a.yaml", APP);
    for test in [empty, request(&[("put-value", "x")])] {
        assert_eq!(test.run().findings(), ["info: no matches"]);
    }
}

#[test]
fn mistakes_in_the_config_are_named() {
    for (pairs, word) in [
        (&[("by-vlaue", "a")][..], "by-vlaue"),
        (&[("by-value", "a"), ("by-value-regex", "a")], "not both"),
        (&[("by-value-regex", "(")], "invalid `by-value-regex`"),
    ] {
        let run = request(pairs).run();
        assert!(run.failed() && run.findings()[0].contains(word), "{word}");
    }
}
