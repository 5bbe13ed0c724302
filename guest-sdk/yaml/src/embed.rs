//! Moving a document's text into and out of a larger document.

use std::ops::Range;

use crate::document::Frame;
use crate::lines::{column, leading_spaces, skip_trivia, starts_line};
use crate::print::{self, Ending};
use crate::tree::{Shape, Style};
use crate::words::find_any;
use crate::{Document, Node, Stream};

impl Document {
    pub(crate) fn body(&self) -> Range<usize> {
        match &self.frame {
            Frame::File { body } => body.clone(),
            Frame::Item => 0..self.source.len(),
        }
    }

    /// Appends the document as an item of a block list whose dashes are in the first column.
    pub fn write_item(&self, out: &mut String) {
        match self.frame {
            Frame::Item => print::print(self, self.body(), Ending::LineBreak, out),
            Frame::File { .. } => self.write_indented("- ", out),
        }
    }

    /// Appends the document as the value of a top-level key, on the lines after that key.
    pub fn write_value(&self, out: &mut String) {
        match self.frame {
            Frame::Item => self.clone().into_standalone().write_indented("  ", out),
            Frame::File { .. } => self.write_indented("  ", out),
        }
    }

    fn write_indented(&self, first_prefix: &str, out: &mut String) {
        let mut text = String::with_capacity(self.source.len() + 512);
        // JSON may hold what a YAML reader refuses, and directives cannot be nested.
        let has_directive = self.source[skip_trivia(&self.source, 0)..].starts_with('%');
        if self.traits.json || has_directive {
            print::print(&Self::from_node(self.root()), 0..0, Ending::LineBreak, &mut text);
        } else {
            print::print(self, self.body(), Ending::LineBreak, &mut text);
        }
        let mut start = 0;
        while start < text.len() {
            let (is_first, end) = (start == 0, find_any(text.as_bytes(), start, [b'\n']));
            let line = &text[std::mem::replace(&mut start, end + 1)..end];
            let line = line.strip_suffix('\r').unwrap_or(line);
            match (is_first, line) {
                (true, "") => out.push_str(first_prefix.trim_end()),
                (true, _) => out.push_str(first_prefix),
                (_, "") => {}
                _ => out.push_str("  "),
            }
            out.push_str(line);
            out.push('\n');
        }
    }

    /// Turns what [`Document::parse_item`] read into a document fit for a file of its own.
    /// Any other document is returned as it is.
    pub fn into_standalone(self) -> Self {
        match self.frame {
            Frame::File { .. } => self,
            Frame::Item => self.dedented().unwrap_or_else(|| Self::from_node(self.root())),
        }
    }

    /// A list's item as a document of its own, in its own bytes unless it needs others' anchors.
    pub fn excerpt(item: Node<'_>) -> Self {
        Self::cut_out(item).unwrap_or_else(|| Self::from_node(item))
    }

    fn cut_out(Node { document, id }: Node<'_>) -> Option<Self> {
        let (source, lead) = (&*document.source, document.span(id).lead as usize);
        if document.is_edited() || document.in_flow(id) || !starts_line(source, lead) {
            return None;
        }
        let indent = column(source, lead);
        let lines = source[lead..document.entry_end(id, indent)].split_inclusive('\n');
        let text: String = lines.map(|line| &line[leading_spaces(line).min(indent)..]).collect();
        let standalone = Self::parse_item(text.into(), 1).ok()?.into_standalone();
        Some(Self { first_line: document.position_of(lead).line, ..standalone })
    }

    fn dedented(&self) -> Option<Self> {
        let root = self.raw(self.root);
        let indent = match (root.shape, root.style) {
            (Shape::BlockCollection, _) => column(&self.source, root.start as usize),
            (_, Style::Flow) if !self.traits.json => 2,
            _ => return None,
        };
        let item = self.to_string();
        let (before, after) = item.split_at_checked(skip_trivia(&item, 0))?;
        let after = after.strip_prefix('-')?.trim_start_matches(' ');
        let mut text = before.to_owned();
        for line in after.strip_prefix('\n').unwrap_or(after).split_inclusive('\n') {
            text.push_str(&line[leading_spaces(line).min(indent)..]);
        }
        let [document] = Stream::parse(&text).ok()?.documents.try_into().ok()?;
        Some(document)
    }
}
