use std::borrow::Cow;
use std::fmt;

/// One step into a document.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment<'a> {
    /// A key of a mapping, taken literally: dots need no escaping.
    Key(Cow<'a, str>),
    /// A position in a list, from zero.
    Index(usize),
}

impl<'a> From<&'a str> for Segment<'a> {
    fn from(key: &'a str) -> Self {
        Self::Key(key.into())
    }
}

impl<'a> From<&&'a str> for Segment<'a> {
    fn from(key: &&'a str) -> Self {
        Self::Key((*key).into())
    }
}

impl<'a> From<&'a String> for Segment<'a> {
    fn from(key: &'a String) -> Self {
        Self::Key(key.into())
    }
}

impl From<String> for Segment<'_> {
    fn from(key: String) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for Segment<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a Segment<'_>> for Segment<'a> {
    fn from(segment: &'a Segment<'_>) -> Self {
        match segment {
            Segment::Key(key) => Self::Key(Cow::Borrowed(key)),
            Segment::Index(index) => Self::Index(*index),
        }
    }
}

/// The way from a document's root to a node. Prints as `spec.ports[0].name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Segment<'static>>);

impl Path {
    /// The steps, outermost first.
    pub fn segments(&self) -> &[Segment<'static>] {
        &self.0
    }

    /// Adds a step at the end.
    pub fn push<'a>(&mut self, segment: impl Into<Segment<'a>>) {
        self.0.push(match segment.into() {
            Segment::Key(key) => Segment::Key(key.into_owned().into()),
            Segment::Index(index) => Segment::Index(index),
        });
    }
}

impl<'a, S: Into<Segment<'a>>> FromIterator<S> for Path {
    fn from_iter<I: IntoIterator<Item = S>>(segments: I) -> Self {
        let mut path = Self::default();
        segments.into_iter().for_each(|segment| path.push(segment));
        path
    }
}

impl<'a> IntoIterator for &'a Path {
    type Item = &'a Segment<'static>;
    type IntoIter = std::slice::Iter<'a, Segment<'static>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if i == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
