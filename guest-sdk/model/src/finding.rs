//! A function's `results`.

use std::collections::BTreeMap;
use std::fmt;

use krmwasm_yaml::{Map, Node, Value, json};

/// The tag that marks a [`Finding::summary`].
const SUMMARY: &str = "krmwasm.dev/summary";

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Worth knowing.
    #[default]
    Info,
    /// Worth fixing.
    Warning,
    /// Fails the step.
    Error,
}

impl Severity {
    /// The word for it in a ResourceList.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One result of a function. Prints as `error pod.yaml Pod/web spec.image: message`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// What is the matter.
    pub message: String,
    /// The resource that it is about.
    pub resource: Option<ResourceRef>,
    /// The field that it is about.
    pub field: Option<FieldRef>,
    /// The file that it is about.
    pub file: Option<FileRef>,
    /// Anything else that the function wants to record.
    pub tags: BTreeMap<String, String>,
}

/// Names a resource. What is unknown is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceRef {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// Its `metadata.name`.
    pub name: String,
    /// Its `metadata.namespace`.
    pub namespace: String,
}

/// Names a field of a resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldRef {
    /// Such as `spec.containers[0].image`.
    pub path: String,
    /// What it holds.
    pub current: Option<Value>,
    /// What it should hold.
    pub proposed: Option<Value>,
}

/// Names a file, and a resource within it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileRef {
    /// Relative to the package.
    pub path: String,
    /// The resource's place in the file, from zero.
    pub index: usize,
}

/// What a finding can be about: a [`Resource`](crate::Resource), a [`Field`](crate::Field), or `()`
/// for the package as a whole.
pub trait Subject {
    /// Fills in the finding's resource, file and field.
    fn locate(&self, finding: &mut Finding);
}

impl Subject for () {
    fn locate(&self, _: &mut Finding) {}
}

impl<T: Subject> Subject for &T {
    fn locate(&self, finding: &mut Finding) {
        T::locate(self, finding);
    }
}

impl Finding {
    /// A finding about `subject`.
    pub fn new(severity: Severity, subject: impl Subject, message: impl fmt::Display) -> Self {
        let mut finding = Self { severity, message: message.to_string(), ..Self::default() };
        subject.locate(&mut finding);
        finding
    }

    /// A count of a function's own work. krmwasm counts changes itself, and shows this only when verbose.
    pub fn summary(message: impl fmt::Display) -> Self {
        let tags = [(SUMMARY.into(), "true".into())].into();
        Self { tags, ..Self::new(Severity::Info, (), message) }
    }

    /// Whether it is a [`summary`](Self::summary).
    pub fn is_summary(&self) -> bool {
        self.severity == Severity::Info
            && self.tags.get(SUMMARY).is_some_and(|value| value == "true")
    }

    /// Reads `results` in the specification's form, or a legacy one that nests them in `items` or
    /// `results`. One that has no severity gets `unspecified`.
    pub fn read_all(results: Node<'_>, unspecified: Severity) -> Vec<Self> {
        let nested = results
            .get("items")
            .or(results.get("results"))
            .filter(|_| results.get("message").is_none());
        let is_empty_group =
            results.is_mapping() && results.entries().all(|entry| entry.0 == "name");
        match nested {
            Some(nested) => Self::read_all(nested, unspecified),
            None if results.is_sequence() => {
                results.items().flat_map(|item| Self::read_all(item, unspecified)).collect()
            }
            None if results.is_null() || is_empty_group => Vec::new(),
            None => vec![Self::read(results, unspecified)],
        }
    }

    fn read(node: Node<'_>, unspecified: Severity) -> Self {
        let text = |node: Node<'_>, key: &str| node.text_at([key]).unwrap_or_default().to_owned();
        let section = |key: &str| node.get(key).filter(|section| section.entries().len() > 0);
        let severity = match text(node, "severity").to_ascii_lowercase().as_str() {
            "error" => Severity::Error,
            "warning" | "warn" => Severity::Warning,
            "" => unspecified,
            _ => Severity::Info,
        };
        let resource = section("resourceRef").map(|reference| {
            let names = reference.get("metadata").unwrap_or(reference);
            ResourceRef {
                api_version: text(reference, "apiVersion"),
                kind: text(reference, "kind"),
                name: text(names, "name"),
                namespace: text(names, "namespace"),
            }
        });
        let field = section("field").map(|field| FieldRef {
            path: text(field, "path"),
            current: field.get("currentValue").map(Node::to_value),
            proposed: field
                .get("proposedValue")
                .or(field.get("suggestedValue"))
                .map(Node::to_value),
        });
        let file = section("file").map(|file| FileRef {
            path: text(file, "path"),
            index: text(file, "index").parse().unwrap_or(0),
        });
        let tags = section("tags").into_iter().flat_map(Node::entries);
        Self {
            severity,
            message: node.text().map_or_else(|| text(node, "message"), str::to_owned),
            resource,
            field,
            file: file.filter(|file| !file.path.is_empty()),
            tags: tags
                .map(|(key, value)| (key.into(), value.text().unwrap_or_default().into()))
                .collect(),
        }
    }

    /// The specification's form.
    pub fn to_value(&self) -> Value {
        fn object<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
            let present =
                entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
            present.collect::<Map<_, _>>().into()
        }
        let given = |text: &str| (!text.is_empty()).then(|| text.into());
        let resource = self.resource.as_ref().map(|resource| {
            object([
                ("apiVersion", given(&resource.api_version)),
                ("kind", given(&resource.kind)),
                ("name", given(&resource.name)),
                ("namespace", given(&resource.namespace)),
            ])
        });
        let field = self.field.clone().map(|field| {
            object([
                ("path", Some(field.path.into())),
                ("currentValue", field.current),
                ("proposedValue", field.proposed),
            ])
        });
        let file = self.file.as_ref().map(|file| {
            object([
                ("path", given(&file.path)),
                ("index", (file.index > 0).then(|| file.index.into())),
            ])
        });
        object([
            ("message", Some(self.message.as_str().into())),
            ("severity", Some(self.severity.as_str().into())),
            ("resourceRef", resource),
            ("field", field),
            ("file", file),
            ("tags", (!self.tags.is_empty()).then(|| json!(self.tags))),
        ])
    }
}

impl fmt::Display for ResourceRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.severity.as_str())?;
        let file = self.file.as_ref().map(|file| file.path.clone());
        let resource = self.resource.as_ref().map(ResourceRef::to_string);
        let field = self.field.as_ref().map(|field| field.path.clone());
        for part in [file, resource, field].into_iter().flatten() {
            write!(f, " {part}")?;
        }
        write!(f, ": {}", self.message)
    }
}
