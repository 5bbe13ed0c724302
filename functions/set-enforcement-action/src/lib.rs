use krmwasm_sdk::prelude::*;

krmwasm_sdk::describe! {
    description: "Sets the enforcement action of Gatekeeper constraints",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0"],
}

const GROUP: &str = "constraints.gatekeeper.sh";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct SetEnforcementAction {
    enforcement_action: String,
}

impl Mutator for SetEnforcementAction {
    const KIND: &str = "SetEnforcementAction";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let (action, mut count) = (self.enforcement_action.as_str(), 0);
        if !["deny", "warn", "dryrun"].contains(&action) {
            bail!("`enforcementAction` must be deny, warn or dryrun, not {action:?}");
        }
        for item in items.iter_mut().filter(|item| item.group() == GROUP) {
            item.set(["spec", "enforcementAction"], action)?;
            count += 1;
        }
        match count {
            0 => report.warning((), "the package has no Gatekeeper constraints"),
            _ => report.summary(format_args!("set {count} constraint(s) to {action}")),
        }
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<SetEnforcementAction>()
}

#[cfg(test)]
mod tests {
    use indoc::indoc;
    use krmwasm_sdk::test;

    use super::*;

    #[test]
    fn constraints_of_any_version_are_set_and_nothing_else() {
        let before = indoc! {"
            apiVersion: constraints.gatekeeper.sh/v1beta1
            kind: Limits
            metadata: {name: a}
            spec:
              enforcementAction: deny # for now
            ---
            apiVersion: templates.gatekeeper.sh/v1
            kind: ConstraintTemplate
            metadata: {name: constraints.gatekeeper.sh}
            ---
            apiVersion: constraints.gatekeeper.sh/v1
            kind: Limits
            metadata: {name: b}
        "};
        let test = test::mutator::<SetEnforcementAction>().data([("enforcementAction", "warn")]);
        assert_eq!(
            test.file("a.yaml", before).run().file("a.yaml"),
            before.replace("deny", "warn") + "spec:\n  enforcementAction: warn\n"
        );
    }

    #[test]
    fn any_other_config_fails() {
        for data in [
            &[][..],
            &[("enforcementAction", "block")],
            &[("enforcementAction", "warn"), ("a", "b")],
        ] {
            assert!(
                test::mutator::<SetEnforcementAction>().data(data.iter().copied()).run().failed()
            );
        }
    }
}
