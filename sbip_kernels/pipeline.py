"""A compiler pipeline that optimises a kernel together with all that it calls, once.

Numba would optimise each kernel and turn it into machine code, and then do both again inside each
of its callers: the first run took 26 % longer that way. This uses Numba's `pipeline_class`, the
public methods of its code library, and llvmlite.
"""

import gc
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm  # type: ignore[import-untyped]
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Kernels have no closures, comprehensions, `with` blocks or array expressions.
_NEEDLESS = ("inline_closure_likes", "with_lifting", "nopython_rewrites", "inline_overloads")


class _Library(JITCodeLibrary):
    """Holds its code back from the optimiser until machine code is needed."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.modules: list[Any] = []
        self.callees: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        # Code that is linked in, and not added, is spared a first round of optimisation.
        self.add_llvm_module(llvm.parse_assembly("define void @anchor() { ret void }"))
        whole = self.get_function("anchor").module
        for library in (self, *self.reached(set())):
            if isinstance(library, _Library):
                for module in library.modules:
                    whole.link_in(module, preserve=True)
            else:
                super().add_linking_library(library)
        own = {f.name for module in self.modules for f in module.functions if not f.is_declaration}
        for function in whole.functions:
            if not function.is_declaration and function.name not in own:
                function.linkage = "linkonce_odr"  # dropped once it has been inlined everywhere
        _tidy(whole)
        super().finalize()

    def reached(self, seen: set[Any]) -> Iterator[Any]:
        for library in self.callees:
            if library not in seen:
                seen.add(library)
                yield library
                if isinstance(library, _Library):
                    yield from library.reached(seen)


def _tidy(module: Any) -> None:
    """Numba's optimiser expects variables in registers: the tick is 3 % slower without this."""
    machine = llvm.Target.from_default_triple().create_target_machine()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


class _CalleeLibrary(_Library):
    """Python never calls it, so it needs neither an address nor an environment."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class EntryCompiler(Compiler):
    library_class = _Library

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # the compiler's many small objects would set it off again and again
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class CalleeCompiler(EntryCompiler):
    library_class = _CalleeLibrary
