use std::collections::HashMap;

use krmwasm_sdk::annotation::{LOCAL_CONFIG, PACKAGE_PATH};
use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Writes each package's name into its package-context.yaml",
    usage: include_str!("../usage.md"),
}

const NAME: &str = "kptfile.kpt.dev";

struct GenPkgContext;

impl FromConfig for GenPkgContext {
    fn from_config(_: &Config, _: &str) -> Result<Self> {
        Ok(Self)
    }
}

/// With its final slash, if it has one.
fn folder_of(file: &str) -> &str {
    file.trim_end_matches(|c| c != '/')
}

fn full_folder(item: &Resource) -> String {
    folder_of(&item.full_path().unwrap_or_default()).into()
}

fn context_beside(kptfile: &Resource) -> Result<Resource> {
    let mut context = Resource::new("v1", "ConfigMap", NAME);
    let folder = folder_of(kptfile.file().unwrap_or_default());
    context.move_to(&format!("{folder}package-context.yaml"))?;
    if let Some(package) = kptfile.annotation(PACKAGE_PATH) {
        context.set(["metadata", "annotations", PACKAGE_PATH], package)?;
    }
    Ok(context)
}

impl Mutator for GenPkgContext {
    const KIND: &str = "ConfigMap";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let is_context = |item: &Resource| item.is("", "ConfigMap") && item.name() == NAME;
        let present: HashMap<String, usize> = (items.iter().enumerate())
            .filter(|(_, item)| is_context(item))
            .map(|(index, item)| (full_folder(item), index))
            .collect();
        let kptfiles: Vec<Resource> = items.of_kind("kpt.dev", "Kptfile").cloned().collect();
        for kptfile in kptfiles {
            if kptfile.name().is_empty() {
                return Err(Error::at(&kptfile, "the package has no name; set `metadata.name`"));
            }
            let index = present.get(&full_folder(&kptfile)).copied().unwrap_or(items.len());
            if index == items.len() {
                items.push(context_beside(&kptfile)?);
            }
            let context = &mut items[index];
            context.set(["metadata", "annotations", LOCAL_CONFIG], "true")?;
            context.set(["data", "name"], kptfile.name())?;
            report.info(&*context, "generated package context");
        }
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<GenPkgContext>()
}

#[cfg(test)]
mod tests {
    use indoc::indoc;
    use krmwasm_sdk::test;

    use super::*;

    const CONTEXT: &str = indoc! {r#"
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: kptfile.kpt.dev
          annotations:
            config.kubernetes.io/local-config: "true"
        data:
          name: NAME
    "#};

    #[test]
    fn each_package_gets_its_own_and_an_old_one_is_updated() {
        let kptfile =
            |name| format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: {name}\n");
        let old = format!("{CONTEXT}  zone: west # ours\n");
        let run = test::mutator::<GenPkgContext>()
            .file("Kptfile", &kptfile("shop"))
            .file("context.yaml", &old)
            .file("db/Kptfile", &kptfile("'7'"))
            .run();
        assert_eq!(
            run.paths(),
            ["Kptfile", "context.yaml", "db/Kptfile", "db/package-context.yaml"]
        );
        assert_eq!(run.file("context.yaml"), old.replace("NAME", "shop"));
        assert_eq!(run.file("db/package-context.yaml"), CONTEXT.replace("NAME", "\"7\""));
    }
}
