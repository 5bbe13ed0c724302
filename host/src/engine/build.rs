//! A run whose outcome is what would be applied: a kustomization's resources, or a package's.

use std::path::Path;
use std::sync::Arc;

use krmwasm_disk::{Access, Snapshot};
use krmwasm_model::Resource;

use super::{BuildOptions, Input, Job, Output, Request, Work};
use crate::error::{Category, Error, Location, Result, bail};
use crate::kustomize::{self, Builder, Plan, Tree};
use crate::package::{Item, KPTFILE, Sources, Text, paths, stream};
use crate::pipeline::{Context, Runtime, SchemaFiles};
use crate::report::Report;
use crate::resolve::Resolver;
use crate::secrets::Known;

/// The groups of what drives a pipeline. No cluster serves them.
const TOOL_GROUPS: [&str; 5] =
    ["config.kubernetes.io", "fn.kpt.dev", "kpt.dev", "krmwasm.dev", "kustomize.config.k8s.io"];

impl Job<'_> {
    pub(super) fn build(&self, options: BuildOptions, report: &mut Report) -> Result<()> {
        report.is_build = true;
        let tree = self.tree(options, &report.root)?;
        let Some(plan) = Plan::read(&tree)? else { return self.build_package(&tree, report) };
        let mut outcome = self.build_layers(&tree, &plan, self.is_traced, report);
        // Tracing is slow, and a build always goes the same way, so it waits for a finding to place.
        let findings = || report.steps.iter().flat_map(|step| &step.findings);
        if findings().any(|placed| placed.seen.is_some()) {
            if !self.is_traced {
                report.warnings.clear();
                outcome = self.build_layers(&tree, &plan, true, report);
            }
            let lines = std::cell::RefCell::default();
            kustomize::locate_findings(report, &|place| {
                line_at(&tree, place, &mut lines.borrow_mut())
            });
        }
        report.stdout = outcome.and_then(|()| kustomize::print(&report.items))?;
        Ok(())
    }

    fn tree(&self, options: BuildOptions, named: &Path) -> Result<Tree> {
        let (snapshot, start) = match &self.request.input {
            Input::Folder(folder) => {
                let around = Tree::around(folder).map_err(|error| {
                    error.context(format_args!("cannot read {}", folder.display()))
                });
                let (top, start) = around?;
                (self.open(&top, Access::Read)?, start)
            }
            Input::Files(files) => (Snapshot::in_memory(files.clone())?.into(), String::new()),
            Input::Stream { .. } => {
                return Err(
                    Error::new("a stream cannot be built; give a folder").of(Category::Usage)
                );
            }
        };
        Ok(Tree { snapshot, start, named: named.into(), options })
    }

    fn build_layers(
        &self,
        tree: &Tree,
        plan: &Plan,
        is_traced: bool,
        report: &mut Report,
    ) -> Result<()> {
        let mut sources = Sources::unloaded(Some(tree.snapshot.clone()));
        sources.is_stream = true;
        let Request { grants, observer, stop, .. } = self.request;
        let context = Context {
            grants,
            sources: &sources,
            resolver: &Resolver::for_tree(
                self.library,
                tree.snapshot.clone(),
                &tree.start,
                stop.clone(),
            ),
            schemas: &SchemaFiles::default(),
            secrets: &Known::default(),
            observer: *observer,
            is_traced,
            delivers_failures: false,
        };
        let render = |folder: &str| Job { is_traced, ..*self }.render(tree, folder);
        Builder::new(tree, plan, &context, &render)?.build(report)
    }

    fn build_package(&self, tree: &Tree, report: &mut Report) -> Result<()> {
        if tree.has(&tree.start, "Chart.yaml") && !tree.has(&tree.start, KPTFILE) {
            bail!("this is a Helm chart, which krmwasm does not render; use `helm template`");
        } else if !tree.has(&tree.start, KPTFILE) {
            let folder =
                Path::new(".").join(&tree.named).components().collect::<std::path::PathBuf>();
            bail!(
                "{} has no kustomization.yaml or Kptfile; name a folder that has one",
                folder.display()
            );
        }
        *report =
            Report { root: report.root.clone(), is_build: true, ..self.render(tree, &tree.start) };
        report.stdout =
            if report.has_failed() { Vec::new() } else { stream::unwrap(&report.items) };
        Ok(())
    }

    /// Runs the pipeline of the package in `folder`, and keeps the items that a cluster accepts.
    fn render(&self, tree: &Tree, folder: &str) -> Report {
        let input = match &self.request.input {
            Input::Files(files) => {
                let within = |(path, bytes): (&String, &Arc<[u8]>)| {
                    Some((paths::relative(path, folder)?.into(), bytes.clone()))
                };
                Input::Files(files.iter().filter_map(within).collect())
            }
            _ => Input::Folder(tree.snapshot.root().join(folder)),
        };
        let request =
            Request { input, work: Work::Pipeline, output: Output::Unwrap, ..self.request.clone() };
        let mut report = Job { request: &request, ..*self }.run(|_| Ok(()));
        report.items.retain(is_for_a_cluster);
        report
    }
}

fn is_for_a_cluster(item: &Item) -> bool {
    let (root, version) = (item.root(), item.root().text_at(["apiVersion"]));
    // Only a Kustomization may lack an apiVersion.
    version
        .and_then(|own| own.split('/').next())
        .is_some_and(|group| group != "builtin" && !TOOL_GROUPS.contains(&group))
        && !Resource::marks_local_config(root)
        && Runtime::annotation(root).is_none()
}

type Lines = std::collections::HashMap<String, Vec<String>>;

fn line_at(tree: &Tree, place: &Location, files: &mut Lines) -> Option<String> {
    let lines = files.entry(place.file.clone()).or_insert_with(|| {
        let bytes = tree.snapshot.read(&paths::join(&tree.start, &place.file)).unwrap_or_default();
        let text = Text::decode(&bytes).map(|text| text.content).unwrap_or_default();
        text.trim_start_matches('\u{feff}').lines().map(String::from).collect()
    });
    lines
        .get(place.position?.line - 1)
        .filter(|line| line.len() <= crate::report::LONGEST_LINE)
        .cloned()
}
