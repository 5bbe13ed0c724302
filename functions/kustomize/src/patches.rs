//! `patches`, `patchesStrategicMerge` and `patchesJson6902`.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, Stream};
use patch::{Dialect, Fault, Options, Target};

use crate::layer::Layer;
use crate::operation::{Line, Misspelt, Operation};
use crate::ties::Ties;

const KEYS: [&str; 5] = ["path", "patch", "target", "options", "jsonOp"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    path: String,
    #[serde(alias = "jsonOp")]
    patch: String,
    target: Option<Target>,
    options: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    allow_name_change: bool,
    allow_kind_change: bool,
}

/// A file or setting that holds patches.
struct Text<'a> {
    operation: &'a Operation<'a>,
    name: String,
    documents: Vec<Document>,
}

impl<'a> Text<'a> {
    fn of_entry(operation: &'a Operation<'a>, entry: &Entry) -> Result<Self> {
        match (&*entry.path, entry.patch.trim()) {
            ("", "") => bail!("this entry has no patch; give `path` or `patch`"),
            ("", _) => Self::parse(operation, "patch", &entry.patch),
            (path, "") => Self::of_file(operation, path),
            _ => bail!("this entry has both `path` and `patch`; remove one"),
        }
    }

    fn of_file(operation: &'a Operation<'a>, path: &str) -> Result<Self> {
        Self::parse(operation, path, &String::from_utf8(operation.file(path)?)?)
    }

    fn parse(operation: &'a Operation<'a>, name: &str, text: &str) -> Result<Self> {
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

    fn patches(&self) -> impl Iterator<Item = Node<'_>> {
        let all = self.documents.iter().flat_map(patch::patches_in);
        all.filter(|patch| !patch.is_mapping() || patch.entries().len() > 0)
    }

    fn fault(&self, fault: Fault) -> Error {
        Error::at(self.line(&fault), &fault.message)
    }

    fn line(&self, fault: &Fault) -> Line<'_> {
        Line { text: &self.name, number: fault.line, column: fault.column }
    }

    /// The one resource that a patch without a `target` names.
    fn find(&self, patch: Node<'_>, layer: &mut Layer) -> Result<usize> {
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

    fn apply(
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

/// A target also takes a resource by the name and namespace that it started with.
pub fn select(target: &Target, layer: &mut Layer) -> Vec<usize> {
    let mut found = layer.candidates(target.exact_name());
    found.retain(|at| {
        let ids = [layer.first_id(*at), layer.id(*at)];
        target.matches_as(&layer.items[*at], &ids.map(|id| id.name), &ids.map(|id| id.namespace))
    });
    found
}

fn targets(operation: &Operation<'_>, target: &Target, layer: &mut Layer) -> Vec<usize> {
    let found = select(target, layer);
    if found.is_empty() {
        let message = "this `target` matches no resource; correct it, or remove the patch";
        operation.warn(Error::at(operation.spec.field("target"), message));
    }
    found
}

/// Where kustomize picks the resources itself, it reads the patch's labels and annotations as text.
fn with_text_metadata(patch: Node<'_>) -> Document {
    let mut copy = Document::from_node(patch);
    for key in ["labels", "annotations"] {
        let entries = patch.at(["metadata", key]).into_iter().flat_map(Node::entries);
        let texts: Value =
            entries.map(|(key, value)| (key, value.text().unwrap_or_default())).collect();
        if let Some(mut metadata) = copy.root_mut().at(["metadata"]) {
            match texts.as_object().is_some_and(|texts| texts.is_empty()) {
                true => metadata.remove(key),
                false => metadata.set_at([key], texts).unwrap_or(false),
            };
        }
    }
    copy
}

fn apply_selected(
    text: &Text<'_>,
    patch: Node<'_>,
    options: &Options,
    layer: &mut Layer,
    found: &[usize],
) -> Result<()> {
    let is_text = |key: &str| {
        let map = patch.at(["metadata", key]);
        map.is_none_or(|map| {
            map.entries().len() > 0 && map.entries().all(|own| own.1.as_str().is_some())
        })
    };
    // The copy has no lines for a fault to name.
    let copy = (!is_text("labels") || !is_text("annotations")).then(|| with_text_metadata(patch));
    let patch = copy.as_ref().map_or(patch, Document::root);
    found.iter().try_for_each(|at| text.apply(patch, options, layer, *at))
}

pub fn any(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    if operation.spec.node().is_some_and(|entry| !entry.is_mapping()) {
        bail!("an entry of `patches` is a mapping; write `- path: FILE`");
    }
    let entry: Entry = operation.decode_entry(&KEYS)?;
    let text = Text::of_entry(operation, &entry)?;
    let Permissions { allow_name_change, allow_kind_change } = entry.options;
    let options = Options { allow_name_change, allow_kind_change };
    for (index, patch) in text.patches().enumerate() {
        let Some(target) = &entry.target else {
            let at = text.find(patch, layer)?;
            text.apply(patch, &options, layer, at)?;
            continue;
        };
        if index > 0 {
            let message =
                "an entry with a `target` takes one patch; give this one an entry of its own";
            return Err(text.fault(Fault::at(patch, message)));
        }
        let found = targets(operation, target, layer);
        found.iter().filter(|_| patch.is_sequence()).for_each(|at| layer.remember(*at));
        apply_selected(&text, patch, &options, layer, &found)?;
    }
    Ok(())
}

pub fn json(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let entry: Entry = operation.decode_entry(&KEYS)?;
    let Some(target) = entry.target.as_ref().filter(|target| !target.name().is_empty()) else {
        bail!("this entry needs a `target` with a `name`; add one, or move it to `patches`");
    };
    let (text, found) = (Text::of_entry(operation, &entry)?, targets(operation, target, layer));
    for patch in text.patches() {
        if !patch.is_sequence() {
            let message = "a JSON patch is a list of operations; move this entry to `patches`";
            return Err(text.fault(Fault::at(patch, message)));
        }
        apply_selected(&text, patch, &Options::default(), layer, &found)?;
    }
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Strategic {
    paths: Vec<String>,
    patches: String,
}

/// Each path may be a patch instead. The host has read those that are files.
pub fn strategic(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let Strategic { paths, patches } = match operation.is_builtin_config() {
        true => operation.decode()?,
        false => Strategic { paths: vec![operation.decode()?], ..Strategic::default() },
    };
    let read = |path: &String| match operation.file(path) {
        Ok(_) => Text::of_file(operation, path),
        Err(_) => Text::parse(operation, "", path),
    };
    for text in paths.iter().map(read).chain([Text::parse(operation, "patches", &patches)]) {
        let text = text?;
        for patch in text.patches() {
            let found = [text.find(patch, layer)?];
            apply_selected(&text, patch, &Options::default(), layer, &found)?;
        }
    }
    Ok(())
}
