//! Puts each `not` after the statements that bind its variables, as OPA does.
//!
//! In `not allowed[name]; name = input.name`, regorus would take the first `name` for "any key", find
//! one, and so miss the violation.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use regorus::Source;
use regorus::unstable::Parser;

use crate::rewrite::{self, Word, extent};

pub fn with_late_negations(name: &str, text: &str) -> Result<String> {
    let source = Source::from_contents(name.into(), text.into())?;
    let (words, mut parser) = (rewrite::words(&source)?, rewrite::parser(&source)?);
    let within = |range: &Range<usize>| {
        let index = |offset| words.partition_point(|word| word.start < offset);
        &words[index(range.start)..index(range.end)]
    };
    let mut edits = Vec::new();
    // `bound` holds what `:=` has assigned in this rule, whose head is not indented.
    let (mut bound, mut previous, mut moved_up_to) = (HashSet::new(), "", 0);
    for word in &words {
        if text[..word.start].ends_with('\n') {
            bound.clear();
        }
        if word.text == ":=" {
            bound.insert(previous);
        } else if word.text == "not" && word.start >= moved_up_to && !matches!(previous, "." | "if")
        {
            let statements = rest_of_body(text, parser.clone());
            if let Some((own, later)) = statements.split_first() {
                let unbound = &variables(within(own)) - &bound;
                if let Some(binder) = later.iter().rfind(|one| may_bind(within(one), &unbound)) {
                    edits.push((own.clone(), "true".to_owned()));
                    edits.push((binder.end..binder.end, format!("; {}", &text[own.clone()])));
                    moved_up_to = own.end;
                }
            }
        }
        previous = &word.text;
        parser.next_token()?;
    }
    Ok(rewrite::edited(text, edits))
}

/// Where the statement at the parser's place is, and each that follows it. What does not parse is
/// left for the engine to report.
fn rest_of_body(text: &str, mut parser: Parser<'_>) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    while !matches!(parser.token_text(), "}" | "]")
        && let Ok(statement) = parser.parse_literal_stmt()
    {
        statements.push(extent(text, &statement.span));
        if parser.token_text() == ";" && parser.next_token().is_err() {
            break;
        }
    }
    statements
}

/// The names that are not fields, functions or keywords.
fn variables(statement: &[Word]) -> HashSet<&str> {
    const FIXED: [&str; 10] =
        ["_", "as", "data", "false", "in", "input", "not", "null", "true", "with"];
    let text = |index: Option<usize>| Some(statement.get(index?)?.text.as_str());
    let is_variable = |(index, word): &(usize, &Word)| {
        word.is_name
            && !FIXED.contains(&word.text.as_str())
            && text(index.checked_sub(1)) != Some(".")
            && text(Some(index + 1)) != Some("(")
    };
    statement.iter().enumerate().filter(is_variable).map(|(_, word)| word.text.as_str()).collect()
}

/// A variable is bound by `=`, as an index, or as a call's last argument. A move for one that was
/// bound already is harmless.
fn may_bind(statement: &[Word], unbound: &HashSet<&str>) -> bool {
    let is_in_binding_place = |three: &[Word]| {
        matches!((&*three[0].text, &*three[2].text), ("[", "]") | (",", ")"))
            && unbound.contains(&*three[1].text)
    };
    let unifies = statement.iter().any(|word| word.text == "=");
    statement.first().is_some_and(|first| first.text != "not")
        && (statement.windows(3).any(is_in_binding_place)
            || (unifies && !variables(statement).is_disjoint(unbound)))
}
