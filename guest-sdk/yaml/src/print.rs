//! Prints a document by copying its source and splicing in the edits, in one pass.

use std::ops::Range;

use crate::document::Frame;
use crate::lines::{self, column, leading_spaces, next_line, skip_trivia, starts_line};
use crate::render::{After, Renderer};
use crate::tree::{Shape, flag};
use crate::{Document, Kind, NodeId, parse};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    AsInSource,
    /// For text that more text will follow.
    LineBreak,
}

/// Appends the part of the document that `range` covers in its source, which includes the root.
pub(crate) fn print(document: &Document, range: Range<usize>, ending: Ending, out: &mut String) {
    let (root, start) = (document.root, out.len());
    let render = Renderer::new(document, out);
    let mut printer = Printer {
        document,
        source: &document.source,
        render,
        start,
        cursor: range.start,
        joining: false,
    };
    if document.raw(root).shape == Shape::New {
        return printer.render.root(root);
    }
    printer.node(root, 0, After::Dash);
    match ending {
        Ending::AsInSource => printer.copy_to(range.end),
        Ending::LineBreak => printer.copy_to_line_start(range.end),
    }
}

struct Printer<'a> {
    document: &'a Document,
    source: &'a str,
    render: Renderer<'a>,
    /// Where this document starts in the output.
    start: usize,
    /// How far the source has been copied or skipped.
    cursor: usize,
    /// The entry after a dash was removed, and the next one takes its place on that line.
    joining: bool,
}

