//! Splices entries into and out of a block collection.

use std::ops::Range;

use super::Printer;
use crate::NodeId;
use crate::lines::{self, column, starts_line};
use crate::render::After;
use crate::tree::Shape;

impl Printer<'_> {
    pub(super) fn block_entries(&mut self, id: NodeId) {
        let (document, raw) = (self.document, self.document.raw(id));
        let (indent, moved) = (column(self.source, raw.start as usize), self.moved(id));
        if !moved.is_empty() && self.is_spaced(id, indent) {
            return self.spaced_entries(id, indent);
        }
        let arrives = |entry: &&[NodeId]| {
            document.raw(entry[0]).shape == Shape::New || moved.contains(&entry[0])
        };
        let mut current = document.children(id).chunks_exact(raw.stride()).peekable();
        for original in document.source_children(id).chunks_exact(raw.stride()) {
            let end = || document.entry_end(original[original.len() - 1], indent);
            // Only the first entry can have arrivals before it that are not yet written.
            while let Some(entry) = current.next_if(arrives) {
                let start = self.entry_start(original[0]);
                self.copy_to(start);
                self.whole_entry(entry, indent);
                lines::pad(self.render.out, column(self.source, start));
            }
            if current.next_if_eq(&original).is_some() {
                self.block_entry(original, indent);
            } else {
                self.remove_lines(self.entry_start(original[0])..end());
            }
            while let Some(entry) = current.next_if(arrives) {
                self.copy_to_line_start(end());
                lines::pad(self.render.out, if self.joining { 0 } else { indent });
                self.whole_entry(entry, indent);
            }
        }
    }

    /// Whether one blank line, and nothing else, parts each item of a list from the next.
    fn is_spaced(&self, id: NodeId, indent: usize) -> bool {
        let is_blank_line = |pair: &[NodeId]| {
            let next = lines::line_start(self.source, self.entry_start(pair[1]));
            self.source.get(self.document.entry_end(pair[0], indent)..next)
                == Some(self.render.line_break)
        };
        !self.document.traits.keeps_blank_lines
            && self.document.source_children(id).windows(2).all(is_blank_line)
    }

    fn spaced_entries(&mut self, id: NodeId, indent: usize) {
        let originals = self.document.source_children(id);
        let (Some(&first), Some(&last)) = (originals.first(), originals.last()) else { return };
        self.copy_to(self.entry_start(first));
        for (position, item) in self.document.children(id).chunks(1).enumerate() {
            if position > 0 {
                self.render.new_line(indent);
            }
            self.whole_entry(item, indent);
        }
        self.cursor = self.document.entry_end(last, indent);
    }

    /// An entry that is new or has moved, from its column to the start of the next line.
    fn whole_entry(&mut self, entry: &[NodeId], indent: usize) {
        self.joining = false;
        if self.document.raw(entry[0]).shape == Shape::New {
            self.indent_to(indent);
            return self.render.entry(entry, indent);
        }
        let start = self.entry_start(entry[0]);
        let resumed = std::mem::replace(&mut self.cursor, start);
        self.indent_to(column(self.source, start));
        self.block_entry(entry, indent);
        self.copy_to_line_start(self.document.entry_end(entry[entry.len() - 1], indent));
        if self.document.traits.keeps_blank_lines {
            self.render.kept_until = Some(self.render.out.len());
        }
        self.cursor = resumed;
    }

    /// A line that is begun may have the indentation of a comment that stood left of its entry.
    fn indent_to(&mut self, column: usize) {
        let written = &self.render.out[self.start..];
        if starts_line(written, written.len()) {
            self.render.out.truncate(self.start + lines::line_start(written, written.len()));
            lines::pad(self.render.out, column);
        }
    }

    /// An entry starts with its comments, except that those at the top of a document stay there.
    fn entry_start(&self, id: NodeId) -> usize {
        if self.document.is_first_entry(id) {
            self.document.span(id).lead as usize
        } else {
            self.document.head_start(id)
        }
    }

    fn block_entry(&mut self, entry: &[NodeId], indent: usize) {
        let document = self.document;
        if document.extra(entry[0]).is_some_and(|extra| extra.head_comment.is_some()) {
            self.copy_to(document.head_start(entry[0]));
            self.joining = false;
            self.indent_to(indent);
            self.render.head_comment(entry[0], indent);
            self.cursor = document.span(entry[0]).lead as usize;
        }
        if let [key, value] = *entry {
            self.key(key);
            self.node(value, indent, After::Colon);
        } else {
            self.node(entry[0], indent, After::Dash);
        }
    }

    fn remove_lines(&mut self, range: Range<usize>) {
        self.copy_to(range.start);
        self.cursor = self.cursor.max(range.end);
        let written = &self.render.out[self.start..];
        self.joining = !starts_line(written, written.len());
        if !self.joining {
            self.render.out.truncate(self.start + written.trim_end_matches(' ').len());
            if self.document.traits.keeps_blank_lines {
                self.render.kept_until = Some(self.render.out.len());
            }
        }
    }
}
