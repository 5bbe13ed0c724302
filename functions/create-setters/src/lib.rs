use std::cmp::Reverse;

use krmwasm_function_setter_patterns::{MARKER, Pattern, parse_list};
use krmwasm_sdk::prelude::*;

#[cfg(test)]
mod tests;

krmwasm_sdk::describe! {
    description: "Adds `# kpt-set:` comments to the fields that hold given values",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0"],
}

/// Values, each with its `${name}`.
#[derive(Default)]
struct CreateSetters {
    /// The longest first, so that `app-db` wins over `app`.
    texts: Vec<(String, String)>,
    lists: Vec<(Vec<String>, String)>,
}

impl FromConfig for CreateSetters {
    fn from_config(config: &Config, _: &str) -> Result<Self> {
        let (data, mut setters) = (config.data()?, Self::default());
        if data.is_empty() {
            bail!("the config has no setters; add each name with the value that it has now");
        }
        for (name, value) in data {
            let reference = format!("${{{name}}}");
            match parse_list(value) {
                _ if name.contains('}') => {
                    bail!("setter `{name}` has a `}}` in its name; remove it")
                }
                _ if value.is_empty() => {
                    bail!("setter `{name}` is empty; give a value to look for")
                }
                Some(list) => setters.lists.push((sorted_items(list.root()), reference)),
                None => setters.texts.push((value.into(), reference)),
            }
        }
        setters.texts.sort_by_key(|setter| Reverse(setter.0.len()));
        Ok(setters)
    }
}

impl Mutator for CreateSetters {
    const KIND: &str = "ConfigMap";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let mut count = 0;
        for item in items.iter_mut() {
            let marks: Vec<_> = (item.values())
                .filter_map(|field| Some((field.id(), self.pattern_for(field)?)))
                .collect();
            count += marks.len();
            for (field, pattern) in marks {
                mark(item.document_mut().node_mut(field), &pattern);
            }
        }
        if count == 0 {
            bail!("no field holds any of the setters' values; give the values that they have now");
        }
        report.summary(format_args!("marked {count} field(s)"));
        Ok(())
    }
}

impl CreateSetters {
    fn pattern_for(&self, field: Node<'_>) -> Option<String> {
        if field.is_alias() || field.is_null() {
            return None;
        }
        if field.is_sequence() && !self.lists.is_empty() && field.key().is_some() {
            let items = sorted_items(field);
            return self.lists.iter().find(|list| list.0 == items).map(|list| list.1.clone());
        }
        // A comment cannot hold line breaks, or blanks at its ends.
        let text =
            field.text().filter(|text| *text == text.trim() && !text.contains(char::is_control))?;
        let fresh = Some(self.substitute(text)).filter(|pattern| pattern != text)?;
        if field.key().is_some_and(|key| key.starts_with("config.kubernetes.io/")) {
            return None;
        }
        let has_all = |merged: &String| {
            Pattern::new(&fresh).names().all(|new| Pattern::new(merged).names().any(|n| n == new))
        };
        Pattern::of(field).map(|present| self.add_to(present)).filter(has_all).or(Some(fresh))
    }

    /// Puts the new setters in the plain parts of a pattern, so that its own setters stay.
    fn add_to(&self, pattern: Pattern<'_>) -> String {
        let part = |(plain, name): (&str, Option<&str>)| {
            self.substitute(plain) + &name.map(|name| format!("${{{name}}}")).unwrap_or_default()
        };
        pattern.parts().map(part).collect()
    }

    fn substitute(&self, mut text: &str) -> String {
        let mut pattern = String::new();
        while let Some(first) = text.chars().next() {
            let (length, replacement) = (self.texts.iter())
                .find(|setter| text.starts_with(&setter.0))
                .map_or((first.len_utf8(), &text[..first.len_utf8()]), |s| (s.0.len(), &s.1));
            pattern.push_str(replacement);
            text = &text[length..];
        }
        pattern
    }
}

fn sorted_items(list: Node<'_>) -> Vec<String> {
    let spell =
        |item: Node<'_>| item.text().map_or_else(|| item.to_value().to_string(), Into::into);
    let mut items: Vec<_> = list.items().map(spell).collect();
    items.sort();
    items
}

/// A remark that stood at the end of the line moves to the line above.
fn mark(mut field: NodeMut<'_>, pattern: &str) {
    let present = field.as_node();
    if let Some(remark) = present.comment().filter(|comment| !comment.starts_with(MARKER)) {
        let above =
            present.head_comment().map_or(remark.into(), |head| format!("{head}\n{remark}"));
        field.set_head_comment(Some(&above));
    }
    field.set_comment(Some(&format!("{MARKER} {pattern}")));
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<CreateSetters>()
}
