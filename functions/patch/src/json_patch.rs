//! JSON patch (RFC 6902). As in kustomize, a negative index counts from the end.

use krmwasm_sdk::prelude::*;
use krmwasm_sdk::yaml::{Document, MAX_DEPTH, Path, Provenance, Segment};

use crate::directive;
use crate::fault::{Fault, Outcome};
use crate::rules::Rules;

/// An operation's `path` or `from`.
struct Pointer<'a> {
    node: Node<'a>,
    text: &'a str,
}

pub fn apply(operation: Node<'_>, resource: &mut Resource, rules: &Rules<'_>) -> Outcome {
    let lacks = |key| Fault::at(operation, format_args!("this operation has no `{key}`"));
    let field = |key| operation.get(key).ok_or_else(|| lacks(key));
    let (op, path) = (field("op")?, Pointer::of(field("path")?, rules)?);
    let null = Document::from_value(&Value::Null);
    let value =
        || field("value").or_else(|fault| rules.is_kustomize().then(|| null.root()).ok_or(fault));
    match op.text().unwrap_or_default() {
        "add" => path.put(resource, data(value()?, rules)?, true, rules),
        "replace" => path.put(resource, data(value()?, rules)?, false, rules),
        "remove" => path.remove(resource),
        "copy" => {
            let from = Pointer::of(field("from")?, rules)?;
            let value = from.read(resource)?.ok_or_else(|| from.missing())?;
            path.put(resource, value.root(), true, rules)
        }
        "move" => Pointer::of(field("from")?, rules)?.move_to(&path, resource, rules),
        "test" if path.read(resource)?.unwrap_or_default().root() == field("value")? => Ok(()),
        "test" => Err(Fault::at(operation, format_args!("the test of {} fails", path.text))),
        _ => Err(Fault::at(op, "`op` must be add, remove, replace, move, copy or test")),
    }
}

/// A value is written as it stands, so a directive in it would reach the file.
fn data<'a>(value: Node<'a>, rules: &Rules<'_>) -> Outcome<Node<'a>> {
    match directive::first_below(value).filter(|_| !rules.is_kustomize()) {
        Some((key, node)) => {
            let way_out = "remove it, or write a strategic merge patch";
            Err(Fault::at(node, format_args!("a JSON patch cannot obey `{key}`; {way_out}")))
        }
        None => Ok(value),
    }
}

impl<'a> Pointer<'a> {
    /// kustomize passes over whatever stands before the first `/`.
    fn of(node: Node<'a>, rules: &Rules<'_>) -> Outcome<Self> {
        let starts_well =
            |text: &str| text.starts_with('/') || rules.is_kustomize() && text.contains('/');
        match node.as_str().filter(|text| text.is_empty() || starts_well(text)) {
            Some(text) => Ok(Self { node, text }),
            None => Err(Fault::at(node, "a path starts with `/`, as in /spec/replicas")),
        }
    }

    fn missing(&self) -> Fault {
        Fault::at(self.node, format_args!("the resource has no {}", self.text))
    }

    /// All but the last step must exist. To insert, that may be the end of a list.
    fn resolve(&self, root: Node<'_>, inserts: bool) -> Outcome<Path> {
        let (mut path, mut reached) = (Path::default(), Some(root));
        let mut tokens = self.text.split('/').skip(1).peekable();
        while let Some(token) = tokens.next() {
            let Some(parent) = reached.filter(|node| node.text().is_none()) else {
                let cause = format_args!("there is no mapping or list at {path}");
                let way_out = "add one first, or write a `/` that is part of a key as `~1`";
                let message = format!("cannot reach {}: {cause}; {way_out}", self.text);
                return Err(Fault::at(self.node, message));
            };
            let segment = if parent.is_mapping() {
                Segment::from(token.replace("~1", "/").replace("~0", "~"))
            } else {
                let places = parent.items().len() + usize::from(inserts && tokens.peek().is_none());
                index(token, places, inserts).ok_or_else(|| self.missing())?.into()
            };
            reached = parent.get(&segment);
            path.push(segment);
        }
        Ok(path)
    }

    /// The host's annotations are no part of the value.
    fn read(&self, resource: &Resource) -> Outcome<Option<Document>> {
        let path = self.resolve(resource.root(), false)?;
        let untracked =
            "/metadata/annotations".starts_with(self.text).then(|| resource.untracked());
        Ok(untracked.as_ref().unwrap_or(resource).root().at(&path).map(Document::from_node))
    }

    /// Worked out on a copy, so that an item which only changes its place in a list keeps its bytes.
    fn move_to(&self, target: &Self, resource: &mut Resource, rules: &Rules<'_>) -> Outcome {
        let value = self.read(resource)?.ok_or_else(|| self.missing())?;
        let source = resource.root().at(&self.resolve(resource.root(), false)?);
        let (comment, mut moved) = (source.and_then(Node::head_comment), resource.clone());
        self.remove(&mut moved)?;
        let place = target.resolve(moved.root(), true)?;
        target.put(&mut moved, value.root(), true, rules)?;
        if let Some(mut node) = moved.root_mut().at(&place).filter(|_| comment.is_some()) {
            node.set_head_comment(comment.as_deref());
        }
        resource.root_mut().update(moved.root(), Provenance::Unrelated);
        Ok(())
    }

    /// As in kustomize, a key that is to be replaced need not exist.
    fn put(
        &self,
        resource: &mut Resource,
        value: Node<'_>,
        inserts: bool,
        rules: &Rules<'_>,
    ) -> Outcome {
        let path = self.resolve(resource.root(), inserts)?;
        if path.segments().len() + depth(value) > MAX_DEPTH {
            return Err(Fault::at(self.node, format_args!("this nests over {MAX_DEPTH} deep")));
        }
        let (mut root, misplaced) = (resource.root_mut(), Fault::about(self.node));
        if let (Some((&Segment::Index(index), list)), true) =
            (path.segments().split_last(), inserts)
        {
            root.make(list)
                .and_then(|mut list| list.insert(index).map(drop))
                .map_err(&misplaced)?;
        }
        let rules = path.into_iter().fold(rules.clone(), |rules, segment| rules.below(segment));
        let place = root.make(&path).map_err(&misplaced)?;
        rules.write(place, value).map_err(|why| Fault::at(self.node, why))
    }

    fn remove(&self, resource: &mut Resource) -> Outcome {
        let path = self.resolve(resource.root(), false)?;
        match path.segments().split_last() {
            Some((last, parent)) if resource.remove(parent, last) => Ok(()),
            Some(_) => Err(self.missing()),
            None => Err(Fault::at(self.node, "to delete a resource, use `$patch: delete`")),
        }
    }
}

fn index(token: &str, places: usize, inserts: bool) -> Option<usize> {
    let index = match token.strip_prefix('-') {
        Some("") if inserts => places.checked_sub(1)?,
        Some(from_end) => places.checked_sub(from_end.parse().ok()?)?,
        None => token.parse().ok()?,
    };
    (index < places).then_some(index)
}

fn depth(node: Node<'_>) -> usize {
    let children = node.items().chain(node.entries().map(|entry| entry.1));
    children.map(|child| depth(child) + 1).max().unwrap_or(0)
}
