mod builtins;
mod constraint;
mod matcher;
mod negation;
mod parameters;
mod policy;
mod regexes;
mod review;
mod template;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use krmwasm_sdk::Finding;
use krmwasm_sdk::prelude::*;

use constraint::Constraint;
use review::Cluster;
use template::Template;

krmwasm_sdk::describe! {
    description: "Checks resources against Gatekeeper constraints",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0", "v0.1.1", "v0.1.2", "v0.1.3", "v0.2.0", "v0.2.1"],
}

struct Gatekeeper;

impl FromConfig for Gatekeeper {
    /// Templates and constraints come among the items, so any config will do.
    fn from_config(_: &Config, _: &str) -> Result<Self> {
        Ok(Self)
    }
}

impl Validator for Gatekeeper {
    const KIND: &str = "Gatekeeper";

    fn validate(&self, items: &Resources, report: &mut Report) -> Result<()> {
        let cluster = Cluster::new(items);
        let mut templates = HashMap::new();
        for item in items.of_kind(template::GROUP, "ConstraintTemplate") {
            let template = Template::read(item)?;
            templates.insert(template.kind, template);
        }
        let is_constraint = |item: &&Resource| item.group() == constraint::GROUP;
        for item in items.iter().filter(is_constraint) {
            let Some(template) = templates.get_mut(item.kind()) else {
                let message = "no ConstraintTemplate defines this kind; add it to the package";
                return Err(Error::at(item.field("kind"), message));
            };
            enforce(&Constraint::read(item, template)?, template, &cluster, report)?;
        }
        Ok(())
    }
}

fn enforce(
    constraint: &Constraint,
    template: &mut Template,
    cluster: &Cluster,
    report: &mut Report,
) -> Result<()> {
    let Some(severity) = constraint.severity else { return Ok(()) };
    let policy = template.policy()?;
    policy.share_inventory(|| cluster.inventory()).map_err(Error::new)?;
    for member in cluster.members() {
        let resource = member.resource;
        let messages = match constraint.matcher.matches(resource, cluster) {
            Ok(false) => continue,
            Ok(true) => {
                let violations = policy.violations(&cluster.review(member), &constraint.parameters);
                violations.map_err(|error| {
                    let name = constraint.name;
                    Error::at(resource, format!("the policy of {name} failed: {error:#}"))
                })?
            }
            Err(undecided) => vec![undecided.to_string()],
        };
        for message in messages {
            let message = format!("{message}\nviolatedConstraint: {}", constraint.name);
            report.push(Finding::new(severity, resource, message));
        }
    }
    Ok(())
}

pub fn main() -> ExitCode {
    krmwasm_sdk::validator::<Gatekeeper>()
}
