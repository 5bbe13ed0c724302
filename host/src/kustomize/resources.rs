//! The resources in a file that a kustomization lists.

use krmwasm_model::{Resource, annotation, tracking};
use krmwasm_yaml::{Document, Node, Stream};

use crate::error::{Location, Result};
use crate::package::Text;
use crate::package::limits::Budget;

/// Stands for the `apiVersion` that kustomize lets a resource lack, and that steps need.
pub const NO_API_VERSION: &str = "/";

pub fn parse(bytes: &[u8], place: &Location, budget: &Budget) -> Result<Vec<Document>> {
    budget.read(bytes.len())?;
    let text = Text::decode(bytes).map_err(|error| error.or_at(Some(place)))?;
    budget.parse(&text.content)?;
    let mut resources = Vec::new();
    // Looking for repeats in the first place would slow every build.
    let stream = text
        .documents()
        .or_else(|error| Stream::parse_with_harmless_repeats(&text.content).or(Err(error)));
    for document in stream.map_err(|error| place.yaml_error(&error))?.documents {
        budget.hold(&document)?;
        add(document, place, &mut resources)?;
    }
    Ok(resources)
}

fn add(mut document: Document, place: &Location, resources: &mut Vec<Document>) -> Result<()> {
    let root = document.root();
    let is_list = root.text_at(["kind"]).is_some_and(|kind| kind.ends_with("List"));
    let items =
        root.get("items").filter(|items| is_list && (items.is_sequence() || items.is_null()));
    if let Some(items) = items {
        return items.items().try_for_each(|item| add(Document::excerpt(item), place, resources));
    } else if root.is_null() || root.is_mapping() && root.entries().len() == 0 {
        return Ok(());
    } else if root.is_mapping() && root.text_at(["apiVersion"]).is_none() {
        document.root_mut().set_at(["apiVersion"], NO_API_VERSION)?;
    }
    if let Some((node, defect)) = Resource::defect(document.root()).or(lacks_name(document.root()))
    {
        let way_out = "correct it, or if this file holds no resources, take it off the list";
        return Err(place.of(node).error(defect).hint(way_out));
    }
    document.settle_as_kustomize();
    tracking::remove_where(&mut document, None, annotation::is_internal);
    resources.push(document);
    Ok(())
}

/// To kustomize, `generateName` is no name.
fn lacks_name(root: Node<'_>) -> Option<(Node<'_>, String)> {
    let is_named = root.text_at(["metadata", "name"]).is_some_and(|name| !name.is_empty());
    (!is_named).then(|| {
        (root.get("metadata").unwrap_or(root), "this resource has no `metadata.name`".into())
    })
}
