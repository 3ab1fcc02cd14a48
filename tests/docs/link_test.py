"""Every relative link and anchor of the manual, and every page that the source names, exists."""
import collections
import os
import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
SOURCES = ["api", "bench", "cli", "cmake", "configs", "host", "kernels", "packaging", "pipeline",
           "scripts", "tests", "web", ".ci"]


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links_of(page: Path) -> list[str]:
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    return [target for target in targets if "://" not in target]


def anchors_of(page: Path) -> Iterator[str]:
    """As GitHub makes them."""
    seen: collections.Counter[str] = collections.Counter()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), flags=re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def exists(target: str, seen_from: Path) -> bool:
    name, _, anchor = target.partition("#")
    file = seen_from.parent / name if name else seen_from
    return file.exists() and (not anchor or anchor in anchors_of(file))


def source_files() -> Iterator[Path]:
    for top in SOURCES:
        for folder, folders, names in os.walk(ROOT / top):
            folders[:] = set(folders) - {"node_modules", "__pycache__"}
            yield from (Path(folder, name) for name in names)


class LinkTest(unittest.TestCase):
    def test_links_lead_somewhere(self) -> None:
        pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]
        broken = [f"{page.name}: {target}" for page in pages for target in links_of(page)
                  if not exists(target, page)]
        self.assertFalse(broken, "\n".join(["", *broken]))

    def test_the_readme_lists_every_page(self) -> None:
        pages = {f"docs/{page.name}" for page in DOCS.glob("*.md")}
        self.assertEqual(pages - set(links_of(ROOT / "README.md")), set())

    def test_pages_that_the_source_names_exist(self) -> None:
        named = [(file, target) for file in source_files() for target in
                 re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", file.read_text(errors="replace"))]
        self.assertTrue(named)
        broken = [f"{file}: {target}" for file, target in named
                  if not exists(target, ROOT / "README.md")]
        self.assertFalse(broken, "\n".join(["", *broken]))


unittest.main()
