"""`sbip bridge`: drive a Go2, or listen to one."""

import argparse
import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sbip
from sbip.bridge.dds.address import LOOPBACK, resolve
from sbip.bridge.maps.source import GO2, MapSource
from sbip.bridge.rehearsal import controller_settings, load_rehearsal, route_of
from sbip.cli import DONE, FAILED
from sbip.cli.display import note, print_table, say
from sbip.cli.network_options import add_network_options
from sbip.cli.options import add_code_options, controllers_given
from sbip.core.errors import InputError, RunError
from sbip.core.files import (
    build,
    make_folder,
    read_toml,
    result_folders,
    to_json,
    to_table,
    without_version,
)
from sbip.core.tuning import derive_tuning
from sbip.planning.choices import GAITS
from sbip.runner.choice import Choice
from sbip.scenario import Scenario
from sbip.scenario.source import read_table

if TYPE_CHECKING:
    from sbip.bridge.go2.backend import Go2
    from sbip.bridge.safety import Limits
    from sbip.robot import Robot

_LIMITS_VERSION = 1
_LISTENING = 3.0
_AXES = {"forward": "m/s", "lateral": "m/s", "yaw": "rad/s"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--interface", default=LOOPBACK, metavar="NAME", help="the robot's; default: loopback")
    add_network_options(
        parser,
        "default: 1 on loopback, else 0",
        "then lie down and end; with --arm it counts from the start of the walk",
    )
    add("--arm", action="store_true", help="stand up and start without a key press")
    for axis, unit in _AXES.items():
        add(f"--{axis}", type=float, metavar="V", help=f"{unit}, until it is steered")
    rehearsed = parser.add_mutually_exclusive_group().add_argument
    what = "take its robot, controller, tuning, and command or route, as rehearsed"
    rehearsed("--scenario", type=Path, metavar="FILE", help=what)
    rehearsed("--route", type=Path, metavar="FILE", help="the same, for a file with a [route]")
    add("--robot", metavar="FILE", help="a Go2's robot file, such as a calibrated one")
    add("--gait", choices=list(GAITS), help="default: the scenario's, or trot")
    what = "go2 for its own height map, a GridMap's topic, or none; default: go2 with a [sight]"
    add("--map", metavar="SOURCE", help=what)
    add("--map-layer", metavar="NAME", help=f"a GridMap's; default: {MapSource.layer}")
    what = f"of the base's pose in a GridMap's frame; default: {MapSource.pose}"
    add("--map-pose", metavar="TOPIC", help=what)
    first_run = parser.add_mutually_exclusive_group().add_argument
    first_run("--listen", action="store_true", help="send nothing; check the sensors")
    first_run("--check-joints", action="store_true", help="move each joint of a hanging robot")
    add("--limits", type=Path, metavar="FILE", help="a TOML file of safety limits")
    add("--released", action="store_true", help="for a simulator with no factory controller")
    add("--out", type=Path, metavar="DIR", help="for the log; default: runs/bridge")
    add_code_options(parser)


def execute(arguments: argparse.Namespace) -> int:
    address, limits = resolve(arguments.interface, arguments.domain), _limits(arguments.limits)
    if arguments.listen and arguments.arm:
        raise InputError("--listen sends nothing, so it cannot go with --arm")
    scenario = _scenario(arguments, limits)
    policy = scenario.controller.policy
    (choice,) = controllers_given(arguments) or [Choice(policy, policy) if policy else Choice()]
    if arguments.controller and (arguments.listen or arguments.check_joints):
        raise InputError("--listen and --check-joints run no controller; leave out --controller")
    if arguments.gait and choice != Choice():
        raise InputError(f"--gait is for sbip's own controller, not for {choice.name}")
    if scenario.tuning and choice != Choice():
        raise InputError(
            f"{scenario.source}: [tuning] is for sbip's own controller, not for {choice.name}"
        )
    source = _map_source(arguments, scenario)

    from sbip.bridge.dds.network import Network
    from sbip.bridge.go2.backend import Go2
    from sbip.bridge.go2.limits import cautious_go2

    robot = cautious_go2(scenario.robot)
    derive_tuning(scenario.tuning, robot.mass, robot.standing_height)  # refuses what cannot be
    go2 = Go2(Network(address), robot, released=arguments.released)
    if arguments.listen:
        return _listen(arguments, go2, robot, limits)
    return _drive(arguments, go2, robot, limits, choice, scenario, source)


def _map_source(arguments: argparse.Namespace, scenario: Scenario) -> MapSource | None:
    runs_controller = not (arguments.listen or arguments.check_joints)
    topic = arguments.map
    if topic is None:
        topic = GO2 if scenario.sight and runs_controller else "none"
    options = {"layer": arguments.map_layer, "pose": arguments.map_pose}
    given = {name: value for name, value in options.items() if value is not None}
    if given and topic in (GO2, "none"):
        raise InputError(f"--map-{next(iter(given))} is for a GridMap; give its topic to --map")
    if topic != "none" and not runs_controller:
        raise InputError("--listen and --check-joints run no controller; leave out --map")
    return None if topic == "none" else MapSource(topic, **given)


def _controller(choice: Choice, robot: "Robot", scenario: Scenario, rate: float) -> tuple[Any, Any]:
    """The controller, and what the log says of it."""
    if choice.factory:
        return choice.factory(robot), choice.name
    if not choice.policy:
        settings = controller_settings(scenario) | {"rate": rate}
        return sbip.LocomotionController(robot, **settings), to_table(settings)
    policy = sbip.load_policy(choice.policy, robot)
    try:
        policy.description.require_observable(rate, has_state=False)
    except InputError as error:
        raise InputError(f"{choice.name}: {error}") from None
    return policy, {"policy": choice.policy, "rate": rate}


def _limits(path: Path | None) -> "Limits":
    from sbip.bridge.safety import Limits

    if path is None:
        return Limits()
    if not (table := without_version(read_toml(path), _LIMITS_VERSION, path)):
        raise InputError(f"{path}: sets no limit; choose from: {', '.join(vars(Limits()))}")
    return build(Limits, table, path)


def _scenario(arguments: argparse.Namespace, limits: "Limits") -> Scenario:
    """The rehearsal, if there is one, with the options in place of its own keys."""
    path = arguments.route or arguments.scenario
    given = {a: value for a in _AXES if (value := getattr(arguments, a)) is not None}
    if arguments.route and "route" not in read_table(path, None)[0]:
        raise InputError(f"{path}: has no [route] table")
    scenario = load_rehearsal(path, arguments.robot)
    if scenario.route and (arguments.listen or arguments.check_joints or any(given.values())):
        raise InputError("a route cannot go with a velocity, --listen or --check-joints")
    if scenario.route and scenario.route.speed > limits.forward:
        raise InputError(f"{path}: route.speed must be within the limit of {limits.forward:g} m/s")
    for axis, unit in _AXES.items():
        value, most = given.get(axis, getattr(scenario.command, axis)), getattr(limits, axis)
        if not abs(value) <= most:
            what = f"--{axis}" if axis in given else f"{path}: command.{axis}"
            raise InputError(f"{what} must be within ±{most:g} {unit}, not {value:g}")
    settings = replace(scenario.controller, gait=arguments.gait or scenario.controller.gait)
    chosen = replace(scenario, command=replace(scenario.command, **given), controller=settings)
    object.__setattr__(chosen, "source", scenario.source)
    return chosen


def _listen(arguments: argparse.Namespace, go2: "Go2", robot: "Robot", limits: "Limits") -> int:
    from sbip.bridge.listen import listen

    duration = _LISTENING if arguments.duration == float("inf") else arguments.duration
    survey = listen(go2, robot, limits, duration)
    if arguments.json:
        print(to_json({"facts": survey.facts, "problems": survey.problems}))
    else:
        problems = [("PROBLEM", problem) for problem in survey.problems]
        print_table(["Go2", str(go2.network.address)], [*survey.facts.items(), *problems])
    return FAILED if survey.problems else DONE


def _drive(
    arguments: argparse.Namespace,
    go2: "Go2",
    robot: "Robot",
    limits: "Limits",
    choice: Choice,
    scenario: Scenario,
    source: MapSource | None,
) -> int:
    from sbip.bridge.dashboard import Dashboard
    from sbip.bridge.go2.translate import RATE
    from sbip.bridge.handset import Handset
    from sbip.bridge.keyboard import HELP, Keyboard
    from sbip.bridge.launch import drive, to_stderr
    from sbip.bridge.maps.process import MapProcess
    from sbip.bridge.ros import Ros

    ros, has_terminal = Ros(go2.network, robot), _owns_terminal()
    with ExitStack() as stack:
        folder = stack.enter_context(_log_folder(arguments.out))
        to_stderr(f"Preparing the controller, then waiting for a Go2 on {go2.network.address}.")
        stack.enter_context(redirect_stdout(sys.stderr))  # a user's controller may print
        controller, settings = None, None
        if not arguments.check_joints:
            controller, settings = _controller(choice, robot, scenario, RATE)
        if source and not hasattr(controller, "see"):
            raise InputError(f"{choice.name} has no see method for maps; add --map none")
        address = go2.network.address
        maps = stack.enter_context(closing(MapProcess(address, source))) if source else None
        sources: list[Any] = [Handset(go2), ros]
        if scenario.controller.get_up:
            note("controller.get_up is for simulations: here a fallen robot waits to be asked")
        board = None
        start = complex(*scenario.start.position), math.radians(scenario.start.heading_deg)
        if has_terminal:
            keyboard = stack.enter_context(closing(Keyboard(sys.stdin.fileno(), limits.forward)))
            sources.insert(1, keyboard)
            to_stderr(HELP)
            if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
                board = Dashboard(sys.stderr.fileno(), lambda: keyboard.speed)
                stack.callback(board.close)
        outcome = drive(
            go2,
            robot,
            controller,
            folder,
            rate=RATE,
            arm=arguments.arm,
            velocity=scenario.command,
            route=route_of(scenario),
            fixes=ros.fix,
            maps=maps,
            start=start if scenario.fixes else None,
            say=board.say if board else to_stderr,
            show=board.show if board else None,
            duration=arguments.duration,
            sources=sources,
            observers=[ros.publish],
            limits=limits,
            attended=has_terminal or not arguments.arm,
            meta={"name": "bridge", "robot_source": scenario.robot, "controller": settings},
        )
    if arguments.json:
        print(to_json(vars(outcome)))
    else:
        say(f"{outcome.ticks} ticks driven, {outcome.late_ticks} late. Saved {outcome.log}")
    if outcome.fault is not None:
        raise RunError(outcome.fault)
    return DONE


def _owns_terminal() -> bool:
    """A background job that touched its terminal would be stopped."""
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (OSError, ValueError, AttributeError):
        return False


@contextmanager
def _log_folder(out: Path | None) -> Iterator[Path]:
    folder = next(each for each in result_folders(out, "bridge") if not any(each.glob("log.*")))
    is_new = not folder.exists()
    make_folder(folder)
    try:
        yield folder
    finally:
        with suppress(OSError):
            if is_new:
                folder.rmdir()  # only if no log was begun
