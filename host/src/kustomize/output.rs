//! The order and text of a build's result.

use std::cmp::Reverse;
use std::collections::HashSet;

use krmwasm_model::{Resource, annotation, tracking};
use krmwasm_yaml::Node;
use rayon::prelude::*;
use serde::Deserialize;

use super::identity;
use super::kustomization::Kustomization;
use super::metadata::{BuildMetadata, MANAGED_BY};
use super::resources::NO_API_VERSION;
use crate::error::{Error, Location, Result};
use crate::package::Item;

/// What others need comes first, and what would get in their way last.
const FIRST_KINDS: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition \
    ServiceAccount PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap \
    Secret Endpoints Service LimitRange PriorityClass PersistentVolume PersistentVolumeClaim \
    Deployment StatefulSet CronJob PodDisruptionBudget";
const LAST_KINDS: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct SortOptions {
    order: Order,
    legacy_sort_options: Option<Ranks>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    Legacy,
    Fifo,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Ranks {
    order_first: Vec<String>,
    order_last: Vec<String>,
}

/// Drops local config and bookkeeping, and sorts.
pub fn arrange(
    mut items: Vec<Item>,
    top: &Kustomization,
    metadata: &BuildMetadata,
    keeps_order: bool,
) -> Result<Vec<Item>> {
    items.retain(|item| !Resource::marks_local_config(item.root()));
    let SortOptions { order, legacy_sort_options } = top.decode("sortOptions")?;
    if order == Order::Legacy && !(keeps_order && top.get("sortOptions").is_none()) {
        let kinds = |text: &str| text.split(' ').map(String::from).collect();
        let usual = || Ranks { order_first: kinds(FIRST_KINDS), order_last: kinds(LAST_KINDS) };
        let ranks = legacy_sort_options.unwrap_or_else(usual);
        items.sort_by_cached_key(|item| sort_key(item.root(), &ranks));
    }
    items.par_iter_mut().with_min_len(64).try_for_each(|item| clean(item, metadata))?;
    Ok(items)
}

fn sort_key(root: Node<'_>, ranks: &Ranks) -> impl Ord + use<> {
    let [group, version, kind, namespace, name] = identity::written(root);
    let position = |kinds: &[String]| kinds.iter().rposition(|own| own == kind);
    let rank = match (position(&ranks.order_last), position(&ranks.order_first)) {
        (Some(at), _) => (2, at),
        (_, Some(at)) => (0, at),
        _ => (1, 0),
    };
    // What is missing sorts late, but the core Namespace comes before others of that name.
    let or = |part: &str, missing: &str| if part.is_empty() { missing } else { part }.to_owned();
    let is_core_namespace = kind == "Namespace" && group.is_empty() && rank.0 != 1;
    let of_kind = [or(group, "~G"), or(version, "~V"), or(kind, "~K")].join("_");
    (rank, Reverse(is_core_namespace), of_kind, [or(namespace, "~X"), or(name, "~N")].join("|"))
}

fn clean(Item { document, .. }: &mut Item, metadata: &BuildMetadata) -> Result<()> {
    let is_unwanted = |key: &str| {
        annotation::is_internal(key)
            || key == "kustomize.config.k8s.io/id"
            || key == annotation::ORIGIN && !metadata.notes_origins
            || key == annotation::TRANSFORMATIONS && !metadata.notes_transformers
    };
    tracking::remove_where(document, None, is_unwanted);
    let entries =
        document.root().at(["metadata", "annotations"]).into_iter().flat_map(Node::entries);
    // An annotation is the text that was written, even if that reads as a number or date.
    let as_text = |(_, value): &(&str, Node<'_>)| {
        value
            .as_str()
            .is_none_or(|text| text.starts_with(|c: char| c.is_ascii_digit()) && !value.is_quoted())
    };
    let texts: Vec<(String, String)> = entries
        .filter(as_text)
        .map(|(key, value)| (key.into(), value.text().unwrap_or_default().into()))
        .collect();
    for (key, text) in texts {
        let mut root = document.root_mut();
        let mut value = root.make(["metadata", "annotations", &key])?;
        value.set(());
        value.set_str(&text);
    }
    let mut root = document.root_mut();
    if root.as_node().at(["metadata", "annotations"]).is_some_and(|own| own.entries().len() == 0) {
        root.make(["metadata"])?.remove("annotations");
    }
    if root.as_node().text_at(["apiVersion"]) == Some(NO_API_VERSION) {
        root.remove("apiVersion");
    }
    if metadata.labels_manager {
        root.set_at(["metadata", "labels", MANAGED_BY[0]], MANAGED_BY[1])?;
    }
    Ok(())
}

/// The items as kustomize prints them.
pub fn print(items: &[Item]) -> Result<Vec<u8>> {
    let text = |item: &Item| {
        let mut text = String::new();
        item.root().write_sorted(&mut text).map(|()| text).map_err(|error| {
            let file = item.source.as_ref().map(|source| Location::in_package(&source.file));
            Error::from(error).context(item.label()).hint("put it in quotes").or_at(file.as_ref())
        })
    };
    let texts: Vec<Result<String>> = items.par_iter().map(text).collect();
    Ok(texts.into_iter().collect::<Result<Vec<_>>>()?.join("---\n").into())
}

/// The name of each item's file, for an output that is a folder.
pub fn file_names(items: &[Item]) -> Vec<String> {
    let namespaces: HashSet<_> = items
        .iter()
        .map(|item| identity::effective(item.root())[3])
        .filter(|own| !own.is_empty())
        .collect();
    let name = |item: &Item| {
        let [group, version, kind, namespace, name] = identity::effective(item.root());
        let namespace = if namespaces.len() > 1 { namespace } else { "" };
        let words =
            [namespace, group, version, kind, name].into_iter().filter(|own| !own.is_empty());
        let stem = words.collect::<Vec<_>>().join("_").to_lowercase();
        stem.replace(|c: char| c.is_control() || matches!(c, '/' | '\\'), "_") + ".yaml"
    };
    items.iter().map(name).collect()
}
