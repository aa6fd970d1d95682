"""An ONNX network, with its inputs fitted to a policy's observation and to its own state."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from sbip.core.errors import InputError, import_extra, unknown_choice
from sbip.policy.wiring import Wiring

MAX_NETWORK_BYTES = 500_000_000
_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64}
_DIRECTION = re.compile(r"(?i)(?<![a-z])(in|out|input|output|prev|next|new)(?![a-z])|[\W_]")
_NUDGE = 0.05
_DOMINANT = 2.0


def open_session(path: Path) -> Any:
    runtime = import_extra("onnxruntime", "policy")
    if path.stat().st_size > MAX_NETWORK_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_NETWORK_BYTES / 1e6:g} MB")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # repeatable, and sweeps fill the cores themselves
    options.log_severity_level = 4
    try:
        return runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        raise _does_not_run(path.name, error) from None


def _does_not_run(name: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[-200:]
    return InputError(f"{name} is not an ONNX network that runs: {cause}")


class Network:
    """A function from the input that a `Wiring` gives to 12 actions. It keeps any state."""

    def __init__(self, session: Any, wiring: Wiring, name: str) -> None:
        self._session = session
        try:
            self._connect(wiring)
            self.reset()
            for _ in range(2):  # the second takes the state that the first gave
                if (count := len(self(np.zeros(wiring.size)))) != 12:
                    raise InputError(f"gives {count} actions, not 12")
            if wiring.description.frame_order is None:
                self._require_oldest_first(wiring)
        except InputError as error:
            raise InputError(f"the network {name} {error}") from None
        except Exception as error:
            raise _does_not_run(name, error) from None

    def reset(self) -> None:
        self._state = dict(self._first_state)

    def __call__(self, row: Any) -> Any:
        given = {
            name: row[part].astype(kind).reshape(shape) for name, part, kind, shape in self._inputs
        }
        action, *state = self._session.run(self._outputs, given | self._state)
        self._state = dict(zip(self._state, state, strict=True))
        return np.ravel(action)

    def _connect(self, wiring: Wiring) -> None:
        inputs = {each.name: each for each in self._session.get_inputs()}
        outputs = {each.name: each for each in self._session.get_outputs()}
        for each in inputs.values():
            if each.type not in _TYPES:
                raise InputError(f"takes {each.type}; choose from: {', '.join(_TYPES)}")
        if (state := wiring.description.state) is None:
            state = _recurrent(inputs, outputs, (wiring.size, int((wiring.ages == 0).sum())))
        for what, names, known in (("input", state, inputs), ("output", state.values(), outputs)):
            for name in set(names) - set(known):
                raise InputError(f"has an {unknown_choice(f'{what} in state:', name, known)}")
        self._first_state = {
            name: np.zeros(_shape(inputs[name]), _TYPES[inputs[name].type]) for name in state
        }
        actions = [name for name in outputs if name not in state.values()]
        self._outputs = [*actions[:1], *state.values()]
        observed = [each for name, each in inputs.items() if name not in state]
        self._inputs = [_fitted(each, wiring, len(observed) > 1) for each in observed]
        if not (actions and any(isinstance(part, slice) for _, part, _, _ in self._inputs)):
            raise InputError(f"has no input for all {wiring.size} numbers, or no output but state")

    def _require_oldest_first(self, wiring: Wiring) -> None:
        """A trained network heeds all its frames, and the newest far more than any other."""
        ages, random = wiring.ages, np.random.default_rng(0)
        if not ages.any() or len(set(np.bincount(ages))) > 1:
            return

        def answer(row: Any) -> Any:
            self.reset()
            return self(row)

        at_rest, nudges = answer(np.zeros(wiring.size)), random.normal(0, _NUDGE, (8, wiring.size))
        with np.errstate(all="ignore"):
            *others, first = (
                np.linalg.norm([answer(nudge * (ages == age)) - at_rest for nudge in nudges])
                for age in range(ages.max() + 1)
            )
        if min(others) > 0 and first > _DOMINANT * max(others):
            raise InputError(
                f"heeds its first frame {first / max(others):.1f} times as much as any other, so "
                'that seems to be the newest: set frame_order = "newest_first", or "oldest_first"'
            )


def _shape(port: Any) -> list[int]:
    """A size that is a name, such as "batch", is free."""
    return [size if isinstance(size, int) else 1 for size in port.shape or [1, None]]


def _recurrent(
    inputs: dict[str, Any], outputs: dict[str, Any], observations: tuple[int, int]
) -> dict[str, str]:
    """Inputs with the outputs that feed them: by name, as h_in and h_out, or else by shape."""
    stems = {_DIRECTION.sub("", name): name for name in outputs}
    state = {n: stems[s] for n in inputs if (s := _DIRECTION.sub("", n)) and s in stems}
    state = state if len(state) < len(inputs) else {}
    for name in [each for each in inputs if each not in state][1:]:
        shape = _shape(inputs[name])
        free = [each for each in outputs if each not in state.values()][1:]
        if alike := [each for each in free if _shape(outputs[each]) == shape]:
            state[name] = alike[0]
        elif math.prod(shape) not in observations:
            raise InputError(
                f"has an input, {name}, that is no observation and that no output fits; "
                f'if it is recurrent, add state = {{ "{name}" = "OUTPUT" }}'
            )
    return state


def _fitted(port: Any, wiring: Wiring, is_one_of_several: bool) -> tuple[str, Any, Any, list[int]]:
    """An input's name, its part of the observation, its type and its shape."""
    shape, newest = _shape(port), np.flatnonzero(wiring.ages == 0)
    if not isinstance((port.shape or [None])[-1], int):
        shape[-1] = wiring.size // math.prod(shape)
    if math.prod(shape) == wiring.size:
        return port.name, slice(None), _TYPES[port.type], shape
    if is_one_of_several and math.prod(shape) == len(newest):
        return port.name, newest, _TYPES[port.type], shape
    frames = wiring.ages.max() + 1
    product = f"{len(newest)} × {frames} = " * int(len(newest) * frames == wiring.size)
    raise InputError(
        f"takes {math.prod(shape)} numbers, but observation and frames give {product}{wiring.size}"
    )
