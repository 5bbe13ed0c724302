//! The files that a run passes over: those in a `.krmignore`, and a Helm chart's.

use std::collections::{HashMap, HashSet};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use krmwasm_disk::Snapshot;

use super::Text;
use super::paths::{ancestors, join, relative};
use crate::error::{Location, Result};

pub(super) const IGNORE_FILE: &str = ".krmignore";
pub(super) const CHART_FILE: &str = "Chart.yaml";
/// All that is surely the chart's, in a folder that is a package too.
const CHART_FOLDERS: [&str; 3] = ["templates", "charts", "crds"];

#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// Each package's folder, with its `.krmignore` if it has one.
    packages: HashMap<String, Option<Gitignore>>,
    charts: HashSet<String>,
}

impl IgnoreRules {
    pub(super) fn add_package(
        &mut self,
        snapshot: &Snapshot,
        folder: &str,
        has_rules: bool,
    ) -> Result<()> {
        let rules = has_rules.then(|| read_rules(snapshot, folder)).transpose()?;
        self.packages.insert(folder.into(), rules);
        Ok(())
    }

    /// Call for a folder that has a `Chart.yaml`, which may be a resource by that name.
    pub(super) fn add_chart(&mut self, snapshot: &Snapshot, folder: &str) {
        let place = Location::in_package(&join(folder, CHART_FILE));
        let chart =
            snapshot.read(&place.file).ok().and_then(|bytes| Text::parse_one(&bytes, &place).ok());
        if chart.is_some_and(|chart| {
            chart.root().get("name").is_some() && chart.root().get("kind").is_none()
        }) {
            self.charts.insert(folder.into());
        }
    }

    /// Why a run would pass over a file at `path`, if it would.
    pub fn reason(&self, path: &str) -> Option<&'static str> {
        let listed = self.nearest(path);
        if listed
            .is_some_and(|(rules, path)| rules.matched_path_or_any_parents(path, false).is_ignore())
        {
            return Some(".krmignore lists it");
        }
        self.is_in_chart(path).then_some("it is in a Helm chart")
    }

    /// Whether it passes over an entry of a folder that it does not pass over.
    pub(super) fn skips(&self, path: &str, is_dir: bool) -> bool {
        self.is_in_chart(path)
            || self
                .nearest(path)
                .is_some_and(|(rules, path)| rules.matched(path, is_dir).is_ignore())
    }

    fn is_in_chart(&self, path: &str) -> bool {
        for folder in ancestors(path).filter(|_| !self.charts.is_empty()) {
            let is_chart = self.charts.contains(folder);
            if self.packages.contains_key(folder) {
                let top = relative(path, folder).and_then(|path| path.split('/').next());
                return is_chart && top.is_some_and(|top| CHART_FOLDERS.contains(&top));
            } else if is_chart {
                return true;
            }
        }
        false
    }

    /// The rules of the package that holds `path`, and the path within that package.
    fn nearest<'a>(&self, path: &'a str) -> Option<(&Gitignore, &'a str)> {
        let (package, rules) =
            ancestors(path).find_map(|folder| self.packages.get_key_value(folder))?;
        Some((rules.as_ref()?, relative(path, package)?))
    }
}

fn read_rules(snapshot: &Snapshot, package: &str) -> Result<Gitignore> {
    let path = join(package, IGNORE_FILE);
    let (bytes, mut place) = (snapshot.read(&path)?, Location::in_package(&path));
    let text = Text::decode(&bytes).map_err(|error| error.or_at(Some(&place)))?;
    let mut rules = GitignoreBuilder::new(".");
    for (line, rule) in (1..)
        .zip(text.content.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')))
    {
        place.position = Some(krmwasm_yaml::Position { line, column: 1 });
        rules.add_line(None, rule).map_err(|error| place.error(error))?;
    }
    rules.build().map_err(|error| place.error(error))
}
