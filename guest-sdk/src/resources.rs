use std::ops::{Deref, DerefMut};

use krmwasm_yaml::{Document, Node};

use crate::{File, Resource};

/// A step's items, in order. It is a `Vec<Resource>`: push to add, and `retain` to delete.
#[derive(Debug)]
pub struct Resources {
    pub(crate) items: Vec<Resource>,
    /// The ResourceList's other fields.
    pub(crate) envelope: Document,
}

impl Resources {
    pub(crate) fn field(&self, key: &str) -> Option<Node<'_>> {
        self.envelope.root().get(key).filter(|node| !node.is_null())
    }

    /// The resources of one group and kind. The core group is `""`.
    pub fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = &Resource> {
        self.iter().filter(move |item| item.is(group, kind))
    }

    /// Like [`of_kind`](Self::of_kind), for editing.
    pub fn of_kind_mut(&mut self, group: &str, kind: &str) -> impl Iterator<Item = &mut Resource> {
        self.iter_mut().filter(move |item| item.is(group, kind))
    }

    /// The ResourceList's `openapi`, which only a step that requires it has.
    pub fn openapi(&self) -> Option<Node<'_>> {
        self.field("openapi")
    }

    /// Creates or replaces a file that is not a resource. The step's `files` must allow `path`.
    /// To read a file, see [`sandbox::read`](crate::sandbox::read).
    ///
    /// ```
    /// # use krmwasm_sdk::prelude::*;
    /// #[derive(Deserialize)]
    /// struct Banner {}
    ///
    /// impl Mutator for Banner {
    ///     const KIND: &str = "Banner";
    ///
    ///     fn mutate(&self, items: &mut Resources, _: &mut Report) -> Result<()> {
    ///         let stage = sandbox::var("STAGE").unwrap_or_default();
    ///         items.write_file("banner.txt", sandbox::read_to_string("banner.in")? + &stage);
    ///         Ok(())
    ///     }
    /// }
    ///
    /// let test = krmwasm_sdk::test::mutator::<Banner>().plain_file("banner.in", "This is ");
    /// assert_eq!(test.env("STAGE", "prod").run().file("banner.txt"), "This is prod");
    /// ```
    pub fn write_file(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        let wrapper = File { path: path.into(), content: content.into() }.to_resource();
        match self.wrapper_of(path) {
            Some(index) => self[index] = wrapper,
            None => self.push(wrapper),
        }
    }

    /// Deletes a file that the step's `files` matches. Returns whether there was one.
    pub fn delete_file(&mut self, path: &str) -> bool {
        self.wrapper_of(path).map(|index| self.remove(index)).is_some()
    }

    fn wrapper_of(&self, path: &str) -> Option<usize> {
        self.iter().position(|item| File::path_of(item.root()) == Some(path))
    }
}

impl Deref for Resources {
    type Target = Vec<Resource>;

    fn deref(&self) -> &Self::Target {
        &self.items
    }
}

impl DerefMut for Resources {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.items
    }
}
