use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use krmwasm_function_field_types::{FieldTypes, stays_string};
use krmwasm_function_setter_patterns::{Pattern, marked_below, marked_fields, parse_list};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId};

#[cfg(test)]
mod tests;

krmwasm_sdk::describe! {
    description: "Sets the fields that `# kpt-set:` comments mark",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0", "v0.1.1", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3", "v0.2.4", "v0.3.0"],
}

/// Bounds the recursion through list values that mark lists in turn.
const MAX_NESTED_LISTS: usize = 16;

struct ApplySetters {
    texts: BTreeMap<String, String>,
    /// The setters that the config gives as a list or mapping, where a ConfigMap has only text.
    nested: BTreeMap<String, Document>,
}

/// The value that a setter which the config leaves out has in a field of its own.
type Standing<'a, 's> = &'a dyn Fn(&str) -> Option<&'s str>;

enum NewValue {
    Text(String),
    List(Box<Document>),
}

/// v0.1 fails where later versions have nothing to do.
fn insists_on_work() -> bool {
    sandbox::is_before((0, 2, 0))
}

impl FromConfig for ApplySetters {
    fn from_config(config: &Config, _: &str) -> Result<Self> {
        let (mut texts, mut nested) = (BTreeMap::new(), BTreeMap::new());
        let data = config.resource().map(|config| config.field("data"));
        data.as_ref().map(Field::get::<BTreeMap<&str, Value>>).transpose()?;
        for (name, value) in data.and_then(|data| data.node()).into_iter().flat_map(Node::entries) {
            if value.text().is_some() {
                texts.insert(name.into(), value.decode_loosely()?);
            } else {
                nested.insert(name.into(), Document::from_node(value));
            }
        }
        if texts.is_empty() && nested.is_empty() && insists_on_work() {
            bail!("the config has no setters; add one under `data`, or use v0.2");
        }
        Ok(Self { texts, nested })
    }
}

impl Mutator for ApplySetters {
    const KIND: &str = "ConfigMap";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let edits = self.plan_all(items)?;
        let (mut types, count) = (FieldTypes::default(), edits.iter().map(Vec::len).sum());
        if count == 0 && insists_on_work() {
            bail!("no `# kpt-set:` comment names any of the setters; check the names, or use v0.2");
        }
        for (item, edits) in items.iter_mut().zip(edits) {
            apply(item.document_mut(), edits, &mut types);
        }
        match count {
            0 => report.info((), "no field uses these setters"),
            _ => report.summary(format_args!("set {count} field(s)")),
        }
        Ok(())
    }
}

fn apply(document: &mut Document, edits: Vec<(NodeId, NewValue)>, types: &mut FieldTypes) {
    for (field, value) in edits {
        match value {
            NewValue::Text(text) => {
                types.put(document, field, &text, |node| stays_string(node, &text));
            }
            NewValue::List(list) => {
                document.node_mut(field).copy_from(list.root());
                types.quote_strings(document, field);
            }
        }
    }
}

impl ApplySetters {
    fn value(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(String::as_str)
    }

    fn is_given(&self, name: &str) -> bool {
        self.texts.contains_key(name) || self.nested.contains_key(name)
    }

    /// The edits to each resource.
    fn plan_all(&self, items: &Resources) -> Result<Vec<Vec<(NodeId, NewValue)>>> {
        let standing = LazyCell::new(|| self.standing_values(items));
        let plan = |item| {
            self.plan(Resource::root(item), &|name| standing.get(name).copied(), &[])
                .map_err(|(field, message)| Error::at(Field::of(item, field), message))
        };
        items.iter().map(plan).collect()
    }

