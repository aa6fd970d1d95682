"""The xacro library expands a file, with no ROS, and with no way for the file to run code.

The library hands expressions to Python's `eval`. Here a private copy of it has `simpleeval`.
"""

import os
import re
from collections.abc import Iterator, Mapping
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any
from xml.dom import minidom

from simpleeval import EvalWithCompoundTypes

from sbip.core.errors import InputError, one_line, unknown_choice
from sbip.core.files import MAX_TEXT_BYTES, read_text
from sbip.robot.source import MAX_FILES, Source
from sbip.robot.urdf import without_declaration, xml_tree

_SUBSTITUTIONS = ("find", "arg", "env", "optenv", "cwd")
_WITHHELD = ("type", "vars", "factorial", "comb", "perm")  # introspection, and unbounded work
_MAX_ELEMENTS, _MAX_RANGE = 50_000, 10_000
_MAX_NESTING = 10  # of a file within itself
_LEVELS_UP = 4


def expand_xacro(path: Path, arguments: Mapping[str, str]) -> Source:
    expander = _Expander(path)
    xacro = expander.xacro
    try:
        document = xacro.process_file(str(path), mappings=dict(arguments), verbosity=0)
        text = document.documentElement.toxml()
    except Exception as error:  # an expression may raise anything
        cause: Any = error
        while getattr(cause, "exc", None) is not None:
            cause = cause.exc
        said = str(cause if isinstance(cause, InputError) else error)
        if isinstance(cause, RecursionError):
            said = "its macros or includes call each other without end"
        inner = xacro.filestack[-1] if xacro.filestack else path
        where = "" if Path(inner) == path else f"in {inner}: "
        raise InputError(where + (" ".join(said.split())[:400] or one_line(error))) from None
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"expands past the limit of {MAX_TEXT_BYTES / 1e6:g} MB")
    for name in arguments.keys() - expander.arguments:
        raise unknown_choice("key in [xacro_args]", name, sorted(expander.arguments) or ["(none)"])
    return Source(text, tuple(dict.fromkeys(map(Path, xacro.all_includes))))


class _Expander:
    def __init__(self, path: Path) -> None:
        spec: Any = find_spec("xacro")
        self.xacro = xacro = module_from_spec(spec)
        spec.loader.exec_module(xacro)
        self.arguments: set[str] = set()
        self._path, self._elements = path, 0
        self._substitute, self._expand = xacro.eval_extension, xacro.eval_all
        quiet = dict.fromkeys(("warning", "message", "error", "print_location"), _silent)
        vars(xacro).update(
            quiet,
            safe_eval=self._evaluate,
            eval_extension=self._substitution,
            eval_all=self._counted,
            parse=self._parse,
        )
        symbols = xacro._global_symbols
        for table in (symbols, symbols["python"], symbols["math"]):
            for name in _WITHHELD:
                dict.pop(table, name, None)
        symbols["range"] = _range
        dict.update(symbols["python"], range=_range)
        dict.update(symbols["xacro"], quiet)

    def _evaluate(self, expression: str, symbols: Any) -> Any:
        # A new one each time: a property is evaluated when another expression first uses it.
        evaluator = EvalWithCompoundTypes()
        evaluator.names = evaluator.functions = symbols
        return evaluator.eval(expression.strip())

    def _substitution(self, text: str) -> str:
        command, *words = text[2:-1].split() or [""]
        if command not in _SUBSTITUTIONS:
            raise unknown_choice("substitution", command, _SUBSTITUTIONS)
        if command == "find" and len(words) == 1:
            return str(self._package(words[0]))
        self.arguments.update(words[:1] * (command == "arg"))
        if (
            command == "arg"
            and words
            and words[0] not in self.xacro.substitution_args_context["arg"]
        ):
            raise InputError(f"{text} has no default; give it under [xacro_args] in a robot file")
        return str(self._substitute(text))

    def _package(self, name: str) -> Path:
        for folder in _package_folders(self._path, name):
            if folder.is_dir():
                return folder
        raise InputError(
            f"$(find {name}) finds no such package above or beside the file; "
            "add the folder that holds it to ROS_PACKAGE_PATH"
        )

    def _counted(self, node: Any, macros: Any, symbols: Any) -> None:
        self._elements += 1
        if self._elements > _MAX_ELEMENTS:
            raise InputError(f"expands past the limit of {_MAX_ELEMENTS} elements")
        self._expand(node, macros, symbols)

    def _parse(self, _: object, filename: str) -> minidom.Document:
        if len(set(self.xacro.all_includes)) > MAX_FILES:
            raise InputError(f"includes more than the limit of {MAX_FILES} files")
        if self.xacro.filestack.count(filename) > _MAX_NESTING:
            raise RecursionError
        if not Path(filename).is_file():
            self.xacro.filestack.pop()
            missing = FileNotFoundError(f"includes {filename}, but there is no such file")
            raise self.xacro.XacroException("", exc=missing)  # as an optional include expects
        xml_tree(text := read_text(filename))
        document = minidom.parseString(without_declaration(text))
        self.arguments.update(
            a.getAttribute("name") for a in document.getElementsByTagName("xacro:arg")
        )
        return document


def _package_folders(model: Path, name: str) -> Iterator[Path]:
    """Where a package may be: around the file, beside that, then where ROS would look."""
    above = model.resolve().parents
    for folder in above:
        manifest = folder / "package.xml"
        named = manifest.is_file() and re.search(r"<name>\s*(.*?)\s*</name>", read_text(manifest))
        if name in (folder.name, named and named[1]):
            yield folder
    yield from (folder / name for folder in above[:_LEVELS_UP])
    for variable, inside in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        for entry in map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep))):
            yield entry if entry.name == name and not inside else entry / inside / name


def _range(*bounds: int) -> range:
    if len(numbers := range(*bounds)) > _MAX_RANGE:
        raise InputError(f"has a range past the limit of {_MAX_RANGE} numbers")
    return numbers


def _silent(*_: object, **__: object) -> str:
    return ""
