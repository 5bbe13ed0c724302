//! Sends a package to a pretended function, and takes back what that prints.
//!
//! An input is one letter of options, then triples of `§`-separated texts: where to change the
//! ResourceList, what to put there, and a text whose length is how much to remove.
#![no_main]

mod echo;

use std::sync::LazyLock;

use krmwasm::yaml::{Document, Node, Stream, Value};
use krmwasm::{FileChange, Input, Output, Request, Work};
use krmwasm_model::Resource;
use krmwasm_model::tracking::Stamp;

const FILES: [(&str, &str); 4] = [
    ("app.yaml", include_str!("../package/app.yaml")),
    ("config.json", include_str!("../package/config.json")),
    ("db/Kptfile", include_str!("../package/db/Kptfile")),
    ("values.yaml", include_str!("../package/values.yaml")),
];

/// The package as a step gets it.
static LIST: LazyLock<String> = LazyLock::new(|| {
    let (work, output) = (Work::Nothing, Output::ResourceList(None));
    let report = echo::ENGINE.run(&Request { work, output, ..Request::new(Input::files(FILES)) });
    let list = String::from_utf8(report.stdout).unwrap();
    let index = "      config.kubernetes.io/index:";
    let (first, rest) = list.split_once(index).unwrap();
    let with_id =
        |(part, id)| format!("      internal.config.kubernetes.io/id: \"{id}\"\n{index}{part}");
    first.to_owned() + &rest.split(index).zip(0..).map(with_id).collect::<String>()
});

libfuzzer_sys::fuzz_target!(|input: &str| {
    let output = output_of(input);
    let report = echo::run(&FILES, &output);
    if report.failure().is_none() {
        report.changes.iter().for_each(|change| check(change, &output));
    }
});

fn output_of(input: &str) -> String {
    let mut chars = input.chars();
    let options = chars.next().map_or(0, u32::from);
    let mut text = [if options & 1 == 0 { "" } else { "# lossless\n" }, &LIST].concat();
    if options & 6 == 6 {
        text = Document::parse(&text).unwrap().to_json();
    }
    let parts: Vec<_> = chars.as_str().split('§').collect();
    for edit in parts.chunks_exact(3) {
        let hashed = edit[0].bytes().fold(0, |at, byte| (at * 31 + usize::from(byte)) % text.len());
        let start = text.floor_char_boundary(text.find(edit[0]).unwrap_or(hashed));
        let end = text.floor_char_boundary(start + edit[2].len());
        text.replace_range(start..end, edit[1]);
        if text.is_empty() {
            break;
        }
    }
    text
}

/// What would be written holds data that the function returned, inside the package.
fn check(change: &FileChange, output: &str) {
    assert!(change.path.split('/').all(|name| !["", ".", "..", ".git"].contains(&name)));
    assert!(!["values.yaml", "echo.wasm"].contains(&&*change.path));
    let Some(after) = &change.after else { return };
    let list = Document::parse(output).unwrap_or_default();
    let returned: Vec<_> =
        list.root().get("items").into_iter().flat_map(Node::items).map(bare).collect();
    let text = std::str::from_utf8(after).unwrap();
    let written = Stream::parse(text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
    for root in written.documents.iter().filter(|one| !one.is_empty()).map(Document::root) {
        assert!(Resource::defect(root).is_none(), "no resource: {text:?}");
        assert_eq!(Stamp::read(root), Stamp::default(), "{text:?}");
        // Unquoted text such as `on` keeps its type when a function only reprints it.
        let is_exact =
            output.starts_with("# lossless\n") && !change.path.to_lowercase().ends_with(".json");
        assert!(
            !is_exact || returned.contains(&bare(root)),
            "{text:?} was not returned by:\n{output}"
        );
    }
}

/// The data without the annotations, some of which the host takes away.
fn bare(root: Node<'_>) -> Value {
    let mut data = root.to_value();
    if let Some(top) = data.as_object_mut() {
        let mut metadata =
            top.get("metadata").and_then(|m| m.as_object()).cloned().unwrap_or_default();
        metadata.remove("annotations");
        top.insert("metadata".into(), metadata.into());
    }
    data
}
