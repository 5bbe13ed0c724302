/// What a module says about itself, in its custom section [`Metadata::SECTION`].
///
/// The section is UTF-8: keys and values in turn, each ended by a zero byte. A key may repeat to
/// make a list, and unknown keys are ignored. The SDK opens it with the key `name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// One line on what the function does. Key `description`.
    pub description: String,
    /// How to use it, in Markdown. Key `usage`.
    pub usage: String,
    /// The kinds that it takes as config. Key `configKind`.
    pub config_kinds: Vec<String>,
    /// A schema for its config, in YAML or JSON. Key `configSchema`.
    pub config_schema: String,
    /// Whether it wants schemas in its ResourceList. Key `requireOpenAPI`, value `true`.
    pub require_openapi: bool,
    /// The image tags whose behaviour it has, oldest first. Key `version`.
    pub versions: Vec<String>,
}

impl Metadata {
    /// The custom section's name.
    pub const SECTION: &str = "krmwasm";

    /// Reads the section's bytes.
    pub fn parse(section: &[u8]) -> Self {
        let (mut metadata, text) = (Self::default(), String::from_utf8_lossy(section));
        let mut parts = text.split('\0');
        while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
            match key {
                "description" => metadata.description = value.into(),
                "usage" => metadata.usage = value.into(),
                "configKind" => metadata.config_kinds.push(value.into()),
                "configSchema" => metadata.config_schema = value.into(),
                "requireOpenAPI" => metadata.require_openapi = value == "true",
                "version" => metadata.versions.push(value.into()),
                _ => {}
            }
        }
        metadata
    }
}
