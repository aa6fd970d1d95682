"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from benchmarks import publish
from docs import reference
from sbip.analysis.video import require_renderer
from sbip.cli import main
from sbip.core.errors import InputError
from tests.policy.networks import save_network

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# tests/bridge runs the commands of hardware.md, which need two processes.
RUNNABLE = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in ("scenarios", "sweeps", "analysis", "profiler", "force-control")
    ),
]


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    found = re.findall(r"(?:^|\.venv/bin/)sbip (.*)", "".join(blocks), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


def can_render():
    try:
        require_renderer()
    except InputError:
        return False
    return True


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    time = np.arange(0, 4, 0.008)
    wave = 0.01 * np.sin(time)
    rows = np.column_stack([time, *[wave] * 3, *[0.9 * wave] * 3])
    np.savetxt(
        "robot_data.csv", rows, delimiter=",", header="time,ref_x,ref_y,ref_z,x,y,z", comments=""
    )

    commands = commands_of(page)
    assert commands
    for words in commands:
        if "--video" in words and not can_render():
            del words[words.index("--video") :]
        if words[0] in ("run", "sweep") and "--duration" not in words:
            words += ["--duration", "0.1"]
        assert main(words) == 0, words


def test_the_field_page_finds_its_patch_of_sand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [main(words) for words in commands_of("docs/field.md")] == [0, 0, 0]
    assert '"arrived": true' in Path("site/kpis.json").read_text()
    assert "[[ground.patches]]" in Path("site.toml").read_text()


@pytest.mark.parametrize("page", ["tutorial", "policies"])
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch):
    """Its files are saved under the names in their first lines. Runs are cut short."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    for content, name in re.findall(r"```\w+\n(# (\w+\.\w+)\n.*?)```", text, re.DOTALL):
        Path(name).write_text(content, encoding="utf-8")
    save_network("walker.onnx", np.zeros((45, 12)))
    for words in commands_of(f"docs/{page}.md"):
        if words[0] == "video":
            words += ["--size", "64x64", "--rate", "1"]
        elif words[0] == "run" and not Path(words[1]).is_dir():
            words += ["--duration", "0.1"]
        elif words[0] == "sweep":
            words += ["--duration", "0.1", "--set", "sweep.repeats=1", "--jobs", "1"]
        assert (words[0] == "video" and not can_render()) or main(words) == 0, words
    assert list(tmp_path.rglob("*.pdf"))


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python -m docs.reference"


def test_the_tables_are_the_benchmarks_own():
    texts = {page.name: page.read_text("utf-8") for page in PAGES}
    stale = [name for name, text in texts.items() if publish.renewed(text) != text]
    assert stale == [], "run python -m benchmarks.publish"


def test_a_page_takes_part_of_a_table_that_an_earlier_run_printed(tmp_path, monkeypatch):
    monkeypatch.setattr(publish, "OUTPUT", tmp_path)
    table = "| Ground | RMSE | CoT |\n| --- | --- | --- |\n| sand | 1 | 2 |\n| foam | 3 | 4 |\n"
    publish.store("walk", ["--peer", str(ROOT / "LICENSE")], f"On soil.\n\n{table}\nTook 1 s.\n")
    publish.store("walk", ["--only", "floor"], f"On a floor.\n\n{table}")
    page = '<!-- table walk "On soil" rows=foam columns=CoT -->\n| old |\n<!-- end -->\nProse.\n'
    text = publish.renewed(page)
    assert "\n\n| Ground | CoT |\n| --- | --- |\n| foam | 4 |\n\n" in text and "old" not in text
    assert "benchmarks.walk --peer LICENSE`" in text and publish.renewed(text) == text
    for wrong in (("On soil", "On"), ("foam", "mud"), ("<!-- end -->", "")):
        with pytest.raises(InputError):
            publish.renewed(page.replace(*wrong))


def test_the_tree_is_the_one_that_the_linter_enforces():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    (layers,) = (each["layers"] for each in contracts["contracts"] if each.get("exhaustive"))
    tree = re.search(r"sbip/(.*?)\nwbc/", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S)
    drawn = [re.split(r" {3,}", line.strip())[0].split() for line in tree[1].splitlines()]
    assert drawn == [layer.split(" | ") for layer in layers if layer[0] != "_"]


def test_the_python_example_runs():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert np.abs(names["command"].torque).max() > 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
