//! Which setters a package has.

use std::collections::{BTreeMap, BTreeSet};

use krmwasm_sdk::Resource;
use krmwasm_sdk::yaml::{Node, Scalar};

use crate::{marked_fields, parse_list};

/// What is known of one setter.
#[derive(Default)]
pub struct Setter {
    value: String,
    evidence: Evidence,
    type_name: Option<&'static str>,
    is_secret: bool,
    /// How many fields use it.
    pub count: usize,
}

/// Where a value was seen, from the least reliable.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Evidence {
    #[default]
    None,
    PartOfField,
    WholeField,
    Config,
}

impl Setter {
    /// Its value, unless a Secret uses it.
    pub fn value(&self) -> &str {
        if self.is_secret { "(hidden)" } else { &self.value }
    }

    /// `str`, `int`, `float`, `bool` or `array`.
    pub fn type_name(&self) -> &'static str {
        self.type_name.unwrap_or("str")
    }

    fn observe(&mut self, value: Node<'_>) {
        self.type_name = self.type_name.or(match value.scalar() {
            None => Some("array"),
            Some(Scalar::Bool(_)) => Some("bool"),
            Some(Scalar::Int(_)) => Some("int"),
            Some(Scalar::Float(_)) => Some("float"),
            Some(Scalar::Null | Scalar::Str(_)) => None,
        });
    }

    fn offer(&mut self, evidence: Evidence, value: impl FnOnce() -> String) {
        if evidence > self.evidence {
            (self.evidence, self.value) = (evidence, value());
        }
    }
}

fn spell(value: Node<'_>) -> String {
    match value.text() {
        Some(text) => text.into(),
        None if value.is_mapping() => value.to_value().to_string(),
        None => format!("[{}]", value.items().map(spell).collect::<Vec<_>>().join(", ")),
    }
}

/// The setters in comments and in the configs of the top Kptfile's `apply-setters` steps, by name.
pub fn inventory(items: &[Resource]) -> BTreeMap<&str, Setter> {
    let mut setters: BTreeMap<&str, Setter> = BTreeMap::new();
    for (name, text) in configured(items) {
        let (setter, list) = (setters.entry(name).or_default(), parse_list(text));
        list.iter().for_each(|list| setter.observe(list.root()));
        setter.offer(Evidence::Config, || list.map_or(text.into(), |list| spell(list.root())));
    }
    for item in items {
        for (field, pattern) in marked_fields(item) {
            for name in pattern.names().collect::<BTreeSet<_>>() {
                let setter = setters.entry(name).or_default();
                setter.count += 1;
                setter.is_secret |= item.is("", "Secret");
            }
            if let Some(name) = pattern.sole_name() {
                let setter = setters.entry(name).or_default();
                setter.observe(field);
                setter.offer(Evidence::WholeField, || spell(field));
                continue;
            }
            let parts = field.text().and_then(|text| pattern.read(text, |_| None));
            for (name, part) in parts.unwrap_or_default() {
                setters.entry(name).or_default().offer(Evidence::PartOfField, || part.into());
            }
        }
    }
    setters
}

/// A later step's value wins, as it does in a run.
fn configured(items: &[Resource]) -> BTreeMap<&str, &str> {
    let at = |path: &str| {
        let path = path.trim_start_matches("./");
        let is_there = |item: &&Resource| item.full_path().as_deref() == Some(path);
        items.iter().find(is_there).map(Resource::root)
    };
    let steps = at("Kptfile").and_then(|kptfile| kptfile.at(["pipeline", "mutators"]));
    let applies_setters = |step: &Node<'_>| {
        ["image", "exec"]
            .iter()
            .any(|key| step.text_at([key]).is_some_and(|f| f.contains("apply-setters")))
    };
    (steps.into_iter().flat_map(Node::items).filter(applies_setters))
        .filter_map(|step| {
            step.get("configMap").or_else(|| at(step.text_at(["configPath"])?)?.get("data"))
        })
        .flat_map(Node::entries)
        .filter_map(|(name, value)| Some((name, value.text()?)))
        .collect()
}
