use std::fmt;

use crate::{Node, Path, Position};

/// Why a document could not be read, decoded or edited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    position: Option<Position>,
    path: Option<Path>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not YAML.
    Syntax,
    /// The text is YAML that Kubernetes cannot hold, such as a duplicate key.
    Unsupported,
    /// The text is too large or too deeply nested.
    Limit,
    /// A value does not have the type that was asked for.
    Type,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: String, position: Option<Position>) -> Self {
        Self(Box::new(Details { kind, message, position, path: None }))
    }

    /// An error saying that `node` is not the `expected` thing, such as "a list".
    pub fn mistyped(node: Node<'_>, expected: &str) -> Self {
        let message = format!("expected {expected}, found {}", node.type_name());
        Self::new(ErrorKind::Type, message, None).at(node)
    }

    /// Keeps the innermost place, which is the most precise.
    pub(crate) fn at(mut self, node: Node<'_>) -> Self {
        if self.0.path.is_none() {
            self.0.path = Some(node.path());
            self.0.position = node.position();
        }
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the source text the error is.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// The field that has the wrong type.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_ref().filter(|path| !path.segments().is_empty())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path(), self.position()) {
            (Some(path), _) => write!(f, "{path}: ")?,
            (None, Some(at)) if self.kind() != ErrorKind::Type => write!(f, "line {}: ", at.line)?,
            _ => {}
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(ErrorKind::Type, message.to_string(), None)
    }
}
