"""What kind of log is at a path. Commands ask before they load anything slow."""

from pathlib import Path

from sbip.core.journal import MAGIC

BAG_SUFFIXES = (".db3", ".mcap")


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return any(each.suffix in BAG_SUFFIXES for each in path.iterdir()) or (
            (path / "metadata.yaml").is_file()
        )
    return path.suffix in BAG_SUFFIXES or path.name == "metadata.yaml"


def own_log(path: Path) -> Path | None:
    """The sbip log that is there, if any: a run's folder will do."""
    if path.is_dir():
        logs = [path / "log.npz"] if (path / "log.npz").is_file() else sorted(path.glob("*.npz"))
        logs = logs or sorted(path.glob("*.journal"))  # what a killed bridge leaves
        return logs[0] if len(logs) == 1 else None
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(64)
    is_archive = head.startswith(b"PK") and b"sbip.json" in head
    return path if is_archive or head.startswith(MAGIC) or path.suffix.lower() == ".npz" else None
