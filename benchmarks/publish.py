"""Keep a benchmark's tables in benchmarks/output, and copy them into the README and the manual.

    python -m benchmarks.publish [--saved FILE] [NAME [ARGUMENT ...]]

This runs `python -m benchmarks.NAME ARGUMENT ...`, and then renews the pages. A table is known by
the line above it, so a run of one part leaves the other parts' tables. A page asks for one with

    <!-- table NAME "the start of its title" rows=PATTERN columns=PATTERN -->
    <!-- end -->

The patterns are optional regular expressions. That for rows is sought in a row's cells, joined by
"; ". The first column always stays.
"""

import argparse
import json
import platform
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from sbip.core.errors import InputError, unknown_choice
from sbip.core.versions import package_versions

ROOT = Path(__file__).parents[1]
OUTPUT = ROOT / "benchmarks" / "output"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_PRINTED = re.compile(r"^([^|\n].*)\n\n*((?:\|.*\n)+)", re.MULTILINE)
_ASKED = re.compile(r"^(<!-- table ([^\n]*) -->\n)(?:(?!<!-- ).*\n)*(?=<!-- end -->)", re.MULTILINE)


def stored(name: str) -> dict[str, Any]:
    """By title: the table's rows, its heading first, and how it was measured."""
    path = OUTPUT / f"{name}.json"
    return json.loads(path.read_text("utf-8"))["tables"] if path.exists() else {}


def store(name: str, arguments: list[str], printed: str) -> None:
    # Where a file was is of no use to a reader.
    words = [Path(word).name if Path(word).exists() else word for word in arguments]
    how = {
        "command": shlex.join(["python", "-m", f"benchmarks.{name}", *words]),
        "commit": package_versions().get("commit", "unknown")[:7],
        "processor": _processor(),
    }
    found = _PRINTED.findall(printed)
    tables = {title: how | {"rows": text.splitlines()} for title, text in found}
    if not tables or len(tables) < len(found):
        raise InputError(f"{name} must print Markdown tables, each under a title of its own")
    OUTPUT.mkdir(exist_ok=True)
    text = json.dumps({"version": 1, "tables": stored(name) | tables}, indent=1, ensure_ascii=False)
    (OUTPUT / f"{name}.json").write_text(text + "\n", "utf-8")


def _processor() -> str:
    path = Path("/proc/cpuinfo")
    found = path.exists() and re.search(r"model name\s*: (.*)", path.read_text())
    return found[1] if found else platform.machine()


def renewed(page: str) -> str:
    text, count = _ASKED.subn(lambda found: found[1] + _table(*shlex.split(found[2])), page)
    if count != page.count("<!-- table "):
        raise InputError("each <!-- table ... --> needs a line of its own, and an <!-- end -->")
    return text


def _table(name: str, start: str = "", *options: str) -> str:
    tables, patterns = stored(name), {"rows": "", "columns": ""}
    if len(titles := [title for title in tables if title.startswith(start)]) != 1:
        raise InputError(f"{start!r} must start one of the titles of {name}: {list(tables)}")
    for key, _, pattern in (option.partition("=") for option in options):
        if key not in patterns:
            raise unknown_choice("option of a table", key, patterns)
        patterns[key] = pattern
    table = tables[titles[0]]
    head, rule, *body = ([cell.strip() for cell in row.split("|")[1:-1]] for row in table["rows"])
    body = [row for row in body if re.search(patterns["rows"], "; ".join(row))]
    kept = [i for i, heading in enumerate(head) if not i or re.search(patterns["columns"], heading)]
    if not body or len(kept) < 2:
        raise InputError(f"{' '.join(options)} leaves nothing of {titles[0]!r}")
    rows = "".join(f"| {' | '.join(row[i] for i in kept)} |\n" for row in (head, rule, *body))
    return (
        f"\n{rows}\n<sub>`{table['command']}`, at {table['commit']}, {table['processor']}</sub>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--saved", type=Path, help="what that command printed, not to run it again")
    parser.add_argument("name", nargs="?")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    if given.name:
        command = [sys.executable, "-m", f"benchmarks.{given.name}", *given.arguments]
        text = given.saved.read_text() if given.saved else subprocess.check_output(command).decode()
        print(text)
        store(given.name, given.arguments, text)
    for page in PAGES:
        try:
            page.write_text(renewed(page.read_text("utf-8")), "utf-8")
        except InputError as error:
            raise SystemExit(f"{page.name}: {error}") from None


if __name__ == "__main__":
    main()
