use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use krmwasm_function_field_types::{FieldTypes, stays_string};
use krmwasm_function_setter_patterns::{Pattern, marked_fields, parse_list};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, NodeId};

#[cfg(test)]
mod tests;

krmwasm_sdk::describe! {
    description: "Sets the fields that `# kpt-set:` comments mark",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0", "v0.1.1", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3", "v0.2.4", "v0.3.0"],
}

struct ApplySetters(BTreeMap<String, String>);

enum NewValue {
    Text(String),
    List(Box<Document>),
}

/// v0.1 fails where later versions have nothing to do.
fn insists_on_work() -> bool {
    sandbox::version().is_some_and(|version| version < (0, 2, 0))
}

impl FromConfig for ApplySetters {
    fn from_config(config: &Config, _: &str) -> Result<Self> {
        let setters = config.data()?;
        if setters.is_empty() && insists_on_work() {
            bail!("the config has no setters; add one under `data`, or use v0.2");
        }
        Ok(Self(setters.into_iter().map(|(name, value)| (name.into(), value.into())).collect()))
    }
}

impl Mutator for ApplySetters {
    const KIND: &str = "ConfigMap";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let edits = self.plan(items)?;
        if edits.is_empty() && insists_on_work() {
            bail!("no `# kpt-set:` comment names any of the setters; check the names, or use v0.2");
        }
        let (mut types, count) = (FieldTypes::default(), edits.len());
        for (item, field, value) in edits {
            let document = items[item].document_mut();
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
        match count {
            0 => report.info((), "no field uses these setters"),
            _ => report.summary(format_args!("set {count} field(s)")),
        }
        Ok(())
    }
}

impl ApplySetters {
    fn value(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Each field to set, with the index of its resource.
    fn plan(&self, items: &Resources) -> Result<Vec<(usize, NodeId, NewValue)>> {
        let standing = LazyCell::new(|| self.standing_values(items));
        let mut edits = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let mut replaced = HashSet::new();
            for (field, pattern) in marked_fields(item) {
                let is_given = pattern.names().any(|name| self.0.contains_key(name));
                if !is_given || replaced.contains(&field.id()) {
                    continue;
                }
                let value = match self.list_for(field, pattern) {
                    Some(list) => {
                        replaced.extend(field.descendants().map(Node::id));
                        list.map(|list| NewValue::List(list.into()))
                    }
                    None => self
                        .text_for(field, pattern, |name| standing.get(name).copied())
                        .map(NewValue::Text),
                };
                let value = value.map_err(|message| Error::at(Field::of(item, field), message))?;
                edits.push((index, field.id(), value));
            }
        }
        Ok(edits)
    }

    /// `None` if the field takes text. A null takes whichever the setter holds.
    fn list_for(&self, field: Node<'_>, pattern: Pattern<'_>) -> Option<Result<Document, String>> {
        if field.is_null() {
            return parse_list(self.value(pattern.sole_name()?)?).map(Ok);
        }
        field.is_sequence().then(|| {
            let name = (pattern.sole_name())
                .ok_or("a list's comment must be one setter, as in `# kpt-set: ${name}`")?;
            parse_list(self.value(name).filter(|value| !value.is_empty()).unwrap_or("[]"))
                .ok_or_else(|| format!("setter `{name}` sets a list; write it as `[a, b]`"))
        })
    }

    /// A setter that the config leaves out keeps the part of the field that it has now.
    fn text_for<'s>(
        &self,
        field: Node<'_>,
        pattern: Pattern<'_>,
        standing: impl Fn(&str) -> Option<&'s str>,
    ) -> Result<String, String> {
        if let Ok(text) = pattern.fill(|name| self.value(name)) {
            return Ok(text);
        }
        // `a-b-c` splits two ways for `${x}-${y}`, so what is known of either setter comes first.
        let present = field.text().unwrap_or_default();
        if pattern.read(present, &standing).is_some()
            && let Ok(text) = pattern.fill(|name| self.value(name).or(standing(name)))
        {
            return Ok(text);
        }
        let parts = (pattern.read(present, |name| self.value(name)))
            .or_else(|| pattern.read(present, |_| None))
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
            .filter(|(name, _)| !self.0.contains_key(*name))
            .collect()
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<ApplySetters>()
}
