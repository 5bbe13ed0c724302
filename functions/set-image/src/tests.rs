use indoc::indoc;
use krmwasm_sdk::test::{self, Test};

use super::SetImage;

fn on(text: &str) -> Test {
    test::mutator::<SetImage>().file("a.yaml", text)
}

#[test]
fn only_the_given_parts_of_the_named_image_change() {
    let pod = |image: &str| {
        let head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n";
        format!("{head}spec:\n  containers:\n  - image: {image} # ours\n")
    };
    let cases = [
        ("web", "web", ("newTag", "1.10"), "web:1.10"),
        ("web:1@sha256:aa", "web", ("newTag", "2"), "web:2"),
        ("web:1", "web", ("digest", "sha256:bb"), "web@sha256:bb"),
        ("web:1@sha256:aa", "web", ("newName", "r:5000/app"), "r:5000/app:1@sha256:aa"),
        ("web:1", "web", ("newName", "app:2"), "app:2"),
        ("r:5000/web:1", "r:5000/web", ("newTag", "2"), "r:5000/web:2"),
        ("web:1", "web:1", ("newTag", "2"), "web:2"),
        ("web:10", "web:1", ("newTag", "2"), "web:10"),
        ("web:5000/app", "web", ("newTag", "2"), "web:5000/app"),
        ("eu.test/web:1", "[a-z.]+/web", ("newTag", "2"), "eu.test/web:2"),
        ("eu.test/webby:1", ".*/web", ("newTag", "2"), "eu.test/webby:1"),
        ("a-b:1", "a.b", ("newTag", "2"), "a-b:1"),
        ("${APP}:1", "${APP}", ("newTag", "2"), "${APP}:2"),
        ("webby:1", "web", ("newTag", "2"), "webby:1"),
        ("org/web:1", "web", ("newTag", "2"), "org/web:1"),
    ];
    for (before, name, change, after) in cases {
        let run = on(&pod(before)).data([("name", name), change]).run();
        assert_eq!(run.file("a.yaml"), pod(after));
    }
}

#[test]
fn a_tag_and_a_digest_can_be_set_together() {
    let pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: 'w:1'}]}}";
    let test = on(pod).data([("name", "w"), ("newTag", "2"), ("digest", "sha256:bb")]);
    assert_eq!(test.clone().run().file("a.yaml"), pod.replace("w:1", "w:2@sha256:bb"));
    assert!(test.version("v0.1.1").run().findings()[0].contains("both"));
}

#[test]
fn each_tag_finds_its_images() {
    let package = indoc! {"
        apiVersion: batch/v1
        kind: CronJob
        metadata: {name: a}
        spec: {jobTemplate: {spec: {template: {spec: {initContainers: [{image: 'web:late'}]}}}}}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          containers: [{image: 'web:1'}, {image: 'web:late@sha256:aa'}]
          volumes: [{image: {reference: 'web:late'}}]
        ---
        apiVersion: a.io/v1
        kind: Fleet
        metadata: {name: a}
        ships: {containers: [{image: 'web:deep'}]}
        spec: {template: {spec: {initContainers: [{image: 'web:1'}]}}}
        pulls: ['web:1', other]
    "};
    let config = indoc! {"
        kind: SetImage
        image: {name: web, newTag: 2}
        additionalImageFields: [{kind: Fleet, path: 'pulls[]'}]
    "};
    let expected = package.replace("web:1", "web:2");
    let old = on(package).config(config).version("v0.1.1").run();
    assert_eq!(old.file("a.yaml"), expected);
    assert_eq!(old.findings().iter().filter(|one| one.starts_with("warning")).count(), 3);
    let expected = expected.replace("@sha256:aa", "").replace(":late", ":2");
    assert_eq!(on(package).config(config).run().file("a.yaml"), expected);
}

#[test]
fn bad_configs_say_what_is_wrong() {
    let cases: [(&[_], _); 4] = [
        (&[("newTag", "1")], "no `name`"),
        (&[("name", "web")], "needs `newName`"),
        (&[("name", "web"), ("newTag", "1"), ("digest", "2")], "sha256:HEX"),
        (&[("name", "web"), ("tag", "1")], "`tag`"),
    ];
    for (data, cause) in cases {
        let run = on("").data(data.iter().copied()).run();
        assert!(run.failed() && run.findings()[0].contains(cause), "{run:?}");
    }
}
