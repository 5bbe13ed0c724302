//! Catalogs (KEP 2906): a config's group, version and kind pick its function.

use std::path::Path;

use krmwasm_yaml::{Document, Node};

use super::Step;
use super::annotated::Runtime;
use crate::error::{Error, Location, Result};
use crate::package::Text;
use crate::resolve::FunctionRef;

#[derive(Clone)]
struct Entry {
    api_version: String,
    kind: String,
    require_openapi: bool,
    /// Read only when a config asks, so that entries for other hosts do no harm.
    runtime: Document,
    place: Option<Location>,
}

/// The entries of any number of catalogs. The first match wins.
#[derive(Clone, Default)]
pub struct Catalog(Vec<Entry>);

impl Catalog {
    pub(crate) fn is_catalog(resource: Node<'_>) -> bool {
        matches!(
            resource.text_at(["kind"]),
            Some("KRMFunctionCatalog" | "Catalog" | "KRMFunctionDefinition")
        ) && resource
            .text_at(["apiVersion"])
            .is_some_and(|version| version.starts_with("config.kubernetes.io/"))
    }

    /// Adds the catalogs in a file that the user named.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let place = Location::given(path.display());
        let bytes = std::fs::read(path).map_err(|error| place.error(error))?;
        let documents = Text::parse(&bytes, &place)?.documents;
        let mut catalogs =
            documents.iter().map(Document::root).filter(|root| Self::is_catalog(*root)).peekable();
        if catalogs.peek().is_none() {
            return Err(
                place.error("this holds no config.kubernetes.io/v1alpha1 KRMFunctionCatalog")
            );
        }
        catalogs.try_for_each(|catalog| self.add(catalog, &|node| Some(place.of(node))))
    }

    pub(crate) fn add(
        &mut self,
        catalog: Node<'_>,
        place: &dyn Fn(Node<'_>) -> Option<Location>,
    ) -> Result<()> {
        let spec = catalog.get("spec").unwrap_or(catalog);
        let single =
            Some(spec).filter(|_| catalog.text_at(["kind"]) == Some("KRMFunctionDefinition"));
        let incomplete = |node, needs: &str| {
            Error::new(format_args!("a catalog entry needs {needs}")).or_at(place(node).as_ref())
        };
        let listed = spec.get("krmFunctions").filter(|list| list.is_sequence() || list.is_null());
        if listed.or(single).is_none() {
            let error = Error::new("a catalog needs a list `spec.krmFunctions`");
            return Err(error.or_at(place(spec).as_ref()));
        }
        for function in listed.into_iter().flat_map(Node::items).chain(single) {
            let kind = function
                .text_at(["names", "kind"])
                .ok_or_else(|| incomplete(function, "`names.kind`"))?;
            let versions = function.get("versions").unwrap_or(function);
            if !versions.is_sequence() {
                return Err(incomplete(versions, "a list `versions`"));
            }
            for version in versions.items() {
                let name = version
                    .text_at(["name"])
                    .ok_or_else(|| incomplete(version, "a `name` for each version"))?;
                let runtime = version
                    .get("runtime")
                    .ok_or_else(|| incomplete(version, "a `runtime` for each version"))?;
                let group = function.text_at(["group"]).filter(|group| !group.is_empty());
                let asks = |node: Node<'_>| {
                    node.get("requireOpenAPI").is_some_and(|asks| asks.decode_loosely() == Ok(true))
                };
                let mut copy = Document::from_node(runtime);
                copy.root_mut().remove("requireOpenAPI");
                self.0.push(Entry {
                    api_version: group
                        .map_or_else(|| name.into(), |group| format!("{group}/{name}")),
                    kind: kind.into(),
                    require_openapi: [function, version, runtime].into_iter().any(asks),
                    runtime: copy,
                    place: place(runtime),
                });
            }
        }
        Ok(())
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The step, with no config yet, for a config in `package`.
    pub fn step_for(&self, config: Node<'_>, package: &str) -> Option<Result<Step>> {
        let (api_version, kind) = (config.text_at(["apiVersion"])?, config.text_at(["kind"])?);
        let entry =
            self.0.iter().find(|entry| entry.kind == kind && entry.api_version == api_version)?;
        Some(entry.step(package).map_err(|error| error.or_at(entry.place.as_ref())))
    }

    /// The function of every entry that can run here.
    pub fn functions(&self) -> impl Iterator<Item = FunctionRef> {
        self.0.iter().filter_map(|entry| Some(entry.step("").ok()?.function))
    }
}

impl Entry {
    fn step(&self, package: &str) -> Result<Step> {
        let runtime = Runtime::read(self.runtime.root());
        let runtime =
            runtime.map_err(|error| error.context("the catalog's `runtime` is invalid"))?;
        let mut step = runtime.into_step(package)?;
        step.require_openapi |= self.require_openapi;
        step.declared_at.clone_from(&self.place);
        if let Some(place) = self.place.as_ref().filter(|place| place.given) {
            step.function = step.function.beside(Path::new(&place.file));
        }
        Ok(step)
    }
}
