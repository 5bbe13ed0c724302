//! What a generator needs: upserts, placement, amounts and optional files.

use std::collections::BTreeMap;

use indoc::indoc;
use krmwasm_sdk::annotation::PACKAGE_PATH;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::test::{self, Test};

const APP: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n";

/// A Budget beside each Deployment. An optional `apps.yaml` overrides the amount by name.
#[derive(Deserialize)]
struct Budgets {
    least: IntOrString,
}

impl Mutator for Budgets {
    const KIND: &str = "Budgets";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut amounts: BTreeMap<String, IntOrString> = BTreeMap::new();
        if sandbox::exists("apps.yaml") {
            amounts = sandbox::read_yaml("apps.yaml")?;
        }
        let apps: Vec<Resource> = items.of_kind("apps", "Deployment").cloned().collect();
        for app in apps {
            let mut budget = Resource::new("policy/v1", "Budget", app.name());
            budget.set(["least"], amounts.get(app.name()).unwrap_or(&self.least))?;
            budget.place_beside(&app)?;
            items.upsert(budget)?;
        }
        for budget in items.of_kind("policy", "Budget") {
            report.info((), budget.full_path().unwrap_or_default());
        }
        Ok(())
    }
}

fn budgets(least: &str) -> Test {
    test::mutator::<Budgets>().data([("least", least)]).file("app.yaml", APP)
}

#[test]
fn a_count_becomes_a_number_and_a_share_stays_a_string() {
    for least in ["1", "50%"] {
        let budget = format!(
            "apiVersion: policy/v1\nkind: Budget\nmetadata:\n  name: web\nleast: {least}\n"
        );
        assert_eq!(budgets(least).run().file("app.yaml"), format!("{APP}---\n{budget}"));
    }
}

#[test]
fn an_upsert_keeps_place_and_comments_and_spares_namesakes() {
    let old = indoc! {"
        # generated
        apiVersion: policy/v1
        kind: Budget
        metadata:
          name: web # as the app
        least: 7 # enough
        stale: true
        ---
        apiVersion: policy/v1
        kind: Budget
        metadata: {name: web, namespace: other}
        ---
        apiVersion: other/v1
        kind: Budget
        metadata: {name: web}
    "};
    let run = budgets("2").file("old.yaml", old).run();
    assert_eq!(run.file("old.yaml"), old.replace('7', "2").replace("stale: true\n", ""));
    assert_eq!(run.file("app.yaml"), APP);
}

#[test]
fn namesakes_in_subpackages_each_get_their_own() {
    let inner = format!("{APP}  annotations: {{{PACKAGE_PATH}: /db}}\n");
    // The harness stamps no packages, so this function does.
    #[derive(Deserialize)]
    struct WithSubpackage {
        inner: String,
    }
    impl Mutator for WithSubpackage {
        const KIND: &str = "WithSubpackage";

        fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
            let mut inner = Resource::parse(&self.inner)?;
            inner.move_to("app.yaml")?;
            items.insert(0, inner);
            let budgets = Budgets { least: IntOrString::Int(1) };
            budgets.mutate(items, &mut Report::default())?;
            budgets.mutate(items, report)?;
            items.retain(|item| item.annotation(PACKAGE_PATH).is_none());
            Ok(())
        }
    }
    let test = test::mutator::<WithSubpackage>().data([("inner", &*inner)]).file("app.yaml", APP);
    assert_eq!(test.run_once().findings(), ["info: db/app.yaml", "info: app.yaml"]);
}

#[test]
fn a_yaml_file_is_decoded_or_its_fault_is_placed() {
    let with = |text: &str| budgets("1").plain_file("apps.yaml", text).run();
    assert!(with("\u{feff}web: 3\r\n").file("app.yaml").ends_with("least: 3\n"));
    assert!(with("# none yet\n").file("app.yaml").ends_with("least: 1\n"));
    for (text, start) in [
        ("a: 1\nweb: 1.5\n", "error: apps.yaml:2:6: web: "),
        ("a: 1\nb: ]\n", "error: apps.yaml:2:"),
    ] {
        let findings = with(text).findings();
        assert!(findings[0].starts_with(start), "{findings:?}");
    }
}

#[derive(Deserialize)]
struct Prune {}

impl Mutator for Prune {
    const KIND: &str = "Prune";

    fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
        items.delete_file("old.md");
        Ok(())
    }
}

#[test]
fn only_the_named_file_is_deleted() {
    let run =
        test::mutator::<Prune>().writable_file("old.md", "").writable_file("new.md", "").run();
    assert_eq!(run.paths(), ["new.md"]);
}
