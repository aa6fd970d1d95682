"""Which code made a result."""

import hashlib
import json
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from sbip._version import __version__

__all__ = ["package_versions"]

_PACKAGES = ("numpy", "scipy", "numba", "pin", "mujoco", "mujoco-core", "osqp", "daqp", "casadi")
_SOIL = "4"  # raise it when the simulated ground changes what it does
_ROOT = Path(__file__).resolve().parents[2]


def package_versions() -> dict[str, str]:
    """What the numbers of a run depend on. `source` is a digest of sbip's own code."""
    return dict(_installed())


@cache
def _installed() -> dict[str, str]:
    source = hashlib.sha256()
    for package in ("sbip", "sbip_kernels", "wbc"):
        for path in sorted((_ROOT / package).rglob("*.py")):
            source.update(path.read_bytes())
    versions = {"sbip": __version__, "source": source.hexdigest()[:16], "soil": _SOIL}
    with suppress(OSError, subprocess.SubprocessError, metadata.PackageNotFoundError, KeyError):
        versions["commit"] = _commit()
    versions["python"] = platform.python_version()
    for name in (*_PACKAGES, "onnxruntime"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _commit() -> str:
    """Of a checkout, or of the git URL that was installed. A plain wheel does not know."""
    if (_ROOT / ".git").exists():
        words = ["git", "--no-optional-locks", "-C", str(_ROOT), "rev-parse", "HEAD"]
        return subprocess.check_output(words, text=True, stderr=subprocess.DEVNULL).strip()
    origin = metadata.distribution("sbip").read_text("direct_url.json") or "{}"
    return str(json.loads(origin)["vcs_info"]["commit_id"])
