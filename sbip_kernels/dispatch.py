"""A kernel: one Numba function for Python to call, and another for other kernels."""

import pickle
import secrets
from collections.abc import Callable
from functools import cached_property, update_wrapper
from operator import attrgetter
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import event
from numba.extending import models, register_model, typeof_impl

import sbip_kernels.struct_types  # noqa: F401 (tells Numba what a Struct is)
from sbip_kernels.cache import digest_of
from sbip_kernels.pipeline import CalleeCompiler, EntryCompiler


class Kernel:
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self._options = function, options
        self._call = self._first_call

    __call__ = property(attrgetter("_call"))  # adds no Python frame to a call

    def _first_call(self, *arguments: Any, **keywords: Any) -> Any:
        self._call = self.entry
        return self._despite_damage(self.entry, *arguments, **keywords)

    def _despite_damage(self, load: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return load(*arguments, **keywords)
        except (EOFError, pickle.UnpicklingError):  # a file in the cache was cut short
            self.entry.recompile()
            return load(*arguments, **keywords)

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)

    @cached_property
    def entry(self) -> Any:
        """Made at the first call, when all that the kernel uses has been defined."""
        entry = self._jit(digest_of(self.py_func), cache=True, pipeline_class=EntryCompiler)
        # Before the cache loads Numba's own overloads, which would else be tried first for every
        # operator: compiling would take 7 % longer.
        entry.typingctx.refresh()
        return entry

    @cached_property
    def callee(self) -> Any:
        return self._jit("", no_cpython_wrapper=True, pipeline_class=CalleeCompiler)

    def _jit(self, digest: str, **options: Any) -> Any:
        """Numba names the cache's files at once, and the machine code only when it compiles."""
        f = self.py_func
        twin = FunctionType(f.__code__, f.__globals__, None, f.__defaults__, f.__closure__)
        twin.__qualname__ = f"{f.__qualname__}_{digest}"
        dispatcher = numba.njit(twin, **self._options, **options)
        # Code that two processes have cached may come to be loaded into one.
        twin.__qualname__ = f"{f.__qualname__}_{secrets.token_hex(6)}"
        return dispatcher

    @property
    def overloads(self) -> Any:
        return self.entry.overloads

    def compile(self, signature: tuple[Any, ...]) -> Any:
        return self._despite_damage(self.entry.compile, signature)

    def load(self, signature: tuple[Any, ...]) -> bool:
        """Take it from the cache, if it is there."""
        try:
            with event.install_listener("numba:compile", _Refusal(self.entry)):
                self.compile(signature)
        except _NotCached:
            return False
        return True


class _NotCached(Exception):
    pass


class _Refusal(event.Listener):
    def __init__(self, entry: Any) -> None:
        self.entry = entry

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self.entry:
            raise _NotCached

    def on_end(self, _: Any) -> None:
        pass


class _CalleeType(types.Dispatcher):
    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        """Numba would compile it once more for every constant that it is called with."""
        return super().get_call_type(context, tuple(map(types.unliteral, arguments)), keywords)


register_model(_CalleeType)(models.OpaqueModel)


@typeof_impl.register(Kernel)
def _type_of(kernel: Kernel, _: Any) -> _CalleeType:
    return _CalleeType(kernel.callee)
