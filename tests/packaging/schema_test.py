"""Holds docs/job.schema.json against the real parser: schema_test.py RECTO

The parser is given a wrong key in every table and a wrong value for every key. Its messages say
what it accepts, and that must be what the schema says.
"""
import collections
import copy
import datetime
import json
import re
import subprocess
import sys
import tempfile
import tomllib
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
from job_reference import DOCS, SCHEMA, Schema, keys_by_kind, page, resolved, table_in

Table = dict[str, Any]
Place = list[str | int]
Use = tuple[Table, Place, str, Schema]  # Of a key, in a job's table.

RECTO = sys.argv.pop()
CONFIGS = DOCS.parent / "configs"
WRONG_VALUE = datetime.time(12)  # No key takes a time of day.
# Between them, these jobs hold every table in each of its kinds.
JOBS = [tomllib.loads(text)
        for text in (Path(__file__).parent / "every-table.txt").read_text().split("\n---\n")]
FILES = {
    "wall.obj": "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n",
    "points.csv": "id,X,Y,Z\nA,0,0,3\nB,4,0,3\nC,4,0,0\nD,0,0,0\n",
    "marks.csv": "photo,id,x,y\na.jpg,A,20,30\na.jpg,B,450,20\na.jpg,C,460,340\na.jpg,D,20,330\n",
    "drawing.json": '{"format": 1, "image": "photos/a.jpg", "width": 9, "height": 9, '
                    '"origin": [0, 0, 3], "x_step": [1, 0, 0], "y_step": [0, 0, -1]}',
}


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return str(value) if value == WRONG_VALUE else json.dumps(value)


def tables_of(schema: Schema, table: Table, place: Place) -> Iterator[tuple[Schema, Table, Place]]:
    yield schema, table, place
    for key, value in table.items():
        if inner := table_in(resolved(schema["properties"][key])):
            if isinstance(value, dict):
                yield from tables_of(inner, value, [*place, key])
            for index, entry in enumerate(value if isinstance(value, list) else []):
                yield from tables_of(inner, entry, [*place, key, index])


def key_sets_of(schema: Schema) -> Iterator[frozenset[str]]:
    yield from map(frozenset, keys_by_kind(schema).values() or [list(schema["properties"])])
    for value in schema["properties"].values():
        if inner := table_in(resolved(value)):
            yield from key_sets_of(inner)


def allowed_keys(schema: Schema, table: Table) -> list[str]:
    if kinds := keys_by_kind(schema):
        return kinds[table.get("kind") or schema["properties"]["kind"]["default"]]
    return list(schema["properties"])


def demand_of(value: Schema) -> str:
    """How the parser asks for such a value."""
    if "enum" in value:
        *others, last = map(json.dumps, value["enum"])
        return f"{', '.join(others)} or {last}\n"
    if value["type"] == "integer":
        return f"a whole number from {value['minimum']} to {value.get('maximum', '')}"
    if value["type"] == "array":
        return "a list of tables" if table_in(value) else "a list of numbers"
    if "array" in value["type"]:
        return "text in quotes or a list"
    if "number" in value["type"]:
        return "a number"
    return {"boolean": "true or false", "string": "text in quotes,", "object": "one table"}[
        value["type"]]


class SchemaTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def answers_in(self, places: list[Use]) -> Iterator[str]:
        """A key may be read only beside some others, or only without them."""
        for job, place, key, schema in places:
            yield self.answer_to(job, place, key)
            yield self.answer_to(job, place, key, ["name", "kind", *schema.get("required", [])])

    def answer_to(self, job: Table, place: Place, key: str, kept: list[str] | None = None) -> str:
        table = job = copy.deepcopy(job)
        for step in place:
            table = table[step]  # type: ignore[index]
        for other in set(table) - set(kept or table):
            del table[other]
        table[key] = WRONG_VALUE
        file = self.folder / "job.toml"
        file.write_text("".join(f"{name} = {as_toml(value)}\n" for name, value in job.items()))
        command = [RECTO, "check", str(file), "--device", "cpu"]
        return subprocess.run(command, capture_output=True, text=True).stderr

    def test_it_has_the_keys_and_values_of_the_parser(self) -> None:
        for name, text in FILES.items():
            (self.folder / name).write_text(text)
        (self.folder / "mocap").symlink_to(CONFIGS / "mocap")
        (self.folder / "photos").mkdir()
        (self.folder / "photos/a.jpg").symlink_to(CONFIGS / "facade/photos/from-front.jpg")
        tables: dict[frozenset[str], tuple[Table, Place]] = {}
        uses: dict[int, list[Use]] = collections.defaultdict(list)
        for job in JOBS:
            for schema, table, place in tables_of(SCHEMA, job, []):
                keys = allowed_keys(schema, table)
                tables.setdefault(frozenset(keys), (job, place))
                for key in keys:
                    uses[id(schema["properties"][key])].append((job, place, key, schema))
        self.assertEqual(set(key_sets_of(SCHEMA)), set(tables), "see every-table.txt")

        for known, (job, place) in tables.items():
            with self.subTest(table=place):
                answer = self.answer_to(job, place, "wrong")
                listed = re.split(", | and ", answer.partition("here are ")[2].strip(".\n"))
                self.assertCountEqual(listed, known, answer)
        for places in uses.values():
            _, place, key, schema = places[0]
            demand = f'"{key}" must be {demand_of(resolved(schema["properties"][key]))}'
            with self.subTest(table=place, key=key):
                self.assertTrue(any(demand in answer for answer in self.answers_in(places)), demand)

    def test_a_validator_accepts_the_examples_and_refuses_mistakes(self) -> None:
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        validator = jsonschema.Draft202012Validator(SCHEMA)
        for job in JOBS + [tomllib.loads(file.read_text()) for file in CONFIGS.glob("*.toml")]:
            validator.validate(job)
        for wrong in ({"surface": [{"mesh": "a.obj"}]}, {"image": {"quality": 0}}, {"unit": "m"},
                      {"take": [{"formats": ["fbx"]}]}):
            self.assertFalse(validator.is_valid(wrong), wrong)

    def test_the_reference_is_up_to_date(self) -> None:
        self.assertEqual((DOCS / "job-file.md").read_text(), page(), "see its first line")


unittest.main()
