//! Kubernetes' selectors, for labels or annotations: as strings, such as `app=web,tier in (a, b),!canary`,
//! or as objects.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use krmwasm_sdk::prelude::*;

/// Requirements that must all hold. The default has none, and so matches everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct LabelSelector(Vec<(String, Test)>);

#[derive(Clone, Debug)]
enum Test {
    Exists,
    Absent,
    In(Vec<String>),
    NotIn(Vec<String>),
    Compares(Ordering, i64),
}

impl LabelSelector {
    /// Whether it has no requirements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the resource's labels meet it.
    pub fn matches_labels(&self, resource: &Resource) -> bool {
        self.matches(|key| resource.label(key))
    }

    /// Whether the resource's annotations meet it.
    pub fn matches_annotations(&self, resource: &Resource) -> bool {
        self.matches(|key| resource.annotation(key))
    }

    /// The keys that must have one exact value, with that value.
    pub fn required(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(key, test)| match test {
            Test::In(values) if values.len() == 1 => Some((key.as_str(), values[0].as_str())),
            _ => None,
        })
    }

    /// Whether every requirement is about this key.
    pub fn reads_only(&self, key: &str) -> bool {
        self.0.iter().all(|(own, _)| own == key)
    }

    /// Whether the values that `value_of` gives for its keys meet it.
    pub fn matches<'a>(&self, value_of: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = value_of(key);
            let is_among = |values: &[String]| values.iter().any(|v| Some(v.as_str()) == value);
            match test {
                Test::Exists => value.is_some(),
                Test::Absent => value.is_none(),
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Compares(order, bound) => value
                    .and_then(|value| value.parse::<i64>().ok())
                    .is_some_and(|number| number.cmp(bound) == *order),
            }
        })
    }
}

/// A selector that is written with `matchLabels` and `matchExpressions`.
#[derive(Default, Deserialize)]
#[serde(from = "Object")]
pub struct ObjectSelector(pub LabelSelector);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Object {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Expression>,
}

#[derive(Deserialize)]
struct Expression {
    key: String,
    operator: Operator,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl From<Object> for ObjectSelector {
    fn from(object: Object) -> Self {
        let labels =
            object.match_labels.into_iter().map(|(key, value)| (key, Test::In(vec![value])));
        let test = |Expression { key, operator, values }| match operator {
            Operator::In => (key, Test::In(values)),
            Operator::NotIn => (key, Test::NotIn(values)),
            Operator::Exists => (key, Test::Exists),
            Operator::DoesNotExist => (key, Test::Absent),
        };
        Self(LabelSelector(labels.chain(object.match_expressions.into_iter().map(test)).collect()))
    }
}

impl TryFrom<String> for LabelSelector {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let parts = text.split(|character| {
            in_set = character == '(' || (in_set && character != ')');
            character == ',' && !in_set
        });
        let read = |part: &str| {
            requirement(part.trim()).ok_or_else(|| {
                let forms = "key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)";
                Error::new(format!("cannot read {part:?} in the selector {text:?}; write {forms}"))
            })
        };
        parts.map(read).collect::<Result<_>>().map(Self)
    }
}

fn is_punctuation(character: char) -> bool {
    character.is_whitespace() || "!=<>(),".contains(character)
}

fn word(text: &str) -> Option<String> {
    Some(text.trim()).filter(|word| !word.contains(is_punctuation)).map(str::to_owned)
}

fn set(text: &str) -> Option<Vec<String>> {
    text.trim().strip_prefix('(')?.strip_suffix(')')?.split(',').map(word).collect()
}

fn requirement(text: &str) -> Option<(String, Test)> {
    if let Some(key) = text.strip_prefix('!') {
        return Some((word(key).filter(|key| !key.is_empty())?, Test::Absent));
    }
    let (key, rest) = text.split_at(text.find(is_punctuation).unwrap_or(text.len()));
    let rest = rest.trim_start();
    let operator = ["==", "=", "!=", "<", ">", "in", "notin"]
        .into_iter()
        .find_map(|operator| Some((operator, rest.strip_prefix(operator)?)));
    let test = match operator {
        Some(("==" | "=", value)) => Test::In(vec![word(value)?]),
        Some(("!=", value)) => Test::NotIn(vec![word(value)?]),
        Some(("<", bound)) => Test::Compares(Ordering::Less, bound.trim().parse().ok()?),
        Some((">", bound)) => Test::Compares(Ordering::Greater, bound.trim().parse().ok()?),
        Some(("in", values)) => Test::In(set(values)?),
        Some((_, values)) => Test::NotIn(set(values)?),
        None => rest.is_empty().then_some(Test::Exists)?,
    };
    (!key.is_empty()).then(|| (key.to_owned(), test))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_selects_as_in_kubernetes() {
        let pod =
            Resource::parse("metadata: {labels: {app: web, a.io/n: '3', blank: ''}}").unwrap();
        let matches =
            |text: &str| LabelSelector::try_from(text.to_owned()).unwrap().matches_labels(&pod);
        let hits = ["", "app", "!x", "app = web", "app==web,x!=y", "blank=", "a.io/n>2"];
        let sets = ["app in (db, web),a.io/n", "x notin (a)"];
        assert!(hits.into_iter().chain(sets).all(matches));
        let misses = ["x", "!app", "app=db", "app!=web", "x=", "a.io/n<3", "app notin (a,web)"];
        assert!(!misses.into_iter().any(matches));
    }

    #[test]
    fn a_malformed_selector_is_refused() {
        for text in ["a,", "=b", "a b", "a in b", "a in (b", "a=b=c", "!", "a>b"] {
            assert!(LabelSelector::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
