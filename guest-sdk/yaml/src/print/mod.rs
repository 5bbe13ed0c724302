//! Prints a document by copying its source and splicing in the edits, in one pass.

mod block;
mod flow;

use std::collections::HashSet;
use std::ops::Range;

use crate::align::longest_run;
use crate::document::Frame;
use crate::lines::{self, next_line, skip_trivia, starts_line};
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
        let place = self.content(id, indent, after);
        self.comment(id, place);
    }

    /// Returns the place of an edited comment that is still to be written.
    fn content(&mut self, id: NodeId, indent: usize, after: After) -> Option<Range<usize>> {
        let (document, raw) = (self.document, self.document.raw(id));
        if !raw.has(flag::DIRTY | flag::REWRITE) {
            return None;
        }
        let rewrites = self.needs_rewriting(id);
        let edits_comment = document.extra(id).is_some_and(|extra| extra.comment.is_some());
        let comment = edits_comment.then(|| document.comment_place(id)).flatten();
        let stays_inline =
            raw.shape == Shape::Inline && self.render.is_inline(id) && !self.has_tag(id);
        if rewrites && !stays_inline && !document.in_flow(id) {
            self.rewrite_lines(id, indent, after);
            return None;
        }
        let (early, late) = match comment {
            // It stands between a tag and a value that are both replaced.
            Some(place) if rewrites && self.has_tag(id) && place.start < raw.start as usize => {
                (None, None)
            }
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
        late
    }

    /// Whether the node had a tag in the source, or has one now.
    fn has_tag(&self, id: NodeId) -> bool {
        self.document.extra(id).is_some_and(|extra| extra.had_tag || extra.tag.is_some())
    }

    fn needs_rewriting(&self, id: NodeId) -> bool {
        let (document, raw) = (self.document, self.document.raw(id));
        let has_brackets =
            raw.shape == Shape::Inline && self.source[raw.start as usize..].starts_with(['[', '{']);
        if raw.has(flag::REWRITE) || (raw.has(flag::IRREGULAR) && !has_brackets) {
            return true;
        }
        let Some(children) = document.edited_children(id) else { return false };
        let originals = document.source_children(id);
        if raw.shape == Shape::BlockCollection || children == originals {
            return children.is_empty() && !originals.is_empty();
        }
        children.iter().all(|id| document.raw(*id).shape == Shape::New)
            && !self.has_inner_comment(id)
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
        self.render.block_scalars = self.document.entry_end(id, indent) == end;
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

    /// The entries that no longer stand in their order in the source, by their first node.
    fn moved(&self, id: NodeId) -> HashSet<NodeId> {
        let heads = self.document.children(id).iter().step_by(self.document.raw(id).stride());
        let heads = heads.filter(|head| self.document.raw(**head).shape != Shape::New);
        if heads.clone().is_sorted() {
            return HashSet::new();
        }
        let ranks: Vec<_> = heads.clone().map(|head| Some(head.0 as usize)).collect();
        heads.zip(longest_run(&ranks)).filter(|(_, stays)| !stays).map(|(head, _)| *head).collect()
    }
}
