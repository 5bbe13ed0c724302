//! The comments that mark a field as set by setters: `# kpt-set: ${image}:${tag}`.

use krmwasm_sdk::Resource;
use krmwasm_sdk::yaml::{Document, Node};

mod inventory;

pub use inventory::{Setter, inventory};

/// What a setter comment starts with.
pub const MARKER: &str = "kpt-set:";

/// Text with `${name}` where setters go.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a>(&'a str);

/// The scalars and lists of a resource that have a setter comment, in order.
pub fn marked_fields(resource: &Resource) -> impl Iterator<Item = (Node<'_>, Pattern<'_>)> {
    marked_below(resource.root())
}

/// Like [`marked_fields`], in any value.
pub fn marked_below(top: Node<'_>) -> impl Iterator<Item = (Node<'_>, Pattern<'_>)> {
    top.commented().into_iter().filter_map(|field| Some((field, Pattern::of(field)?)))
}

/// The list that a setter's value spells in YAML, if it spells one.
pub fn parse_list(value: &str) -> Option<Document> {
    Document::parse(value).ok().filter(|list| list.root().is_sequence())
}

/// The text before the first setter, its name, and the text after it.
fn split_at_setter(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (name, after) = rest.split_once('}')?;
    Some((before, name, after))
}

impl<'a> Pattern<'a> {
    /// Any text is a pattern.
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }

    /// The pattern in a scalar's or list's comment.
    pub fn of(field: Node<'a>) -> Option<Self> {
        // kpt leaves stray setter comments on keys that have no value, and never applies them.
        let is_bare_key = field.text() == Some("") && field.is_null();
        if field.is_mapping() || field.is_alias() || is_bare_key {
            return None;
        }
        Some(Self(field.comment()?.strip_prefix(MARKER)?.trim()))
    }

    /// Each run of plain text with the setter that follows it. The last run has none.
    pub fn parts(self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        let mut rest = Some(self.0);
        std::iter::from_fn(move || {
            let text = rest.take()?;
            let Some((before, name, after)) = split_at_setter(text) else {
                return Some((text, None));
            };
            rest = Some(after);
            Some((before, Some(name)))
        })
    }

    /// The setters' names, in order.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.parts().filter_map(|part| part.1)
    }

    /// The setter's name, if the pattern is one setter and nothing else.
    pub fn sole_name(self) -> Option<&'a str> {
        let (before, name, after) = split_at_setter(self.0)?;
        (before.is_empty() && after.is_empty()).then_some(name)
    }

    /// The text with each setter's value in its place, or else the first name that has no value.
    pub fn fill<'v>(self, value_of: impl Fn(&str) -> Option<&'v str>) -> Result<String, &'a str> {
        let mut text = String::new();
        for (plain, name) in self.parts() {
            text.push_str(plain);
            if let Some(name) = name {
                text.push_str(value_of(name).ok_or(name)?);
            }
        }
        Ok(text)
    }

    /// `text` without what comes before the pattern's opening text, or after its closing text.
    pub fn span_in(self, text: &str) -> Option<&str> {
        let (opening, closing) = (self.parts().next()?.0, self.parts().last()?.0);
        text.get(text.find(opening)?..text.rfind(closing)? + closing.len())
    }

    /// The values that the other setters must have for the pattern to give exactly `text`, when
    /// those in `known` have theirs. An earlier setter takes all that it can, and none is empty.
    pub fn read<'t, 'v>(
        self,
        text: &'t str,
        known: impl Fn(&str) -> Option<&'v str>,
    ) -> Option<Vec<(&'a str, &'t str)>> {
        let (mut unknown, mut plain) = (Vec::new(), String::new());
        for (before, name) in self.parts() {
            plain.push_str(before);
            match name.map(|name| known(name).ok_or(name)) {
                Some(Ok(value)) => plain.push_str(value),
                Some(Err(name)) => unknown.push((std::mem::take(&mut plain), name)),
                None => {}
            }
        }
        let (mut rest, mut values) = (text.strip_suffix(&plain)?, Vec::new());
        for (index, (before, name)) in unknown.iter().enumerate().rev() {
            let value;
            (rest, value) = match index {
                0 => ("", rest.strip_prefix(before)?),
                _ => rest.rsplit_once(before)?,
            };
            values.push((*name, Some(value).filter(|value| !value.is_empty())?));
        }
        rest.is_empty().then_some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_out_of_a_field() {
        let read = |pattern, text| Pattern(pattern).read(text, |_| None);
        assert_eq!(
            read("${image}:${tag}", "host:5000/app:1"),
            Some(vec![("tag", "1"), ("image", "host:5000/app")])
        );
        assert_eq!(read("é-${a}-é", "é-x-y-é"), Some(vec![("a", "x-y")]));
        assert_eq!(read("${a}${b}", "xy"), None);
        assert_eq!(read("${a}:${b}", "xy"), None);
        assert_eq!(read("a-${b}-a", "a-a"), None);
    }

    #[test]
    fn a_known_value_settles_where_the_others_start() {
        let known = |name: &str| (name == "a").then_some("x");
        assert_eq!(Pattern("${a}-${b}").read("x-y-z", known), Some(vec![("b", "y-z")]));
    }

    #[test]
    fn a_value_is_not_searched_for_more_setters() {
        let value_of = |name: &str| Some(if name == "a" { "${b}" } else { "x" });
        assert_eq!(Pattern("${a} ${b} ${c").fill(value_of).unwrap(), "${b} x ${c");
    }
}
