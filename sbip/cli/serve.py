"""`sbip serve`: a simulated Go2 on loopback, which speaks the real robot's protocol."""

import argparse
import sys

from sbip.cli import DONE, FAILED
from sbip.cli.network_options import add_network_options
from sbip.cli.options import add_import_option
from sbip.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        default="go2_soft",
        help="gives the robot, realistic unless it says not, and its world (default: go2_soft)",
    )
    add_network_options(parser, "default: 1", "default: until Ctrl-C")
    parser.add_argument(
        "--loss", type=float, default=0.0, metavar="SHARE", help="of packets lost each way, 0 to 1"
    )
    parser.add_argument(
        "--delay", type=float, default=0.0, metavar="S", help="added to the round trip"
    )
    parser.add_argument(
        "--battery", type=float, default=100.0, metavar="PERCENT", help="its charge at the start"
    )
    parser.add_argument(
        "--temperature", type=float, default=30.0, metavar="C", help="its motors' at the start"
    )
    add_import_option(parser)


def execute(arguments: argparse.Namespace) -> int:
    from sbip.bridge.dds.address import resolve
    from sbip.runner.choice import import_own
    from sbip.scenario.source import read_table, scenario_from_table

    for module in arguments.imports:
        import_own(module)
    address, (table, path) = resolve(domain=arguments.domain), read_table(arguments.scenario, None)
    scenario = scenario_from_table(table, path, path.parent)
    if scenario.kind == "locomotion" and "realistic" not in table:
        scenario = scenario_from_table(table | {"realistic": True}, path, path.parent)

    from sbip.bridge.dds.network import Network
    from sbip.bridge.go2.standin import Link
    from sbip.bridge.go2.vitals import Condition
    from sbip.bridge.interrupts import Interrupts
    from sbip.bridge.serve import lying_go2, serve
    from sbip.cli.display import print_table
    from sbip.core.files import to_json
    from sbip.robot import load_robot
    from sbip.robot.posture import Postures
    from sbip.sim.sight import Mapper

    link = Link(arguments.loss, arguments.delay, scenario.seed)
    first = Condition(arguments.battery, arguments.temperature)
    robot = load_robot(scenario.robot) if scenario.kind == "locomotion" else None
    if robot is None or list(robot.model.names) != list(load_robot("go2").model.names):
        raise InputError(
            f'{arguments.scenario}: robot must be "go2" to be served, not {scenario.robot!r}'
        )
    plant = lying_go2(robot, scenario, scenario.seed)
    plant.step(Postures(robot).damping)  # whatever must be compiled, before the clock starts
    if scenario.sight:
        Mapper(scenario.sight, plant).poll()
    with Interrupts() as interrupts:
        network = Network(address)
        print(f"A simulated Go2 lies on {address}.", file=sys.stderr, flush=True)
        result = serve(
            network,
            plant,
            link,
            arguments.duration,
            lambda: bool(interrupts.reason),
            first,
            scenario.sight,
        )
    if arguments.json:
        print(to_json(result))
    else:
        print_table([scenario.name, ""], result.items())
    return FAILED if result["fell"] else DONE
