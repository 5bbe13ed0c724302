//! Which steps each package has.

use std::collections::{HashMap, HashSet};

use krmwasm_disk::Snapshot;
use krmwasm_yaml::{Document, Node};

use super::annotated::Runtime;
use super::kptfile::Kptfile;
use super::{Catalog, ConfigSource, Step};
use crate::error::{Error, Location, Result};
use crate::package::{Item, KPTFILE, Sources, Text, paths, stream};
use crate::resolve::FunctionRef;

/// What a package's steps are declared by.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Declarer {
    /// Or by the caller or a resource. Their changes may go back into files.
    #[default]
    Kptfile,
    /// A kustomization's lists of functions.
    Kustomization,
    /// A kustomization's other fields, which the built-in `kustomize` applies.
    Fields,
}

#[derive(Default)]
pub struct Package {
    pub declarer: Declarer,
    pub folder: String,
    pub steps: Vec<Step>,
    /// The schema file that it names, and where it does.
    pub openapi: Option<(String, Location)>,
    pub catalog: Catalog,
    /// Sorted by folder.
    pub children: Vec<Package>,
}

#[derive(Default)]
pub struct Plan {
    pub root: Package,
    pub parents_first: bool,
    pub saves_on_failure: bool,
    pub has_kptfile: bool,
}

