/// Puts a function's description into its module, for `krmwasm inspect` and for the host.
///
/// All but `description` are optional, and the order is fixed. Each value is a literal or an
/// `include_str!`.
///
/// ```
/// krmwasm_sdk::describe! {
///     description: "Sets the number of replicas",
///     usage: "Give `name` and `replicas`.",
///     config_kinds: ["SetReplicas"],
///     config_schema: "{type: object, required: [name, replicas]}",
///     require_openapi: false,
///     versions: ["v0.1.0"],
/// }
/// ```
#[macro_export]
macro_rules! describe {
    (
        description: $description:expr
        $(, usage: $usage:expr)?
        $(, config_kinds: [$($kind:expr),* $(,)?])?
        $(, config_schema: $schema:expr)?
        $(, require_openapi: $openapi:literal)?
        $(, versions: [$($version:expr),* $(,)?])?
        $(,)?
    ) => {
        #[cfg(target_family = "wasm")]
        const _: () = {
            const TEXT: &str = concat!(
                "name\0", env!("CARGO_PKG_NAME"), "\0",
                "description\0", $description, "\0",
                $("usage\0", $usage, "\0",)?
                $($("configKind\0", $kind, "\0",)*)?
                $("configSchema\0", $schema, "\0",)?
                $("requireOpenAPI\0", $openapi, "\0",)?
                $($("version\0", $version, "\0",)*)?
            );
            // A wasm custom section is inert data, but Rust marks every `link_section` as unsafe.
            #[allow(unsafe_code)]
            #[unsafe(link_section = "krmwasm")]
            static SECTION: [u8; TEXT.len()] = match TEXT.as_bytes().first_chunk() {
                Some(bytes) => *bytes,
                None => [0; TEXT.len()],
            };
        };
    };
}
