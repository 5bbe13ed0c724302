use std::fmt;

use krmwasm_disk as disk;
use krmwasm_model::write_back::Item;
use krmwasm_registry as registry;
use krmwasm_sandbox::{Limit, LoadError};
use krmwasm_yaml::{Node, Position};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause with its way out, and the place where it is. The text is not yet escaped for any output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Whose fault it is.
    pub category: Category,
    /// The cause and the way out.
    pub message: String,
    /// The file and line to look at.
    pub location: Option<Location>,
    /// Further faults that were found with it, as in other files.
    pub others: Vec<Error>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// The request asks for what cannot be done, or lacks a grant.
    Usage,
    /// A file or stream is wrong, or cannot be read or written.
    Input,
    /// A function cannot run, failed, or returned what cannot be used.
    Function,
    /// A limit on size, memory or time was met, or the run was cancelled.
    Limit,
    /// A registry could not be used, or did not have the function.
    Network,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Relative to the root package, unless it is `given`.
    pub file: String,
    /// The file was named on the command line, or is standard input.
    pub given: bool,
    /// The line and column, if they are known.
    pub position: Option<Position>,
}

impl Location {
    pub(crate) fn in_package(file: &str) -> Self {
        Self { file: file.into(), given: false, position: None }
    }

    pub(crate) fn given(file: impl fmt::Display) -> Self {
        Self { file: file.to_string(), given: true, position: None }
    }

    /// The place of one of an item's nodes in the file that it was loaded from.
    pub(crate) fn in_source(item: &Item, node: Node<'_>) -> Option<Self> {
        item.source.as_ref().map(|source| Self::in_package(&source.file).of(node))
    }

    /// The place of `node` in this file.
    pub(crate) fn of(&self, node: Node<'_>) -> Self {
        Self { position: node.position(), ..self.clone() }
    }

    pub(crate) fn error(&self, message: impl fmt::Display) -> Error {
        Error { location: Some(self.clone()), ..Error::new(message) }
    }

    /// An error from reading this file.
    pub(crate) fn yaml_error(&self, error: &krmwasm_yaml::Error) -> Error {
        let place = Self { position: error.position().or(self.position), ..self.clone() };
        let hint = crate::suggest::for_unknown_field(error.message());
        let path = error.path().map(|path| format!("{path}: ")).unwrap_or_default();
        place
            .error(format_args!("{path}{}{hint}", error.message()))
            .of(Error::from(error.clone()).category)
    }
}

impl Error {
    /// An error of the category [`Category::Input`], with no place.
    pub fn new(message: impl fmt::Display) -> Self {
        let message = without_found_value(message.to_string());
        Self { category: Category::Input, message, location: None, others: Vec::new() }
    }

    /// Fails with all of `errors`, if there are any.
    pub(crate) fn unless_none(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut errors = errors.into_iter();
        errors.next().map_or(Ok(()), |first| Err(Self { others: errors.collect(), ..first }))
    }

    /// It, and then its `others`.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.others)
    }

    pub(crate) fn of(self, category: Category) -> Self {
        Self { category, ..self }
    }

    pub(crate) fn unless_limit(self, category: Category) -> Self {
        if self.category == Category::Limit { self } else { self.of(category) }
    }

    /// Puts `context` and a colon before the message.
    pub(crate) fn context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    pub(crate) fn hint(self, hint: impl fmt::Display) -> Self {
        Self { message: format!("{}; {hint}", self.message), ..self }
    }

    /// Gives the error a place if it has none.
    pub(crate) fn or_at(self, location: Option<&Location>) -> Self {
        Self { location: self.location.or_else(|| location.cloned()), ..self }
    }
}

/// serde quotes what it found, as in `invalid type: string "x", expected a list`. That may be a
/// secret, and the error's place shows it anyway.
fn without_found_value(message: String) -> String {
    let start = ["invalid type: ", "invalid value: "].iter().find_map(|words| message.find(words));
    let value = || {
        let (start, end) = (start?, message.rfind(", expected ")?);
        let quote = start + message.get(start..end)?.find(['"', '`'])?;
        Some(format!("{}{}", message[..quote].trim_end(), &message[end..]))
    };
    value().unwrap_or(message)
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.message)
    }
}

/// Lets `?` take an error of each type, in the category of the first pattern that it fits.
macro_rules! categorise {
    ($($source:ty $(, $field:ident())? => { $($pattern:pat => $category:ident),* })*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                let category = match &error$(.$field())? {
                    $($pattern => Category::$category,)*
                };
                Self::new(error).of(category)
            }
        }
    )*};
}

categorise! {
    std::io::Error => { _ => Input }
    notify::Error => { _ => Input }
    serde_json::Error => { _ => Input }
    krmwasm_model::Error => { _ => Input }
    krmwasm_yaml::Error, kind() => { krmwasm_yaml::ErrorKind::Limit => Limit, _ => Input }
    disk::Error => {
        disk::Error::TooLarge { .. } | disk::Error::TooManyNames => Limit,
        disk::Error::Exists { .. } => Usage,
        _ => Input
    }
    LoadError => { LoadError::OverLimit(_) | LoadError::CompilerBusy(_) => Limit, _ => Function }
    registry::Error, kind() => {
        registry::ErrorKind::Invalid => Input,
        registry::ErrorKind::TooLarge => Limit,
        registry::ErrorKind::NotAFunction => Function,
        _ => Network
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::new(format_args!("the run {limit}")).of(Category::Limit)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.position.map_or(Ok(()), |at| write!(f, ":{}:{}", at.line, at.column))
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::error::Error::new(format_args!($($message)+)))
    };
}
pub(crate) use bail;
