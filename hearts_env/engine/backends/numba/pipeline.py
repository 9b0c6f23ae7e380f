"""A shorter way through Numba for functions that are only ever inlined into a kernel.

Numba optimises each function and turns it into machine code, together with all that it calls, so a
deep call is compiled many times over. Leaving that to the kernel halves the wait. Numba has no
public switch for it, so it is done only in the versions that it has been tested with.
"""

from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
from numba.core import codegen, compiler
from numba.core.typed_passes import NativeLowering

from hearts_env.engine.backends.numba.arithmetic import ProgramLowering

TESTED_VERSIONS = ("0.68.",)

_NEEDLESS_PASSES = ("inline_closure_likes", "nopython_rewrites", "with_lifting")


class _Unoptimised(codegen.JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda *_: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        """The kernel's library does it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def inlined_only(in_program: bool) -> dict[str, Any]:
    """The options for such a function. One that is part of a program gets its arithmetic."""
    lowering = ProgramLowering if in_program else NativeLowering

    class Pipeline(compiler.CompilerBase):
        def define_pipelines(self) -> list[Any]:
            state, skipped = self.state, tuple[str, ...]()
            if numba.__version__.startswith(TESTED_VERSIONS):
                state.library = _Unoptimised(state.targetctx.codegen(), state.func_id.func_qualname)
                skipped = _NEEDLESS_PASSES
            steps = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
            steps.passes[:] = [
                (lowering if step is NativeLowering else step, description)
                for step, description in steps.passes
                if step.name() not in skipped
            ]
            return [steps]

    return {"forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": Pipeline}
