use std::collections::HashMap;

use krmwasm_sdk::annotation::DECLARATIONS;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::Document;

krmwasm_sdk::describe! {
    description: "Adds a resource, or replaces the one with the same identity",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3", "v0.2.4"],
}

const TARGET_PATH: &str = "config.kubernetes.io/target-path";

struct UpsertResource(Vec<Upsert>);

struct Upsert {
    resource: Resource,
    file: Option<String>,
}

impl FromConfig for UpsertResource {
    fn from_config(config: &Config, _: &str) -> Result<Self> {
        let Some(config) = config.resource() else {
            bail!("this function needs a resource, or a List of them, as its config");
        };
        let roots = match config.kind() {
            "List" => config.root().get("items").into_iter().flat_map(Node::items).collect(),
            _ => vec![config.root()],
        };
        let read = |root| match Resource::defect(root) {
            Some((node, defect)) => Err(Error::at(Field::of(config, node), defect)),
            None => Ok(Upsert::new(&Document::from_node(root).into())),
        };
        roots.into_iter().map(read).collect::<Result<_>>().map(Self)
    }
}

impl Upsert {
    fn new(given: &Resource) -> Self {
        let has_target_path = !sandbox::is_before((0, 2, 0));
        let file = given.annotation(TARGET_PATH).filter(|path| has_target_path && !path.is_empty());
        let (mut resource, annotations) = (given.untracked(), ["metadata", "annotations"]);
        for key in DECLARATIONS.into_iter().chain(has_target_path.then_some(TARGET_PATH)) {
            resource.remove(annotations, key);
        }
        if resource.at(annotations).entries().next().is_none() {
            resource.remove(["metadata"], "annotations");
        }
        Self { resource, file: file.map(|path| path.trim_start_matches("./").into()) }
    }
}

impl Mutator for UpsertResource {
    const KIND: &str = "List";

    fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
        let mut places: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            if DECLARATIONS.iter().all(|key| item.annotation(key).is_none()) {
                places.entry(item.identity()).or_default().push(index);
            }
        }
        for Upsert { resource, file } in &self.0 {
            let (same, mut replaced) = (places.entry(resource.identity()).or_default(), false);
            for &index in same.iter() {
                if file.is_none() || items[index].full_path() == *file {
                    items[index]
                        .edit_in_place(|item| Ok(item.root_mut().copy_from(resource.root())))?;
                    replaced = true;
                }
            }
            if !replaced {
                let mut new = resource.clone();
                file.iter().try_for_each(|file| new.move_to(file))?;
                same.push(items.len());
                items.push(new);
            }
        }
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<UpsertResource>()
}

#[cfg(test)]
mod tests {
    use indoc::indoc;
    use krmwasm_sdk::test::{self, Test};

    use super::*;

    const OLD: &str = indoc! {"
        apiVersion: example.test/v1
        kind: Widget
        metadata:
          name: w
        size: 1 # ours
        gone: true
    "};
    const NEW: &str = "apiVersion: example.test/v2\nkind: Widget\nmetadata:\n  name: w\nsize: 2\n";

    fn upsert(config: &str) -> Test {
        test::mutator::<UpsertResource>().config(config).file("a.yaml", OLD)
    }

    fn annotated(annotation: &str) -> String {
        NEW.replace("name: w\n", &format!("name: w\n  annotations:\n    {annotation}\n"))
    }

    #[test]
    fn every_version_of_the_resource_is_replaced_where_it_stands() {
        let config = annotated("config.kubernetes.io/path: config.yaml");
        let run = upsert(&config).file("b.yaml", OLD).run();
        assert_eq!(run.paths(), ["a.yaml", "b.yaml"]);
        assert_eq!(
            [run.file("a.yaml"), run.file("b.yaml")],
            [&NEW.replace(": 2", ": 2 # ours"); 2]
        );
    }

    #[test]
    fn a_target_path_is_part_of_the_identity_from_the_second_version() {
        let config = annotated("config.kubernetes.io/target-path: db/b.yaml");
        let run = upsert(&config).run();
        assert_eq!([run.file("a.yaml"), run.file("db/b.yaml")], [OLD, NEW]);
        assert_eq!(upsert(&config).version("v0.1.0").run().paths(), ["a.yaml"]);
    }

    #[test]
    fn a_list_adds_what_is_new_and_the_last_of_a_kind_wins() {
        let config = indoc! {"
            kind: List
            items:
            - {apiVersion: v1, kind: Pod, metadata: {name: w, namespace: shop}, x: 1}
            - {apiVersion: v1, kind: Pod, metadata: {name: w, namespace: shop}, x: 2}
        "};
        let run = upsert(config).run();
        assert_eq!(run.file("a.yaml"), OLD);
        let pod = Resource::parse(run.file("shop/pod_w.yaml")).unwrap();
        assert_eq!(pod.root().text_at(["x"]), Some("2"));
    }

    #[test]
    fn the_config_that_declares_the_function_is_not_its_own_target() {
        let config = annotated("config.kubernetes.io/function: 'exec: {path: upsert-resource}'");
        let run = test::mutator::<UpsertResource>().config(&config).file("fn.yaml", &config).run();
        assert_eq!([run.file("fn.yaml"), run.file("widget_w.yaml")], [&config, NEW]);
    }

    #[test]
    fn an_incomplete_resource_is_refused() {
        let findings = upsert("kind: List\nitems:\n- {kind: Pod}").run().findings();
        assert!(findings[0].ends_with("items[0]: this resource has no `apiVersion`"));
        assert!(test::mutator::<UpsertResource>().run().failed());
    }
}
