"""Reports, opened in Chromium with the network off."""

import json
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import sbip
from sbip.analysis.preview import preview
from sbip.analysis.report import run_page
from sbip.cli import main
from sbip.core.log import Log
from sbip.profiler import profile
from sbip.profiler.report import recording_page
from sbip.sweep.grid import Sweep
from sbip.sweep.results import collect
from tests.analysis.logs import MARKUP, bridge_log, statue
from tests.profiler.synthetic import follower, ticks

RANGES = "[...document.querySelectorAll('.timed')].map((plot) => plot.layout.xaxis.range)"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        pytest.skip("needs a browser: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def opened(browser, path):
    """On leaving, the page must have been silent, asked for nothing, and run no user's text."""
    page, trouble = browser.new_page(offline=True, viewport={"width": 1140, "height": 800}), []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url != path.as_uri() and trouble.append(request.url))
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    yield page
    assert page.evaluate("window.injected") is None
    assert page.locator("img, script").count() == 3
    assert not page.locator(".plot:not(:has(.main-svg))").count()
    assert trouble == []
    page.close()


def report(path):
    out = path.parent / "out.html"
    assert main(["report", str(path), "--out", str(out)]) == 0
    return out


def test_a_fall_is_explained_zoomed_and_played(browser, tmp_path):
    log = statue(push=2.5)
    with opened(browser, report(log.save(tmp_path / "log.npz"))) as page:
        assert page.title() == page.inner_text("h1") == MARKUP
        assert "foot RR was off the ground" in page.inner_text(".alarm")
        shown = page.inner_text(".cards div:has-text('Lateral speed error') dd")
        assert float(shown.removesuffix(" m/s")) == pytest.approx(
            sbip.kpis(log)["lateral_rmse"], rel=5e-3
        )
        assert "go2, 16.1 kg" in page.inner_text(".facts")
        assert "1500 N/m" in page.inner_text(".facts")
        assert "Statue" in page.inner_text(".facts")

        area = page.locator(".timed .nsewdrag").nth(1)
        area.scroll_into_view_if_needed()
        box = area.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 50)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 50, steps=3)
        page.mouse.up()
        page.wait_for_function(f"() => {RANGES}.every(([start]) => start > 0.1)")
        ranges = np.array(page.evaluate(RANGES))
        assert len(ranges) == 11
        np.testing.assert_allclose(ranges / log["time"][-1], [[0.25, 0.5]] * 11, atol=0.01)
        page.locator(".timed [data-title='Autoscale']").first.dispatch_event("click")
        page.wait_for_function(f"() => {RANGES}.every(([start]) => start < 0.01)")

        picture = "document.querySelector('#playback canvas').toDataURL()"
        standing = page.evaluate(picture)
        page.click("#playback button")
        page.wait_for_selector(f"#playback output:text('{log['time'][-1]:.2f} s')")
        assert page.evaluate(picture) != standing


def test_runs_are_compared_side_by_side(browser, tmp_path):
    logs = [statue(), statue(stiffness=3000)]
    paths = [
        str(log.save(tmp_path / name / "log.npz")) for name, log in zip("ab", logs, strict=True)
    ]
    assert main(["report", *paths, "--label", MARKUP, "--label", "firm"]) == 0
    with opened(browser, tmp_path / "a/comparison.html") as page:
        settings = page.locator("table").nth(1).locator("td").all_inner_texts()
        assert settings == ["ground.stiffness", "1500", "3000"]
        shown = page.locator("tr:has-text('Peak sinkage (mm)') td").all_inner_texts()[1:]
        deepest = [1e3 * log["sinkage"].max() for log in logs]
        assert [float(text) for text in shown] == pytest.approx(deepest, rel=5e-3)
        legend = page.locator(".timed").first.locator(".legendtext").all_text_contents()
        assert legend == [MARKUP, "firm", "command"]


