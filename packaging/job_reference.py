"""Prints docs/job-file.md, from docs/job.schema.json."""
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

DOCS = Path(__file__).resolve().parent.parent / "docs"
SCHEMA: Schema = json.loads((DOCS / "job.schema.json").read_text())

INTRODUCTION = """\
<!-- Edit job.schema.json, then run: python3 packaging/job_reference.py > docs/job-file.md -->
# The job file

A job is a TOML file in UTF-8 that says what to make and from what. This page describes every key.
`recto init` writes a first job for you, and `configs/` has commented jobs that run as they are. An
editor can [complete and check the keys](installing.md#completion-in-shells-and-editors).

- Paths are relative to the job file. In a glob, `*`, `?` and `[a-z]` ignore letter case, and `**`
  stands for any depth of folders. [Input files](inputs.md) describes the formats.
- Lengths are in the job's `units`.
- A table in double brackets, such as `[[surface]]`, may be repeated.
- An unknown key is an error that names its line and the nearest known key.
- Names become file names, so two that differ only in letter case are refused, and so are `report`
  and `cameras`.
"""

# Where the manual explains what a table is for.
METHODS = {
    "control": "planes.md#how-a-photo-is-fitted",
    "control.line": "planes.md#lines-and-distances",
    "align": "planes.md#following-a-reference-photo",
    "target": "planes.md#printed-targets",
    "lens": "planes.md#lenses",
    "image": "results.md#images",
    "surface": "models.md#surfaces",
    "surface.outline": "models.md#orienting-a-photo-by-its-silhouette",
    "texture": "models.md#combining-photos",
    "layer": "models.md#thematic-layers",
    "view": "models.md#orthophotos-and-unrolled-views",
    "scene": "results.md#scenes",
    "cameras": "inputs.md#camera-files",
    "take": "motion-capture.md",
    "body": "motion-capture.md#rigid-bodies",
    "dots": "motion-capture.md#finding-markers-in-images",
    "calibration": "calibration.md",
    "calibration.origin": "calibration.md#the-origin-and-the-floor",
}


def resolved(schema: Schema) -> Schema:
    if "$ref" not in schema:
        return schema
    return {**SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]], **schema}


def table_in(value: Schema) -> Schema | None:
    """The table that a key holds, alone or as a list of them."""
    table = resolved(value["items"]) if value.get("type") == "array" else value
    return table if "properties" in table else None


def keys_by_kind(table: Schema) -> dict[str, list[str]]:
    return {rule["if"]["properties"]["kind"]["const"]: rule["then"]["propertyNames"]["enum"]
            for rule in table.get("allOf", [])}


def code(value: object) -> str:
    return f"`{json.dumps(value)}`"


def accepted(value: Schema) -> str:
    if "enum" in value:
        return ", ".join(map(code, value["enum"]))
    if "enum" in value.get("items", {}):
        return "any of " + accepted(value["items"])
    if value["type"] == "integer" and "maximum" not in value:
        return f"{value['minimum']:,} or more"
    if value["type"] == "integer":
        return f"{value['minimum']:,} to {value['maximum']:,}"
    if value.get("title") == "numbers" and "maxItems" in value:
        return f"{value['maxItems']} numbers"
    if isinstance(value["type"], list) and "title" not in value:
        return "number or text"
    words = {"boolean": "`true`, `false`", "object": "table", "array": "tables", "number": "number"}
    return str(value.get("title") or words[value["type"]])


def link(title: str) -> str:
    return f"[{title}](#{re.sub('[^a-z_]', '', title)})"


def sections(table: Schema, path: str, title: str, homes: dict[str, str]) -> Iterator[str]:
    """`homes` names the section that describes each table or key which several tables share."""
    rows, later = [], []
    for key, written in table["properties"].items():
        value = resolved(written)
        default = code(value["default"]) if "default" in value else ""
        meaning = written.get("description", "")
        if inner := table_in(value):
            name = f"{path}.{key}".lstrip(".")
            own = f"`[[{name}]]`" if value["type"] == "array" else f"`[{name}]`"
            home = homes.setdefault(str(inner["properties"]), own)
            if home == own:
                later.append((inner, name, own))
            if not path:
                continue
            meaning = f"{'' if written is inner else meaning} See {link(home)}.".lstrip()
        elif not meaning:
            home = homes.setdefault(written["$ref"], title)
            meaning = value["description"] if home == title else f"As in {link(home)}."
        kinds = [kind for kind, keys in keys_by_kind(table).items() if key in keys]
        if len(kinds) < len(keys_by_kind(table)):
            meaning = f"*({', '.join(kinds)})* {meaning}"
        if key in table.get("required", []):
            default = "required"
        rows.append(f"| `{key}` | {accepted(value)} | {default} | {meaning} |\n")
    about = [table["description"]] if path else []
    if keys_by_kind(table):
        about.append("A key that only some kinds take names them in italics.")
    if path in METHODS:
        about.append(f"[More about this]({METHODS[path]}).")
    heading = f"{'###' if '.' in path else '##'} {title}"
    keys = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows)
    yield "\n\n".join(filter(None, [heading, " ".join(about), keys]))
    for inner, name, own in later:
        yield from sections(inner, name, own, homes)


def page() -> str:
    return "\n".join([INTRODUCTION, *sections(SCHEMA, "", "The top level", {})])


if __name__ == "__main__":
    print(page(), end="")
