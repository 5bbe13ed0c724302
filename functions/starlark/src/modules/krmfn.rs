//! `krmfn.star`

use krmwasm_sdk::sandbox::is_before;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::dict::DictRef;

/// An absent field reads as the empty string.
fn field<'v>(object: &DictRef<'v>, key: &str) -> &'v str {
    object.get_str(key).and_then(|value| value.unpack_str()).unwrap_or_default()
}

fn metadata<'v>(resource: &DictRef<'v>, key: &str) -> &'v str {
    resource
        .get_str("metadata")
        .and_then(DictRef::from_value)
        .map_or("", |metadata| field(&metadata, key))
}

#[starlark_module]
pub fn members(builder: &mut GlobalsBuilder) {
    fn match_gvk<'v>(resource: DictRef<'v>, api_version: &str, kind: &str) -> anyhow::Result<bool> {
        let [has_version, has_kind] = [("apiVersion", api_version), ("kind", kind)]
            .map(|(key, wanted)| field(&resource, key) == wanted);
        // The older images let one of the two be left empty.
        let has_the_other =
            (has_version && kind.is_empty()) || (has_kind && api_version.is_empty());
        Ok((has_version && has_kind) || (has_the_other && is_before((0, 5, 1))))
    }

    fn match_name<'v>(resource: DictRef<'v>, name: &str) -> anyhow::Result<bool> {
        Ok(metadata(&resource, "name") == name)
    }

    fn match_namespace<'v>(resource: DictRef<'v>, namespace: &str) -> anyhow::Result<bool> {
        Ok(metadata(&resource, "namespace") == namespace)
    }
}
