"""The folder of a long job. It keeps each part as it finishes, so that the job can be resumed."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sbip.control.adapter import Factory
from sbip.core.editable import dotted
from sbip.core.files import make_folder, numbered, to_json
from sbip.core.output import write_bytes, write_text
from sbip.core.versions import package_versions
from sbip.scenario.inputs import FILE_KEYS, gather
from sbip.soil.laws import LAWS

_MARK = "fingerprint"


class Store:
    """The first of `folders` that this same job began, or else the first that holds no results.

    What a user's code reads cannot be known, so a job that runs any is resumed but never reused.
    """

    def __init__(
        self,
        folders: Iterable[Path],
        job: Any,
        scenarios: Sequence[Any],
        factories: Iterable[Factory | None],
        products: Sequence[str],
    ) -> None:
        """The first of the `products` is the one that only a finished job has."""
        tables = [each.to_table() for each in scenarios]
        keys = [pair for table in tables for pair in dotted(table, into_lists=True)]
        named = {(key, item) for key, item in keys if key.rpartition(".")[2] in FILE_KEYS}
        laws = {item for key, item in keys if key.endswith(".law")}
        code = [each.make for each in factories if each] + [LAWS.get(name) for name in laws]
        sources = sorted({digest for each in code if (digest := _own_source(each))})
        inputs = [gather({key: item})[0] for key, item in sorted(named)]
        versions = package_versions() | {
            "commit": None
        }  # a commit that alters no code alters nothing
        identity = _digest(to_json([job, tables, inputs, sources, versions]).encode())
        for self.folder in folders:
            self._parts = self.folder / "finished"
            mark, is_stale = self._parts / _MARK, sources and (self.folder / products[0]).exists()
            if mark.is_file() and mark.read_bytes() == identity.encode() and not is_stale:
                return
            if any((self.folder / name).exists() for name in products):
                continue
            make_folder(self.folder)
            try:
                self._parts.mkdir()
            except FileExistsError:
                continue
            write_text(mark, identity)
            return

    def finished(self) -> Iterator[tuple[int, Any]]:
        for path in self._parts.glob("*.json"):
            try:
                yield int(path.stem), json.loads(path.read_bytes())
            except ValueError:
                continue  # damaged, so it is done again

    def keep(self, index: int, part: Any) -> Any:
        """Store a part, and return it as it will read back."""
        text = to_json(part)
        write_text(self._parts / f"{index}.json", text, replace=True)
        return json.loads(text)

    def publish(self, name: str, content: bytes, say: Callable[[str], None]) -> None:
        """Write a product. One that was edited stays, and ours takes a number."""
        for path in numbered(self.folder / name):
            written = self._parts / f"{path.name}.sha256"
            ours = [_digest(content), written.read_text("ascii") if written.is_file() else None]
            if not path.exists() or (path.is_file() and _digest(path.read_bytes()) in ours):
                break
        write_bytes(path, content, replace=True)
        write_text(written, _digest(content), replace=True)
        if path.name != name:
            say(f"{self.folder / name} has been edited, so the results are in {path.name}")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _own_source(function: Any) -> str | None:
    """A digest of the module that defines a user's function; None for one of ours."""
    module = str(getattr(function, "__module__", None))
    if function is None or module.startswith("sbip."):
        return None
    path = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return _digest(path.read_bytes() if path.is_file() else module.encode())
