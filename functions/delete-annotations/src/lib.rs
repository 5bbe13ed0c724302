use krmwasm_sdk::annotation;
use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Deletes annotations from resources",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0"],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeleteAnnotations {
    annotation_keys: String,
}

impl Mutator for DeleteAnnotations {
    const KIND: &str = "DeleteAnnotations";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let keys = self.annotation_keys.split(',').map(str::trim).filter(|key| !key.is_empty());
        if keys.clone().next().is_none() {
            bail!("`annotationKeys` is empty; give the keys with commas between them");
        }
        let mut count = 0;
        for key in keys.filter(|key| !annotation::is_internal(key)) {
            for item in items.iter_mut() {
                count += usize::from(item.remove(["metadata", "annotations"], key));
            }
        }
        report.summary(format_args!("deleted {count} annotation(s)"));
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<DeleteAnnotations>()
}

#[cfg(test)]
mod tests {
    use indoc::indoc;
    use krmwasm_sdk::test::{self, Run};

    use super::*;

    const POD: &str = indoc! {"
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
          annotations:
            a.test/x: '1'
            b: '2' # ours
    "};

    fn delete(keys: &str) -> Run {
        test::mutator::<DeleteAnnotations>()
            .data([("annotationKeys", keys)])
            .file("p.yaml", POD)
            .run()
    }

    #[test]
    fn the_last_annotation_takes_the_mapping_with_it() {
        assert_eq!(delete("a.test/x,other").file("p.yaml"), POD.replace("    a.test/x: '1'\n", ""));
        assert_eq!(
            delete("b, a.test/x").file("p.yaml"),
            POD.split("  annotations").next().unwrap()
        );
    }

    #[test]
    fn a_resource_cannot_lose_its_file() {
        let keys = format!("{},{}", annotation::PATH, annotation::LEGACY_PATH);
        assert_eq!(delete(&keys).file("p.yaml"), POD);
    }

    #[test]
    fn no_keys_is_an_error() {
        assert!(delete(" , ").failed());
        assert!(test::mutator::<DeleteAnnotations>().run().failed());
    }
}
