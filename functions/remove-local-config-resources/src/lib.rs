use krmwasm_sdk::annotation::LOCAL_CONFIG;
use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Removes the resources that are marked as local config",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0"],
}

struct RemoveLocalConfig;

impl FromConfig for RemoveLocalConfig {
    fn from_config(_: &Config, _: &str) -> Result<Self> {
        Ok(Self)
    }
}

/// Stricter than [`Resource::is_local_config`], because this deletes.
fn is_marked(item: &Resource) -> bool {
    item.annotation(LOCAL_CONFIG).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

impl Mutator for RemoveLocalConfig {
    const KIND: &str = "ConfigMap";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let before = items.len();
        items.retain(|item| !is_marked(item));
        match before - items.len() {
            0 => report.warning((), "no resource is marked as local config"),
            count => report.summary(format_args!("removed {count} resource(s)")),
        }
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<RemoveLocalConfig>()
}

#[cfg(test)]
mod tests {
    use indoc::formatdoc;
    use krmwasm_sdk::test;

    use super::*;

    #[test]
    fn only_what_is_marked_true_is_removed() {
        let mut test = test::mutator::<RemoveLocalConfig>();
        for (name, value) in [("a", "true"), ("b", "True"), ("c", "false"), ("d", "")] {
            let text = formatdoc! {"
                apiVersion: v1
                kind: ConfigMap
                metadata:
                  name: {name}
                  annotations:
                    {LOCAL_CONFIG}: '{value}'
            "};
            test = test.file(name, &text);
        }
        let run = test.run();
        assert_eq!(run.paths(), ["c", "d"]);
        assert_eq!(run.findings(), ["info: removed 2 resource(s)"]);
    }
}
