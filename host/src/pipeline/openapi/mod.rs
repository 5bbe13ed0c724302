//! The schemas that a step gets if it asks: those of its items' kinds, and whatever they refer to.

mod crd;
mod file;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use file::SchemaFile;
use krmwasm_yaml::{Document, Value, json};

use super::{Context, Declarer, Package};
use crate::error::{Location, Result};
use crate::package::{Item, paths};

/// A kind's `apiVersion` and `kind`.
type Kind = (String, String);

/// A file of schemas that the caller names. It is read once, when a step first needs it.
pub struct GivenSchemas {
    pub(crate) path: PathBuf,
    file: Mutex<Option<Result<Arc<SchemaFile>>>>,
}

impl From<PathBuf> for GivenSchemas {
    fn from(path: PathBuf) -> Self {
        Self { path, file: Mutex::default() }
    }
}

impl GivenSchemas {
    fn get(&self) -> Result<Arc<SchemaFile>> {
        let place = Location::given(self.path.display());
        let read = || {
            let bytes = std::fs::read(&self.path).map_err(|error| place.error(error))?;
            Ok(SchemaFile::parse(&bytes, &place)?.into())
        };
        self.file.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(read).clone()
    }
}

/// The packages' schema files by path, each read at most once in a run.
#[derive(Default)]
pub struct SchemaFiles(Mutex<HashMap<String, Result<Arc<SchemaFile>>>>);

impl SchemaFiles {
    fn get(
        &self,
        place: &Location,
        read: impl FnOnce() -> Result<Arc<[u8]>>,
    ) -> Result<Arc<SchemaFile>> {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = files.entry(place.file.clone());
        entry.or_insert_with(|| Ok(SchemaFile::parse(&read()?, place)?.into())).clone()
    }
}

/// The value of a ResourceList's `openapi`. `sent` are indexes in `items`.
///
/// `--openapi` wins over the package's file, and that over CRDs, since a file can add merge keys.
pub fn for_step(
    context: &Context<'_>,
    package: &Package,
    items: &[Item],
    sent: &[usize],
) -> Result<Document> {
    let given = context.grants.openapi.iter().rev().map(GivenSchemas::get);
    let mut files = given.collect::<Result<Vec<_>>>()?;
    if let Some((path, declared_at)) = &package.openapi {
        let read = || {
            context
                .sources
                .read(&package.folder, path)
                .map_err(|error| error.or_at(Some(declared_at)))
        };
        files.push(
            context
                .schemas
                .get(&Location::in_package(&paths::join(&package.folder, path)), read)?,
        );
    }
    let text = |item: &Item, key: &str| item.root().text_at([key]).unwrap_or_default().to_owned();
    let sent = sent.iter().map(|at| &items[*at]);
    let kinds: BTreeSet<Kind> =
        sent.map(|item| (text(item, "apiVersion"), text(item, "kind"))).collect();
    let from_crds: HashMap<Kind, (String, Value)> = items
        .iter()
        // kustomize's patches learn nothing from a CRD among the resources.
        .filter(|_| package.declarer != Declarer::Fields)
        .flat_map(|item| crd::definitions(item.root(), |kind| kinds.contains(kind)))
        .collect();

    let (mut definitions, mut pending) = (BTreeMap::new(), Vec::new());
    for kind in &kinds {
        match files.iter().find_map(|file| file.name_of(kind)) {
            Some(name) => pending.push(name.to_owned()),
            None => definitions.extend(from_crds.get(kind).cloned()),
        }
    }
    // The files share one set of names, so a package's schema can refer to a cluster's.
    while let Some(name) = pending.pop() {
        if let Entry::Vacant(entry) = definitions.entry(name) {
            let read =
                |file: &Arc<SchemaFile>| file.definition(entry.key(), &mut pending).transpose();
            if let Some(schema) = files.iter().find_map(read) {
                entry.insert(schema?);
            }
        }
    }
    Ok(Document::from_value(&json!({"definitions": definitions})))
}
