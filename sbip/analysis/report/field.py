"""The parts of a report for work out of doors: energy, a bridge run's summary, the ground's map."""

import math

import numpy as np

from sbip.analysis.energy import endurance, energy_of
from sbip.analysis.kpi import path_length
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import LEGS
from sbip.field.survey import Survey, survey
from sbip.plots.figures import Figure, figure, line, packed
from sbip.plots.page import Page
from sbip.plots.panels import GREY, Panel, Series
from sbip.recordings.logs import recording_of
from sbip.scenario.source import robot_of


def add_summary(page: Page, log: Log) -> None:
    time = log["time"]
    cards = {"Duration": f"{time[-1] - time[0]:.1f} s"}
    if (start := log.meta.get("started")) is not None:
        cards["Started"] = f"{np.datetime64(round(start), 's')} UTC".replace("T", " ", 1)
    # The estimate starts afresh at each arming.
    starts = np.flatnonzero(log.channels.get("controller_steps", np.arange(1, 2)) == 1)
    walks = [rows for rows in np.split(np.arange(len(log)), starts)[1:] if len(rows)]
    distance = sum(path_length(time[r] - time[r[0]], log["q"][r, :2]) for r in walks)
    cards["Distance, estimated"] = f"{distance:.2f} m"
    cards["Longest tick"] = f"{1e3 * log['tick_time'].max():.1f} ms"
    if "battery" in log and len(charge := log["battery"][np.isfinite(log["battery"])]):
        cards["Battery"] = f"{charge[0]:.0f} to {charge[-1]:.0f} %"
    if "temperatures" in log:
        cards["Hottest motor"] = f"{log['temperatures'].max():.0f} °C"
    page.section("Summary")
    page.cards(cards)


def add_energy(page: Page, log: Log) -> None:
    robot, energy = log.meta["robot"], energy_of(log)
    page.section("Energy and heat")
    if math.isfinite(energy.mean_power):
        motors = robot["motors"]
        cards = {
            "Electrical energy": f"{energy.total_wh:.3g} Wh",
            "Copper losses": f"{energy.copper_wh.sum():.3g} Wh",
            "Mean power": f"{energy.mean_power:.3g} W",
        }
        if lasting := endurance(log):
            seconds, reserve = lasting
            cards[f"A full battery lasts, to the stop at {reserve:g} %"] = f"{seconds / 60:.0f} min"
        page.cards(cards)
        source = (
            "in the robot file, which for the bundled robots are assumed"
            if motors["stated"]
            else "assumed from the joints' limits"
        )
        page.text(f"These are computed, not measured, and rest on the motors' figures {source}.")
    loads = zip(robot["joint_names"], energy.rms_torque, energy.rms_share, strict=True)
    rows = [(name, f"{rms:.3g}", f"{100 * share:.0f}") for name, rms, share in loads]
    page.table(("Joint", "RMS torque, N·m", "% of its limit"), rows, "figures")
    if "temperatures" in log:
        legs = enumerate(zip(LEGS, robot["leg_joints"], strict=True))
        hottest = [
            Series(leg, log["time"], log["temperatures"][:, joints].max(axis=1), index)
            for index, (leg, joints) in legs
        ]
        page.panels([Panel("Each leg's hottest motor", "°C", hottest)])
    if "battery" in log and np.isfinite(log["battery"]).any():
        page.panels([Panel("Battery", "%", [Series("charge", log["time"], log["battery"])])])


def add_ground_map(page: Page, log: Log) -> None:
    try:
        found = survey(recording_of(log, robot_of(log)))
    except InputError:  # it took no steps, or its robot's files are gone
        return
    page.section("Ground map")
    add_survey(page, found)


def add_survey(page: Page, found: Survey) -> None:
    page.text("What each step felt, from the joints and the IMU alone. Darker is softer.")
    page.figure("Stiffness under each step", _map(found))
    rows = [
        (
            *(f"{place:.2f}" for place in (each.start, each.end)),
            *(("firm", "–") if each.firm else (f"{each.stiffness:.0f}", f"{each.damping:.0f}")),
        )
        for each in found.stretches
    ]
    page.table(("From, m", "To, m", "Stiffness, N/m", "Damping, N·s/m"), rows, "figures")


def _map(found: Survey) -> Figure:
    steps, top = found.steps, math.log10(found.firm_above)
    ticks = top - math.log10(3) * np.arange(5)
    labels = ["firm", *(f"{10**tick:.0f}" for tick in ticks[1:])]
    marker = {
        "color": packed(np.log10(steps.stiffness)),
        "colorscale": "Viridis",
        "cmin": ticks[-1],
        "cmax": top,
        "size": 9,
        "colorbar": {"title": {"text": "N/m"}, "tickvals": ticks.tolist(), "ticktext": labels},
    }
    dots = {
        "x": packed(steps.place[:, 0]),
        "y": packed(steps.place[:, 1]),
        "customdata": packed(steps.stiffness),
        "hovertemplate": "%{customdata:.0f} N/m<extra></extra>",
        "mode": "markers",
        "marker": marker,
        "showlegend": False,
    }
    traces = [line("path", steps.path[:, 0], steps.path[:, 1], GREY), dots]
    return figure(traces, {"title": "x, m"}, {"title": "y, m", "scaleanchor": "x"}, height=420)
