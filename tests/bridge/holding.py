"""A bridge around a trivial controller, for tests to kill: python -m ... DOMAIN FOLDER"""

import sys

from sbip.bridge import Limits, drive
from sbip.bridge.dds.address import resolve
from sbip.bridge.dds.network import Network
from sbip.bridge.go2.backend import Go2
from tests.bridge.rig import Holder, go2

if __name__ == "__main__":
    backend = Go2(Network(resolve(domain=int(sys.argv[1]))), go2())
    limits = Limits(timeout=2.0)  # the machine may be busy
    print(drive(backend, go2(), Holder(), sys.argv[2], arm=True, limits=limits).fault)
