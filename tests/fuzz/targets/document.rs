//! Parses, edits and prints. An input is YAML, `§`, other YAML to take values from, `§`, and edits.
#![no_main]

use krmwasm::yaml::{Document, Node, Provenance, Stream};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.splitn(3, '§');
    let [text, other, edits] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let Ok(mut stream) = Stream::parse(text) else { return };
    assert!(stream.to_string() == text || text.contains(['\r', '\u{feff}']));
    let other = Document::parse(other).unwrap_or_default();
    stream.documents.retain(|document| document.root().is_mapping());
    for document in &mut stream.documents {
        survives_a_list(document);
        for code in edits.as_bytes().chunks_exact(3).take(6) {
            edit(document, &other, code);
            assert_reads_back(document);
        }
    }
    stream.documents.reverse();
    let printed = stream.to_string();
    let again = Stream::parse(&printed).unwrap_or_else(|error| panic!("{error} in {printed:?}"));
    let before = stream.documents.iter().map(Document::root);
    let after = again.documents.iter().filter(|document| !document.is_empty());
    assert!(before.eq(after.map(Document::root)), "the stream became {printed:?}");
});

fn assert_reads_back(document: &Document) {
    let text = document.to_string();
    let again = Document::parse(&text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
    assert!(again.root() == document.root(), "{text:?} is not {}", document.root().to_value());
}

fn survives_a_list(document: &Document) {
    let mut item = String::new();
    document.write_item(&mut item);
    let returned = Document::parse_item(item.as_str().into(), 1)
        .unwrap_or_else(|error| panic!("{error} in the item {item:?}"));
    assert!(returned.root() == document.root(), "the item {item:?} has other data");
    assert_reads_back(&returned.into_standalone());
    assert_reads_back(&Document::from_node(document.root()));
}

fn pick(document: &Document, number: u8) -> Node<'_> {
    let nodes: Vec<_> = document.root().descendants().take(256).collect();
    nodes.get(usize::from(number) % nodes.len().max(1)).copied().unwrap_or(document.root())
}

fn edit(document: &mut Document, other: &Document, code: &[u8]) {
    let (path, value) = (pick(document, code[1]).path(), pick(other, code[2]));
    let (text, number) = (value.text().unwrap_or("new"), usize::from(code[2] % 4));
    let mut root = document.root_mut();
    let Some(mut node) = root.at(&path) else { return };
    let is_root = path.segments().is_empty();
    match code[0] % 10 {
        0..4 if is_root && !value.is_mapping() => {}
        0 => _ = node.set(value.to_value()),
        1 => _ = node.update(value, Provenance::Edited),
        2 => _ = node.update(value, Provenance::Reserialised),
        3 => _ = node.copy_from(value),
        4 if !is_root => _ = node.set_plain(text),
        5 => _ = node.set_at([text], value.to_value()),
        6 => _ = node.insert(number).map(|mut item| item.copy_from(value)),
        7 => {
            let mut numbers = 0..;
            node.retain(|_| numbers.next() != Some(number));
        }
        8 => node.set_comment(value.as_str()),
        _ => node.set_head_comment(value.as_str()),
    }
}
