//! Items from standard input, and items for standard output.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use krmwasm_disk::Snapshot;
use krmwasm_model::tracking::{self, Stamp};
use krmwasm_model::write_back::{Entry, SourceFile};
use krmwasm_model::{Finding, ListWriter, Resource, ResourceList, annotation};
use krmwasm_yaml::{Document, Node, Stream};
use rayon::prelude::*;

use super::{Item, KPTFILE, Sources, Text, paths};
use crate::error::{Location, Result};

/// The form that items came in, in which they can be given back.
pub enum Form {
    ResourceList {
        config: Option<Box<Document>>,
        /// kpt gives each item's package as a folder of the host. This is the folder above them all.
        top: Option<PathBuf>,
    },
    List,
    Documents(Box<Manner>),
}

/// The comment-only documents and line ends of a plain stream.
#[derive(Default)]
pub struct Manner {
    file: SourceFile,
    /// The place that each item had.
    keys: std::collections::HashMap<super::ItemKey, usize>,
}

impl Form {
    /// A ResourceList for items that came in `input`, with `config` or else with their own.
    pub fn resource_list(input: Option<Self>, config: Option<Box<Document>>) -> Self {
        match input {
            Some(Self::ResourceList { config: own, top }) => {
                Self::ResourceList { config: config.or(own), top }
            }
            _ => Self::ResourceList { config, top: None },
        }
    }

    fn top(&self) -> Option<&Path> {
        match self {
            Self::ResourceList { top, .. } => top.as_deref(),
            Self::List | Self::Documents(_) => None,
        }
    }

    /// A ResourceList's `functionConfig`.
    pub fn config(&self) -> Option<&Document> {
        match self {
            Self::ResourceList { config, .. } => config.as_deref(),
            Self::List | Self::Documents(_) => None,
        }
    }
}

pub fn standard_input() -> Location {
    Location::given("stdin")
}

/// Reads a ResourceList, a List or plain YAML. `snapshot` is the package that goes with it.
pub fn read(bytes: &[u8], snapshot: Option<Arc<Snapshot>>) -> Result<(Sources, Vec<Item>, Form)> {
    let place = standard_input();
    let (documents, mut form) = read_documents(bytes, &place)?;
    let mut sources = Sources { snapshot, is_stream: true, ..Sources::default() };
    if let Form::Documents(manner) = &form {
        sources.warn(&manner.file, &place);
    }
    let stamps: Vec<Stamp<'_>> =
        documents.iter().map(|document| Stamp::read(document.root()).detached()).collect();
    if let Form::ResourceList { top, .. } = &mut form {
        *top = common_folder(stamps.iter().filter_map(|stamp| stamp.package.as_deref()));
    }
    let package_of = |stamp: &Stamp| {
        let below = Path::new(stamp.package.as_deref()?).strip_prefix(form.top()?).ok()?;
        Some(below.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"))
    };
    let path_of = |stamp: &Stamp| {
        let path = stamp.paths.iter().flatten().next()?;
        Some(paths::join(&package_of(stamp).unwrap_or_default(), path))
    };
    let kptfiles = stamps.iter().filter_map(path_of).filter(|path| paths::split(path).1 == KPTFILE);
    sources.packages.extend(kptfiles.map(|path| paths::split(&path).0.to_owned()));
    sources.packages.extend(stamps.iter().filter_map(package_of).chain([String::new()]));

    let item = |(mut document, stamp): (Document, Stamp<'static>)| {
        let index = stamp.indexes.iter().flatten().next().and_then(|index| index.parse().ok());
        let origin = path_of(&stamp).map(|path| sources.origin(path, index));
        let caller = (stamp != Stamp::default()).then(|| {
            // Whatever else is internal belongs to the caller, and stays.
            tracking::remove_where(&mut document, None, Stamp::has_key);
            Box::new(stamp)
        });
        let mut item = Item::new(document.into_standalone(), origin);
        item.caller = caller;
        item
    };
    let items: Vec<Item> =
        documents.into_par_iter().zip(stamps).with_min_len(16).map(item).collect();
    if let Form::Documents(manner) = &mut form {
        manner.keys = items.iter().map(|item| item.key).zip(0..).collect();
    }
    Ok((sources, items, form))
}

fn common_folder<'a>(folders: impl Iterator<Item = &'a str>) -> Option<PathBuf> {
    let above_both = |a: &'a Path, b: &'a Path| {
        a.ancestors().find(|folder| b.starts_with(folder)).unwrap_or(Path::new(""))
    };
    folders.map(Path::new).reduce(above_both).map(Path::to_owned)
}

fn without_host_path(config: Node<'_>) -> Box<Document> {
    let mut config = Document::from_node(config);
    tracking::remove_where(&mut config, None, |key| key == annotation::PACKAGE_PATH);
    config.into()
}

