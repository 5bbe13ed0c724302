//! The package as a policy sees it: `input.review` and `data.inventory`.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use krmwasm_sdk::{File, Resource, Resources};
use regorus::Value;

use crate::policy::object;

/// The package's resources, standing in for a cluster's.
pub struct Cluster<'a> {
    members: Vec<Member<'a>>,
    /// Each Namespace's place among the members.
    namespaces: HashMap<&'a str, usize>,
    inventory: OnceCell<Value>,
}

pub struct Member<'a> {
    pub resource: &'a Resource,
    /// Converted once, and only if a policy is to see it.
    value: OnceCell<Value>,
}

impl Member<'_> {
    fn value(&self) -> Value {
        self.value.get_or_init(|| self.resource.root().to_value().into()).clone()
    }
}

impl<'a> Cluster<'a> {
    pub fn new(items: &'a Resources) -> Self {
        let is_file = |item: &Resource| File::is_wrapper(item.root());
        let members: Vec<_> = (items.iter().filter(|item| !is_file(item)))
            .map(|resource| Member { resource, value: OnceCell::new() })
            .collect();
        let namespaces = (members.iter().enumerate())
            .filter(|(_, member)| member.resource.is("", "Namespace"))
            .map(|(index, member)| (member.resource.name(), index))
            .collect();
        Self { members, namespaces, inventory: OnceCell::new() }
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    pub fn namespace(&self, name: &str) -> Option<&'a Resource> {
        self.namespace_member(name).map(|member| member.resource)
    }

    fn namespace_member(&self, name: &str) -> Option<&Member<'a>> {
        self.members.get(*self.namespaces.get(name)?)
    }

    /// An AdmissionRequest as Gatekeeper's audit makes it, with no operation and no user.
    pub fn review(&self, member: &Member) -> Value {
        let resource = member.resource;
        let kind = object([
            ("group", resource.group().into()),
            ("version", resource.version().into()),
            ("kind", resource.kind().into()),
        ]);
        let namespace = resource.namespace();
        let namespace_member = namespace.and_then(|name| self.namespace_member(name));
        object([
            ("kind", kind),
            ("name", resource.name().into()),
            ("namespace", namespace.map_or(Value::Undefined, Value::from)),
            ("namespaceObject", namespace_member.map_or(Value::Null, Member::value)),
            ("object", member.value()),
            ("oldObject", Value::Null),
            ("operation", "".into()),
            ("userInfo", Value::new_object()),
        ])
    }

    /// `cluster[apiVersion][kind][name]` and `namespace[namespace][apiVersion][kind][name]`.
    pub fn inventory(&self) -> Value {
        let build = || {
            let mut top = Branch::default();
            for member in &self.members {
                let resource = member.resource;
                let scope = match resource.namespace() {
                    Some(namespace) => top.child("namespace").child(namespace),
                    None => top.child("cluster"),
                };
                let kind = scope.child(resource.api_version()).child(resource.kind());
                kind.child(resource.name()).leaf = Some(member.value());
            }
            top.into_value()
        };
        self.inventory.get_or_init(build).clone()
    }
}

#[derive(Default)]
struct Branch<'a> {
    children: BTreeMap<&'a str, Self>,
    leaf: Option<Value>,
}

impl<'a> Branch<'a> {
    fn child(&mut self, key: &'a str) -> &mut Self {
        self.children.entry(key).or_default()
    }

    fn into_value(self) -> Value {
        let children = self.children.into_iter().map(|(key, child)| (key, child.into_value()));
        self.leaf.unwrap_or_else(|| object(children))
    }
}