impl Plan {
    /// The names of the files that make a folder a package for input from a stream.
    pub fn package_markers() -> impl Iterator<Item = &'static str> {
        crate::kustomize::FILE_NAMES.into_iter().chain([KPTFILE])
    }

    /// The pipelines of the Kptfiles in `folders`.
    pub fn of_folders(snapshot: &Snapshot, folders: &[String]) -> Result<Self> {
        let read = |folder: &String| {
            let place = Location::in_package(&paths::join(folder, KPTFILE));
            let document = Text::parse_one(&snapshot.read(&place.file)?, &place)?;
            Ok((folder.clone(), Kptfile::read(document.root(), folder, &place)?))
        };
        let read: Vec<Result<_>> = folders.iter().map(read).collect();
        Error::unless_none(read.iter().filter_map(|own| own.as_ref().err().cloned()))?;
        Ok(Self::of_kptfiles(read.into_iter().flatten().collect()))
    }

    fn of_kptfiles(mut kptfiles: Vec<(String, Kptfile)>) -> Self {
        kptfiles.sort_by(|a, b| a.0.cmp(&b.0));
        let folders: HashSet<String> = kptfiles.iter().map(|entry| entry.0.clone()).collect();
        let (mut plan, mut children) = (Self::default(), HashMap::<String, Vec<Package>>::new());
        // Backwards, so that each package is whole before its parent takes it.
        for (folder, kptfile) in kptfiles.into_iter().rev() {
            let own_children = children.remove(&folder).into_iter().flatten().rev().collect();
            let package = Package {
                folder,
                steps: kptfile.steps,
                openapi: kptfile.openapi,
                children: own_children,
                ..Package::default()
            };
            if package.folder.is_empty() {
                plan = Self {
                    root: package,
                    parents_first: kptfile.parents_first,
                    saves_on_failure: kptfile.saves_on_failure,
                    has_kptfile: true,
                };
            } else {
                let parent =
                    paths::ancestors(&package.folder).find(|folder| folders.contains(*folder));
                children.entry(parent.unwrap_or_default().to_owned()).or_default().push(package);
            }
        }
        plan
    }

    /// One step over everything. The folder's Kptfile or kustomization gives it only schemas.
    pub fn of_step(step: Step, snapshot: Option<&Snapshot>) -> Self {
        let openapi = snapshot.and_then(declared_openapi);
        Self {
            root: Package { steps: vec![step], openapi, ..Package::default() },
            ..Self::default()
        }
    }

    /// The plan for a stream: its `functionConfig`'s function, or else the Kptfiles among its
    /// items, or else the Kptfile of the folder that goes with it.
    pub fn of_stream(
        sources: &Sources,
        items: &[Item],
        config: Option<&Document>,
        catalog: &Catalog,
    ) -> Result<Self> {
        let snapshot = sources.snapshot.as_deref();
        if let Some(config) = config {
            let mut catalog = catalog.clone();
            add_catalogs(&mut catalog, items)?;
            let runtime =
                Runtime::annotation(config.root()).map(Runtime::of_annotation).transpose()?;
            let inline =
                runtime.filter(|runtime| !runtime.is_native()).map(|runtime| runtime.into_step(""));
            if let Some(step) = inline.or_else(|| catalog.step_for(config.root(), "")) {
                return Ok(Self::of_step(
                    Step { config: ConfigSource::Inline(config.clone().into()), ..step? },
                    snapshot,
                ));
            }
        }
        let is_kptfile =
            |item: &&Item| item.origin.as_ref().is_some_and(|origin| origin.path() == KPTFILE);
        let read = |item: &Item| {
            Ok((
                item.package().to_owned(),
                Kptfile::read(item.root(), item.package(), &stream::standard_input())?,
            ))
        };
        let mut plan =
            Self::of_kptfiles(items.iter().filter(is_kptfile).map(read).collect::<Result<_>>()?);
        if let Some(snapshot) =
            snapshot.filter(|snapshot| !plan.has_kptfile && snapshot.kind(KPTFILE).is_ok())
        {
            plan = Self::of_folders(snapshot, &[String::new()])?;
        }
        plan.root.openapi = plan.root.openapi.or_else(|| snapshot.and_then(declared_openapi));
        Ok(plan)
    }

    /// Adds what the resources themselves declare: catalogs, and without a Kptfile, annotations.
    pub fn add_declarations(&mut self, items: &[Item], given: &Catalog) -> Result<()> {
        let mut catalogs: HashMap<&str, Vec<&Item>> = HashMap::new();
        for item in items.iter().filter(|item| Catalog::is_catalog(item.root())) {
            catalogs.entry(item.package()).or_default().push(item);
        }
        let mut pending = vec![&mut self.root];
        while let Some(package) = pending.pop() {
            package.catalog.extend(given);
            add_catalogs(
                &mut package.catalog,
                catalogs.remove(&*package.folder).into_iter().flatten(),
            )?;
            pending.extend(&mut package.children);
        }
        if self.has_kptfile {
            return Ok(());
        }
        for (item, annotation) in
            items.iter().filter_map(|item| Some((item, Runtime::annotation(item.root())?)))
        {
            let declared_at = Location::in_source(item, annotation);
            let step = Runtime::of_annotation(annotation).and_then(|runtime| runtime.into_step(""));
            let step = step.map_err(|error| error.or_at(declared_at.as_ref()))?;
            self.root.steps.push(Step {
                config: ConfigSource::Item(item.key),
                scope: scope_of(item),
                declared_at,
                ..step
            });
        }
        if self.root.steps.is_empty() && self.root.catalog.is_empty() {
            return Err(Error::new("there is no Kptfile here, and no resource names a function")
                .hint("add a Kptfile, run one function with --image or --exec, or find packages below with --recursive"));
        }
        Ok(())
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        let mut pending = vec![&self.root];
        std::iter::from_fn(move || {
            let package = pending.pop()?;
            pending.extend(package.children.iter().rev());
            Some(package)
        })
    }

    /// Each listed step's function, with its package.
    pub fn functions(&self) -> Vec<(&str, &FunctionRef)> {
        self.packages()
            .flat_map(|package| &package.steps)
            .map(|step| (&*step.package, &step.function))
            .collect()
    }

    /// The schema files, which are not looked into for resources.
    pub fn schema_files(&self, snapshot: &Snapshot) -> HashSet<String> {
        let path =
            |package: &Package| Some(paths::join(&package.folder, &package.openapi.as_ref()?.0));
        self.packages().filter_map(|package| snapshot.resolve(&path(package)?).ok()).collect()
    }
}

/// As in kustomize: the config's folder, or the one above if that is named `functions`.
fn scope_of(config: &Item) -> String {
    let folder = config.origin.as_ref().map_or("", |origin| paths::split(&origin.file).0);
    match paths::split(folder) {
        (above, "functions") => above.into(),
        _ => folder.into(),
    }
}

fn add_catalogs<'a>(
    catalog: &mut Catalog,
    items: impl IntoIterator<Item = &'a Item>,
) -> Result<()> {
    let mut catalogs = items.into_iter().filter(|item| Catalog::is_catalog(item.root()));
    catalogs.try_for_each(|item| {
        catalog.add(item.root(), &|node: Node<'_>| Location::in_source(item, node))
    })
}

/// The `openapi.path` of the folder's kustomization or Kptfile. Their faults are reported where
/// they are loaded.
fn declared_openapi(snapshot: &Snapshot) -> Option<(String, Location)> {
    Plan::package_markers().find_map(|name| {
        let place = Location::in_package(name);
        let document = Text::parse_one(&snapshot.read(name).ok()?, &place).ok()?;
        let path = document.root().at(["openapi", "path"])?;
        Some((path.text()?.to_owned(), place.of(path)))
    })
}
