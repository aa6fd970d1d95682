"""python -m benchmarks.speed [PART ...]

The first run of `ticks` installs TSID and placo, each into an environment of its own.
"""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

PARTS = ("ticks", "accuracy", "scaling", "sight")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default all")
    parser.add_argument("--quick", action="store_true", help="a fifth of the ticks")
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path.home() / ".cache/sbip/peers",
        help="where the peers' environments are kept (default %(default)s)",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the peers inherit it
    print(
        f"{platform.platform()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
    )
    for part in arguments.parts or PARTS:
        import_module(f"benchmarks.speed.{part}").report(arguments)


if __name__ == "__main__":
    main()
