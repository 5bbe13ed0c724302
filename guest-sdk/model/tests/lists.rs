//! Splitting a ResourceList never changes its meaning, and results are read in every form.
#![allow(clippy::unwrap_used)]

use indoc::indoc;
use krmwasm_model::{Finding, ListWriter, Metadata, ResourceList};
use krmwasm_yaml::{Document, Error, Value, json};

fn values(list: &ResourceList<'_>) -> Result<Vec<Value>, Error> {
    list.items().map(|item| Ok(item?.root().to_value())).collect()
}

fn read_findings(text: &str) -> Vec<Finding> {
    ResourceList::read(text, |list| Ok::<_, Error>(list.findings(false))).unwrap()
}

fn findings(results: &str) -> Vec<Finding> {
    read_findings(&format!("kind: ResourceList\nresults: {results}\n"))
}

#[test]
fn items_are_cut_with_their_comments_and_the_other_fields_remain() {
    let text = indoc! {"
        kind: ResourceList
        items:
        # about a
        - a: |
            - not an item

            # not a comment
        # about b
        - b:
          - 1
        functionConfig:
          kind: C
    "};
    let list = ResourceList::cut(text).unwrap();
    let texts: Vec<&str> = (0..).map_while(|index| list.item_text(index)).collect();
    assert_eq!(texts[1], "# about b\n- b:\n  - 1\n");
    assert!(texts[0].starts_with("# about a\n"));
    assert_eq!(
        values(&list).unwrap(),
        [json!({"a": "- not an item\n\n# not a comment\n"}), json!({"b": [1]})]
    );
    assert_eq!(list.field("functionConfig").unwrap().text_at(["kind"]), Some("C"));
    assert_eq!(list.item(1).unwrap().root().position().unwrap().line, 9);
}

#[test]
fn text_that_cuts_badly_means_the_same_as_when_read_whole() {
    for text in [
        "kind: List\nitems:\n- &first {a: 1}\n- *first\n",
        "kind: List\nitems:\n  - a: 1\n  - b: 2\n",
        "kind: List\r\nitems:\r\n- a: 1\r\n- b: 2\r\n",
        "kind: List\nitems:\n- a: 1\n-\n  b: 2",
        "kind: List\nitems:\n- a: |+\n    kept\n\n# note\n- b: 2\n\n",
        "kind: List\nshared: &s {c: 3}\nitems:\n- a: *s\n- b: 2\n",
        "kind: List\nitems:\n- &i {a: 1}\n- b: 2\nfunctionConfig: *i\n",
        "kind: List\nitems:\n- a: 1\n- b: 2\n...\n",
        r#"{"kind": "List", "items": [{"a": 1}, {"b": 2}]}"#,
    ] {
        let read = ResourceList::read(text, |list| values(&list)).unwrap();
        let whole = ResourceList::whole(Document::parse(text).unwrap()).unwrap();
        assert_eq!((&read, read.len()), (&values(&whole).unwrap(), 2), "{text:?}");
    }
}

#[test]
fn items_must_be_a_list_that_parses() {
    for text in ["kind: List\nitems: {a: 1}\n", "kind: List\nitems:\n- a: [\n- b: 2\n"] {
        assert!(ResourceList::read(text, |list| values(&list)).is_err(), "{text:?}");
    }
}

#[test]
fn legacy_results_mean_the_same_as_the_specifications() {
    let current = findings(
        "[{message: m, severity: warning, resourceRef: {apiVersion: v1, kind: Pod, name: a, namespace: b}, \
         field: {path: p, currentValue: 1, proposedValue: 2}, file: {path: f, index: 3}}]",
    );
    assert_eq!(current[0].to_string(), "warning f Pod/a p: m");
    let old = "{message: m, severity: WARN, \
        resourceRef: {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: b}}, \
        field: {path: p, currentValue: 1, suggestedValue: 2}, file: {path: f, index: '3'}}";
    for results in [
        format!("[{old}]"),
        format!("{{name: f, items: [{old}]}}"),
        format!("[{{items: [{old}]}}]"),
    ] {
        assert_eq!(findings(&results), current, "{results}");
    }
}

#[test]
fn only_the_word_error_is_an_error() {
    let read = findings(
        "[{message: a}, b, {message: c, severity: fatal}, {message: d, severity: Error, file: {}}]",
    );
    let lines: Vec<String> = read.iter().map(Finding::to_string).collect();
    assert_eq!(lines, ["info: a", "info: b", "info: c", "error: d"]);
}

#[test]
fn written_findings_read_back_the_same() {
    let written = findings(
        "[{message: \"on\\n- two\", severity: error, resourceRef: {kind: Pod, name: '0755'}, \
         field: {path: 'a[0]', currentValue: 'no', proposedValue: [1]}, file: {path: f, index: 2}, tags: {k: v}}]",
    );
    let mut writer = ListWriter::default();
    writer.findings(&written);
    let text = writer.finish();
    assert!(text.contains("items: []\n"), "{text}");
    assert_eq!(read_findings(&text), written);
}

#[test]
fn metadata_ignores_unknown_keys_and_a_cut_end() {
    let read =
        Metadata::parse(b"configKind\0A\0later\0x\0configKind\0B\0requireOpenAPI\0true\0usage");
    let config_kinds = vec!["A".into(), "B".into()];
    assert_eq!(read, Metadata { config_kinds, require_openapi: true, ..Metadata::default() });
}
