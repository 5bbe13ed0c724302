//! Follows a field path as functions and people write it: `a.b[0]`, `a.b.0`, `a.b[name=x]` or
//! `/a/b/0`, with the dots in keys unescaped.

use std::collections::HashMap;

use krmwasm_yaml::{Node, NodeId, Segment};

/// Finds fields in one document. Each collection on the way is indexed once, so that a finding
/// costs the same however large the document is.
pub struct Fields<'a> {
    root: Node<'a>,
    /// A mapping's values by key, and the length of its longest key.
    mappings: HashMap<NodeId, (HashMap<&'a str, Node<'a>>, usize)>,
    /// A list's first item with each key and value.
    lists: HashMap<NodeId, HashMap<(&'a str, &'a str), Node<'a>>>,
}

fn is_separator(c: char) -> bool {
    matches!(c, '.' | '/' | '[' | ']' | '"' | '\'')
}

/// The first name in a path.
pub fn first_name(path: &str) -> &str {
    path.split(is_separator).next().unwrap_or(path)
}

/// The path of a node, with each list item by its name if that tells it from the others. Such a
/// path stays true when a list gains an item or changes its order.
pub fn named_path(node: Node<'_>) -> String {
    let (Some(parent), path) = (node.parent(), node.path()) else { return String::new() };
    let name = node.text_at(["name"]).filter(|name| !name.contains(']'));
    let is_unique = |name: &&str| {
        parent.items().filter(|item| item.text_at(["name"]) == Some(name)).count() == 1
    };
    named_path(parent)
        + &match (path.segments().last(), name.filter(is_unique)) {
            (Some(Segment::Index(_)), Some(name)) => format!("[name={name}]"),
            (Some(Segment::Index(index)), None) => format!("[{index}]"),
            _ => format!(".{}", node.key().unwrap_or_default()),
        }
}

impl<'a> Fields<'a> {
    pub fn of(root: Node<'a>) -> Self {
        Self { root, mappings: HashMap::new(), lists: HashMap::new() }
    }

    /// The deepest node on the path that exists, and the rest of the path.
    pub fn follow<'p>(&mut self, path: &'p str) -> (Node<'a>, &'p str) {
        let (mut node, mut path) = (self.root, path.trim_start_matches('$'));
        loop {
            let bare = path.trim_start_matches(is_separator);
            let step = match node.is_sequence() {
                true => self.item(node, bare),
                // A key may start with a dot, as `.dockerconfigjson` does.
                false => (path.strip_prefix('.').filter(|rest| rest.len() > bare.len()))
                    .and_then(|rest| self.entry(node, rest))
                    .or_else(|| self.entry(node, bare)),
            };
            match step {
                Some(next) => (node, path) = next,
                None => return (node, bare),
            }
        }
    }

    /// The field, if it exists.
    pub fn get(&mut self, path: &str) -> Option<Node<'a>> {
        let (node, rest) = self.follow(path);
        rest.is_empty().then_some(node)
    }

    fn item<'p>(&mut self, list: Node<'a>, path: &'p str) -> Option<(Node<'a>, &'p str)> {
        let bracketed = path.split(']').next().unwrap_or(path);
        let Some((key, value)) = bracketed.split_once('=') else {
            let index = first_name(path);
            return Some((list.get(index.parse::<usize>().ok()?)?, &path[index.len()..]));
        };
        let pairs = |item: Node<'a>| {
            item.entries().filter_map(move |(key, value)| Some(((key, value.text()?), item)))
        };
        let index = || list.items().rev().flat_map(pairs).collect();
        let by_pair: &HashMap<(&str, &str), _> = self.lists.entry(list.id()).or_insert_with(index);
        Some((*by_pair.get(&(key, value))?, &path[bracketed.len()..]))
    }

    /// The entry with the longest key that the path starts with.
    fn entry<'p>(&mut self, mapping: Node<'a>, path: &'p str) -> Option<(Node<'a>, &'p str)> {
        let (by_key, longest) = self.mappings.entry(mapping.id()).or_insert_with(|| {
            let longest = mapping.entries().map(|entry| entry.0.len()).max().unwrap_or(0);
            (mapping.entries().collect(), longest)
        });
        let ends = path.match_indices(is_separator).map(|found| found.0).chain([path.len()]);
        let ends = ends.take_while(|end| end <= longest).filter(|end| *end > 0);
        ends.filter_map(|end| Some((*by_key.get(&path[..end])?, &path[end..]))).last()
    }
}
