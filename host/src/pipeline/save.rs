//! `fn eval --save`: adds the function that just ran to the Kptfile.

use krmwasm_yaml::{Map, Node, Value, json};

use super::{ConfigSource, Role, Step};
use crate::error::{Location, Result};
use crate::package::{Item, KPTFILE};

/// `function` is the step's `image` or `exec` entry, and `config_path` its `--fn-config`.
/// Returns whether there was a Kptfile to add it to.
pub fn save_step(
    items: &mut [Item],
    step: &Step,
    role: Role,
    function: Map<String, Value>,
    config_path: Option<&str>,
) -> Result<bool> {
    let is_kptfile =
        |item: &&mut Item| item.origin.as_ref().is_some_and(|origin| origin.file == KPTFILE);
    let Some(kptfile) = items.iter_mut().find(is_kptfile) else { return Ok(false) };

    let is_same_function = |node: &Node<'_>| {
        ["image", "exec"].into_iter().any(|key| {
            node.text_at([key]).is_some_and(|name| function.get(key) == Some(&json!(name)))
        })
    };
    let data = match &step.config {
        ConfigSource::Inline(config) if config_path.is_none() => {
            config.root().get("data").map(Node::to_value)
        }
        _ => None,
    };
    let optional = [
        ("configPath", json!(config_path)),
        ("configMap", json!(data)),
        ("selectors", json!(step.selectors)),
        ("exclude", json!(step.exclude)),
        ("when", json!(step.when)),
        ("files", json!(step.files)),
    ];
    let is_given =
        |(_, value): &(&str, Value)| ![json!(null), json!({}), json!([])].contains(value);
    let mut fields = function.clone();
    fields
        .extend(optional.into_iter().filter(is_given).map(|(key, value)| (key.to_owned(), value)));

    let unfit = |error| Location::in_package(KPTFILE).yaml_error(&error);
    let mut root = kptfile.document.root_mut();
    let mut steps = root
        .make(["pipeline", if role == Role::Mutator { "mutators" } else { "validators" }])
        .map_err(unfit)?;
    let present = steps.as_node().items().position(|node| is_same_function(&node));
    match present {
        Some(index) => {
            // The command line does not give these, so the step keeps its own.
            let own = |key: &str| {
                Some((key.to_owned(), steps.as_node().get(index)?.get(key)?.to_value()))
            };
            fields.extend(["name", "args", "envs", "requireOpenAPI"].into_iter().filter_map(own));
            steps.set_at([index], fields).map(drop)
        }
        None => steps.push(fields),
    }
    .map_err(unfit)?;
    Ok(true)
}
