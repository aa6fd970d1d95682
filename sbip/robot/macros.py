"""The xacro library expands a file, with no ROS, and with no way for the file to run code."""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import MAX_TEXT_BYTES, read_text
from sbip.robot.source import MAX_FILES, Source
from sbip.robot.urdf import without_declaration, xml_tree

MAX_SECONDS = 5
"""Of processor time. Real robots take a tenth of that."""
_SANDBOX = Path(__file__).with_name("xacro_sandbox.py")
_LEVELS_UP = 4
_ADVICE = {
    "RecursionError": "its macros or includes call each other without end",
    "MemoryError": "needs more memory than the limit of 1 GB",
    "ExpatError": "is not well-formed XML: {}",
    "ArgException": "{}: it has no default; give it under [xacro_args] in a robot file",
}


def expand_xacro(path: Path, arguments: Mapping[str, str]) -> Source:
    files: dict[Path, str] = {}
    text = _expanded(path, arguments, files)
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"expands past the limit of {MAX_TEXT_BYTES / 1e6:g} MB")
    mention = r"""(?:\$\(arg\s+|arg\(\s*['"]|<xacro:arg\b[^>]*?\bname\s*=\s*['"])([^\s'")]+)"""
    known = {name for each in files.values() for name in re.findall(mention, each)}
    for name in arguments.keys() - known:
        raise unknown_choice("key in [xacro_args]", name, sorted(known) or ["(none)"])
    return Source(text, tuple(files)[1:])


def _expanded(path: Path, arguments: Mapping[str, str], files: dict[Path, str]) -> str:
    """Answers the sandbox's questions, and adds to `files` those that it was given."""
    settings = path, json.dumps(dict(arguments)), str(MAX_SECONDS)
    command = sys.executable, "-P", "-Wignore", _SANDBOX, *settings
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True) as child:
        try:
            for question, subject in map(json.loads, child.stdout or ()):
                if question == "urdf":
                    return str(subject)
                if question == "file":
                    answer = _included(Path(subject), files)
                elif question == "package":
                    answer = str(_package(path, subject))
                else:
                    said = " ".join(subject.split())[:400] or question
                    raise InputError(_ADVICE.get(question, "{}").format(said))
                print(json.dumps(answer), file=child.stdin, flush=True)
            child.wait()
        except BrokenPipeError:
            pass
        finally:
            child.kill()
    if child.returncode > 0:
        raise InputError("the xacro library did not start; is it installed?")
    raise InputError(f"is not expanded within the limit of {MAX_SECONDS} s")


def _included(file: Path, files: dict[Path, str]) -> str | None:
    if file not in files and file.is_file():
        if len(files) > MAX_FILES:
            raise InputError(f"includes more than the limit of {MAX_FILES} files")
        files[file] = without_declaration(read_text(file))
        try:
            if files[file].lstrip().startswith("<"):  # rather than YAML
                xml_tree(files[file])
        except InputError as error:
            raise InputError(f"in {file}: {error}" if len(files) > 1 else str(error)) from None
    return files.get(file)


def _package(model: Path, name: str) -> Path:
    for folder in _package_folders(model, name):
        if folder.is_dir():
            return folder
    raise InputError(
        f"$(find {name}) finds no such package above or beside the file; "
        "add the folder that holds it to ROS_PACKAGE_PATH"
    )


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
