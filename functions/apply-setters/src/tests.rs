use indoc::indoc;
use krmwasm_sdk::test::{self, Test};

use super::ApplySetters;

const HEAD: &str = "apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: w\n";

fn widget(body: &str, setters: &[(&str, &str)]) -> Test {
    let test = test::mutator::<ApplySetters>().data(setters.iter().copied());
    test.file("w.yaml", &format!("{HEAD}{body}"))
}

fn applied(body: &str, setters: &[(&str, &str)]) -> String {
    widget(body, setters).run().file("w.yaml").replacen(HEAD, "", 1)
}

#[test]
fn scalars_keep_their_quotes_and_comments() {
    let body = indoc! {"
        size: 1   # kpt-set: ${size}
        image: 'app:1' # kpt-set: app:${tag}
        other: x # kpt-set: ${other}
        hosts:
        - a.test # kpt-set: ${tag}.test
    "};
    let run = widget(body, &[("size", "3"), ("tag", "2")]).run();
    let expected = body.replace("1  ", "3  ").replace("app:1", "app:2").replace("a.test", "2.test");
    assert_eq!(run.file("w.yaml"), format!("{HEAD}{expected}"));
    assert_eq!(run.findings(), ["info: set 3 field(s)"]);
}

#[test]
fn a_label_stays_a_string() {
    let body = "  labels:\n    rev: abc # kpt-set: ${rev}\n";
    assert_eq!(applied(body, &[("rev", "4120")]), body.replace("abc", "\"4120\""));
}

#[test]
fn a_null_setter_is_the_empty_string() {
    let run = test::mutator::<ApplySetters>()
        .config("kind: ConfigMap\ndata:\n  zone: ~\n")
        .file("w.yaml", &format!("{HEAD}zone: a # kpt-set: ${{zone}}\n"))
        .run();
    assert!(run.file("w.yaml").ends_with("zone: \"\" # kpt-set: ${zone}\n"));
}

#[test]
fn an_anchored_value_changes_for_its_aliases() {
    let body = "a: &size 1 # kpt-set: ${size}\nb: *size\n";
    assert_eq!(applied(body, &[("size", "2")]), body.replace('1', "2"));
}

#[test]
fn a_setter_that_is_left_out_keeps_its_part() {
    let body = "image: host:5000/app:1 # kpt-set: ${image}:${tag}\n";
    assert_eq!(applied(body, &[("tag", "2")]), body.replace(":1", ":2"));
    assert_eq!(applied(body, &[("image", "web")]), body.replace("host:5000/app", "web"));
}

#[test]
fn a_value_with_the_separator_in_it_is_not_applied_twice() {
    let body = "id: shop-dev # kpt-set: ${app}-${env}\n";
    assert_eq!(applied(body, &[("env", "eu-prod")]), body.replace("dev", "eu-prod"));
}

#[test]
fn another_field_settles_an_ambiguous_split() {
    let body = "id: shop-eu-dev # kpt-set: ${app}-${env}\nenv: eu-dev # kpt-set: ${env}\n";
    assert_eq!(applied(body, &[("app", "bank")]), body.replace("shop", "bank"));
}

#[test]
fn lists_are_replaced_emptied_and_filled() {
    let block = "zones: # kpt-set: ${zones}\n- a\n- b\nend: 1\n";
    assert_eq!(applied(block, &[("zones", "- b\n- c\n")]), block.replace("a\n- b", "b\n- c"));
    let empty = "zones: [] # kpt-set: ${zones}\nend: 1\n";
    assert_eq!(applied(block, &[("zones", "")]), empty);
    assert_eq!(applied(empty, &[("zones", "[a, b]")]), block);
    let null = empty.replace("[]", "null");
    assert_eq!(applied(&null, &[("zones", "- a\n- b")]), block);
    let stray = empty.replace("[] ", "");
    assert_eq!(applied(&stray, &[("zones", "- a")]), stray);
    let flow = "zones: [a] # kpt-set: ${zones}\n";
    assert_eq!(applied(flow, &[("zones", "- a\n- b")]), flow.replace("[a]", "[a, b]"));
}

#[test]
fn setters_within_a_list_value_are_applied() {
    let rules = "- port: 0 # kpt-set: ${port}\n  hosts: # kpt-set: ${hosts}\n  - none\n";
    let setters = [("rules", rules), ("port", "80"), ("hosts", "- a # kpt-set: h${port}\n")];
    let expected = rules.replace('0', "80").replace("none", "h80 # kpt-set: h${port}");
    let field = "rules: # kpt-set: ${rules}\n";
    assert_eq!(applied(&format!("{field}- old\n"), &setters), format!("{field}{expected}"));

    let run = widget(&format!("{field}- old\n"), &[("rules", "- a: [] # kpt-set: ${rules}")]).run();
    assert!(run.findings()[0].contains("within its own value"), "{run:?}");
}

#[test]
fn a_setter_may_be_a_list_or_mapping_in_the_config() {
    let run = |body: &str| {
        test::mutator::<ApplySetters>()
            .config("kind: ConfigMap\ndata:\n  zones: [a, b]\n  unused: {c: d}\n")
            .file("w.yaml", &format!("{HEAD}{body}"))
            .run()
    };
    let field = "zones: # kpt-set: ${zones}\n";
    assert_eq!(run(&format!("{field}- x\n")).file("w.yaml"), format!("{HEAD}{field}- a\n- b\n"));
    assert!(run("zone: x # kpt-set: ${zones}\n").findings()[0].contains("takes text"));
}

#[test]
fn a_setter_that_is_left_out_is_found_amid_other_text() {
    let body = "id: old/app-a:1.x/old # kpt-set: app-${name}:${tag}.x\n";
    let expected = body.replace("old/app-a:1.x/old", "app-a:2.x");
    assert_eq!(applied(body, &[("tag", "2")]), expected);
}

#[test]
fn arguments_in_a_list_stay_strings() {
    let body = "args: # kpt-set: ${args}\n- serve\n";
    assert_eq!(applied(body, &[("args", "[serve, 80]")]), format!("{body}- \"80\"\n"));
}

#[test]
fn mistakes_name_the_field() {
    for (body, message) in [
        ("x: [] # kpt-set: ${a}", "setter `a` sets a list; write it as `[a, b]`"),
        (
            "x: [] # kpt-set: ${a}-${b}",
            "a list's comment must be one setter, as in `# kpt-set: ${name}`",
        ),
        (
            "x: v # kpt-set: ${a}:${b}",
            "the field does not show the value of setter `b`; give it a value",
        ),
    ] {
        let run = widget(body, &[("a", "1")]).run();
        assert_eq!(run.findings(), [format!("error w.yaml Widget/w x: {message}")]);
    }
}

#[test]
fn only_the_first_version_fails_with_nothing_to_do() {
    for setters in [&[][..], &[("unused", "1")]] {
        assert!(widget("", setters).version("v0.1.1").run().failed());
        assert!(!widget("", setters).version("v0.2.0").run().failed());
    }
}
