//! Writing ResourceLists.

use krmwasm_yaml::Document;

use crate::Finding;

const HEADER: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// Opens the output of a function that keeps the formatting and comments of its input.
pub(crate) const LOSSLESS: &str = "# lossless\n";

/// Writes a ResourceList: first the items, then any other fields.
#[derive(Clone, Debug)]
pub struct ListWriter {
    out: String,
    /// Whether `items:` has yet to get its value.
    awaits_items: bool,
}

impl Default for ListWriter {
    fn default() -> Self {
        Self::with_header(&[HEADER])
    }
}

impl ListWriter {
    /// Starts a list for which [`is_lossless`](crate::ResourceList::is_lossless) will hold.
    pub fn lossless() -> Self {
        Self::with_header(&[LOSSLESS, HEADER])
    }

    /// Starts a plain Kubernetes `List`.
    pub fn plain() -> Self {
        Self::with_header(&["apiVersion: v1\nkind: List\n"])
    }

    fn with_header(header: &[&str]) -> Self {
        Self { out: header.concat() + "items:", awaits_items: true }
    }

    /// The text so far, to which the caller must append at least one item.
    pub fn items(&mut self) -> &mut String {
        if std::mem::take(&mut self.awaits_items) {
            self.out.push('\n');
        }
        &mut self.out
    }

    fn end_items(&mut self) {
        if std::mem::take(&mut self.awaits_items) {
            self.out.push_str(" []\n");
        }
    }

    /// Adds a top-level field.
    pub fn field(&mut self, key: &str, value: &Document) {
        self.end_items();
        self.out.extend([key, ":\n"]);
        value.write_value(&mut self.out);
    }

    /// Adds `results`, if there are any.
    pub fn findings(&mut self, findings: &[Finding]) {
        self.end_items();
        if !findings.is_empty() {
            self.out.push_str("results:\n");
        }
        for finding in findings {
            Document::from_value(&finding.to_value()).write_item(&mut self.out);
        }
    }

    /// The text, or what the caller has left of it.
    pub fn finish(mut self) -> String {
        self.end_items();
        self.out
    }
}
