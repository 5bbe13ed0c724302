//! A document's nodes, with the values that kustomize prints for them.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Data, Shape, Word, float, time};
use crate::tree::flag;
use crate::{Error, Kind, Node, Scalar};

impl Node<'_> {
    /// Appends the data as kustomize prints it. That goes through JSON, so a date gains a time, a
    /// whole number loses its `.0`, and infinity is an error.
    pub fn write_sorted(self, out: &mut String) -> Result<(), Error> {
        super::write(self, out)
    }
}

impl<'a> Data<'a> for Node<'a> {
    type Error = Error;

    fn shape(self, _: usize) -> Result<Shape<'a, Self>, Error> {
        Ok(match self.kind() {
            Kind::Scalar => Shape::Scalar(word(self)?),
            Kind::Sequence => Shape::List(self.items().collect()),
            Kind::Mapping => Shape::Mapping(
                self.entries().map(|(key, value)| (Word::String(key.into()), value)).collect(),
            ),
        })
    }
}

fn word(node: Node<'_>) -> Result<Word<'_>, Error> {
    Ok(match node.scalar().unwrap_or(Scalar::Null) {
        Scalar::Str(text) => Word::String(string(node, text)),
        // Within brackets, kustomize writes nothing as an empty string.
        Scalar::Null if node.text() == Some("") && node.document.in_flow(node.target()) => {
            Word::String("".into())
        }
        Scalar::Null => Word::Bare("null".into()),
        Scalar::Bool(flag) => Word::Bare(if flag { "true" } else { "false" }.into()),
        Scalar::Int(number) => Word::Bare(number.to_string().into()),
        Scalar::Float(number) if !number.is_finite() => {
            return Err(Error::mistyped(node, "a number that JSON can hold"));
        }
        Scalar::Float(number) => Word::Bare(match Scalar::of_plain(&number.to_string()) {
            Scalar::Int(whole) => whole.to_string().into(),
            _ => float(number).into(),
        }),
    })
}

fn string<'a>(node: Node<'a>, text: &'a str) -> Cow<'a, str> {
    if node.tag() == Some("!!binary")
        && let Ok(bytes) = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>())
    {
        return String::from_utf8_lossy(&bytes).into_owned().into();
    }
    let (document, id) = (node.document, node.target());
    // Within brackets, kustomize puts quotes around a time of day before it reads it.
    let is_bare = |_: &String| {
        document.raw(id).has(flag::TYPED) && !(document.in_flow(id) && text.contains(':'))
    };
    time::normal(text).filter(is_bare).map_or(text.into(), Cow::Owned)
}
