//! Path patterns such as `spec.**.ports[*].name`. A dot within a key divides it like any other.

use krmwasm_function_field_types::FieldTypes;
use krmwasm_sdk::yaml::{Document, Node, Path};

pub struct PathPattern(Vec<String>);

impl PathPattern {
    pub fn new(text: &str) -> Self {
        Self(text.split('.').map(Into::into).collect())
    }

    pub fn matches(&self, path: &Path) -> bool {
        let path = path.to_string();
        let elements: Vec<&str> = path.split('.').collect();
        let mut runs = self.0.split(|pattern| pattern == "**");
        let fits = |run: &[String], elements: &[&str]| {
            run.len() == elements.len() && run.iter().zip(elements).all(|(p, e)| fits_one(p, e))
        };
        let first = runs.next().unwrap_or_default();
        let Some(last) = runs.next_back() else { return fits(first, &elements) };
        let Some((start, rest)) = elements.split_at_checked(first.len()) else { return false };
        let Some(middle_length) = rest.len().checked_sub(last.len()) else { return false };
        let (middle, end) = rest.split_at(middle_length);
        let placed = runs.filter(|run| !run.is_empty()).try_fold(middle, |middle, run| {
            let at = middle.windows(run.len()).position(|window| fits(run, window))?;
            Some(&middle[at + run.len()..])
        });
        fits(first, start) && fits(last, end) && placed.is_some()
    }

    /// The one place in `document` that the pattern names, unless it has wildcards or brackets.
    pub fn exact(&self, document: &Document, types: &mut FieldTypes) -> Option<Path> {
        if self.0.iter().any(|element| element.is_empty() || element.contains(['*', '['])) {
            return None;
        }
        let mut path = Path::default();
        for (at, element) in self.0.iter().enumerate() {
            // Labels and the like do not nest, so the rest is one key with dots in it.
            let mut as_one_key = path.clone();
            as_one_key.push(self.0[at..].join("."));
            let in_list = document.root().at(&path).is_some_and(Node::is_sequence);
            match element.parse::<usize>() {
                Ok(index) if in_list => path.push(index),
                _ if types.takes_only_scalars(document, as_one_key.clone()) => {
                    return Some(as_one_key);
                }
                _ => path.push(element),
            }
        }
        Some(path)
    }
}

/// Whether one element, such as `ports[0]`, fits a pattern such as `*`, `*[0]` or `ports[*]`.
fn fits_one(pattern: &str, element: &str) -> bool {
    let (mut patterns, mut parts) = (pattern.split('['), element.split('['));
    let fits = |pattern: &str, part| pattern == part || matches!(pattern, "*" | "*]");
    pattern == "*"
        || (patterns.all(|pattern| parts.next().is_some_and(|part| fits(pattern, part)))
            && (parts.next().is_none() || pattern.contains('[')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_elements_and_indexes() {
        let mut path = Path::from_iter(["a", "b"]);
        path.push(1);
        path.push("c.d");
        let matches = |pattern| PathPattern::new(pattern).matches(&path);
        for pattern in
            ["a.b[1].c.d", "a.*.c.*", "a.b[*].**", "**", "**.*[1].**.**.d", "a.**.b[1].c.d"]
        {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in
            ["a.b.c.d", "a.b[0].c.d", "a.*", "*[*].**", "**.c", "**.d.**.d", "a.*.*.*.*.**"]
        {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
