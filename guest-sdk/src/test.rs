//! Native unit tests, through the code with which the host sends items and writes them back.
//!
//! See the example at the top of the crate.
// A test reports a fault by panicking.
#![allow(clippy::panic)]

use std::collections::BTreeMap;
use std::fmt::Display;

use krmwasm_model::write_back::{Item, Leftovers, Origin, Places, Reconciler, SourceFile};
use krmwasm_model::{ListWriter, ResourceList};
use krmwasm_yaml::{Document, Map, Stream, json};

use crate::function::{self, Body};
use crate::sandbox::{SIMULATED, Simulated};
use crate::{File, Finding, Mutator, Validator};

/// Starts a test of a mutator.
pub fn mutator<M: Mutator>() -> Test {
    Test::new(function::mutate::<M>)
}

/// Starts a test of a validator.
pub fn validator<V: Validator>() -> Test {
    Test::new(function::validate::<V>)
}

/// A package and a config for a function to run on.
#[derive(Clone)]
#[must_use]
pub struct Test {
    body: Body,
    resource_files: Vec<String>,
    writable_files: Vec<String>,
    fields: Vec<(&'static str, Document)>,
    sandbox: Simulated,
}

/// What a function made of a [`Test`].
#[derive(Debug)]
pub struct Run {
    failed: bool,
    findings: Vec<Finding>,
    files: BTreeMap<String, Vec<u8>>,
}

fn must<T>(what: &str, result: Result<T, impl Display>) -> T {
    result.unwrap_or_else(|error| panic!("{what}: {error}"))
}

impl Test {
    fn new(body: Body) -> Self {
        let sandbox = Simulated { args: vec!["function".into()], ..Simulated::default() };
        Self {
            body,
            resource_files: Vec::new(),
            writable_files: Vec::new(),
            fields: Vec::new(),
            sandbox,
        }
    }

    /// Adds a file of resources.
    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.resource_files.push(path.into());
        self.plain_file(path, text)
    }

