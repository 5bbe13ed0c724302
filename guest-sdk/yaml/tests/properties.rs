//! Random documents and random edits, checked by an independent reader.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod generate;

use fastrand::Rng;
use krmwasm_yaml::{Document, Node, Path, Provenance, Segment, Stream, Value, json};

const CASES: u64 = 2000;

fn read_independently(text: &str) -> Value {
    let mut value: serde_yaml::Value =
        serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    // One call resolves one level of merge keys.
    for _ in 0..8 {
        value.apply_merge().unwrap();
    }
    serde_json::to_value(value).unwrap()
}

fn for_each_document(check: impl Fn(&mut Rng, &str)) {
    let mut cases: Vec<_> =
        (0..CASES).map(Rng::with_seed).map(|mut rng| (generate::document(&mut rng), rng)).collect();
    // The first failure is then the easiest to read.
    cases.sort_by_key(|case| case.0.len());
    for (text, mut rng) in cases {
        check(&mut rng, &text);
    }
}

fn parse(text: &str) -> Document {
    Document::parse(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

fn paths(value: &Value, here: &Path, found: &mut Vec<Path>) {
    let keys = value.as_object().into_iter().flatten().map(|(k, v)| (Segment::from(k), v));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(i, v)| (i.into(), v));
    for (segment, child) in keys.chain(items) {
        let mut path = here.clone();
        path.push(segment);
        paths(child, &path, found);
    }
    found.push(here.clone());
}

fn pick<'a>(rng: &mut Rng, root: &'a mut Value) -> (Path, &'a mut Value) {
    let mut found = Vec::new();
    paths(root, &Path::default(), &mut found);
    let path = found.swap_remove(rng.usize(..found.len()));
    let value = path.segments().iter().fold(root, |value, segment| match segment {
        Segment::Key(key) => &mut value[&**key],
        Segment::Index(index) => &mut value[*index],
    });
    (path, value)
}

/// Makes one edit to plain data, and the same one to `document`.
fn edit(rng: &mut Rng, data: &mut Value, document: &mut Document) {
    let (path, target) = pick(rng, data);
    let mut root = document.root_mut();
    let mut node = root.make(&path).unwrap();
    node.unshare();
    let new = generate::value(rng, 2);
    match target {
        Value::Object(map) if rng.u8(..3) == 0 && !map.is_empty() => {
            let key = map.keys().nth(rng.usize(..map.len())).unwrap().clone();
            map.shift_remove(&key);
            assert!(node.remove(key));
        }
        Value::Object(map) if rng.bool() || path.segments().is_empty() => {
            let key = format!("{}{}", generate::string(rng), rng.u32(..));
            node.set_at([&key], new.clone()).unwrap();
            map.insert(key, new);
        }
        Value::Array(items) if rng.u8(..3) == 0 && !items.is_empty() => {
            let index = rng.usize(..items.len());
            items.remove(index);
            assert!(node.remove(index));
        }
        Value::Array(items) if rng.bool() => {
            let index = rng.usize(..=items.len());
            node.insert(index).unwrap().set(new.clone());
            items.insert(index, new);
        }
        _ if rng.u8(..4) == 0 => node.set_comment(rng.bool().then_some("set")),
        _ if rng.u8(..6) == 0 => node.set_head_comment(rng.bool().then_some("one\ntwo")),
        _ => {
            node.set(json!(null));
            node.set(new.clone());
            *target = new;
        }
    }
}

fn assert_holds(document: &Document, data: &Value, before: &str) {
    let after = document.to_string();
    assert_eq!(&read_independently(&after), data, "before:\n{before}\nafter:\n{after}");
    assert_eq!(&parse(&after).root().to_value(), data, "before:\n{before}\nafter:\n{after}");
    assert_eq!(&document.root().to_value(), data, "before:\n{before}");
    if document.is_json() {
        serde_json::from_str::<serde::de::IgnoredAny>(&after).unwrap();
    }
}

