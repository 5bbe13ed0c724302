//! A text of patches: finding each one's resource, applying it, and naming its lines.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, Stream};
use patch::{Dialect, Fault, Options};

use crate::layer::Layer;
use crate::operation::{Line, Misspelt, Operation};
use crate::ties::Ties;

/// A file or setting that holds patches.
pub struct Text<'a> {
    operation: &'a Operation<'a>,
    name: String,
    documents: Vec<Document>,
}

impl<'a> Text<'a> {
    pub fn of_entry(operation: &'a Operation<'a>, path: &str, patch: &str) -> Result<Self> {
        match (path, patch.trim()) {
            ("", "") => bail!("this entry has no patch; give `path` or `patch`"),
            ("", _) => Self::parse(operation, "patch", patch),
            (path, "") => Self::of_file(operation, path, operation.file(path)?),
            _ => bail!("this entry has both `path` and `patch`; remove one"),
        }
    }

    pub fn of_file(operation: &'a Operation<'a>, path: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::parse(operation, path, &String::from_utf8(bytes)?)
    }

    pub fn parse(operation: &'a Operation<'a>, name: &str, text: &str) -> Result<Self> {
        let mut documents = Stream::parse_with_harmless_repeats(text)
            .map_err(|error| {
                let (number, column) = error.position().map_or((1, 1), |at| (at.line, at.column));
                Error::at(Line { text: name, number, column }, error.message())
            })?
            .documents;
        for document in &mut documents {
            match document.root().is_sequence() {
                true => document.settle_as_kubernetes(),
                false => document.settle_as_kustomize(),
            }
        }
        Ok(Self { operation, name: name.into(), documents })
    }

    pub fn patches(&self) -> impl Iterator<Item = Node<'_>> {
        let all = self.documents.iter().flat_map(patch::patches_in);
        all.filter(|patch| !patch.is_mapping() || patch.entries().len() > 0)
    }

    pub fn fault(&self, fault: Fault) -> Error {
        Error::at(self.line(&fault), &fault.message)
    }

    fn line(&self, fault: &Fault) -> Line<'_> {
        Line { text: &self.name, number: fault.line, column: fault.column }
    }

    /// The one resource that a patch without a `target` names.
    pub fn find(&self, patch: Node<'_>, layer: &mut Layer) -> Result<usize> {
        let fail = |message: &str| Err(self.fault(Fault::at(patch, message)));
        let text = |path: &[&str]| patch.text_at(path).unwrap_or_default();
        let id = [text(&["apiVersion"]), text(&["kind"]), text(&["metadata", "name"])];
        let ([api_version, kind, name], namespace) = (id, text(&["metadata", "namespace"]));
        if patch.is_sequence() {
            return fail("a JSON patch needs a `target`; add one to its entry");
        } else if kind.is_empty() || name.is_empty() {
            return fail(
                "this patch needs a `kind` and a `metadata.name`, or its entry a `target`",
            );
        }
        let label = format!("{api_version} {kind} {name}");
        match layer.find(id, Some(namespace))[..] {
            [only] => Ok(only),
            [] => {
                let (way_out, names) = nearest(id, namespace, layer);
                let line = self.line(&Fault::at(patch, ""));
                let message =
                    format!("this patch has no target: there is no {}{way_out}", label.trim());
                Err(Error::at(Misspelt { line, name, names }, message))
            }
            _ => fail(&format!("several resources are or were {label}; give the entry a `target`")),
        }
    }

    pub fn apply(
        &self,
        patch: Node<'_>,
        options: &Options,
        layer: &mut Layer,
        at: usize,
    ) -> Result<()> {
        if patch::deletes(patch).map_err(|fault| self.fault(fault))? {
            layer.delete(at);
            return Ok(());
        }
        if options.allow_kind_change || options.allow_name_change {
            layer.remember(at);
        }
        let (item, schemas) = (&mut layer.items[at], &layer.schemas);
        let label = item.identity();
        let warnings = item.edit_in_place(|item| {
            let applied = patch::apply(item, patch, options, schemas, Dialect::Kustomize);
            applied.map_err(|fault| self.fault(fault).context(format_args!("cannot patch {label}")))
        })?;
        warnings.into_iter().for_each(|warning| self.operation.warn(self.fault(warning)));
        if let Some((_, defect)) = Resource::defect(item.root()) {
            return Err(
                self.fault(Fault::at(patch, format_args!("after this patch of {label}, {defect}")))
            );
        }
        let ties = &mut layer.facts[at].history.ties;
        if patch.is_sequence() {
            *ties = Ties::default()
        } else {
            ties.spread_patch(patch, item)
        }
        layer.renamed(at);
        Ok(())
    }
}

/// The way out for a patch with no target, and the names that it may have meant.
fn nearest(
    [api_version, kind, name]: [&str; 3],
    namespace: &str,
    layer: &mut Layer,
) -> (String, Vec<String>) {
    let mut of_kind = layer.candidates(None);
    of_kind.retain(|at| layer.items[*at].kind() == kind);
    let namesake = of_kind.iter().find(|at| layer.ids(**at).any(|id| id.name == name));
    let way_out = match namesake.map(|at| &layer.items[*at]) {
        Some(item) if item.api_version() != api_version => {
            format!("; write `apiVersion: {}`", item.api_version())
        }
        Some(item) => {
            let wanted = if namespace.is_empty() { "default" } else { namespace };
            format!(
                " in the namespace {wanted}; write `namespace: {}`",
                item.namespace().unwrap_or("default")
            )
        }
        None => "; correct the patch, or add the resource".into(),
    };
    let names = of_kind.iter().filter(|_| namesake.is_none()).flat_map(|at| layer.ids(*at));
    (way_out, names.map(|id| id.name.into()).collect())
}
