//! What a run guarantees: one verdict, located findings, kept order, and an honest test harness.

use indoc::indoc;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::test::{self, Test};

const MAPS: &str = indoc! {"
    # first
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: z}
    data:
        count:   'x'   # odd spacing
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: a
    data:
      count: many
"};

/// Each behaviour that the tests need, chosen by the config.
#[derive(Deserialize)]
struct Act {
    act: String,
}

impl Mutator for Act {
    const KIND: &str = "Act";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        report.warning((), "first");
        match &*self.act {
            "report" => report.error(&items[1], "bad"),
            "bail" => bail!("gave up"),
            "mistype" => drop(items[1].at(["data", "count"]).get::<u32>()?),
            "unname" => drop(items[0].remove(["metadata"], "name")),
            "edit" => drop(items[0].set(["data", "count"], "no")?),
            "grow" => {
                let longer = format!("{}x", items[1].name());
                items[1].set(["metadata", "name"], longer)?;
            }
            "swap" => {
                items.retain(|item| item.name() == "z");
                items.push(Resource::new("v1", "Service", "new"));
            }
            "order" => report.info((), items.iter().map(Resource::name).collect::<String>()),
            path => drop(sandbox::read(path)?),
        }
        Ok(())
    }
}

fn acting(act: &str) -> Test {
    test::mutator::<Act>().data([("act", act)]).file("maps.yaml", MAPS)
}

#[test]
fn a_warning_passes_and_order_and_bytes_are_kept() {
    let run = acting("order").run();
    assert_eq!(run.findings(), ["warning: first", "info: za"]);
    assert_eq!(run.file("maps.yaml"), MAPS);
}

#[test]
fn any_error_fails_the_run_and_earlier_findings_survive() {
    for (act, last) in [
        ("report", "error maps.yaml ConfigMap/a: bad"),
        ("bail", "error: gave up"),
        ("unname", "error maps.yaml ConfigMap/: this resource has no `metadata.name`"),
        ("absent.txt", "error: cannot read absent.txt: the package has no such file"),
        ("../x", "error: cannot read ../x: it is outside the package; move it inside"),
    ] {
        let run = acting(act).run();
        assert!(run.failed(), "{act}");
        assert_eq!(run.findings(), ["warning: first", last]);
        assert_eq!(run.bytes("maps.yaml"), Some(MAPS.as_bytes()));
    }
}

#[test]
fn a_question_mark_carries_the_place_over_the_wire() {
    let run = acting("mistype").run();
    let finding = run.results()[1].clone();
    let (file, field) = (finding.file.unwrap(), finding.field.unwrap());
    assert_eq!((&*file.path, file.index), ("maps.yaml", 1));
    assert_eq!(finding.resource.unwrap(), Resource::new("v1", "ConfigMap", "a").reference());
    assert_eq!((&*field.path, field.current), ("data.count", Some(json!("many"))));
}

#[test]
fn an_edit_changes_only_its_value() {
    assert_eq!(acting("edit").run().file("maps.yaml"), MAPS.replace("'x'", "'no'"));
}

#[test]
fn a_mutator_adds_and_removes() {
    let run = acting("swap").run();
    assert_eq!(run.paths(), ["maps.yaml", "service_new.yaml"]);
    assert_eq!(Some(run.file("maps.yaml")), MAPS.split("---\n").next());
}

#[test]
#[should_panic(expected = "a second run changed maps.yaml")]
fn the_harness_catches_a_function_that_is_not_idempotent() {
    acting("grow").run();
}

#[test]
fn run_once_allows_it() {
    assert!(acting("grow").run_once().file("maps.yaml").contains("name: ax\n"));
}

#[derive(Deserialize)]
struct Rebuild {}

impl Mutator for Rebuild {
    const KIND: &str = "Rebuild";

    fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
        for item in items.iter_mut() {
            let mut data = item.root().to_value();
            data["size"] = json!(2);
            *item = Resource::from_value(&data);
        }
        Ok(())
    }
}

#[test]
fn a_resource_that_is_built_anew_from_its_data_keeps_its_comments() {
    let text = "apiVersion: v1\nkind: W\nmetadata:\n  name: w\n# how large\nsize: 1 # metres\n";
    let run = krmwasm_sdk::test::mutator::<Rebuild>().file("w.yaml", text).run();
    assert_eq!(run.file("w.yaml"), text.replace(": 1", ": 2"));
}
