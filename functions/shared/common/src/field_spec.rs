use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Edit, created, existing};

/// An entry of a config's `additional…Fields`. An empty group, version or kind selects any.
#[derive(Clone, Debug, Deserialize)]
pub struct FieldSpec {
    group: Option<String>,
    version: Option<String>,
    kind: Option<String>,
    path: String,
    create: Option<bool>,
}

impl FieldSpec {
    /// The specs of a config that may give them under `key` or under its old name, `fieldSpecs`.
    pub fn either(
        key: &str,
        current: Option<Vec<Self>>,
        old: Option<Vec<Self>>,
    ) -> Result<Vec<Self>> {
        if current.is_some() && old.is_some() {
            bail!("`fieldSpecs` is the old name of `{key}`; move its entries there");
        }
        let specs = current.or(old).unwrap_or_default();
        if specs.iter().any(|spec| spec.path.trim_matches('/').is_empty()) {
            bail!("an entry of `{key}` has an empty `path`; give one such as spec/selector");
        }
        Ok(specs)
    }

    /// Calls `edit` for each of the spec's fields, if the spec selects `resource`.
    pub fn visit(&self, resource: &mut Resource, edit: Edit<'_>) -> Result<()> {
        let allows = |wanted: &Option<String>, actual: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.is_empty() || wanted == actual)
        };
        if !(allows(&self.kind, resource.kind())
            && allows(&self.group, resource.group())
            && allows(&self.version, resource.version()))
        {
            return Ok(());
        }
        let path = self.path.trim_matches('/');
        let target = if self.create == Some(true) { created(path) } else { existing(path) };
        target.visit(resource, edit)
    }
}