    /// Each field to set below `top`, which is within the values of the `enclosing` setters.
    fn plan<'a>(
        &self,
        top: Node<'a>,
        standing: Standing<'_, '_>,
        enclosing: &[&str],
    ) -> Result<Vec<(NodeId, NewValue)>, (Node<'a>, String)> {
        let (mut edits, mut replaced) = (Vec::new(), HashSet::new());
        for (field, pattern) in marked_below(top) {
            if !pattern.names().any(|name| self.is_given(name)) || replaced.contains(&field.id()) {
                continue;
            }
            let is_list = |name| self.list(name).is_some();
            let value = if field.is_sequence()
                || (field.is_null() && pattern.sole_name().is_some_and(is_list))
            {
                replaced.extend(field.descendants().map(Node::id));
                self.list_for(pattern, standing, enclosing).map(|list| NewValue::List(list.into()))
            } else {
                self.text_for(field, pattern, standing).map(NewValue::Text)
            };
            edits.push((field.id(), value.map_err(|message| (field, message))?));
        }
        Ok(edits)
    }

    fn list(&self, name: &str) -> Option<Document> {
        let nested = self.nested.get(name).filter(|value| value.root().is_sequence());
        nested.cloned().or_else(|| parse_list(self.value(name)?))
    }

    /// The setter's list, with the fields that are marked in it set too.
    fn list_for(
        &self,
        pattern: Pattern<'_>,
        standing: Standing<'_, '_>,
        enclosing: &[&str],
    ) -> Result<Document, String> {
        let name = (pattern.sole_name())
            .ok_or("a list's comment must be one setter, as in `# kpt-set: ${name}`")?;
        if enclosing.contains(&name) || enclosing.len() == MAX_NESTED_LISTS {
            return Err(format!(
                "setter `{name}` is marked within its own value, or within {MAX_NESTED_LISTS} \
                 others; remove that comment"
            ));
        }
        let mut list =
            if self.value(name) == Some("") { parse_list("[]") } else { self.list(name) }
                .ok_or_else(|| format!("setter `{name}` sets a list; write it as `[a, b]`"))?;
        // A comment on the value as a whole would take the place of the field's own.
        list.root_mut().set_comment(None);
        let edits = (self.plan(list.root(), standing, &[enclosing, &[name]].concat()))
            .map_err(|(_, message)| format!("in the value of setter `{name}`: {message}"))?;
        apply(&mut list, edits, &mut FieldTypes::default());
        Ok(list)
    }

    /// A setter that the config leaves out keeps the part of the field that it has now.
    fn text_for(
        &self,
        field: Node<'_>,
        pattern: Pattern<'_>,
        standing: Standing<'_, '_>,
    ) -> Result<String, String> {
        if let Ok(text) = pattern.fill(|name| self.value(name)) {
            return Ok(text);
        } else if let Some(name) = pattern.names().find(|name| self.nested.contains_key(*name)) {
            return Err(format!(
                "this field takes text, but setter `{name}` is none; quote its value"
            ));
        }
        // `a-b-c` splits two ways for `${x}-${y}`, so what is known of either setter comes first.
        let present = field.text().unwrap_or_default();
        if pattern.read(present, standing).is_some()
            && let Ok(text) = pattern.fill(|name| self.value(name).or(standing(name)))
        {
            return Ok(text);
        }
        let parts = (pattern.read(present, |name| self.value(name)))
            .or_else(|| pattern.read(present, |_| None))
            .or_else(|| pattern.read(pattern.span_in(present)?, |_| None))
            .unwrap_or_default();
        let kept = |name: &str| parts.iter().find(|part| part.0 == name).map(|part| part.1);
        pattern.fill(|name| self.value(name).or(kept(name))).map_err(|name| {
            format!("the field does not show the value of setter `{name}`; give it a value")
        })
    }

    /// The setters that the config leaves out and that make up a whole field somewhere.
    fn standing_values<'a>(&self, items: &'a Resources) -> HashMap<&'a str, &'a str> {
        (items.iter().flat_map(marked_fields))
            .filter_map(|(field, pattern)| Some((pattern.sole_name()?, field.text()?)))
            .filter(|(name, _)| !self.is_given(name))
            .collect()
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<ApplySetters>()
}
