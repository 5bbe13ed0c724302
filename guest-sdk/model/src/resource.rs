use krmwasm_yaml::{self as yaml, Document, Node, NodeMut, Segment, Value};

use crate::identity::group_of;
use crate::{Error, Field, FileRef, Finding, Identity, ResourceRef, Result, Subject, annotation};

/// One Kubernetes object.
///
/// ```
/// # use krmwasm_model::Resource;
/// let mut app = Resource::new("apps/v1", "Deployment", "web");
/// app.set(["metadata", "labels", "tier"], "front")?;
/// assert!(app.is("apps", "Deployment"));
/// assert_eq!((app.name(), app.label("tier")), ("web", Some("front")));
/// assert!(app.remove(["metadata", "labels"], "tier"));
/// # Ok::<(), krmwasm_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resource(Document);

impl From<Document> for Resource {
    fn from(document: Document) -> Self {
        Self(document)
    }
}

impl Resource {
    /// A new resource with nothing but its identity.
    pub fn new(api_version: &str, kind: &str, name: &str) -> Self {
        Self::from_value(
            &yaml::json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}),
        )
    }

    /// A new resource holding `value`.
    pub fn from_value(value: &Value) -> Self {
        Document::from_value(value).into()
    }

    /// A new resource from YAML or JSON text, which keeps its comments.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Document::parse(text)?.into())
    }

    /// The document, for reading.
    #[inline]
    pub fn document(&self) -> &Document {
        &self.0
    }

    /// The document, for editing nodes by id.
    #[inline]
    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.0
    }

    /// The top mapping.
    pub fn root(&self) -> Node<'_> {
        self.document().root()
    }

    /// The top mapping, for editing.
    pub fn root_mut(&mut self) -> NodeMut<'_> {
        self.document_mut().root_mut()
    }

    /// Such as `apps/v1`.
    pub fn api_version(&self) -> &str {
        self.root().text_at(["apiVersion"]).unwrap_or_default()
    }

    /// Such as `apps`; empty for the core group.
    pub fn group(&self) -> &str {
        group_of(self.api_version())
    }

    /// Such as `v1`.
    pub fn version(&self) -> &str {
        self.api_version().rsplit('/').next().unwrap_or_default()
    }

    /// Such as `Deployment`.
    pub fn kind(&self) -> &str {
        self.root().text_at(["kind"]).unwrap_or_default()
    }

    /// Whether it has this group and kind, in any version.
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    /// Its `metadata.name`, or nothing.
    pub fn name(&self) -> &str {
        self.root().text_at(["metadata", "name"]).unwrap_or_default()
    }

    /// Its `metadata.namespace`, if that is set.
    pub fn namespace(&self) -> Option<&str> {
        self.root().text_at(["metadata", "namespace"]).filter(|namespace| !namespace.is_empty())
    }

    /// One of its labels.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.root().at(["metadata", "labels", key])?.text()
    }

    /// One of its annotations.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.root().at(["metadata", "annotations", key])?.text()
    }

    /// Whether it is marked as not meant for a cluster.
    pub fn is_local_config(&self) -> bool {
        Self::marks_local_config(self.root())
    }

    /// The same for the resource whose top mapping is `root`.
    pub fn marks_local_config(root: Node<'_>) -> bool {
        let mark = root.at(["metadata", "annotations", annotation::LOCAL_CONFIG]);
        mark.and_then(Node::text).is_some_and(|value| value != "false")
    }

    /// The file that it is in, relative to its package.
    pub fn file(&self) -> Option<&str> {
        self.annotation(annotation::PATH).or_else(|| self.annotation(annotation::LEGACY_PATH))
    }

    /// Its place in its file, from zero.
    pub fn index(&self) -> Option<usize> {
        self.annotation(annotation::INDEX)
            .or_else(|| self.annotation(annotation::LEGACY_INDEX))?
            .parse()
            .ok()
    }

    /// Puts it at the end of another file. Without this, the host names a new resource's file.
    /// `file` is in the resource's own package, which for a new one is the step's; see
    /// [`place_beside`](Self::place_beside).
    pub fn move_to(&mut self, file: &str) -> Result<()> {
        if self.file() != Some(file) {
            for key in [annotation::PATH, annotation::LEGACY_PATH] {
                self.set(["metadata", "annotations", key], file)?;
            }
            for key in [annotation::INDEX, annotation::LEGACY_INDEX] {
                self.remove(["metadata", "annotations"], key);
            }
        }
        Ok(())
    }

    /// What tells it from other objects in a cluster.
    pub fn identity(&self) -> Identity {
        Identity::of(self.root())
    }

    /// How a finding names it.
    pub fn reference(&self) -> ResourceRef {
        ResourceRef {
            api_version: self.api_version().into(),
            kind: self.kind().into(),
            name: Identity::name_of(self.root()).into(),
            namespace: self.namespace().unwrap_or_default().into(),
        }
    }

    /// The top-level field under `key`.
    pub fn field(&self, key: &str) -> Field<'_> {
        self.at([key])
    }

    /// The field at the end of a path of keys or indexes.
    pub fn at<'s>(&self, path: impl IntoIterator<Item = impl Into<Segment<'s>>>) -> Field<'_> {
        Field::of(self, self.root()).at(path)
    }

    /// The containers, init containers and ephemeral containers of a Pod, or of anything that has a
    /// pod template where the built-in workloads do.
    pub fn containers(&self) -> impl Iterator<Item = Field<'_>> {
        const POD_SPECS: [&[&str]; 4] = [
            &["spec"],
            &["spec", "template", "spec"],
            &["spec", "jobTemplate", "spec", "template", "spec"],
            &["template", "spec"],
        ];
        let specs = POD_SPECS.into_iter().filter_map(|path| self.root().at(path));
        let lists = specs.flat_map(|spec| {
            ["initContainers", "containers", "ephemeralContainers"].map(|key| spec.get(key))
        });
        lists.flatten().flat_map(Node::items).map(|container| Field::of(self, container))
    }

    /// Sets the value at the end of a path, making the mappings on the way. It keeps comments and
    /// quoting, and returns whether anything changed.
    ///
    /// ```
    /// # use krmwasm_model::Resource;
    /// let mut map = Resource::parse("data:\n  a: 'one' # why\n")?;
    /// assert!(!map.set(["data", "a"], "one")?);
    /// assert!(map.set(["data", "a"], "two")?);
    /// map.set(["data", "b.c"], "no")?;
    /// assert_eq!(map.document().to_string(), "data:\n  a: 'two' # why\n  b.c: \"no\"\n");
    /// # Ok::<(), krmwasm_model::Error>(())
    /// ```
    pub fn set<'s>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'s>>> + Clone,
        value: impl Into<Value>,
    ) -> Result<bool> {
        self.root_mut().set_at(path, value).map_err(|error| self.error(&error))
    }

    /// Removes a key or item from the collection at `path`. Returns whether it was there.
    pub fn remove<'s>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'s>>> + Clone,
        entry: impl Into<Segment<'s>>,
    ) -> bool {
        let entry = entry.into();
        self.root().at(path.clone()).is_some_and(|node| node.get(&entry).is_some())
            && self.root_mut().at(path).is_some_and(|mut node| node.remove(entry))
    }

    /// Ties an error from one of this resource's nodes to the resource.
    pub fn error(&self, error: &yaml::Error) -> Error {
        let field = self.at(error.path().into_iter().flatten());
        if !self.is("", "Secret") || field.node().and_then(Node::text).is_none() {
            return Error::at(field, error.message());
        }
        // serde quotes the value that it refuses, and results end up in logs.
        match error.message().rsplit_once(", expected ") {
            Some((_, wanted)) => Error::at(field, format_args!("invalid value, expected {wanted}")),
            None => Error::at(field, "invalid value"),
        }
    }

    /// What keeps `root` from being a whole resource, and the node to point at.
    pub fn defect(root: Node<'_>) -> Option<(Node<'_>, String)> {
        if !root.is_mapping() {
            return Some((root, format!("a resource must be a mapping, not {}", root.type_name())));
        }
        let lacks = |node: Option<Node<'_>>| {
            node.is_none_or(|node| node.is_null() || node.text().is_none_or(str::is_empty))
        };
        let is_kustomization = || match root.text_at(["apiVersion"]) {
            Some(version) if version.starts_with("kustomize.config.k8s.io/") => true,
            None if root.text_at(["kind"]) == Some("Component") => true,
            _ => root.text_at(["kind"]) == Some("Kustomization"),
        };
        let is_missing =
            |key: &&str| lacks(root.get(*key)) && (*key == "kind" || !is_kustomization());
        if let Some(key) = ["apiVersion", "kind"].into_iter().find(is_missing) {
            return Some((root, format!("this resource has no `{key}`")));
        }
        let metadata = root.get("metadata");
        let sections = [metadata, metadata.and_then(|metadata| metadata.get("annotations"))];
        if let Some(node) = sections.into_iter().flatten().find(|n| !n.is_mapping() && !n.is_null())
        {
            let key = node.key().unwrap_or_default();
            return Some((node, format!("`{key}` must be a mapping, not {}", node.type_name())));
        }
        if !crate::identity::name_in(metadata).is_empty() {
            return None;
        } else if root.get("items").is_some() {
            let advice =
                "this is a list of resources; make each of its `items` a document of its own";
            return Some((root, advice.into()));
        }
        (!is_kustomization())
            .then(|| (metadata.unwrap_or(root), "this resource has no `metadata.name`".into()))
    }
}

impl Subject for Resource {
    fn locate(&self, finding: &mut Finding) {
        finding.resource = Some(self.reference());
        finding.file =
            self.full_path().map(|path| FileRef { path, index: self.index().unwrap_or(0) });
    }
}
