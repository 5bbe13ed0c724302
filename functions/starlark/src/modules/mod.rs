//! The modules that a script can load by name. Each is built when it is first loaded.

mod base64;
mod csv;
mod hash;
mod json;
mod krmfn;
mod math;
mod re;
pub mod time;
mod yaml;
mod yaml_layout;

use starlark::environment::{FrozenModule, GlobalsBuilder};

type Members = fn(&mut GlobalsBuilder);

/// What `load` names, the one symbol that it offers, and that symbol's members.
const MODULES: [(&str, &str, Members); 9] = [
    ("encoding/base64.star", "base64", base64::members),
    ("encoding/csv.star", "csv", csv::members),
    ("encoding/json.star", "json", json::members),
    ("encoding/yaml.star", "yaml", yaml::members),
    ("hash.star", "hash", hash::members),
    ("krmfn.star", "krmfn", krmfn::members),
    ("math.star", "math", math::members),
    ("re.star", "re", re::members),
    ("time.star", "time", time::members),
];

pub fn build(name: &str) -> Option<starlark::Result<FrozenModule>> {
    let (_, symbol, members) = MODULES.iter().find(|(module, ..)| *module == name)?;
    let globals = GlobalsBuilder::new().with_namespace(symbol, members).build();
    Some(FrozenModule::from_globals(&globals).map_err(Into::into))
}

pub fn names() -> String {
    MODULES.map(|(name, ..)| name).join(", ")
}
