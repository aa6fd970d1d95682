"""`sbip bridge`: drive a Go2, or listen to one."""

import argparse
import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sbip
from sbip.bridge.dds.address import LOOPBACK, resolve
from sbip.cli import DONE, FAILED
from sbip.cli.display import print_table, say
from sbip.cli.network_options import add_network_options
from sbip.cli.options import add_code_options, controllers_given
from sbip.core.errors import InputError, RunError
from sbip.core.files import build, make_folder, read_toml, result_folders, to_json, without_version
from sbip.core.signals import Velocity
from sbip.field.route import Route
from sbip.planning.choices import GAITS
from sbip.runner.choice import Choice
from sbip.scenario import scenario_from_table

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
        add(f"--{axis}", type=float, default=0.0, metavar="V", help=f"{unit}, until it is steered")
    add("--route", type=Path, metavar="FILE", help="follow its [route], from where the robot is")
    add("--gait", choices=list(GAITS), help="default: trot")
    first_run = parser.add_mutually_exclusive_group().add_argument
    first_run("--listen", action="store_true", help="send nothing; check the sensors")
    first_run("--check-joints", action="store_true", help="move each joint of a hanging robot")
    add("--limits", type=Path, metavar="FILE", help="a TOML file of safety limits")
    add("--released", action="store_true", help="for a simulator with no factory controller")
    add("--out", type=Path, metavar="DIR", help="for the log; default: runs/bridge")
    add_code_options(parser)


def execute(arguments: argparse.Namespace) -> int:
    address, limits = resolve(arguments.interface, arguments.domain), _limits(arguments.limits)
    for axis, unit in _AXES.items():
        if not abs(value := getattr(arguments, axis)) <= (most := getattr(limits, axis)):
            raise InputError(f"--{axis} must be within ±{most:g} {unit}, not {value:g}")
    if arguments.listen and arguments.arm:
        raise InputError("--listen sends nothing, so it cannot go with --arm")
    (choice,) = controllers_given(arguments) or [Choice()]
    if arguments.controller and (arguments.listen or arguments.check_joints):
        raise InputError("--listen and --check-joints run no controller; leave out --controller")
    if arguments.gait and choice != Choice():
        raise InputError(f"--gait is for sbip's own controller, not for {choice.name}")
    route = arguments.route and _route(arguments, limits)

    from sbip.bridge.dds.network import Network
    from sbip.bridge.go2.backend import Go2
    from sbip.bridge.go2.limits import cautious_go2

    robot = cautious_go2()
    go2 = Go2(Network(address), robot, released=arguments.released)
    if arguments.listen:
        return _listen(arguments, go2, robot, limits)
    return _drive(arguments, go2, robot, limits, choice, route)


def _controller(choice: Choice, robot: "Robot", gait: str, rate: float) -> tuple[Any, Any]:
    """The controller, and what the log says of it."""
    if choice.factory:
        return choice.factory(robot), choice.name
    if not choice.policy:
        return sbip.LocomotionController(robot, gait=gait, rate=rate), {"gait": gait, "rate": rate}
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


def _route(arguments: argparse.Namespace, limits: "Limits") -> Route:
    """From a file with that table alone, or from the scenario that rehearsed it."""
    path = arguments.route
    if arguments.listen or arguments.check_joints or any(getattr(arguments, a) for a in _AXES):
        raise InputError("--route cannot go with a velocity, --listen or --check-joints")
    if "route" not in (table := read_toml(path)):
        raise InputError(f"{path}: has no [route] table")
    scenario = scenario_from_table({"robot": "go2"} | table, path, path.parent)
    if scenario.route.speed > limits.forward:
        raise InputError(f"{path}: route.speed must be within the limit of {limits.forward:g} m/s")
    return scenario.route.seen_from(
        scenario.start.position, math.radians(scenario.start.heading_deg)
    )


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
    route: Route | None,
) -> int:
    from sbip.bridge.go2.translate import RATE
    from sbip.bridge.handset import Handset
    from sbip.bridge.keyboard import HELP, Keyboard
    from sbip.bridge.launch import drive, to_stderr
    from sbip.bridge.ros import Ros

    ros, has_terminal = Ros(go2.network, robot), _owns_terminal()
    with ExitStack() as stack:
        folder = stack.enter_context(_log_folder(arguments.out))
        to_stderr(f"Preparing the controller, then waiting for a Go2 on {go2.network.address}.")
        stack.enter_context(redirect_stdout(sys.stderr))  # a user's controller may print
        controller, settings = None, None
        if not arguments.check_joints:
            controller, settings = _controller(choice, robot, arguments.gait or "trot", RATE)
        sources: list[Any] = [Handset(go2), ros]
        if has_terminal:
            sources.insert(1, stack.enter_context(closing(Keyboard(sys.stdin.fileno()))))
            to_stderr(HELP)
        outcome = drive(
            go2,
            robot,
            controller,
            folder,
            rate=RATE,
            arm=arguments.arm,
            velocity=Velocity(arguments.forward, arguments.lateral, arguments.yaw),
            route=route,
            duration=arguments.duration,
            sources=sources,
            observers=[ros.publish],
            limits=limits,
            attended=has_terminal or not arguments.arm,
            meta={"name": "bridge", "robot_source": "go2", "controller": settings},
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
