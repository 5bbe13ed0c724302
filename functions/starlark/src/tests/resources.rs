use indoc::indoc;

use super::script;

const WIDGET: &str = indoc! {"
    # A widget.
    apiVersion: example.com/v1
    kind: Widget
    metadata: # kpt-merge: /one
      name: 'one'
    spec:
      size: 1 # kpt-set: ${size}
      mode: 0755
      lit: on
      ratio: 1.50
      limit: .inf
      since: 2020-01-01
      80: http
      parts:
      - a # first
      - b # second
"};

/// The file after `body` has run with `r` as the widget, and `items` as the list.
fn edited(text: &str, body: &str) -> String {
    let source = format!("items = ctx.resource_list['items']\nr = items[0]\n{body}");
    script(&source).file("w.yaml", text).run_once().file("w.yaml").to_owned()
}

#[test]
fn rebuilding_a_resource_changes_no_byte() {
    assert_eq!(edited(WIDGET, "pass"), WIDGET);
    assert_eq!(
        edited(WIDGET, "items[0] = dict(r, spec={k: r['spec'][k] for k in sorted(r['spec'])})"),
        WIDGET
    );
}

#[test]
fn only_changed_values_are_rewritten() {
    assert_eq!(edited(WIDGET, "r['spec']['size'] = 6 / 2"), WIDGET.replace("size: 1", "size: 3"));
    assert_eq!(edited(WIDGET, "r['spec']['lit'] = 'on'"), WIDGET.replace("lit: on", "lit: \"on\""));
    assert_eq!(edited(WIDGET, "r['spec'].pop('mode')"), WIDGET.replace("  mode: 0755\n", ""));
    assert_eq!(
        edited(WIDGET, "r['spec'][443] = (0.25, None)"),
        format!("{WIDGET}  \"443\":\n  - 0.25\n  - null\n")
    );
}

#[test]
fn comments_follow_the_items_of_a_list() {
    let swapped = WIDGET.replace("- a # first\n  - b # second", "- b # second\n  - a # first");
    assert_eq!(edited(WIDGET, "r['spec']['parts'] = reversed(r['spec']['parts'])"), swapped);
}

#[test]
fn changing_an_anchored_value_leaves_its_alias_with_the_old_one() {
    let text =
        "apiVersion: v1\nkind: Widget\nmetadata: {name: a}\nleft: &both {n1: 1}\nright: *both\n";
    let after = krmwasm_sdk::Resource::parse(&edited(text, "r['left']['n1'] = 2")).unwrap();
    assert_eq!(
        ["left", "right"].map(|side| after.root().text_at([side, "n1"])),
        [Some("2"), Some("1")]
    );
}

#[test]
fn resources_are_copied_added_and_deleted() {
    let source = indoc! {"
        one, two = ctx.resource_list['items']
        annotations = {k: 'copy.yaml' if k.endswith('path') else v for k, v in one['metadata']['annotations'].items()}
        copy = dict(one, metadata={'name': 'copy', 'annotations': annotations})
        new = {'kind': 'Widget', 'apiVersion': 'v1', 'metadata': {'name': 'new'}}
        ctx.resource_list['items'] = (new, one, copy)
    "};
    let run = script(source)
        .file("a.yaml", WIDGET)
        .file("b.yaml", &WIDGET.replace("one", "two"))
        .run_once();
    assert_eq!(run.paths(), ["a.yaml", "copy.yaml", "widget_new.yaml"]);
    assert_eq!(run.file("a.yaml"), WIDGET);
    assert_eq!(run.file("copy.yaml"), WIDGET.replace("'one'", "'copy'"));
    assert_eq!(
        run.file("widget_new.yaml"),
        "kind: Widget\napiVersion: v1\nmetadata:\n  name: new\n"
    );
}

#[test]
fn a_file_item_is_edited_like_any_other() {
    let source = "for r in ctx.resource_list['items']: r['spec']['content'] = r['spec']['content'].replace('TODO', 'Done')";
    assert_eq!(
        script(source).writable_file("a.md", "# A\n\nTODO\n").run().file("a.md"),
        "# A\n\nDone\n"
    );
}

#[test]
fn v0_1_hides_scripts_from_the_script_and_keeps_them() {
    let other = "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: a\n";
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
    let source = "for r in ctx.resource_list['items']:\n  r['metadata']['name'] = 'b'";
    let run = script(source).file("a.yaml", &format!("{other}---\n{map}")).version("v0.1.2").run();
    assert_eq!(run.file("a.yaml"), format!("{other}---\n{}", map.replace(": a", ": b")));
}