def sweep_file(folder):
    grid = {"ground.stiffness": [1500, 20_000, 900], "name": [MARKUP, "plain"], "seed": [0, 1]}
    settings = [
        {"ground.stiffness": stiffness, "name": name, "seed": seed}
        for stiffness in grid["ground.stiffness"]
        for name in grid["name"]
        for seed in grid["seed"]
    ]
    records = {
        i: {
            "kpis": {"fell": i == 8, "slip": 1e4 / each["ground.stiffness"] + i % 2, "cot": i},
            "outcome": {},
            "error": None,
            "log": "logs/0.npz" if i < 2 else None,
            "preview": "previews/2.npz" if i == 2 else None,
        }
        for i, each in enumerate(settings)
    }
    records[11] = {"kpis": None, "outcome": {}, "error": MARKUP, "log": "../log.npz"}
    statue().save(folder / "logs" / "0.npz")
    preview(statue(push=2.5)).save(folder / "previews" / "2.npz")
    statue().save(folder.parent / "log.npz")
    sweep = Sweep(name=MARKUP, base={}, grid=grid, settings=settings, scenarios=[])
    (folder / "sweep.json").write_text(json.dumps(collect(sweep, records)))
    return folder / "sweep.json"


def test_a_sweep_sorts_by_number_and_maps_its_intervals(browser, tmp_path):
    with opened(browser, report(sweep_file(tmp_path / "sweep"))) as page:
        table = page.locator(".sortable").first
        for order in (["900", "1500", "20000"], ["20000", "1500", "900"]):
            table.get_by_role("button", name="Ground stiffness (N/m)").click()
            assert table.locator("td:first-child").all_inner_texts()[::2] == order
        against, cells = page.locator(".plot").first, page.locator(".plot").nth(1)
        reach = against.evaluate("(plot) => plot.data[0].error_y.array")
        assert reach == [None, pytest.approx(6.353, abs=1e-3), pytest.approx(6.353, abs=1e-3)]
        assert "4.5 ± 6.4" in cells.text_content()
        assert "1 of 2 fell" in cells.text_content()
        page.get_by_label("Map").select_option("Foot slip (m)")
        page.wait_for_selector(".plot text:text('1.0 ± 6.4')")
        assert page.locator(".timed").first.locator(".legendtext").all_text_contents() == [
            f"1500; {MARKUP}",
            "1500; plain",
        ]
        lateral = page.locator(".timed").nth(1).evaluate("(plot) => [...plot._fullData[1].y]")
        assert 2 < max(lateral) < 2.5
        assert "is not in the sweep's folder" in page.inner_text("main")


def test_a_long_recording_keeps_its_peak_and_lists_its_faults(browser, tmp_path):
    track = follower(np.delete(ticks(500, 120), np.s_[900:950]), noise=1e-6)
    track.actual[41_234, 1] -= 0.05
    path = recording_page(MARKUP, profile(track)).save(tmp_path / "out.html")
    with opened(browser, path) as page:
        drawn = page.locator(".timed").nth(1).evaluate("(plot) => [...plot._fullData[1].y]")
        assert len(drawn) < len(track.time) / 2
        assert min(drawn) == pytest.approx(-50, abs=0.01)
        assert page.inner_text("tr:has-text('Delay')").split()[2:5] == ["120"] * 3
        assert "1 gap in time" in page.inner_text("main")
        assert page.inner_text(".alarm").endswith("in: time.")


def test_a_bridges_log_is_shown_as_an_estimate(browser, tmp_path):
    with opened(browser, report(bridge_log().save(tmp_path / "log.npz"))) as page:
        assert page.locator(".timed .legendtext").first.text_content() == "estimated"
        assert MARKUP in page.inner_text("table")


@pytest.mark.parametrize("rows", [0, 1, 3])
def test_a_run_that_blew_up_at_once_still_has_a_report(rows):
    log = statue()
    outcome = {"status": "blew_up", "fell": False, "reason": "too stiff", "time": 0.01}
    channels = {name: values[:rows] for name, values in log.channels.items()}
    assert "blew up at 0.01 s" in run_page(Log(channels, log.meta | {"outcome": outcome})).html()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "sbip-sweep", "version": 2}', "has version 2"),
        ('{"format": "sbip-sweep", "runs": 3}', "damaged"),
        ('{"fell": false}', "not a sweep"),
        ('{"format": "sbip-', "not valid JSON"),
    ],
)
def test_a_bad_sweep_is_refused(tmp_path, capsys, content, message):
    (tmp_path / "sweep.json").write_text(content)
    assert main(["report", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "report.html").exists()
