//! Gives `not` the meaning that it has in OPA.
//!
//! OPA evaluates the operands of a negated expression first, outside the `not`. So `not f(x.absent)`
//! is undefined there, while regorus finds it true. Public policies depend on this, so each such
//! statement gets a guard before it: `is_array([x.absent]); not f(x.absent)`.

use std::ops::Range;

use anyhow::Result;
use regorus::Source;
use regorus::unstable::{BoolOp, Expr, Literal, Ref};

use crate::rewrite::{self, Word, extent};

pub fn with_guards(name: &str, text: &str) -> Result<String> {
    let source = Source::from_contents(name.into(), text.into())?;
    let (words, mut parser) = (rewrite::words(&source)?, rewrite::parser(&source)?);
    let (mut edits, mut previous) = (Vec::new(), "");
    for word in &words {
        // What does not parse is left for the engine to report.
        if word.text == "not"
            && previous != "."
            && let Ok(statement) = parser.clone().parse_literal_stmt()
            && let Literal::NotExpr { expr, .. } = &statement.literal
        {
            edits.extend(comparing_sign(expr, &words).map(|at| (at..at, "=".to_owned())));
            if let Some(guard) = guard(text, expr) {
                let (open, close) = if previous == "if" { ("{ ", " }") } else { ("", "") };
                let modifiers =
                    statement.with_mods.iter().map(|with| &text[extent(text, &with.span)]);
                let modifiers: String = modifiers.flat_map(|with| [" ", with]).collect();
                let Range { start, end } = extent(text, &statement.span);
                edits.push((start..start, format!("{open}{guard}{modifiers}; ")));
                edits.push((end..end, close.into()));
            }
        }
        previous = &word.text;
        parser.next_token()?;
    }
    Ok(rewrite::edited(text, edits))
}

/// The place of the `=` in `not a = b`, where `==` means the same. Regorus takes it to bind `a`.
fn comparing_sign(negated: &Expr, words: &[Word]) -> Option<usize> {
    let Expr::AssignExpr { lhs, rhs, span, .. } = negated else { return None };
    let from = |offset: u32| &words[words.partition_point(|word| word.start < offset as usize)..];
    let mut own = from(span.start).iter().take_while(|word| word.start < span.end as usize);
    let binds_loosely =
        |side: &Ref<Expr>| matches!(side.as_ref(), Expr::BoolExpr { .. } | Expr::Membership { .. });
    let sign = from(lhs.span().end).iter().find(|word| word.text != ")")?;
    let is_plain = !binds_loosely(lhs) && !binds_loosely(rhs) && own.all(|word| word.text != "_");
    (is_plain && sign.text == "=").then_some(sign.start)
}

fn guard(text: &str, negated: &Ref<Expr>) -> Option<String> {
    let operands = match negated.as_ref() {
        Expr::BoolExpr { op: BoolOp::Eq, lhs, rhs, .. } | Expr::AssignExpr { lhs, rhs, .. } => {
            [outside_a_reference(lhs), outside_a_reference(rhs)].concat()
        }
        Expr::BoolExpr { lhs, rhs, .. }
        | Expr::ArithExpr { lhs, rhs, .. }
        | Expr::BinExpr { lhs, rhs, .. } => vec![lhs, rhs],
        Expr::Membership { key, value, collection, .. } => {
            key.iter().chain([value, collection]).collect()
        }
        Expr::Call { params, .. } => params.iter().collect(),
        _ => outside_a_reference(negated),
    };
    let operands = operands.into_iter().filter(|operand| may_be_undefined(operand));
    let texts: Vec<_> = operands.map(|operand| &text[extent(text, operand.span())]).collect();
    (!texts.is_empty()).then(|| format!("is_array([{}])", texts.join(", ")))
}

/// A reference's own look-ups stay under the `not`. What it starts from and its indexes do not.
fn outside_a_reference(term: &Ref<Expr>) -> Vec<&Ref<Expr>> {
    match term.as_ref() {
        Expr::Var { .. } => Vec::new(),
        Expr::RefDot { refr, .. } => outside_a_reference(refr),
        Expr::RefBrack { refr, index, .. } => [outside_a_reference(refr), vec![index]].concat(),
        _ => vec![term],
    }
}

fn may_be_undefined(operand: &Expr) -> bool {
    match operand {
        Expr::Var { span, .. } => span.text() != "_",
        Expr::Array { items, .. } | Expr::Set { items, .. } => {
            items.iter().any(|item| may_be_undefined(item))
        }
        Expr::Object { fields, .. } => {
            fields.iter().any(|(_, key, value)| may_be_undefined(key) || may_be_undefined(value))
        }
        Expr::String { .. }
        | Expr::RawString { .. }
        | Expr::Number { .. }
        | Expr::Bool { .. }
        | Expr::Null { .. }
        | Expr::ArrayCompr { .. }
        | Expr::SetCompr { .. }
        | Expr::ObjectCompr { .. } => false,
        _ => true,
    }
}
