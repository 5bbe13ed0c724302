mod apply;
mod config;
mod directive;
mod fault;
mod json_patch;
mod kustomize;
mod list;
mod merge;
mod rules;
mod target;
#[cfg(test)]
mod tests;
mod unkeyed;

use krmwasm_function_common::references::Moves;
use krmwasm_function_common::schemas;
use krmwasm_function_common::scope::Scopes;
use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, Provenance, Stream};
use krmwasm_sdk::{File, Schemas};

pub use apply::{apply, deletes};
pub use config::Options;
use config::Patch;
pub use fault::Fault;
use fault::Outcome;
pub use rules::Dialect;
use target::Names;
pub use target::Target;

krmwasm_sdk::describe! {
    description: "Applies strategic merge patches and JSON patches",
    usage: include_str!("../usage.md"),
    config_kinds: ["Patch", "PatchTransformer"],
    require_openapi: true,
}

impl Mutator for Patch {
    const KIND: &str = "Patch";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let source = self.path.as_deref().unwrap_or("patch");
        let stream = Stream::parse(&self.text).map_err(|e| Error::new(e).context(source))?;
        let patches: Vec<_> = stream.documents.iter().flat_map(patches_in).collect();
        if patches.is_empty() {
            report.warning((), format_args!("{source} is empty"));
        }
        let candidates = (0..items.len()).filter(|index| self.may_change(&items[*index]));
        let (names, targets) = match &self.target {
            Some(target) => {
                let scopes = Scopes::of(items);
                let targets = candidates.filter(|index| target.matches(&items[*index], &scopes));
                (None, targets.collect())
            }
            None => (Some(Names::of(items, candidates)), Vec::new()),
        };
        let (schemas, mut deleted) = (schemas::with_core(items), vec![false; items.len()]);
        let mut moves = Moves::default();
        for patch in patches {
            let locate = |fault: Fault| Error::new(fault.in_file(source));
            let deletes = deletes(patch).map_err(locate)?;
            let found = match &names {
                Some(names) => Vec::from_iter(names.find(patch, deletes, items).map_err(locate)?),
                None => targets.clone(),
            };
            // What is to be deleted is missing on every run but the first.
            if found.is_empty() && !deletes {
                report.warning((), format_args!("the `target` of {source} matches no resource"));
            }
            let first = found.first().copied();
            for index in found {
                if deletes {
                    deleted[index] = true;
                    continue;
                }
                let item = &mut items[index];
                let patched = self.patched(item, patch, &schemas);
                let patched = patched.map_err(|fault| Error::at(&*item, fault.in_file(source)))?;
                if Some(index) == first && self.piles_up(&patched, patch, &schemas) {
                    let way_out = "guard the step with `when`, or use a strategic merge patch";
                    let message =
                        format_args!("{source} changes this again on every run; {way_out}");
                    report.warning(&*item, message);
                }
                if is_moved(item, &patched) {
                    moves.note(index, item);
                }
                item.edit_in_place(|item| {
                    Ok(item.root_mut().update(patched.root(), Provenance::Edited))
                })?;
            }
        }
        moves.follow(items, &|item| self.may_change(item))?;
        let mut deleted = deleted.into_iter();
        items.retain(|_| deleted.next() == Some(false));
        Ok(())
    }
}

/// A Namespace's contents do not move when a patch renames it, so neither does what names it.
fn is_moved(before: &Resource, after: &Resource) -> bool {
    (before.name(), before.namespace()) != (after.name(), after.namespace())
        && before.kind() == after.kind()
        && !before.is("", "Namespace")
}

/// A `List` stands for its items.
pub fn patches_in(document: &Document) -> Vec<Node<'_>> {
    let root = document.root();
    match root.get("items") {
        Some(items) if root.text_at(["kind"]) == Some("List") => items.items().collect(),
        _ if root.is_null() => Vec::new(),
        _ => vec![root],
    }
}

impl Patch {
    /// A patch file that `.krmignore` does not list is among the items too.
    fn may_change(&self, item: &Resource) -> bool {
        let is_wrapper = File::is_wrapper(item.root());
        !is_wrapper && (self.path.is_none() || item.full_path() != self.path)
    }

    /// Whether a JSON patch would go on to change its own `result`, as one that appends does.
    fn piles_up(&self, result: &Resource, patch: Node<'_>, schemas: &Schemas) -> bool {
        patch.is_sequence()
            && self.patched(result, patch, schemas).is_ok_and(|again| again.root() != result.root())
    }

    fn patched(&self, item: &Resource, patch: Node<'_>, schemas: &Schemas) -> Outcome<Resource> {
        let mut copy = Resource::from(Document::from_node(item.root()));
        apply(&mut copy, patch, &self.options, schemas, Dialect::Kubernetes)?;
        Ok(copy)
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<Patch>()
}