impl Printer<'_> {
    fn copy_to(&mut self, end: usize) {
        let mut text = self.source.get(self.cursor..end).unwrap_or_default();
        self.cursor = self.cursor.max(end);
        if self.joining {
            text = text.trim_start_matches([' ', '\t', '\r', '\n']);
            self.joining = text.is_empty();
        }
        // Blank lines would become part of a `|+` scalar that they came to follow.
        if self.render.kept_until == Some(self.render.out.len()) {
            let blank = text.len() - text.trim_start_matches([' ', '\t', '\r', '\n']).len();
            text = &text[lines::line_start(text, blank)..];
        }
        self.render.out.push_str(text);
    }

    /// Copies to `end`, which starts a line or ends the source, and leaves a fresh line.
    fn copy_to_line_start(&mut self, end: usize) {
        let header = self.document.traits.unterminated.map(|at| at as usize);
        let header = header.filter(|at| end == self.source.len() && *at >= self.cursor);
        if let Some(header) = header {
            self.copy_to(header);
            self.cursor = parse::header_end(self.source, header);
            let unchomped = self.source[header..self.cursor].replace(['+', '-'], "");
            self.render.out.extend([&unchomped, "-"]);
        }
        self.copy_to(end);
        let written = &self.render.out[self.start..];
        if !self.joining && !written.is_empty() && !written.ends_with('\n') {
            // Blanks on the last line could otherwise join a block scalar.
            if header.is_none() && starts_line(written, written.len()) {
                self.render.out.truncate(self.start + written.trim_end_matches([' ', '\t']).len());
            } else {
                self.render.out.push_str(self.render.line_break);
            }
        }
    }

    /// `indent` is that of the entry that holds the node.
    fn node(&mut self, id: NodeId, indent: usize, after: After) {
        let (document, raw) = (self.document, self.document.raw(id));
        if !raw.has(flag::DIRTY | flag::REWRITE) {
            return;
        }
        let rewrites = self.needs_rewriting(id);
        let edits_comment = document.extra(id).is_some_and(|extra| extra.comment.is_some());
        let comment = edits_comment.then(|| document.comment_place(id)).flatten();
        let stays_inline =
            raw.shape == Shape::Inline && self.render.is_inline(id) && !self.has_tag(id);
        if rewrites && !stays_inline && !document.in_flow(id) {
            return self.rewrite_lines(id, indent, after);
        }
        let (early, late) = match comment {
            Some(place)
                if place.start < raw.end as usize && (raw.kind != Kind::Scalar || rewrites) =>
            {
                (Some(place), None)
            }
            place => (None, place),
        };
        self.comment(id, early);
        match raw.shape {
            _ if rewrites => self.rewrite_inline(id, indent),
            Shape::BlockCollection => self.block_entries(id),
            Shape::Inline if raw.kind != Kind::Scalar => self.flow_entries(id, indent),
            _ => {}
        }
        self.comment(id, late);
    }

    /// Whether the node had a tag in the source, or has one now.
    fn has_tag(&self, id: NodeId) -> bool {
        self.document.extra(id).is_some_and(|extra| extra.had_tag || extra.tag.is_some())
    }

    fn needs_rewriting(&self, id: NodeId) -> bool {
        let (document, raw) = (self.document, self.document.raw(id));
        if raw.has(flag::REWRITE | flag::IRREGULAR) {
            return true;
        }
        let Some(children) = document.edited_children(id) else { return false };
        let originals = document.source_children(id);
        if raw.shape == Shape::BlockCollection || children == originals {
            return children.is_empty() && !originals.is_empty();
        }
        let is_new = |id: &NodeId| document.raw(*id).shape == Shape::New;
        let commented = |id: &NodeId| {
            document
                .extra(*id)
                .is_some_and(|extra| extra.comment.is_some() || extra.head_comment.is_some())
        };
        let gaps = originals.iter().map(|id| document.span(*id)).map(|span| span.gap..span.start);
        let tail = originals.last().map(|id| document.raw(*id).end..raw.end);
        let has_comment =
            |gap: Range<u32>| self.source[gap.start as usize..gap.end as usize].contains('#');
        children.iter().all(is_new)
            || children.iter().any(commented)
            || gaps.chain(tail).any(has_comment)
    }

    fn comment(&mut self, id: NodeId, place: Option<Range<usize>>) {
        let Some(place) = place else { return };
        let (old, new) = (&self.source[place.clone()], self.document.comment(id));
        self.copy_to(place.start);
        if !new.is_empty() {
            self.render.out.extend([old.split_once('#').map_or(" ", |(blanks, _)| blanks), new]);
        }
        self.cursor = place.end;
    }

    /// Replaces just the node's own text.
    fn rewrite_inline(&mut self, id: NodeId, indent: usize) {
        let (document, raw) = (self.document, self.document.raw(id));
        let start = raw.start as usize;
        if self.has_tag(id) {
            self.copy_to(skip_trivia(self.source, document.span(id).slot as usize));
            self.render.properties(id, "", " ");
        } else {
            self.copy_to(start);
            // A bracket needs no space after an anchor or colon, but what replaces it may.
            let is_adjacent = self.source[..start].ends_with(|c| !" \t\n[{,".contains(c));
            if is_adjacent && self.source[start..].starts_with(['[', '{']) && !document.traits.json
            {
                self.render.out.push(' ');
            }
        }
        let first = document.source_children(id).first();
        let spread = match first.filter(|first| document.raw(**first).shape != Shape::New) {
            Some(first) => starts_line(self.source, document.span(*first).lead as usize),
            None => self.render.is_pretty_json(),
        };
        self.render.inline(id, indent, document.in_flow(id), spread);
        self.cursor = raw.end as usize;
    }

    /// Replaces everything from the node's `:` or `-` to the end of its last line.
    fn rewrite_lines(&mut self, id: NodeId, indent: usize, after: After) {
        let span = self.document.span(id);
        let end = next_line(self.source, span.end as usize);
        self.render.block_scalars = self.entry_end(id, indent) == end;
        if id == self.document.root && matches!(self.document.frame, Frame::File { .. }) {
            // A first key that is still there brings the comments above it along.
            let first =
                self.document.children(id).first().filter(|id| self.document.is_first_entry(**id));
            let start = first.map_or(usize::MAX, |first| self.document.head_start(*first));
            self.copy_to_line_start(start.min(span.lead as usize));
            self.render.root(id);
        } else {
            self.copy_to(span.slot as usize);
            self.render.value(id, indent, after);
        }
        self.render.block_scalars = true;
        self.cursor = self.cursor.max(end.min(self.document.body().end));
    }

    /// The start of the line after a value and after the deeper comments that trail it.
    fn entry_end(&self, value: NodeId, indent: usize) -> usize {
        let mut end = next_line(self.source, self.document.raw(value).end as usize);
        let mut at = end;
        while at < self.source.len() {
            let line = lines::rest_of_line(self.source, at);
            let (content, deeper) =
                (line.trim_start(), leading_spaces(line) > indent || line.starts_with('\t'));
            at = next_line(self.source, at);
            if deeper && (content.is_empty() || content.starts_with('#')) {
                end = at;
            } else if !content.is_empty() {
                break;
            }
        }
        end
    }

    fn block_entries(&mut self, id: NodeId) {
        let (document, raw) = (self.document, self.document.raw(id));
        let indent = column(self.source, raw.start as usize);
        let is_new = |entry: &&[NodeId]| document.raw(entry[0]).shape == Shape::New;
        let mut current = document.children(id).chunks_exact(raw.stride()).peekable();
        for original in document.source_children(id).chunks_exact(raw.stride()) {
            let value = original[original.len() - 1];
            // Only the first entry can have new ones before it that are not yet written.
            while let Some(entry) = current.next_if(is_new) {
                self.copy_to(self.entry_start(original[0]));
                self.render.entry(entry, indent);
                lines::pad(self.render.out, indent);
            }
            if current.next_if_eq(&original).is_some() {
                self.block_entry(original, indent);
            } else {
                self.remove_lines(self.entry_start(original[0])..self.entry_end(value, indent));
            }
            while let Some(entry) = current.next_if(is_new) {
                self.copy_to_line_start(self.entry_end(value, indent));
                lines::pad(self.render.out, if self.joining { 0 } else { indent });
                self.joining = false;
                self.render.entry(entry, indent);
            }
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
            let written = &self.render.out[self.start..];
            // The old comment may have stood further left than its entry.
            if starts_line(written, written.len()) && document.head_comment(entry[0]).is_empty() {
                self.render.out.truncate(self.start + lines::line_start(written, written.len()));
                lines::pad(self.render.out, indent);
            }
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

    /// Only a key that was an alias is ever replaced.
    fn key(&mut self, id: NodeId) {
        let raw = self.document.raw(id);
        if raw.has(flag::REWRITE) {
            self.copy_to(raw.start as usize);
            self.joining = false;
            self.render.inline(id, 0, true, false);
            self.cursor = raw.end as usize;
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

    /// For a collection with no comments between its entries, or with the same entries as before.
    fn flow_entries(&mut self, id: NodeId, outer_indent: usize) {
        let (document, raw) = (self.document, self.document.raw(id));
        let originals: Vec<_> = document.source_children(id).chunks_exact(raw.stride()).collect();
        let lead = |entry: &[NodeId]| document.span(entry[0]).lead as usize;
        let end = |entry: &[NodeId]| document.raw(entry[entry.len() - 1]).end as usize;
        let Some(&last) = originals.last() else { return };
        let spread = starts_line(self.source, lead(last));
        let indent = if spread { column(self.source, lead(last)) } else { outer_indent };
        let separate = |render: &mut Renderer<'_>| {
            render.out.push(',');
            if spread { render.new_line(indent) } else { render.space() }
        };
        let is_new = |entry: &&[NodeId]| document.raw(entry[0]).shape == Shape::New;
        let mut current = document.children(id).chunks_exact(raw.stride()).peekable();
        let last_kept = current.clone().rfind(|entry| !is_new(entry));
        for (i, &original) in originals.iter().enumerate() {
            while let Some(entry) = current.next_if(is_new) {
                self.copy_to(lead(original));
                self.render.flow_entry(entry, indent, spread);
                separate(&mut self.render);
            }
            if current.next_if_eq(&original).is_none() {
                self.copy_to(lead(original));
                self.cursor = originals.get(i + 1).map_or(end(original), |next| lead(next));
                continue;
            }
            if let [key, _] = *original {
                self.key(key);
            }
            self.node(original[original.len() - 1], indent, After::Colon);
            if Some(original) == last_kept {
                self.copy_to(end(original));
                for entry in current {
                    separate(&mut self.render);
                    self.render.flow_entry(entry, indent, spread);
                }
                self.cursor = self.cursor.max(end(last));
                return;
            }
        }
    }
}
