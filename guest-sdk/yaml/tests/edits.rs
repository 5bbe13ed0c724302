//! The exact text that edits give.
#![allow(clippy::unwrap_used)]

use indoc::indoc;
use krmwasm_yaml::{Document, NodeMut, Provenance, Stream, json};

fn edited(text: &str, edit: impl FnOnce(&mut NodeMut<'_>)) -> String {
    let mut document = Document::parse(text).unwrap();
    edit(&mut document.root_mut());
    document.to_string()
}

fn set(text: &str, key: &str, value: impl Into<krmwasm_yaml::Value>) -> String {
    edited(text, |root| _ = root.set_at([key], value).unwrap())
}

fn updated(text: &str, new: &str, provenance: Provenance) -> String {
    edited(text, |root| _ = root.update(Document::parse(new).unwrap().root(), provenance))
}

#[test]
fn a_string_that_any_reader_would_mistype_is_quoted() {
    let ambiguous = [
        "on",
        "N",
        "~",
        "",
        "0755",
        "089",
        "1_000",
        "1.10",
        "1e3",
        "0x1F",
        "12:30",
        ".inf",
        "=",
        "<<",
        "2020-01-02",
        "2020-1-2T03:04:05Z",
        "99999999999999999999999",
        "1e999",
    ];
    for text in ambiguous {
        assert_eq!(set("a: x\n", "a", text), format!("a: \"{text}\"\n"));
    }
    for text in ["nginx:1.2", "1.2.3", "500m", "-Xmx1g", "10.0.0.0/8", "only", "2020-01"] {
        assert_eq!(set("a: x\n", "a", text), format!("a: {text}\n"));
    }
}

#[test]
fn a_changed_string_keeps_its_quotes_and_comment() {
    assert_eq!(set("a:   'x'   # why\n", "a", "it's"), "a:   'it''s'   # why\n");
    assert_eq!(set("a: \"x\"\n", "a", 3), "a: 3\n");
    assert_eq!(set("a: |  # why\n  x\nb: 1\n", "a", "y\nz\n"), "a: | # why\n  y\n  z\nb: 1\n");
}

#[test]
fn an_equal_value_keeps_its_spelling() {
    let text = "mode: 0644\nflag: yes\nsize: 1.0\nnone: ~\n";
    let data = json!({"none": null, "size": 1, "flag": true, "mode": 420});
    assert_eq!(edited(text, |root| assert!(!root.set(data))), text);
}

#[test]
fn new_entries_follow_the_documents_indentation() {
    let text = "a:\n    b:\n        - x\n";
    assert_eq!(
        set(text, "c", json!({"d": [{"e": 1}]})),
        format!("{text}c:\n    d:\n        - e: 1\n")
    );
    assert_eq!(set("{a: 1}\n", "b", json!(["c: d"])), "{a: 1, b: [\"c: d\"]}\n");
    assert_eq!(set("a: {}\n", "a", json!({"b": 1})), "a:\n  b: 1\n");
}

#[test]
fn a_removed_entry_takes_its_comments_but_not_the_files() {
    let text = "# Licence.\na: 1\n# About b.\nb: 2 # too\nc:\n- d: 1\n  e: 2\n";
    let after = edited(text, |root| {
        assert!(root.remove("a") && root.remove("b"));
        assert!(root.make(["c"]).unwrap().make([0]).unwrap().remove("d"));
    });
    assert_eq!(after, "# Licence.\nc:\n- e: 2\n");
}

#[test]
fn list_items_keep_their_comments_when_others_come_and_go() {
    let text = "l:\n- a # one\n# two\n- name: b # three\n  x: 1\n- c # four\n";
    let after = set(text, "l", json!(["c", {"name": "b", "x": 2}, "new"]));
    assert_eq!(after, "l:\n- c # four\n# two\n- name: b # three\n  x: 2\n- new\n");
}

#[test]
fn an_edit_through_an_alias_or_merge_shows_nowhere_else() {
    let text = "a: &x {k: 1}\nb: *x\nc:\n  <<: *x\n";
    let after = edited(text, |root| {
        assert!(!root.set_at(["b", "k"], 1).unwrap());
        assert!(root.set_at(["c", "k"], 2).unwrap());
    });
    assert_eq!(after, format!("{text}  k: 2\n"));
    assert_eq!(
        edited(text, |root| drop(root.set_at(["b", "k"], 3))),
        text.replacen(" *x", "\n  k: 3", 1)
    );
}

#[test]
fn an_edit_at_an_anchor_shows_through_no_alias() {
    let text = "a: &x\n  k: &y 1\nb: *x\nc: *y\n";
    type Edit = fn(&mut NodeMut<'_>);
    let edits: [Edit; 5] = [
        |root| _ = root.set_at(["a", "k"], "two").unwrap(),
        |root| _ = root.set_at(["a", "l"], 2).unwrap(),
        |root| _ = root.set_at(["a"], json!({"k": 2})).unwrap(),
        |root| _ = root.make(["a", "k"]).unwrap().set_plain("2"),
        |root| _ = root.make(["a"]).unwrap().remove("k"),
    ];
    for edit in edits {
        let after = Document::parse(&edited(text, edit)).unwrap().root().to_value();
        assert_ne!(after["a"], json!({"k": 1}));
        assert_eq!((&after["b"], &after["c"]), (&json!({"k": 1}), &json!(1)));
    }
    assert_eq!(edited(text, |root| _ = root.set_at(["a"], json!({"k": 1}))), text);
}

#[test]
fn a_large_mapping_finds_its_keys_through_every_edit() {
    let text: String = (0..300).map(|i| format!("k{i}: {i}\n")).collect();
    let mut document = Document::parse(&text).unwrap();
    let mut root = document.root_mut();
    assert_eq!(root.as_node().text_at(["k299"]), Some("299"));
    assert!(root.set_at(["added"], 1).unwrap() && root.remove("k7"));
    assert!(root.as_node().get("added").is_some() && root.as_node().get("k7").is_none());
    root.set((0..400).map(|i| (format!("n{i}"), i)).collect::<krmwasm_yaml::Value>());
    assert!(root.as_node().get("n399").is_some() && root.as_node().get("added").is_none());
}

#[test]
fn an_alias_stays_while_it_has_the_right_value() {
    let text = "a: &x 1\nb: *x\nc: *x\n";
    assert_eq!(
        updated(text, "{a: 2, b: 2, c: 1}", Provenance::Reserialised),
        "a: &x 2\nb: *x\nc: 1\n"
    );
    assert_eq!(updated(text, "{b: 1}", Provenance::Reserialised), "b: 1\n");
}

#[test]
fn another_librarys_comments_count_only_if_they_are_new() {
    let text = "# head\nl:\n# about\n- a: 1 # old\nm: 1 # stays\n";
    let new = "l:\n- # about\n  a: 1 # new\nm: 1\nn: 2 # added\n";
    assert_eq!(
        updated(text, new, Provenance::Reserialised),
        text.replace("old", "new") + "n: 2 # added\n"
    );
    assert_eq!(updated("m: 1 # goes\n", "m: 1\n", Provenance::Edited), "m: 1\n");
}

#[test]
fn comments_are_read_and_written_beside_their_values() {
    let text = indoc! {"
        list: # on the key
        - a
        # above
        flow: [a, b] # after
        text: | # header
          # content
    "};
    let document = Document::parse(text).unwrap();
    let comments: Vec<_> =
        document.root().entries().map(|(_, value)| value.comment().unwrap()).collect();
    assert_eq!(comments, ["on the key", "after", "header"]);
    assert_eq!(document.root().get("flow").unwrap().head_comment().unwrap(), "above");
    let after = edited(text, |root| {
        root.make(["list"]).unwrap().make([0]).unwrap().set_comment(Some("x\ny: 1"))
    });
    assert_eq!(after, text.replace("- a", "- a # x y: 1"));
}

#[test]
fn positions_count_lines_and_characters_however_far_in() {
    let text = format!("{}list: [{}end]\n", "# é\n".repeat(700), "é, ".repeat(900));
    let document = Document::parse(&text).unwrap();
    let position = document.root().get("list").unwrap().get(900).unwrap().position().unwrap();
    assert_eq!((position.line, position.column), (701, 8 + 3 * 900));
}

#[test]
fn separators_follow_added_and_removed_documents() {
    let mut stream = Stream::parse("a: 1\r\n---\r\nb: |\r\n  text").unwrap();
    stream.documents.remove(0);
    stream.documents.push(Document::from_value(&json!({"c": 1})));
    assert_eq!(stream.to_string(), "b: |-\r\n  text\r\n---\r\nc: 1\r\n");
}

#[test]
fn what_kubernetes_cannot_hold_is_refused_with_its_line() {
    let bomb: String = (1..12)
        .map(|i| format!("k{i}: &k{i} [{}]\n", format!("*k{}, ", i - 1).repeat(9)))
        .collect();
    for (text, message) in [
        ("a: 1\n---\nb: 1\n'b': 2\n".to_owned(), "line 4: duplicate key \"b\", first on line 3"),
        ("a:\n  [b]: 1\n".into(), "line 2: a key must be text"),
        ("a: &x [*x]\n".into(), "line 1: this alias refers to a value that contains it"),
        ("a: 1\n<<: 2\n".into(), "line 2: `<<` merges a mapping"),
        ("[".repeat(201) + &"]".repeat(201), "line 1: nesting is past the limit of 200"),
        (format!("k0: &k0 x\n{bomb}"), "line 6: aliases expand past the limit"),
    ] {
        let error = Stream::parse(&text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_mistyped_list_item_is_placed_at_that_item() {
    let document = Document::parse("- 80\n- http\n").unwrap();
    let error = document.root().decode::<Vec<u16>>().unwrap_err();
    assert_eq!(
        (error.position().unwrap().line, error.path().unwrap().to_string()),
        (2, "[1]".into())
    );
}
