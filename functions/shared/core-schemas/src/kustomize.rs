//! The kinds that kustomize knows, with only what says how their lists merge.

use serde_json::Value;

use crate::Kind;
use crate::table::Table;

static DEFINITIONS: Table = Table(include_str!("../data/kustomize-definitions.tsv"));
static KINDS: Table = Table(include_str!("../data/kustomize-kinds.tsv"));

pub fn kind(api_version: &str, kind: &str) -> Option<Kind> {
    crate::kind_in(&KINDS, api_version, kind)
}

pub fn definition(name: &str) -> Option<Value> {
    serde_json::from_str(DEFINITIONS.get(name)?).ok()
}
