"""The program in which xacro runs, unchanged.

xacro hands a file's expressions to `eval`. So it gets a process of its own, with limits on time
and memory, where an audit hook vets each expression and refuses all that reaches outside. For
files and packages it asks the process that started it, in lines of JSON.
"""

import ast
import builtins
import io
import json
import os
import resource
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

_MEMORY = 2**30
_HARMLESS = ("exec", "builtins.id", "glob.glob", "glob.glob/2", "os.scandir")
# Attributes without an underscore that lead to the interpreter, or that read others by name.
_WAYS_OUT = {
    "format",
    "format_map",
    *(f"{kind}_{part}" for kind in ("gi", "ag", "cr") for part in ("frame", "code")),
}
_parent = sys.stdout
_is_vetting = False


def _ask(question: str, subject: str) -> str | None:
    print(json.dumps([question, subject]), file=_parent, flush=True)
    return json.loads(sys.stdin.readline())


def _open(path: str, *_: object, **__: object) -> io.StringIO:
    if (text := _ask("file", path)) is None:
        raise FileNotFoundError(2, "there is no such file to include", path)
    return io.StringIO(text)


def _refuse(what: str) -> NoReturn:
    raise ValueError(f"{what} is not allowed in a model file")


def _vet(expression: str) -> None:
    for node in ast.walk(ast.parse(expression.strip())):
        if isinstance(node, ast.Lambda | ast.NamedExpr):
            _refuse(type(node).__name__)
        if isinstance(node, ast.Name) and node.id.startswith("__"):
            _refuse(node.id)
        if isinstance(node, ast.Attribute) and (node.attr[0] == "_" or node.attr in _WAYS_OUT):
            _refuse(node.attr)
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            _refuse("assignment")


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    global _is_vetting
    if event == "compile":
        if not _is_vetting:  # parsing is compiling too
            _is_vetting, source = True, arguments[0]
            try:
                _vet(source.decode() if isinstance(source, bytes) else source)
            finally:
                _is_vetting = False
    elif event not in _HARMLESS:
        _refuse(event)


def _xacro() -> Any:
    """With `vars`, which xacro offers, any attribute could be had by its name."""
    # Nothing can be imported once the hook is in place, and these need the true `vars`.
    import optparse  # noqa: F401
    import unicodedata  # noqa: F401
    import xml.dom.expatbuilder  # noqa: F401

    import yaml  # noqa: F401

    index: Any = ModuleType("ament_index_python.packages")  # ROS's, which $(find) calls
    index.get_package_share_directory = lambda name: _ask("package", name)
    sys.modules |= {"ament_index_python": index, index.__name__: index}
    builtins.__dict__.update(vars=lambda *_: _refuse("vars"), open=_open)
    import xacro.substitution_args

    return xacro


def main(path: str, arguments: str, seconds: str) -> None:
    sys.stdout = sys.stderr  # what a file prints is not a question
    resource.setrlimit(resource.RLIMIT_CPU, (int(seconds),) * 2)
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    xacro = _xacro()
    sys.addaudithook(_audit)
    try:
        document = xacro.process_file(path, mappings=json.loads(arguments), verbosity=0)
        _ask("urdf", document.documentElement.toxml())
    except Exception as error:  # an expression may raise anything
        cause: Any = error
        while getattr(cause, "exc", None) is not None:
            cause = cause.exc
        inner = (xacro.filestack or [path])[-1]
        _ask(type(cause).__name__, f"in {inner}: " * (inner != path) + str(error))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
