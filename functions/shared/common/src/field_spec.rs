use krmwasm_sdk::prelude::*;
use krmwasm_sdk::visit::{Edit, created, existing};

/// A group, version and kind, of which an empty one selects any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct KindFilter {
    pub group: String,
    pub version: String,
    pub kind: String,
}

impl KindFilter {
    /// Whether it takes this group, version and kind.
    pub fn takes(&self, [group, version, kind]: [&str; 3]) -> bool {
        let allows = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        allows(&self.kind, kind) && allows(&self.group, group) && allows(&self.version, version)
    }

    /// Its group, version and kind.
    pub fn parts(&self) -> [&str; 3] {
        [&self.group, &self.version, &self.kind]
    }
}

/// A resource's group, version and kind.
pub fn kind_of(resource: &Resource) -> [&str; 3] {
    let (group, version) =
        resource.api_version().rsplit_once('/').unwrap_or(("", resource.api_version()));
    [group, version, resource.kind()]
}

/// A field of some kinds, as in a config's `additional…Fields`.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Written")]
pub struct FieldSpec {
    pub kinds: KindFilter,
    pub path: String,
    pub create: bool,
}

#[derive(Deserialize)]
struct Written {
    group: Option<String>,
    version: Option<String>,
    kind: Option<String>,
    path: String,
    create: Option<bool>,
}

impl From<Written> for FieldSpec {
    fn from(Written { group, version, kind, path, create }: Written) -> Self {
        let [group, version, kind] = [group, version, kind].map(Option::unwrap_or_default);
        Self { kinds: KindFilter { group, version, kind }, path, create: create == Some(true) }
    }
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
        if !self.kinds.takes(kind_of(resource)) {
            return Ok(());
        }
        let path = self.path.trim_matches('/');
        let target = if self.create { created(path) } else { existing(path) };
        target.visit(resource, edit)
    }
}
