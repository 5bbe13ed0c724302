use krmwasm_function_field_types::{FieldTypes, stays_string};
use krmwasm_function_go_regex::{self as go_regex, Regex};
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::NodeId;

use crate::path::PathPattern;

mod path;
#[cfg(test)]
mod tests;

krmwasm_sdk::describe! {
    description: "Finds fields by path or value, and sets their value or comment",
    usage: include_str!("../usage.md"),
    versions: ["v0.1.0", "v0.1.1", "v0.2.0", "v0.2.1", "v0.2.2", "v0.2.3", "v0.2.4"],
}

/// An empty string is the same as none.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Request {
    by_value: String,
    by_value_regex: String,
    by_path: String,
    by_file_path: String,
    put_value: String,
    put_comment: String,
}

struct SearchReplace {
    request: Request,
    regex: Option<Regex>,
    path: Option<PathPattern>,
}

impl FromConfig for SearchReplace {
    fn from_config(config: &Config, kind: &str) -> Result<Self> {
        let request: Request = config.decode(kind)?;
        if !request.by_value.is_empty() && !request.by_value_regex.is_empty() {
            bail!("give `by-value` or `by-value-regex`, not both");
        }
        let is_v0_1 = sandbox::is_before((0, 2, 0));
        let matchers = [&request.by_value, &request.by_value_regex, &request.by_path];
        if is_v0_1 && !request.by_file_path.is_empty() {
            bail!("`by-file-path` needs search-replace v0.2");
        } else if is_v0_1 && matchers.iter().all(|matcher| matcher.is_empty()) {
            bail!("give `by-value`, `by-value-regex` or `by-path`");
        }
        let regex = (given(&request.by_value_regex).map(go_regex::compile).transpose())
            .map_err(|error| Error::new(error).context("invalid `by-value-regex`"))?;
        Ok(Self { path: given(&request.by_path).map(PathPattern::new), regex, request })
    }
}

fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

impl Mutator for SearchReplace {
    const KIND: &str = "SearchReplace";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let puts = !self.request.put_value.is_empty() || !self.request.put_comment.is_empty();
        let (mut types, mut count) = (FieldTypes::default(), 0);
        for item in items.iter_mut().filter(|item| self.searches(item)) {
            for field in self.fields(item, &mut types)? {
                count += 1;
                if puts {
                    self.put(item, field, &mut types)?;
                } else {
                    report_match(item, field, report);
                }
            }
        }
        match count {
            0 => report.info((), "no matches"),
            _ if puts => report.info((), format_args!("set {count} field(s)")),
            _ => {}
        }
        Ok(())
    }
}

impl SearchReplace {
    fn searches(&self, item: &Resource) -> bool {
        given(&self.request.by_file_path)
            .is_none_or(|glob| fast_glob::glob_match(glob, item.file().unwrap_or_default()))
    }

    fn asks_for_value(&self) -> bool {
        self.regex.is_some() || !self.request.by_value.is_empty()
    }

    /// The fields that match. To put a value at one exact path, this adds the field if need be.
    fn fields(&self, item: &mut Resource, types: &mut FieldTypes) -> Result<Vec<NodeId>> {
        let found: Vec<_> =
            item.values().filter(|node| self.matches(*node)).map(Node::id).collect();
        let creates =
            found.is_empty() && !self.asks_for_value() && !self.request.put_value.is_empty();
        let pattern = self.path.as_ref().filter(|_| creates);
        match pattern.and_then(|pattern| pattern.exact(item.document(), types)) {
            Some(path) => match item.root_mut().make(&path).map(|field| field.as_node().id()) {
                Ok(field) => Ok(vec![field]),
                Err(error) => Err(item.error(&error).context("cannot add `by-path`")),
            },
            None => Ok(found),
        }
    }

    fn matches(&self, field: Node<'_>) -> bool {
        let by_value = match (field.text(), &self.regex) {
            _ if field.is_mapping() || field.is_alias() => false,
            (Some(text), Some(regex)) => regex.is_match(text),
            (Some(text), None) if self.asks_for_value() => text == self.request.by_value,
            (Some(_), None) => self.path.is_some(),
            (None, _) => {
                self.path.is_some() && !self.request.put_comment.is_empty() && field.key().is_some()
            }
        };
        by_value && self.path.as_ref().is_none_or(|path| path.matches(&field.path()))
    }

    fn put(&self, item: &mut Resource, id: NodeId, types: &mut FieldTypes) -> Result<()> {
        let field = item.document().node(id);
        let expand = |template| {
            let text = given(template).map(|template| self.expand(template, field.text()));
            text.transpose().map_err(|error| Error::at(Field::of(item, field), error))
        };
        let comment = expand(self.request.put_comment.trim_start_matches('#').trim())?;
        let is_only_commented = field.is_sequence() && comment.is_some();
        let value = expand(&self.request.put_value)?.filter(|_| !is_only_commented);
        if let Some(value) = value {
            types.put(item.document_mut(), id, &value, |node| stays_string(node, &value));
        }
        if let Some(comment) = comment {
            item.document_mut().node_mut(id).set_comment(Some(&comment));
        }
        Ok(())
    }

    /// Fills in `${1}` and the like. Any other `${name}` is a setter, and stays.
    fn expand(&self, template: &str, text: Option<&str>) -> Result<String> {
        let Some(groups) = self.regex.as_ref().zip(text).and_then(|(re, text)| re.captures(text))
        else {
            return Ok(template.into());
        };
        let mut pieces = template.split("${");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let numbered =
                piece.split_once('}').and_then(|(n, rest)| Some((n.parse().ok()?, rest)));
            match numbered {
                Some((number, rest)) if (1..groups.len()).contains(&number) => {
                    expanded.extend([groups.get(number).map_or("", |group| group.as_str()), rest]);
                }
                Some((number, _)) => bail!("`by-value-regex` has no group {number}"),
                None => expanded.extend(["${", piece]),
            }
        }
        Ok(expanded)
    }
}

fn report_match(item: &Resource, id: NodeId, report: &mut Report) {
    let field = item.document().node(id);
    match field.text().filter(|_| !item.is("", "Secret")) {
        Some(text) => report.info(Field::of(item, field), format_args!("matched {text:?}")),
        None => report.info(Field::of(item, field), "matched"),
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<SearchReplace>()
}
