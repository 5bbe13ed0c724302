//! Random documents and random edits, checked by an independent reader.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod generate;

use std::collections::BTreeMap;

use fastrand::Rng;
use krmwasm_yaml::{Document, Node, Path, Provenance, Segment, Stream, Value, json};

fn cases() -> u64 {
    std::env::var("CASES").map_or(2000, |count| count.parse().unwrap())
}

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
    let mut cases: Vec<_> = (0..cases())
        .map(Rng::with_seed)
        .map(|mut rng| (generate::document(&mut rng), rng))
        .collect();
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
        // An alias of the word would be written out.
        document.expand_aliases();
        let text = &document.to_string();
        let mut document = parse(text);
        let words = document.root().descendants().filter(is_word);
        let Some((id, word)) = words.map(|n| (n.id(), n.as_str().unwrap().to_owned())).last()
        else {
            return;
        };
        document.node_mut(id).set("changed");
        let after = document.to_string();
        // A pair without braces around the word is laid out anew.
        if !text.contains("bare") && text.matches(&word).count() == 1 {
            assert_eq!(after, text.replace(&word, "changed"));
        }
    });
}

#[test]
fn adding_a_key_keeps_every_line() {
    for_each_document(|_, text| {
        let mut document = parse(text);
        if !text.ends_with('\n') || text.contains(['{', '*']) || text.contains("bare") {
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

#[test]
fn writing_out_aliases_changes_nothing_that_comes_back() {
    for_each_document(|_, text| {
        let (mut document, mut expanded) = (parse(text), parse(text));
        expanded.expand_aliases();
        assert_holds(&expanded, &read_independently(text), text);
        let expanded = parse(&expanded.to_string());
        assert!(!expanded.root().descendants().any(Node::is_alias), "{expanded}");
        document.root_mut().update(expanded.root(), Provenance::Edited);
        assert!(document.to_string() == text, "before:\n{text}\nafter:\n{document}");
    });
}

/// The comments on the way to each value that occurs once, by that value.
fn comments_by_word(document: &Document) -> BTreeMap<String, Vec<[Option<String>; 2]>> {
    let words = document.root().descendants().filter_map(|node| Some((node.as_str()?, node)));
    let words = words.filter(|(word, _)| word.starts_with("word"));
    let own = |node: Node<'_>| [node.comment().map(str::to_owned), node.head_comment()];
    let chain = |node| std::iter::successors(Some(node), |node: &Node<'_>| node.parent());
    let below_top = |node: &Node<'_>| node.path().segments().len() > 1;
    words
        .map(|(word, node)| (word.into(), chain(node).filter(below_top).map(own).collect()))
        .collect()
}

/// One edit of the sort that a script makes. Returns whether it took anything away.
fn rearrange(rng: &mut Rng, data: &mut Value, may_remove: bool) -> bool {
    match pick(rng, data).1 {
        Value::Array(items) if may_remove && !items.is_empty() && rng.u8(..3) == 0 => {
            items.remove(rng.usize(..items.len()));
            return true;
        }
        Value::Array(items) if rng.bool() => rng.shuffle(items),
        Value::Array(items) => {
            items.insert(rng.usize(..=items.len()), json!({"name": rng.u32(..)}))
        }
        Value::Object(map) if rng.bool() => {
            let is_plain =
                |value: &&mut Value| value.is_number() || value.is_boolean() || value.is_null();
            let unnamed = map.iter_mut().filter(|entry| entry.0 != "name").map(|entry| entry.1);
            unnamed.filter(is_plain).for_each(|value| *value = json!(rng.u32(..)));
        }
        Value::Object(map) => _ = map.insert(format!("new{}", rng.u32(..)), json!(rng.u32(..))),
        _ => {}
    }
    false
}

#[test]
fn many_edits_lose_no_comment_and_put_none_on_another_value() {
    for_each_document(|rng, text| {
        // An alias repeats words, and an item with no word in it cannot be told from its like.
        let document = parse(text);
        let items = document.root().descendants().flat_map(Node::items).map(Node::to_value);
        if text.contains('*')
            || text.contains("# hash")
            || items.into_iter().any(|item| !is_distinct(&item))
        {
            return;
        }
        let (mut data, may_remove, mut has_removed) = (read_independently(text), rng.bool(), false);
        for _ in 0..rng.usize(1..30) {
            has_removed |= rearrange(rng, &mut data, may_remove);
        }
        // As a script's host does it, and then as krmwasm does with that host's output.
        let (mut guest, mut host) = (parse(text), parse(text));
        guest.root_mut().set(data.clone());
        host.root_mut().update(parse(&guest.to_string()).root(), Provenance::Edited);
        let before = comments_by_word(&document);
        for document in [guest, host] {
            assert_holds(&document, &data, text);
            let after = document.to_string();
            for (word, comments) in comments_by_word(&parse(&after)) {
                assert!(comments == before[&word], "{word} in:\n{text}\nafter:\n{after}");
            }
            let comments = |text: &str| {
                let mut all: Vec<_> = text
                    .lines()
                    .filter_map(|line| line.split_once("# "))
                    .map(|c| c.1.to_owned())
                    .collect();
                all.sort();
                all
            };
            assert!(
                has_removed || comments(&after) == comments(text),
                "before:\n{text}\nafter:\n{after}"
            );
        }
    });
}

fn is_distinct(item: &Value) -> bool {
    let text = item.to_string();
    text.contains("word") || (item.is_object() && text.contains("key"))
}
