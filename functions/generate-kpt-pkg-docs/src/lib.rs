use krmwasm_sdk::prelude::*;

use crate::package::Package;

mod markdown;
mod package;
mod readme;
mod references;
mod sections;
#[cfg(test)]
mod tests;

krmwasm_sdk::describe! {
    description: "Rewrites the generated part of the package's README",
    usage: include_str!("../usage.md"),
    config_kinds: ["GenerateKptPkgDocs"],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct GenerateKptPkgDocs {
    readme_path: Option<String>,
    repo_path: Option<String>,
    pkg_name: Option<String>,
}

impl Mutator for GenerateKptPkgDocs {
    const KIND: &str = "GenerateKptPkgDocs";

    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()> {
        let path = self.readme_path.as_deref().unwrap_or("README.md").trim_start_matches("./");
        let package = Package::new(items)?;
        let name = self.pkg_name.as_deref().unwrap_or(package.kptfile.name());
        let title = sections::title(&package);
        let body = sections::body(&package, name, self.repo_path.as_deref());
        let present = readme::read(path)?;
        match readme::fill(&present, &title, &body).map_err(|error| error.context(path))? {
            Some(text) if text == present => {}
            Some(text) => items.write_file(path, text),
            None => {
                let [start, end] = readme::markers("BODY");
                let advice = format!("add the lines `{start}` and `{end}`");
                report.warning((), format_args!("{path} has no generated part; {advice}"));
            }
        }
        Ok(())
    }
}

pub fn main() -> ExitCode {
    krmwasm_sdk::mutator::<GenerateKptPkgDocs>()
}
