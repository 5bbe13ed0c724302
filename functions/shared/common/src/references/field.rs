//! The terms in which the table is written.

use super::spelling::Spelling;

/// An entry of the table.
#[derive(Clone, Copy)]
pub struct Field {
    /// Keys parted by `/` that lead to a mapping. A list on the way stands for each of its items.
    pub path: &'static str,
    pub holds: Holds,
    /// Whether a namespace may be named here or below. A move need look nowhere else.
    pub names_a_namespace: bool,
}

#[derive(Clone, Copy)]
pub enum Holds {
    Fields(&'static [Field]),
    Link(Link),
}

/// A reference, as the keys of one mapping.
#[derive(Clone, Copy)]
pub struct Link {
    /// It holds a name, or a list of names.
    pub key: &'static str,
    pub referent: Referent,
    pub spelling: Spelling,
    pub namespace_key: Option<&'static str>,
    /// Whether the reference is void without a namespace.
    pub needs_namespace: bool,
    /// Another key, and the value that it must have.
    pub condition: Option<(&'static str, &'static str)>,
    /// Whether kustomize follows it too, and to which kinds if the referent is not fixed.
    pub in_kustomize: Option<&'static [&'static str]>,
}

/// How a reference's kind is known.
#[derive(Clone, Copy)]
pub enum Referent {
    Fixed(&'static str),
    Namespace,
    /// From the `kind`, and the `apiGroup` or `apiVersion`, beside the name.
    Typed,
    /// From a rule's `apiGroups` and `resources`.
    Ruled,
    /// From the `paramKind` of the policy that is bound.
    Parameter,
}

pub const fn within(path: &'static str, fields: &'static [Field]) -> Field {
    let (mut names_a_namespace, mut at) = (false, 0);
    while at < fields.len() {
        names_a_namespace |= fields[at].names_a_namespace;
        at += 1;
    }
    Field { path, holds: Holds::Fields(fields), names_a_namespace }
}

pub const fn link(key: &'static str, referent: Referent) -> Link {
    let (spelling, namespace_key, condition, in_kustomize) = (Spelling::Name, None, None, None);
    Link { key, referent, spelling, namespace_key, needs_namespace: false, condition, in_kustomize }
}

impl Link {
    pub const fn in_namespace(self, key: &'static str) -> Self {
        Self { namespace_key: Some(key), needs_namespace: true, ..self }
    }

    pub const fn maybe_in_namespace(self, key: &'static str) -> Self {
        Self { namespace_key: Some(key), ..self }
    }

    pub const fn spelled(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    pub const fn when(self, key: &'static str, value: &'static str) -> Self {
        Self { condition: Some((key, value)), ..self }
    }

    pub const fn in_kustomize(self) -> Self {
        self.in_kustomize_to(&[])
    }

    pub const fn in_kustomize_to(self, kinds: &'static [&'static str]) -> Self {
        Self { in_kustomize: Some(kinds), ..self }
    }

    pub const fn at(self, path: &'static str) -> Field {
        let names_a_namespace = self.namespace_key.is_some()
            || !matches!(self.spelling, Spelling::Name)
            || matches!(self.referent, Referent::Namespace | Referent::Ruled);
        Field { path, holds: Holds::Link(self), names_a_namespace }
    }

    pub const fn here(self) -> Field {
        self.at("")
    }
}
