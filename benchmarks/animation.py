"""The README's animations, each of two runs side by side.

    python -m benchmarks.animation [FOLDER]

It needs the video extra, and example-robot-data for the robots' meshes.
"""

import sys
import tempfile
from pathlib import Path

import sbip
from sbip.analysis.video import require_renderer, save_video

DURATION = 4.5


def rigid_and_soft() -> dict[str, sbip.Log]:
    logs = {}
    for model in ("rigid", "soft"):
        values = {"duration": DURATION, "controller.planner": model, "controller.contact": model}
        log = sbip.run(sbip.load_scenario("anymal_c_soft", values))
        kpis = sbip.kpis(log)
        figures = f"speed error {kpis['heading_rmse']:.2f} m/s, cost of transport {kpis['cot']:.2f}"
        logs[f"{model.title()} model: {figures}"] = log
    return logs


def sight() -> dict[str, sbip.Log]:
    gaps = {"width": 0.3, "count": 2, "spacing": 0.8, "depth": 0.5, "start": 0.8}
    scenario = sbip.load_scenario("go2_sight").with_values(
        {"duration": 6, "ground": {"gaps": gaps}}
    )
    blind = scenario.with_values({"sight.until": 0})
    return {"Blind": sbip.run(blind), "With a height map": sbip.run(scenario)}


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images")
    folder.mkdir(parents=True, exist_ok=True)
    require_renderer()
    for runs in (rigid_and_soft, sight):
        out = folder / f"{runs.__name__.replace('_', '-')}.gif"
        with tempfile.TemporaryDirectory() as scratch:
            film = save_video(runs(), Path(scratch) / out.name, size=(400, 250), rate=12.5)
            out.write_bytes(film.read_bytes())
        print(f"{out}: {out.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
