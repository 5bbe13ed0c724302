#!/usr/bin/env python3
"""Writes data/ from the OpenAPI documents of Kubernetes releases. Needs `go` to fetch them."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Newest first. An older release adds only the kinds that the newer ones have removed.
RELEASES: list[str] = ["v1.37.3", "v1.29.6", "v1.21.14"]
# The release whose schemas are built into kustomize.
KUSTOMIZE_RELEASE: str = "v1.21.14"
GVK: str = "x-kubernetes-group-version-kind"

Json = dict[str, Any]


def fetch(release: str) -> Json:
    command = ["go", "mod", "download", "-json", f"k8s.io/kubernetes@{release}"]
    module = json.loads(subprocess.check_output(command, cwd=tempfile.gettempdir()))
    document: Json = json.loads(Path(module["Dir"], "api/openapi-spec/swagger.json").read_bytes())
    return document


def subschemas(schema: Json) -> Iterator[Json]:
    yield schema
    children = [schema[key] for key in ("items", "additionalProperties") if key in schema]
    for child in [*children, *schema.get("properties", {}).values()]:
        yield from subschemas(child)


def kind_key(gvk: Json) -> str:
    return f"{gvk['group']}/{gvk['version']}".lstrip("/") + f" {gvk['kind']}"


def namespaced_kinds(document: Json) -> set[str]:
    return {
        kind_key(operation[GVK])
        for path, operations in document["paths"].items()
        if "/namespaces/{namespace}/" in path
        for operation in operations.values()
        if GVK in operation
    }


def served_kinds(document: Json, method: str | None = None) -> set[str]:
    return {
        kind_key(operation[GVK])
        for operations in document["paths"].values()
        for name, operation in operations.items()
        if GVK in operation and method in (None, name)
    }


def add_definition(name: str, source: Json, definitions: Json) -> None:
    """Adds a definition and those it refers to, with descriptions left only on kinds."""
    if name in definitions:
        return
    definitions[name] = source[name]
    for schema in subschemas(source[name]):
        if GVK not in schema:
            schema.pop("description", None)
        if "$ref" in schema:
            add_definition(schema["$ref"].removeprefix("#/definitions/"), source, definitions)


def merge_rules(schema: Json, source: Json, above: tuple[str, ...], found: Json) -> Json:
    """What of a schema leads to a list that merges. Adds the definitions on the way to `found`."""
    if name := schema.get("$ref", "").removeprefix("#/definitions/"):
        if name not in above and (rules := merge_rules(source[name], source, (*above, name), found)):
            found[name] = rules
        return {"$ref": schema["$ref"]} if name in found else {}
    merges = "merge" in schema.get("x-kubernetes-patch-strategy", "")
    keywords = ("x-kubernetes-patch-strategy", "x-kubernetes-patch-merge-key", "x-kubernetes-list-map-keys")
    rules = {key: schema[key] for key in keywords if merges and key in schema}
    if merges and (items := merge_rules(schema.get("items", {}), source, above, found)):
        rules["items"] = items
    fields = {key: merge_rules(own, source, above, found) for key, own in schema.get("properties", {}).items()}
    if fields := {key: own for key, own in fields.items() if own}:
        rules["properties"] = fields
    return rules


def write_kustomize_tables() -> None:
    document = fetch(KUSTOMIZE_RELEASE)
    served, namespaced = served_kinds(document), namespaced_kinds(document)
    cluster_scoped = served_kinds(document, "get") - namespaced
    definitions: Json = {}
    kinds: dict[str, str] = {}
    for name, schema in document["definitions"].items():
        for key in map(kind_key, schema.get(GVK, [])):
            reference = {"$ref": f"#/definitions/{name}"}
            if key in served and "alpha" not in key and merge_rules(reference, document["definitions"], (), definitions):
                kinds[key] = f"{name}\t{'Cluster' if key in cluster_scoped else 'Namespaced'}"
    write_table("kustomize-definitions.tsv", compact(definitions))
    write_table("kustomize-kinds.tsv", kinds)


def compact(definitions: Json) -> dict[str, str]:
    return {name: json.dumps(schema, separators=(",", ":")) for name, schema in definitions.items()}


def write_table(name: str, rows: dict[str, str]) -> None:
    text = "".join(f"{key}\t{value}\n" for key, value in sorted(rows.items()))
    (Path(__file__).parent / "data" / name).write_bytes(text.encode())


def main() -> None:
    definitions: Json = {}
    kinds: dict[str, str] = {}
    for release in RELEASES:
        document = fetch(release)
        served, namespaced = served_kinds(document), namespaced_kinds(document)
        for name, schema in document["definitions"].items():
            for key in map(kind_key, schema.get(GVK, [])):
                removed_alpha = release != RELEASES[0] and re.search(r"v\d+alpha", key)
                if key in served and key not in kinds and not removed_alpha:
                    kinds[key] = f"{name}\t{'Namespaced' if key in namespaced else 'Cluster'}"
                    add_definition(name, document["definitions"], definitions)
    write_table("definitions.tsv", compact(definitions))
    write_table("kinds.tsv", kinds)
    write_kustomize_tables()


if __name__ == "__main__":
    main()
