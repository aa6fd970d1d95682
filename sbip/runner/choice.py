"""Controllers and modules that are named on the command line: the only way in for a user's code."""

import sys
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from sbip.control.adapter import Factory, describe
from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import locate
from sbip.scenario.source import POLICY

OURS = "sbip"


@dataclass(frozen=True)
class Choice:
    """sbip's own controller, a policy file, or a user's factory."""

    name: str = OURS
    policy: str | None = None
    factory: Factory | None = None

    @property
    def values(self) -> dict[str, Any]:
        """The scenario keys that it sets."""
        return {POLICY: self.policy}


def choose(text: str) -> Choice:
    if text == OURS:
        return Choice()
    if text.lower().endswith((".toml", ".onnx")):
        return Choice(text, policy=str(locate("policy", text, {}).resolve()))
    name, _, function = text.rpartition(":")
    if not (name and function):
        raise InputError(f"--controller takes {OURS}, POLICY.toml or MODULE:FACTORY, not {text!r}")
    module = import_own(name)
    try:
        make: Any = reduce(getattr, function.split("."), module)
    except AttributeError:
        offered = (key for key, item in vars(module).items() if callable(item) and key[0] != "_")
        raise unknown_choice(f"function in {name}:", function, offered) from None
    if not callable(make):
        raise InputError(f"{text} must be a function from a robot to a controller")
    return Choice(text, factory=Factory(text, make))


def import_own(name: str) -> ModuleType:
    """A module that is installed or in the working directory, or a .py file."""
    path = locate("Python", name, {}).resolve() if name.endswith(".py") else None
    # Last, so that nothing there stands in for a library.
    if (folder := str(path.parent if path else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        module = import_module(path.stem if path else name)
    except Exception as error:
        raise InputError(f"{name} cannot be imported: {describe(error)}") from error
    if path and Path(module.__file__ or "").resolve() != path:
        raise InputError(f"{name}: another module has the name {path.stem!r}; rename the file")
    return module