#[test]
fn parsing_then_printing_is_the_identity() {
    for_each_document(|rng, text| {
        assert_holds(&parse(text), &read_independently(text), text);
        let separator = ["---\n", "--- # next\n", "...\n---\n# empty\n---\n"][rng.usize(..3)];
        let file = format!("\u{feff}{text}\n{separator}{}", generate::document(rng));
        assert_eq!(Stream::parse(&file).unwrap().to_string(), file);
    });
}

#[test]
fn an_independent_reader_sees_the_edited_data() {
    for_each_document(|rng, text| {
        let (mut document, mut data) = (parse(text), read_independently(text));
        for _ in 0..rng.usize(1..6) {
            edit(rng, &mut data, &mut document);
            assert_holds(&document, &data, text);
        }
    });
}

#[test]
fn an_update_reaches_any_data() {
    for_each_document(|rng, text| {
        let (mut other, mut data) = (parse(text), read_independently(text));
        for _ in 0..rng.usize(1..5) {
            edit(rng, &mut data, &mut other);
        }
        for provenance in [Provenance::Edited, Provenance::Reserialised] {
            let mut document = parse(text);
            document.root_mut().update(parse(&other.to_string()).root(), provenance);
            assert_holds(&document, &data, text);
        }
        if let (_, Value::Array(items)) = pick(rng, &mut data) {
            rng.shuffle(items);
        }
        let mut document = parse(text);
        document.root_mut().set(data.clone());
        assert_holds(&document, &data, text);
    });
}

#[test]
fn a_trip_through_a_list_or_another_library_changes_nothing() {
    for_each_document(|_, text| {
        let mut document = parse(text);
        let mut item = String::new();
        document.write_item(&mut item);
        assert_eq!(read_independently(&item)[0], read_independently(text), "{item}");
        let returned = Document::parse_item(item.as_str().into(), 1).unwrap();
        assert!(
            !document.root_mut().update(returned.root(), Provenance::Edited),
            "{text}\n{item}\n{document}"
        );
        assert_holds(&returned.into_standalone(), &read_independently(text), &item);

        let json = read_independently(text).to_string();
        let data: serde_yaml::Value = serde_yaml::from_str(&json).unwrap();
        for foreign in [serde_yaml::to_string(&data).unwrap(), json] {
            document.root_mut().update(parse(&foreign).root(), Provenance::Reserialised);
            assert!(document.to_string() == text, "before:\n{text}\nafter:\n{document}");
        }
    });
}

#[test]
fn commented_nodes_are_the_descendants_with_a_comment() {
    for_each_document(|rng, text| {
        let mut document = parse(text);
        let mut data = document.root().to_value();
        edit(rng, &mut data, &mut document);
        for document in [Document::from_node(document.root()), document] {
            let all = document.root().descendants().filter(|node| node.comment().is_some());
            assert!(
                all.map(Node::id).eq(document.root().commented().into_iter().map(Node::id)),
                "{text}"
            );
        }
    });
}

#[test]
fn changing_a_scalar_leaves_all_other_bytes() {
    let is_word =
        |node: &Node<'_>| node.as_str().is_some_and(|s| s.starts_with("word")) && !node.is_alias();
    for_each_document(|_, text| {
        let mut document = parse(text);
        let words = document.root().descendants().filter(is_word);
        let Some((id, word)) = words.map(|n| (n.id(), n.as_str().unwrap().to_owned())).last()
        else {
            return;
        };
        document.node_mut(id).set("changed");
        let after = document.to_string();
        // An irregular flow collection around the word is laid out anew.
        if !text.contains("bare") {
            assert_eq!(after, text.replace(&word, "changed"));
        }
    });
}

#[test]
fn adding_a_key_keeps_every_line() {
    for_each_document(|_, text| {
        let mut document = parse(text);
        if !text.ends_with('\n') || text.contains('{') || text.contains("bare") {
            return;
        }
        let mappings = document.root().descendants().filter(|n| n.is_mapping() && !n.is_alias());
        let id = mappings.last().unwrap().id();
        document.node_mut(id).set_at(["added"], 1).unwrap();
        let after = document.to_string();
        let kept: String = after.split_inclusive('\n').filter(|l| l.trim() != "added: 1").collect();
        assert_ne!(after, text);
        assert!(kept == text, "before:\n{text}\nafter:\n{after}");
    });
}
