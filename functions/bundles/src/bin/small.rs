//! The built-ins that need little beside the SDK. This module loads at once.

fn main() -> std::process::ExitCode {
    krmwasm_bundles::dispatch(&[
        ("apply-setters", apply_setters::main),
        ("create-setters", create_setters::main),
        ("delete-annotations", delete_annotations::main),
        ("ensure-name-substring", ensure_name_substring::main),
        ("gen-pkg-context", gen_pkg_context::main),
        ("generate-configmap", generate_configmap::main),
        ("generate-kpt-pkg-docs", generate_kpt_pkg_docs::main),
        ("generate-secret", generate_secret::main),
        ("list-setters", list_setters::main),
        ("remove-local-config-resources", remove_local_config_resources::main),
        ("set-annotations", set_annotations::main),
        ("set-enforcement-action", set_enforcement_action::main),
        ("set-labels", set_labels::main),
        ("set-namespace", set_namespace::main),
        ("upsert-resource", upsert_resource::main),
    ])
}