    /// Adds a file that the function can only read.
    pub fn plain_file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.sandbox.files.insert(path.into(), content.into());
        self
    }

    /// Adds a file that the step's `files` matches, so that the function can change or delete it.
    pub fn writable_file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.writable_files.push(path.into());
        self.plain_file(path, content)
    }

    /// Gives the config as YAML.
    pub fn config(mut self, text: &str) -> Self {
        self.fields.push(("functionConfig", must("the config", Document::parse(text))));
        self
    }

    /// Gives the config as a step's `configMap` does.
    pub fn data<'a>(mut self, data: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let data: Map<_, _> =
            data.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let config = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "function-input"}, "data": data});
        self.fields.push(("functionConfig", Document::from_value(&config)));
        self
    }

    /// Gives the ResourceList's `openapi` as YAML.
    pub fn openapi(mut self, text: &str) -> Self {
        self.fields.push(("openapi", must("the schemas", Document::parse(text))));
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, key: &str, value: &str) -> Self {
        self.sandbox.environment.push((key.into(), value.into()));
        self
    }

    /// Adds an argument.
    pub fn arg(mut self, arg: &str) -> Self {
        self.sandbox.args.push(arg.into());
        self
    }

    /// Runs a built-in as this image tag, such as `v0.1.4`.
    pub fn version(mut self, tag: &str) -> Self {
        self.sandbox.args[0] = format!("function:{tag}");
        self
    }

    /// Runs the function, and checks that running it on its own output changes nothing.
    ///
    /// # Panics
    /// If the second run changes a file, or the test's own YAML does not parse.
    pub fn run(self) -> Run {
        let (first, next) = self.apply();
        if !first.failed {
            let second = next.apply().0;
            for path in first.files.keys().chain(second.files.keys()) {
                let [before, after] =
                    [&first, &second].map(|run| run.bytes(path).map(String::from_utf8_lossy));
                assert_eq!(
                    before, after,
                    "a second run changed {path}; use `run_once` if it should"
                );
            }
        }
        first
    }

    /// Runs a function that is not meant to be idempotent.
    pub fn run_once(self) -> Run {
        self.apply().0
    }

    /// Returns the outcome, and the test that would follow it.
    fn apply(&self) -> (Run, Self) {
        let (sources, mut items) = self.load();
        let mut writer = ListWriter::default();
        for (id, item) in items.iter_mut().enumerate() {
            item.id = id;
            must("an item", item.write("", writer.items()));
        }
        for path in &self.writable_files {
            let file = File { path: path.clone(), content: self.sandbox.files[path].clone() };
            file.to_resource().document().write_item(writer.items());
        }
        self.fields.iter().for_each(|(key, value)| writer.field(key, value));

        let mut output = Vec::new();
        SIMULATED.set(Some(self.sandbox.clone()));
        let answer = function::answer(writer.finish().as_bytes(), self.body, &mut output);
        SIMULATED.set(None);
        let failed = must("the function's input", answer).1.has_errors();

        let outcome =
            ResourceList::read(must("the output", std::str::from_utf8(&output)), |list| {
                let next =
                    if failed { self.clone() } else { self.after(&list, &sources, items.clone())? };
                let (findings, files) = (list.findings(failed), next.sandbox.files.clone());
                crate::Result::<_>::Ok((Run { failed, findings, files }, next))
            });
        must("the function's output", outcome)
    }

    fn load(&self) -> (BTreeMap<&str, SourceFile>, Vec<Item>) {
        let (mut sources, mut items) = (BTreeMap::new(), Vec::new());
        for path in &self.resource_files {
            let text = String::from_utf8_lossy(&self.sandbox.files[path]);
            let read = SourceFile::new(must(path, Stream::parse(&text)), &text, false);
            let (source, documents) = must(path, read.map_err(|(_, defect)| defect));
            let origins = (0..).map(|index| Origin::new(path.clone(), Some(index), &OnePackage));
            items.extend(documents.into_iter().zip(origins).map(|(one, at)| Item::loaded(one, at)));
            sources.insert(path.as_str(), source);
        }
        (sources, items)
    }

    /// This test, with the files that the function's output makes of its own.
    fn after(
        &self,
        list: &ResourceList<'_>,
        sources: &BTreeMap<&str, SourceFile>,
        mut items: Vec<Item>,
    ) -> crate::Result<Self> {
        let places = &OnePackage;
        let reconciler = Reconciler {
            step: 0,
            package: "",
            scope: "",
            may_reorder: true,
            is_verbatim: false,
            places,
            list,
        };
        let (sent, mut next_id): (Vec<_>, _) = ((0..items.len()).collect(), items.len());
        let returned = reconciler.take_all(&mut items, &sent)?;
        let written = reconciler.finish(&mut items, &sent, returned, &mut next_id)?.files;

        let mut next = self.clone();
        for path in next.resource_files.drain(..).chain(next.writable_files.drain(..)) {
            next.sandbox.files.remove(&path);
        }
        let leftovers = Leftovers::of(&items, |file| sources.get(file));
        for (path, items) in Item::by_file(&items) {
            let text = sources
                .get(path)
                .unwrap_or(&SourceFile::default())
                .with_items(path, items, &leftovers)?;
            next.resource_files.push(path.into());
            next = next
                .plain_file(path, text.map_or_else(|| self.sandbox.files[path].clone(), Vec::from));
        }
        Ok(written
            .into_iter()
            .fold(next, |next, file| next.writable_file(&file.path, file.content)))
    }
}

/// A test's package, which has no subpackages.
struct OnePackage;

impl Places for OnePackage {
    fn is_package(&self, folder: &str) -> bool {
        folder.is_empty()
    }

    fn destination(&self, _: &str, path: &str) -> crate::Result<String> {
        crate::sandbox::inside(path)
    }

    fn needs_files(&self) -> bool {
        true
    }
}

impl Run {
    /// Whether the step failed.
    pub fn failed(&self) -> bool {
        self.failed
    }

    /// Each finding as `error pod.yaml Pod/web spec.image: message`.
    pub fn findings(&self) -> Vec<String> {
        self.findings.iter().map(Finding::to_string).collect()
    }

    /// The findings in full.
    pub fn results(&self) -> &[Finding] {
        &self.findings
    }

    /// The package's files afterwards, sorted.
    pub fn paths(&self) -> Vec<&str> {
        self.files.keys().map(String::as_str).collect()
    }

    /// A file's content afterwards, if it exists.
    pub fn bytes(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(Vec::as_slice)
    }

    /// A file's text afterwards.
    ///
    /// # Panics
    /// If the step failed, or left no such text file.
    pub fn file(&self, path: &str) -> &str {
        assert!(!self.failed, "the step failed: {:#?}", self.findings());
        let bytes =
            self.bytes(path).unwrap_or_else(|| panic!("no {path} among {:?}", self.paths()));
        must(path, std::str::from_utf8(bytes))
    }
}
