use krmwasm_function_setter_patterns::inventory;
use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Lists the package's setters",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0"],
}

struct ListSetters;

impl FromConfig for ListSetters {
    fn from_config(_: &Config, _: &str) -> Result<Self> {
        Ok(Self)
    }
}

impl Validator for ListSetters {
    const KIND: &str = "ConfigMap";

    fn validate(&self, items: &Resources, report: &mut Report) -> Result<()> {
        let setters = inventory(items);
        if setters.is_empty() {
            report.warning((), "the package has no setters");
        }
        for (name, setter) in setters {
            let (value, kind, count) = (setter.value(), setter.type_name(), setter.count);
            report.info(
                (),
                format_args!("Name: {name}, Value: {value}, Type: {kind}, Count: {count}"),
            );
        }
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::validator::<ListSetters>()
}

#[cfg(test)]
mod tests {
    use indoc::indoc;
    use krmwasm_sdk::test;

    use super::*;

    #[test]
    fn setters_come_from_comments_and_the_pipeline() {
        let kptfile = indoc! {"
            apiVersion: kpt.dev/v1
            kind: Kptfile
            metadata: {name: shop}
            pipeline:
              mutators:
              - {image: 'apply-setters:v0.2', configMap: {tag: '1', unused: '[a, b]'}}
              - {image: apply-setters, configPath: ./values.yaml}
              - {image: set-labels, configMap: {team: blue}}
        "};
        let values = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: v}\ndata: {tag: '2'}\n";
        let resources = indoc! {"
            apiVersion: example.test/v1
            kind: Widget
            metadata:
              name: shop-eu-dev # kpt-set: ${app}-${env}
            app: shop # kpt-set: ${app}
            env: eu-dev # kpt-set: ${env}
            image: web:1 # kpt-set: ${image}:${tag}
            size: 3 # kpt-set: ${size}
            zones: [b, a] # kpt-set: ${zones}
            ---
            apiVersion: v1
            kind: Secret
            metadata: {name: s}
            stringData:
              key: hunter2 # kpt-set: ${key}
        "};
        let test = test::validator::<ListSetters>().file("Kptfile", kptfile);
        assert_eq!(
            test.file("values.yaml", values).file("all.yaml", resources).run().findings(),
            [
                "info: Name: app, Value: shop, Type: str, Count: 2",
                "info: Name: env, Value: eu-dev, Type: str, Count: 2",
                "info: Name: image, Value: web, Type: str, Count: 1",
                "info: Name: key, Value: (hidden), Type: str, Count: 1",
                "info: Name: size, Value: 3, Type: int, Count: 1",
                "info: Name: tag, Value: 2, Type: str, Count: 1",
                "info: Name: unused, Value: [a, b], Type: array, Count: 0",
                "info: Name: zones, Value: [b, a], Type: array, Count: 1",
            ]
        );
    }

    #[test]
    fn a_package_without_setters_passes_with_a_warning() {
        let run = test::validator::<ListSetters>().run();
        assert_eq!(run.findings(), ["warning: the package has no setters"]);
    }
}
