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


def served_kinds(document: Json) -> set[str]:
    return {
        kind_key(operation[GVK])
        for operations in document["paths"].values()
        for operation in operations.values()
        if GVK in operation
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
    compact = {name: json.dumps(schema, separators=(",", ":")) for name, schema in definitions.items()}
    write_table("definitions.tsv", compact)
    write_table("kinds.tsv", kinds)


if __name__ == "__main__":
    main()
