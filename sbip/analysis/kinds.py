"""Each kind of robot's panels. An arm's code is imported only for an arm's log."""

from sbip.analysis.locomotion_panels import OVERVIEW, locomotion_panels
from sbip.core.log import Log
from sbip.plots.panels import Panel


def panels_of(log: Log, overview: bool = False) -> dict[str, Panel]:
    """All that the log has data for, or only the few that sum a run up."""
    if not len(log):
        return {}
    if log.meta.get("kind") == "arm":
        from sbip.arm import panels

        found, few = panels.arm_panels(log), panels.OVERVIEW
    else:
        found, few = locomotion_panels(log), OVERVIEW
    return {name: found[name] for name in few if name in found} if overview else found
