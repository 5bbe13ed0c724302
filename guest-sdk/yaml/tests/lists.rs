//! Which item a comment ends up on, and what a moved item keeps.
#![allow(clippy::unwrap_used)]

use indoc::indoc;
use krmwasm_yaml::{Document, Provenance};

const ANY: [Provenance; 2] = [Provenance::Unrelated, Provenance::Reserialised];

#[track_caller]
fn check(text: &str, new: &str, provenances: &[Provenance], expected: &str) {
    for provenance in provenances {
        let mut document = Document::parse(text).unwrap();
        document.root_mut().update(Document::parse(new).unwrap().root(), *provenance);
        assert_eq!(document.to_string(), expected, "{provenance:?}");
    }
}

#[test]
fn an_edited_item_is_known_by_its_merge_key() {
    let text = "# a\nl:\n# debug\n- port: 5005 # kpt-set: ${a}\n- port: 80 # kpt-set: ${b}\n";
    let expected = "# a\nl:\n- port: 80 # kpt-set: ${b}\n  protocol: TCP\n";
    check(text, "{l: [{port: 80, protocol: TCP}]}", &ANY, expected);

    let text = "- name: v\n  mountPath: /a # one\n- name: v\n  mountPath: /b # two\n";
    check(text, "[{name: w, mountPath: /b}]", &ANY, "- name: w\n  mountPath: /b # two\n");

    let text = "- --debug=1 # kpt-set: --debug=${a}\n- --port=80 # kpt-set: --port=${b}\n";
    check(text, "[--port=81]", &ANY, "- --port=81 # kpt-set: --port=${b}\n");
}

#[test]
fn an_edited_item_with_no_key_is_known_by_its_values() {
    let text = "- host: a\n  weight: 1 # kpt-set: ${a}\n- host: b\n  weight: 1 # kpt-set: ${b}\n";
    let expected =
        "- host: b\n  weight: 2 # kpt-set: ${b}\n- host: a\n  weight: 3 # kpt-set: ${a}\n";
    check(text, "[{host: b, weight: 2}, {host: a, weight: 3}]", &ANY, expected);
}

#[test]
fn equal_items_are_known_by_their_neighbours() {
    let text = "- --a\n- x # for a\n- --b\n- x # for b\n";
    check(text, "[--b, x]", &ANY, "- --b\n- x # for b\n");
    check("- 1 # one\n- 2 # two\n", "[2, 2]", &ANY, "- 2 # one\n- 2 # two\n");
}

#[test]
fn a_function_that_kept_the_comments_is_believed() {
    let both = [Provenance::Reserialised, Provenance::Edited];
    let text = "- a # kpt-set: ${x}\n- b # kpt-set: ${y}\n";
    for new in ["- b # kpt-set: ${x}\n- c # kpt-set: ${y}\n", "- c # kpt-set: ${y}\n"] {
        check(text, new, &both, new);
    }
    check("- a # one\n- a # two\n", "- a # two\n", &both, "- a # two\n");
}

#[test]
fn comments_that_were_put_back_by_position_are_not_believed() {
    let text = "l:\n# one\n- a: 1\n# two\n- a: 2\n";
    check(text, "l:\n# one\n- a: 2\n", &[Provenance::Reserialised], "l:\n# two\n- a: 2\n");
}

#[test]
fn a_marker_is_never_guessed() {
    let text = "- 5005 # kpt-set: ${a}\n- 80 # kpt-set: ${b}\n";
    check(text, "[81]", &ANY, "- 81\n");
    check(text, "[80, 81]", &ANY, "- 80 # kpt-set: ${b}\n- 81\n");
    check("- 1 # kpt-set: ${a}\n", "[2, 3]", &ANY, "- 2\n- 3\n");
    check("- 1 # why\n", "[2, 3]", &ANY, "- 2 # why\n- 3\n");
    let text = "- name: debug\n  port: 5005 # kpt-set: ${a}\n";
    check(text, "[{name: metrics, port: 9090}]", &ANY, "- name: metrics\n  port: 9090\n");
    let text = "- name: DEBUG\n  value: 'true' # kpt-set: ${a}\n";
    let new = "- name: VERIFY\n  value: 'true'\n";
    check(text, new, &ANY, new);
    check("- --level=1 # kpt-set: --level=${a}\n", "[--tls]", &ANY, "- --tls\n");
}

