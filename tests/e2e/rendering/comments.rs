//! Comments and anchors, through each way that a step can change what they stand on.

use indoc::indoc;

use super::{probed, scripted};
use crate::support::{Package, config_map, kptfile};

const MOVE: &str =
    "def move(r, path):\n  r['metadata']['annotations']['config.kubernetes.io/path'] = path\n";

fn widget(body: &str) -> String {
    format!("apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w\n{body}")
}

#[track_caller]
fn script_makes(script: &str, before: &str, after: &str) {
    let package = scripted(&format!("w = items[-1]\n{script}")).with("w.yaml", widget(before));
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("w.yaml"), widget(after));
}

#[test]
fn a_marker_stays_with_its_item_when_another_goes() {
    let kept = "# public\n- to: 80 # kpt-set: ${port}\n  from: 8080\n";
    script_makes(
        "w['l'] = [dict(p, tls=True) for p in w['l'] if p['to'] != 5005]",
        &format!("l:\n# debug\n- to: 5005 # kpt-set: ${{debug}}\n  from: 5005\n{kept}"),
        &format!("l:\n{kept}  tls: true\n"),
    );
}

#[test]
fn a_script_that_edits_every_value_of_an_item_keeps_its_markers() {
    let item = |port| format!("- port: {port} # kpt-set: ${{port}}\n  to: {port}\n");
    script_makes(
        "w['l'].pop(0)\nw['l'][0].update(port=81, to=81)",
        &format!("l:\n- port: 1 # gone\n{}", item(80)),
        &format!("l:\n{}", item(81)),
    );
}

#[test]
fn an_item_that_a_script_moves_to_another_list_keeps_its_comments() {
    let item = "# proxy\n- name: p # kpt-set: ${p}\n";
    script_makes(
        "w['b'].append(w['a'].pop(0))",
        &format!("a:\n{item}- name: q\nb:\n- name: r\n"),
        &format!("a:\n- name: q\nb:\n- name: r\n{item}"),
    );
}

#[test]
fn what_a_json_patch_moves_keeps_its_comments() {
    let (item, key) = ("# about b\n- name:  b\n  # off: 1\n", "# about k\nk: 1 # one\n");
    let moves = "[{op: move, from: /l/1, path: /l/0}, {op: move, from: /k, path: /m}]";
    let package = Package::new().with("w.yaml", widget(&format!("l:\n- name: a\n{item}{key}")));
    let args = ["run", "-i", "patch", "--", "target={kind: Widget}", &format!("patch={moves}")];
    package.run(&args).succeeds();
    assert_eq!(
        package.read("w.yaml"),
        widget(&format!("l:\n{item}- name: a\n{}", key.replace("k:", "m:")))
    );
}

#[test]
fn a_resource_that_is_rebuilt_in_another_group_stays_where_it_is() {
    let text = widget("depth: 5 # metres\n");
    let rebuild = "items[-1] = {'apiVersion': 'new.test/v1', 'kind': 'Widget', 'metadata': {'name': 'w'}, 'depth': 5}";
    let package = scripted(rebuild).with("w.yaml", &text);
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("w.yaml"), text.replace("example.test", "new.test"));
}

#[test]
fn a_rebuilt_resource_keeps_its_comments() {
    script_makes(
        "items[-1] = {'apiVersion': w['apiVersion'], 'kind': 'Widget', 'metadata': {'name': 'w'}, 'depth': 6}",
        "# how far\ndepth: 5 # metres\n",
        "# how far\ndepth: 6 # metres\n",
    );
}

#[test]
fn any_function_edits_one_place_and_an_anchor_stays_where_all_agree() {
    let text = widget("a: &x\n  k: old # why\nb: *x\nc:\n  <<: *x\n");
    for (edit, after) in [
        ("s/old/new", text.replace("old", "new")),
        (
            "'s/&x\n    k: old/&x\n    k: new'",
            widget("a: &x\n  k: new # why\nb:\n  k: old # why\nc:\n  <<: *x\n  k: old # why\n"),
        ),
    ] {
        let command = serde_json::to_string(&format!("./probe.wasm {edit}")).unwrap();
        let steps = format!("mutators:\n- exec: {command}\n  selectors: [{{kind: Widget}}]");
        let package = probed(&steps).with("w.yaml", &text);
        package.run(&["run"]).succeeds();
        assert_eq!(package.read("w.yaml"), after);
    }
}

#[test]
fn a_setter_on_an_anchor_sets_its_aliases_too() {
    let text = widget("a: &x old # kpt-set: ${v}\nb: *x\nl: &l # kpt-set: ${l}\n- old\nm: *l\n");
    let steps = "mutators:\n- image: apply-setters\n  configMap: {v: new, l: '[new]'}";
    let package = Package::new().with("Kptfile", kptfile(steps)).with("w.yaml", &text);
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("w.yaml"), text.replace("old", "new"));
}

#[test]
fn a_file_that_is_emptied_hands_on_its_comments() {
    let whole = format!("# Licence.\n\n---\n{}---\n# kind: Disabled\n", config_map("a"));
    for text in [whole.clone(), whole.replace('\n', "\r\n")] {
        let package = scripted(&format!("{MOVE}move(items[-1], 'b.yaml')")).with("a.yaml", &text);
        package.run(&["run"]).succeeds();
        assert_eq!((package.read("b.yaml"), package.names().len()), (text, 2));
    }

    let text = format!("# Licence.\n\n{}---\n{}", config_map("a"), config_map("b"));
    let script = format!("{MOVE}move(items[2], 'b.yaml')\nitems.pop(1)");
    let package = scripted(&script).with("a.yaml", text);
    package.run(&["run"]).succeeds();
    assert_eq!(package.read("b.yaml"), format!("# Licence.\n\n---\n{}", config_map("b")));
}

#[test]
fn a_moved_resource_takes_the_line_ends_of_its_new_file() {
    for (from, to) in [("\r\n", "\n"), ("\n", "\r\n")] {
        let pair =
            |a, b, end| format!("{}---\n{}", config_map(a), config_map(b)).replace('\n', end);
        let package = scripted(&format!("{MOVE}move(items[2], 'c.yaml')"))
            .with("a.yaml", pair("a", "b", from))
            .with("c.yaml", config_map("c").replace('\n', to));
        package.run(&["run"]).succeeds();
        assert_eq!(package.read("c.yaml"), pair("c", "b", to));
    }
}

#[test]
fn a_block_at_the_end_of_a_file_keeps_the_value_that_kubectl_reads() {
    let body = indoc! {"
        a: 1
        text: |
          line"
    };
    script_makes("w['b'] = w['text']", body, &format!("{body}\nb: |\n  line"));
    script_makes("w['b'] = 2", body, &format!("{body}\nb: 2\n"));
    script_makes("w['a'] = 2", body, &body.replace('1', "2"));
}
