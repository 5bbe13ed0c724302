//! Splices entries into and out of a flow collection.
//!
//! An entry owns the comments above it and the one that ends its line. Other comments, and blank
//! lines, stay before the entry that they were before.

use super::Printer;
use crate::NodeId;
use crate::lines::{column, line_start, skip_trivia, starts_line};
use crate::render::After;
use crate::tree::{Shape, flag};

/// A collection that is being laid out.
struct Flow<'a> {
    originals: Vec<&'a [NodeId]>,
    /// Where its brackets are.
    open: usize,
    close: usize,
    /// Whether an entry with no manner of its own gets a line.
    spread: bool,
    /// It was on one line, and now gives each entry a line, to make room for a comment.
    is_opened: bool,
    /// What such a line starts with.
    margin: String,
    /// The indentation that its entries' own entries start from.
    indent: usize,
    /// How many of the gaps before entries have had their lines written.
    gaps_written: usize,
    /// The output ends in a comment or a blank line.
    needs_break: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn flow_entries(&mut self, id: NodeId, outer_indent: usize) {
        let (document, mut flow) = (self.document, self.flow(id, outer_indent));
        let entries = document.children(id).chunks_exact(document.raw(id).stride());
        if self.keeps_layout(id) {
            for entry in entries {
                entry[..entry.len() - 1].iter().for_each(|key| self.key(*key));
                self.node(entry[entry.len() - 1], flow.indent, After::Colon);
            }
            return;
        }
        self.copy_to(flow.open + 1);
        let opening = &self.source[flow.open + 1..self.gap_start(&flow, 0)];
        if opening.contains('#') {
            self.render.out.push_str(opening);
            flow.needs_break = true;
        }
        let after_last = flow.originals.last().map(|last| skip_trivia(self.source, self.end(last)));
        let ends_with_comma = after_last.is_some_and(|at| self.source[at..].starts_with(','));
        let (moved, count) = (self.moved(id), entries.len());
        for (position, entry) in entries.enumerate() {
            let former = flow.originals.binary_search_by_key(&entry[0], |own| own[0]).ok();
            if let Some(former) = former.filter(|_| !moved.contains(&entry[0])) {
                self.loose_lines(&mut flow, former);
            }
            self.lead_in(&flow, entry, position, former);
            self.flow_entry(&mut flow, entry, position + 1 < count || ends_with_comma);
        }
        self.closing(&mut flow, outer_indent);
    }

    fn flow(&self, id: NodeId, outer_indent: usize) -> Flow<'a> {
        let (document, raw) = (self.document, self.document.raw(id));
        let originals: Vec<_> = document.source_children(id).chunks_exact(raw.stride()).collect();
        let last = originals.last().map(|last| self.lead(last));
        let own_line = last.filter(|lead| starts_line(self.source, *lead));
        let has_comment = |child: &NodeId| {
            !document.comment(*child).is_empty() || !document.head_comment(*child).is_empty()
        };
        let is_opened = document.children(id).iter().any(has_comment)
            && !self.source[raw.start as usize..raw.end as usize].contains('\n');
        Flow {
            is_opened,
            open: raw.start as usize,
            close: raw.end as usize - 1,
            spread: own_line.is_some() || last.is_none(),
            margin: match own_line {
                Some(lead) => self.source[line_start(self.source, lead)..lead].into(),
                None => " ".repeat(outer_indent + 2),
            },
            indent: own_line.map_or(outer_indent, |lead| column(self.source, lead)),
            originals,
            gaps_written: 0,
            needs_break: false,
        }
    }

    /// Whether it has the same entries as in the source, and room there for their comments.
    fn keeps_layout(&self, id: NodeId) -> bool {
        let (document, children) = (self.document, self.document.children(id));
        let fits = |child: &NodeId| {
            document.extra(*child).is_none_or(|extra| {
                extra.head_comment.is_none()
                    && (extra.comment.is_none() || document.comment_place(*child).is_some())
            })
        };
        children == document.source_children(id)
            && !children.iter().any(|child| self.fills_a_void(*child))
            && children.iter().all(fits)
    }

    /// A value that had no text may have no `:` before it either.
    fn fills_a_void(&self, id: NodeId) -> bool {
        let raw = self.document.raw(id);
        raw.shape == Shape::Empty && raw.has(flag::DIRTY)
    }

    /// Whether the source has a comment between a flow collection's entries or beside its brackets.
    pub(super) fn has_inner_comment(&self, id: NodeId) -> bool {
        let (document, raw) = (self.document, self.document.raw(id));
        let spans = document.source_children(id).iter().map(|child| document.span(*child));
        let tail = spans.clone().next_back().map_or(raw.start, |last| last.end)..raw.end;
        let mut gaps = spans.map(|span| span.gap..span.start).chain([tail]);
        gaps.any(|gap| self.source[gap.start as usize..gap.end as usize].contains('#'))
    }

    fn lead(&self, entry: &[NodeId]) -> usize {
        self.document.span(entry[0]).lead as usize
    }

    fn end(&self, entry: &[NodeId]) -> usize {
        self.document.raw(entry[entry.len() - 1]).end as usize
    }

    /// Where the gap before the original entry at `index` starts, past any comment on that line.
    fn gap_start(&self, flow: &Flow<'_>, index: usize) -> usize {
        let start = index.checked_sub(1).map_or(flow.open + 1, |at| self.end(flow.originals[at]));
        self.document.tail_after(start).map_or(start, |tail| tail.end)
    }

    /// Writes the whole lines of every gap up to that before the original entry at `index`.
    fn loose_lines(&mut self, flow: &mut Flow<'_>, index: usize) {
        for gap in std::mem::replace(&mut flow.gaps_written, index + 1)..=index {
            let next = flow.originals.get(gap);
            let end = next.map_or(flow.close, |next| self.document.head_start(next[0]));
            let text = self.source.get(self.gap_start(flow, gap)..end).unwrap_or_default();
            let whole = text.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
            for line in whole.filter(|line| line.trim() != ",") {
                let line = line.trim_end_matches(['\r', '\n']);
                let commas = usize::from(line.trim_start().starts_with(','));
                self.render.out.extend([self.render.line_break, &line.replacen(',', " ", commas)]);
                flow.needs_break = true;
            }
        }
    }

    /// What comes between a comma or bracket and the entry in `position`, which was in `former`.
    fn lead_in(
        &mut self,
        flow: &Flow<'_>,
        entry: &[NodeId],
        position: usize,
        former: Option<usize>,
    ) {
        let (document, source) = (self.document, self.source);
        // The first place has its own manner, whichever entry is in it.
        let model = if position == 0 { Some(0) } else { former.filter(|former| *former > 0) };
        let before = model
            .and_then(|model| flow.originals.get(model))
            .map(|model| &source[document.span(model[0]).gap as usize..self.lead(model)]);
        let comment = document.head_comment(entry[0]);
        let breaks = flow.is_opened || before.map_or(flow.spread, |before| before.contains('\n'));
        if !breaks && !flow.needs_break && comment.is_empty() {
            return match before {
                Some(before) => self.render.out.push_str(blanks_that_end(before)),
                None => self.render.space(),
            };
        }
        self.render.out.push_str(self.render.line_break);
        let edits_comment = document.extra(entry[0]).is_some_and(|own| own.head_comment.is_some());
        if former.is_some() && !edits_comment && starts_line(source, self.lead(entry)) {
            let start = line_start(source, document.head_start(entry[0]));
            return self.render.out.push_str(&source[start..self.lead(entry)]);
        }
        for line in comment.lines() {
            self.render.out.extend([&flow.margin, line, self.render.line_break]);
        }
        self.render.out.push_str(&flow.margin);
    }

    fn flow_entry(&mut self, flow: &mut Flow<'_>, entry: &[NodeId], with_comma: bool) {
        let (document, value, end) = (self.document, entry[entry.len() - 1], self.end(entry));
        let mut place = None;
        if document.raw(entry[0]).shape == Shape::New || self.fills_a_void(value) {
            self.render.flow_entry(entry, flow.indent, flow.spread);
        } else {
            self.cursor = self.lead(entry);
            entry[..entry.len() - 1].iter().for_each(|key| self.key(*key));
            let edited = self.content(value, flow.indent, After::Colon);
            self.comment(value, edited.filter(|place| place.start < end));
            self.copy_to(end);
            // `{a:}` would read as the key `a:`.
            if self.render.out.ends_with(':') {
                self.render.out.push(' ');
            }
            place = document.comment_place(value);
        }
        self.render.out.push_str(if with_comma { "," } else { "" });
        let is_written = place.as_ref().is_some_and(|place| place.start < end);
        let comment = if is_written { "" } else { document.comment(value) };
        flow.needs_break = !comment.is_empty();
        if flow.needs_break {
            let old = place.and_then(|place| self.source[place].split_once('#'));
            let blanks = old.map(|(blanks, _)| blanks).filter(|blanks| !blanks.is_empty());
            self.render.out.extend([blanks.unwrap_or(" "), comment]);
        }
    }

    fn closing(&mut self, flow: &mut Flow<'_>, outer_indent: usize) {
        let count = flow.originals.len();
        self.loose_lines(flow, count);
        let before = &self.source[self.gap_start(flow, count)..flow.close];
        if before.contains('\n') {
            self.render.out.extend([self.render.line_break, blanks_that_end(before)]);
        } else if flow.needs_break || flow.is_opened {
            self.render.new_line(outer_indent);
        } else {
            self.render.out.push_str(blanks_that_end(before));
        }
        self.cursor = flow.close;
    }
}

fn blanks_that_end(text: &str) -> &str {
    &text[text.trim_end_matches([' ', '\t']).len()..]
}