fn read_documents(bytes: &[u8], place: &Location) -> Result<(Vec<Document>, Form)> {
    let text = Text::within_limits(bytes, place)?;
    // The command before this one in a pipe has probably failed.
    if text.content.trim_start_matches('\u{feff}').trim().is_empty() {
        return Err(place.error(
            "the input is empty; check the command that makes it, or send a List with `items: []`",
        ));
    }
    let cut = ResourceList::cut(&text.content).filter(ResourceList::is_list);
    if let Some(read) = cut.and_then(|list| read_list(&list, place).ok()) {
        return Ok(read);
    }
    let stream = text.documents().map_err(|error| place.yaml_error(&error))?;
    let mut full = stream.documents.iter().filter(|document| !document.is_empty());
    if let (Some(only), None) = (full.next(), full.next())
        && matches!(only.root().text_at(["kind"]), Some("ResourceList" | "List"))
    {
        let list = ResourceList::whole(only.clone()).map_err(|error| place.yaml_error(&error))?;
        return read_list(&list, place);
    }
    let (file, documents) = text.resources(stream, place)?;
    Ok((documents, Form::Documents(Box::new(Manner { file, ..Manner::default() }))))
}

fn read_list(list: &ResourceList<'_>, place: &Location) -> Result<(Vec<Document>, Form)> {
    super::limits::check_resources(list.item_count())?;
    let whole = |number: usize| {
        let document = list.item(number).map_err(|error| place.yaml_error(&error))?;
        match Resource::defect(document.root()) {
            Some((node, defect)) => {
                Err(place.of(node).error(defect).context(format_args!("items[{number}]")))
            }
            None => Ok(document),
        }
    };
    let documents: Vec<_> =
        (0..list.item_count()).into_par_iter().with_min_len(16).map(whole).collect();
    let config = list.field("functionConfig").map(without_host_path);
    let form = if list.kind() == Some("List") {
        Form::List
    } else {
        Form::ResourceList { config, top: None }
    };
    Ok((documents.into_iter().collect::<Result<_>>()?, form))
}

/// The items in `form`. Only a ResourceList has room for `findings`.
pub fn write(items: &[Item], form: &Form, findings: &[Finding]) -> Result<Vec<u8>> {
    let (mut writer, findings) = match form {
        Form::ResourceList { .. } => (ListWriter::default(), findings),
        Form::List => (ListWriter::plain(), &[][..]),
        Form::Documents(manner) => {
            let entry = |item: &Item| {
                let former = manner.keys.get(&item.key).copied();
                let document = Cow::Owned(with_callers_stamp(item, form)?);
                Ok(Entry { index: former.or(Some(0)), former, document })
            };
            return Ok(manner.file.print(items.iter().map(entry).collect::<Result<_>>()?).into());
        }
    };
    write_items(&mut writer, items, |item, out| {
        with_callers_stamp(item, form).map(|one| one.write_item(out))
    })?;
    form.config().into_iter().for_each(|config| writer.field("functionConfig", config));
    writer.findings(findings);
    Ok(writer.finish().into())
}

/// Writes many items in parallel. Returns where each starts in the list, and where the last ends.
pub fn write_items<T: Sync>(
    list: &mut ListWriter,
    items: &[T],
    write: impl Fn(&T, &mut String) -> Result<()> + Sync,
) -> Result<Vec<usize>> {
    let write_batch = |batch: &[T]| {
        let mut text = String::with_capacity(batch.len() << 10);
        let ends = batch.iter().map(|item| write(item, &mut text).map(|()| text.len()));
        Ok((ends.collect::<Result<Vec<_>>>()?, text))
    };
    let mut bounds = Vec::with_capacity(items.len() + 1);
    // A round at a time, so that the text is never held twice.
    for round in items.chunks(1024) {
        for batch in round.par_chunks(32).map(write_batch).collect::<Vec<Result<_>>>() {
            let ((ends, text), out) = (batch?, list.items());
            if bounds.is_empty() {
                bounds.push(out.len());
                out.reserve(items.len() * (text.len() / ends.len()).min(4096) + 4096);
            }
            bounds.extend(ends.iter().map(|end| out.len() + end));
            out.push_str(&text);
        }
    }
    Ok(bounds)
}

/// An item that came with a stamp gets it back. A ResourceList stamps the others too.
fn with_callers_stamp(item: &Item, form: &Form) -> Result<Document> {
    let mut stamp = item.caller.as_deref().cloned().unwrap_or_default();
    let is_stamped = item.caller.is_some() || matches!(form, Form::ResourceList { .. });
    if let Some(origin) = item.origin.as_ref().filter(|_| is_stamped) {
        let path = if form.top().is_some() { origin.path() } else { &origin.file };
        let Stamp { paths, indexes, .. } = Stamp::at(path, origin.index);
        stamp = Stamp { paths, indexes, ..stamp };
        // kpt itself puts an item that names no package into the one that it is rendering.
        if let Some(top) = form.top().filter(|_| stamp.package.is_some() || path != origin.file) {
            let folder: PathBuf = top.iter().chain(Path::new(origin.package())).collect();
            stamp.package = Some(folder.to_string_lossy().into_owned().into());
        }
    }
    Ok(stamp.apply(item.document.clone_for_editing())?)
}

/// Drops every host's bookkeeping, for items that are about to leave as plain YAML.
pub fn strip(items: &mut [Item]) {
    for item in items {
        tracking::remove_where(&mut item.document, None, annotation::is_internal);
    }
}

/// The stripped items as one YAML stream. JSON has escapes that YAML readers refuse.
pub fn unwrap(items: &[Item]) -> Vec<u8> {
    let documents = items.iter().map(|item| match item.document.is_json() {
        true => Cow::Owned(Document::from_node(item.root())),
        false => Cow::Borrowed(&item.document),
    });
    let documents: Vec<_> = documents.collect();
    let text = Stream::default().print_with(documents.iter().map(|document| &**document));
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text }.into()
}
