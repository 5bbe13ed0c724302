//! The generated text. Each piece ends with a line break.

use std::collections::BTreeSet;

use krmwasm_function_setter_patterns::inventory;
use krmwasm_sdk::Identity;

use crate::markdown::{inline, line, shell_word, table, url_part};
use crate::package::{Package, config_paths};
use crate::references;

pub fn title(package: &Package<'_>) -> String {
    let title = package.kptfile.annotation("blueprints.cloud.google.com/title");
    format!("# {}\n", inline(title.unwrap_or(package.kptfile.name())))
}

pub fn body(package: &Package<'_>, name: &str, repository: Option<&str>) -> String {
    let description = (package.kptfile.root().text_at(["info", "description"]))
        .map(|text| text.trim().lines().map(|text| line(text) + "\n").collect());
    let sections = [
        ("Setters", setters(package)),
        ("Sub-packages", subpackages(package)),
        ("Resources", resources(package)),
        ("Resource References", kinds(package)),
        ("Usage", Some(usage(package, name, repository))),
    ];
    let sections = sections
        .map(|(heading, text)| format!("## {heading}\n\n{}", text.as_deref().unwrap_or("None.\n")));
    description.into_iter().chain(sections).collect::<Vec<_>>().join("\n")
}

/// Sorted and without repeats. `None` if there is no entry.
fn list(entries: impl Iterator<Item = String>) -> Option<String> {
    let entries: BTreeSet<String> = entries.collect();
    (!entries.is_empty()).then(|| entries.iter().map(|entry| format!("- {entry}\n")).collect())
}

fn setters(package: &Package<'_>) -> Option<String> {
    let rows = inventory(package.items).into_iter().map(|(name, setter)| {
        [name, setter.value(), setter.type_name(), &setter.count.to_string()].map(Into::into)
    });
    table(["Name", "Value", "Type", "Count"], rows)
}

fn subpackages(package: &Package<'_>) -> Option<String> {
    let link =
        |(folder, name): (&String, &&str)| format!("[{}]({})", inline(name), url_part(folder));
    list(package.subpackages.iter().map(link))
}

fn resources(package: &Package<'_>) -> Option<String> {
    let rows = package.resources.iter().map(|(file, item)| {
        let namespace = item.namespace().unwrap_or_default();
        let name = Identity::name_of(item.root());
        [file, item.api_version(), item.kind(), name, namespace].map(Into::into)
    });
    table(["File", "APIVersion", "Kind", "Name", "Namespace"], rows)
}

fn kinds(package: &Package<'_>) -> Option<String> {
    list(package.resources.iter().map(|(_, item)| match references::url(item) {
        Some(url) => format!("[{}]({url})", inline(item.kind())),
        None => line(item.kind()),
    }))
}

fn usage(package: &Package<'_>, name: &str, repository: Option<&str>) -> String {
    let step = |text: &str, commands: &str| format!("{text}\n\n```shell\n{commands}\n```\n");
    let fetch = repository.map(|repository| {
        let source = shell_word(&format!("{repository}{name}"));
        let folder = shell_word(&format!("./{}", name.rsplit('/').next().unwrap_or(name)));
        let commands = format!("kpt pkg get {source}@\"$VERSION\"\ncd {folder}");
        step("Fetch the package at the branch or tag in `VERSION`:", &commands)
    });
    let edit = list(config_paths(package.kptfile).map(line))
        .map(|files| format!("Put your values in:\n\n{files}"));
    let render = step("Render it:", "krmwasm run");
    let apply = step("Apply it to the current cluster:", "kpt live init\nkpt live apply");
    [fetch, edit, Some(render), Some(apply)].into_iter().flatten().collect::<Vec<_>>().join("\n")
}