#[test]
fn a_renamed_item_or_key_keeps_its_markers() {
    let text = "- name: web\n  image: shop:1.2 # kpt-set: ${a}\n";
    check(text, "[{name: app, image: 'shop:1.2'}]", &ANY, &text.replace("web", "app"));
    let text = "- name: PORT\n  value: a # kpt-set: ${a}\n";
    check(text, "[{name: DB_PORT, value: a}]", &ANY, &text.replace("PORT", "DB_PORT"));
    let text = "k: 1\n# why\nold: db.example # kpt-set: ${a}\n";
    check(text, "{k: 1, new: db.example}", &ANY, &text.replace("old", "new"));
}

#[test]
fn a_value_that_changes_in_place_keeps_its_marker() {
    check("- a # kpt-set: ${a}\n- b\n", "[c, d]", &ANY, "- c # kpt-set: ${a}\n- d\n");
    let text = "- port: 80 # kpt-set: ${a}\n  protocol: TCP\n";
    let json = r#"[{"port": 81, "protocol": "TCP"}]"#;
    check(text, json, &[Provenance::Reserialised], &text.replace("80", "81"));
}

#[test]
fn a_moved_item_keeps_its_bytes() {
    let item = "# first\n- name:  a\n  text: >\n    folded\n    text\n\n  mode: 0644\n  # off: 1\n";
    let new = r#"{l: [b, {name: a, text: "folded text\n", mode: 420}], m: 1}"#;
    check(&format!("l:\n{item}- b\nm: 1\n"), new, &ANY, &format!("l:\n- b\n{item}m: 1\n"));
    check("- a\n\n- b\n\n- c # last", "[c, a, b]", &ANY, "- c # last\n\n- a\n\n- b\n");
}

#[test]
fn a_comment_left_of_its_item_sets_no_indentation() {
    let text = "l:\n# about b\n  - b\n  - c\n";
    check(text, "{l: [a, b, c]}", &ANY, "l:\n  - a\n# about b\n  - b\n  - c\n");
    check(text, "{l: [c, b]}", &ANY, "l:\n  - c\n# about b\n  - b\n");
}

#[test]
fn a_moved_anchor_stays_while_its_aliases_follow_it() {
    let text = "l:\n- &a {k: 1}\n- b\n- c\nm: *a\n";
    check(text, "{l: [b, c, {k: 1}], m: {k: 1}}", &ANY, "l:\n- b\n- c\n- &a {k: 1}\nm: *a\n");
    let new = "[{of: {k: 1}}, b, {k: 1}]";
    check("- &a {k: 1}\n- of: *a\n- b\n", new, &ANY, "- of:\n    k: 1\n- b\n- &a {k: 1}\n");
}

#[test]
fn a_collection_that_moves_to_another_key_takes_its_comments() {
    let text = "a:\n# proxy\n- name: p # kpt-set: ${p}\n- name: q\nb: []\n";
    let expected = "a:\n- name: q\nb:\n# proxy\n- name: p # kpt-set: ${p}\n";
    check(text, "{a: [{name: q}], b: [{name: p}]}", &ANY, expected);
    check(
        "k: 1\n# why\nold:\n  x: 1 # one\n",
        "{k: 1, new: {x: 1}}",
        &ANY,
        "k: 1\n# why\nnew:\n  x: 1 # one\n",
    );
}

#[test]
fn a_flow_collection_keeps_every_comment() {
    let text = indoc! {"
        l: [ # opening
          # above a
          a,  # on a

          b # on b
          # loose
        ] # closing
    "};
    let appended = text.replace("b # on b\n", "b, # on b\n  c\n");
    check(text, "{l: [a, b, c]}", &ANY, &appended);
    check(text, "{l: []}", &ANY, "l: [ # opening\n\n  # loose\n] # closing\n");
    let swapped =
        "l: [ # opening\n  b, # on b\n  # above a\n  a  # on a\n\n  # loose\n] # closing\n";
    check(text, "{l: [b, a]}", &ANY, swapped);
    check("l: [\n  # none yet\n]\n", "{l: [a]}", &ANY, "l: [\n  a\n  # none yet\n]\n");
    check("m: { a: , b: 1 }\n", "{m: {a: 2, c: 3}}", &ANY, "m: { a: 2, c: 3 }\n");
}
