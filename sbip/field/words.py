"""What the ground is, in a sentence."""

from sbip.field.lie import Lie
from sbip.field.survey import Survey


def in_words(found: Survey | None, lie: Lie | None) -> str:
    hard = found is not None and all(each.firm for each in found.stretches)
    if hard and lie and lie.level and lie.even:
        return "The ground is a hard, level floor."
    parts = []
    if found is not None:
        names = list(dict.fromkeys(each.name for each in found.stretches))
        parts.append(names[0] if len(names) == 1 else f"in turn {', then '.join(names[:4])}")
        parts[-1] += ", and more" * (len(names) > 4)
    if lie is not None:
        parts.append("level" if lie.level else f"sloping by up to {lie.slope_deg:.0f}°")
        parts += [] if lie.even else [f"uneven by {100 * lie.roughness:.0f} cm"]
    return f"The ground is {'; '.join(parts) or 'unknown'}."
