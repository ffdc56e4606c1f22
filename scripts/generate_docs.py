#!/usr/bin/env python3
"""Usage: scripts/generate_docs.py [--check] CUDACHECK

Writes the finding codes of a built cudacheck into docs/codes.md and docs/report.schema.json.
With --check it writes nothing, and fails if either is out of date.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
TABLE = REPOSITORY / "include/cudacheck/findings/codes.def"
PAGE = REPOSITORY / "docs/codes.md"
SCHEMA = REPOSITORY / "docs/report.schema.json"

# Commands, options, variables and paths, which Markdown sets as code.
CODE = re.compile(
    r"cudacheck (?:run|verify)|pip install --user|--gpus all|cuda-toolkit-X-Y"
    r"|--ignore [a-z]+-[a-z]+"
    r"|(?<![\w-])--[a-z-]+|\b(?:[A-Z]+_[A-Z_]+|PYTHON[A-Z]+|PATH)\b\*?(?:=[\w=-]+)?"
    r"|(?<![\w])~?/[\w/.-]*[\w*]"
)


def read_guides(program: str) -> list[dict[str, Any]]:
    names = re.findall(r'^CODE\(\s*\w+,\s*"([a-z-]+)"', TABLE.read_text(), re.MULTILINE)
    question = " ".join(f"error[{name}]:" for name in names)
    answer = subprocess.check_output([program, "explain", "--json", question])
    return list(json.loads(answer)["codes"])


def paragraph(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        CODE.sub(r"`\g<0>`", text),
        width=100,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    )


def section(guide: dict[str, Any]) -> str:
    blocks = [f"## {guide['code']}", paragraph(guide["meaning"])]
    blocks.append(paragraph(f"**Severity:** {guide['severity']}"))
    for title in ("Causes", "Cures"):
        blocks += [f"**{title}:**", "\n".join(paragraph(x, "- ") for x in guide[title.lower()])]
    return "\n\n".join(blocks) + "\n"


def page_with(guides: list[dict[str, Any]]) -> str:
    """The introduction, above the first code, is written by hand."""
    introduction = PAGE.read_text().partition("\n## ")[0]
    return "\n".join([introduction, *map(section, guides)])


def schema_with(guides: list[dict[str, Any]]) -> str:
    def enumeration(match: re.Match[str]) -> str:
        names = ", ".join(f'"{guide["code"]}"' for guide in guides)
        lines = textwrap.wrap(names, 100 - len(match[1]), break_on_hyphens=False)
        return "[" + "".join(f"\n{match[1]}{line}" for line in lines) + match[2]

    return re.sub(r'\[\n( +)[^]]*"not-checked"[^]]*?(\s*\])', enumeration, SCHEMA.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("program")
    arguments = parser.parse_args()
    guides = read_guides(arguments.program)
    for path, text in ((PAGE, page_with(guides)), (SCHEMA, schema_with(guides))):
        if not arguments.check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date: run scripts/generate_docs.py {arguments.program}")


if __name__ == "__main__":
    main()
