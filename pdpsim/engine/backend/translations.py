"""Compiler machinery: translating the loops to LLVM's language, a function at a time.

numba translates a function once for each set of argument types (`kinds`). That is most of the time
that compiling takes, so a translation is kept for any later kernel in which the function reads the
same. Its calls are then pointed at that kernel's own translations, as they are linked.
"""

import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numba
from llvmlite import binding
from numba import types

from pdpsim.engine.backend import calls  # noqa: F401  (it defines twins)
from pdpsim.engine.backend.packs import Choices
from pdpsim.engine.backend.records import StateType
from pdpsim.engine.backend.rewriting import rewritten
from pdpsim.engine.backend.snapshot import ARITHMETIC
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.backend.vectors import Call, twin
from pdpsim.engine.loops.epochs import test_patterns
from pdpsim.engine.loops.forward import update_units

# Other functions are inlined: copied into each of their callers. These are large, and are called
# from several places. In the general kernel one copy of them is nearly as fast as many, and takes
# a fraction of the time to optimise.
OUT_OF_LINE = {test_patterns, update_units}

# A translator takes a function, the types of its arguments and whether to inline it. It returns
# numba's CompileResult, which holds the function's signature and its LLVM code.
Translator = Callable[[Callable[..., Any], tuple[Any, ...], bool], Any]


def translate_privately(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    """Translate a function in the quick way, which builds on numba's private classes."""
    from pdpsim.engine.backend.fragments import translate

    return translate(function, kinds, inline)


def translate_publicly(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    """Translate a function by numba's public interface, which is several times slower."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inline}
    jit = numba.njit([kinds], _nrt=False, error_model="numpy", **options)
    return jit(function).overloads[kinds]


TypedFunction = tuple[Callable[..., Any], tuple[Any, ...]]  # with the types of its arguments
Callees = dict[TypedFunction, "Translation"]  # the functions that one function calls


class Translation(NamedTuple):
    """One function in LLVM's language."""

    name: str  # of the function there
    return_type: Any
    text: str
    result: Any  # numba's CompileResult
    callees: Callees  # as they were in the kernel that it was first made for


kept: dict[Any, list[Translation]] = {}  # by the function as it was rewritten, and its types
allowed: set[Any] = set()  # the functions that compiled code may call


class Translations:
    """The translations that one kernel is made of."""

    current: "Translations"  # numba calls the twins, so they cannot be handed it

    def __init__(self, variant: Variant, translator: Translator) -> None:
        self.variant = variant
        self.translator = translator
        # By numba's public way a translation has all that it calls within it, so none can be kept.
        self.store = kept if translator is translate_privately else {}
        self.chosen: dict[TypedFunction, Translation] = {}
        self.callees: Callees = {}  # of the function that is being translated
        Translations.current = self
        allow_calls_to_arithmetic()

    def of(self, function: Callable[..., Any], kinds: tuple[Any, ...]) -> Translation:
        """Return this kernel's translation of a function, for these types of argument."""
        kinds = tuple(map(types.unliteral, kinds))
        if (function, kinds) not in self.chosen:
            self.chosen[function, kinds] = self.kept_or_new(function, kinds)
        return self.chosen[function, kinds]

    def kept_or_new(self, function: Callable[..., Any], kinds: tuple[Any, ...]) -> Translation:
        """Return a kept translation that suits this kernel, or else a new one.

        One suits if its rewritten code is the same, and all that it calls return the same types.
        Nothing else about a variant may reach a translation, except through the types.
        """
        # Only a function that is given the State may take the plan's values as constants.
        has_state = any(isinstance(kind, StateType) for kind in kinds)
        copy = rewritten(function, self.variant.known if has_state else {})
        inline = self.variant.plan is not None or function not in OUT_OF_LINE
        candidates = self.store.setdefault((function, copy.__code__, kinds, inline), [])
        for candidate in candidates:
            callees = candidate.callees.items()
            if all(self.of(*use).return_type == old.return_type for use, old in callees):
                return candidate
        candidates.append(self.new(copy, kinds, inline))
        return candidates[-1]

    def new(
        self, function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool
    ) -> Translation:
        """Translate a function, and note which others it calls."""
        callers_callees = self.callees
        callees: Callees = {}
        self.callees = callees
        try:
            result = self.translator(function, kinds, inline)
        finally:
            self.callees = callers_callees
        name, text = result.fndesc.mangled_name, result.library.get_llvm_str()
        return Translation(name, result.signature.return_type, text, result, callees)

    def linked(self, entry: Translation) -> Any:
        """Return one LLVM module that has a translated function and all that it calls."""
        by_name = {each.name: each for each in self.chosen.values()}
        module = self.module_of(entry)
        while True:
            # A declaration is a function that the module calls, but whose code it lacks.
            declared = [function.name for function in module.functions if function.is_declaration]
            missing = [by_name[name] for name in declared if name in by_name]
            if not missing:
                return module
            for translation in missing:
                module.link_in(self.module_of(translation))

    def module_of(self, translation: Translation) -> Any:
        """Return a translation as an LLVM module, in which it calls this kernel's functions."""
        module = binding.parse_assembly(translation.text)
        new_names = {old.name: self.of(*use).name for use, old in translation.callees.items()}
        for function in module.functions:
            function.name = new_names.get(function.name, function.name)
        return module


def allow_calls_to(function: Callable[..., Any]) -> None:
    """Let compiled code call a plain Python function, which is translated when first called."""
    allowed.add(function)

    @twin(function, lambda *kinds: Translations.current.of(function, kinds).return_type)
    def emit(call: Call) -> Any:
        """Emit a call of the function's translation."""
        translations = Translations.current
        callee = translations.of(function, call.types)
        translations.callees[function, call.types] = callee
        if translations.translator is translate_publicly:  # numba then needs each caller whole
            call.context.add_linking_libs([callee.result.library])
        # The arithmetic raises no exceptions, so the status of the call needs no test.
        _status, value = call.context.call_internal_no_propagate(
            call.builder, callee.result.fndesc, callee.result.signature, call.values
        )
        return value


def allow_calls_to_arithmetic() -> None:
    """Let compiled code call every function of the equations and the loops."""
    modules = [module for name, module in sys.modules.items() if name.startswith(ARITHMETIC)]
    for module in modules:
        for function in functions_of(module):
            if function not in allowed:
                allow_calls_to(function)


def functions_of(module: ModuleType) -> list[Callable[..., Any]]:
    """Return the functions that a module defines, and those in any `Choices` that it has."""
    functions: list[Callable[..., Any]] = []
    for value in vars(module).values():
        if inspect.isfunction(value) and value.__module__ == module.__name__:
            functions.append(value)
        elif isinstance(value, Choices):
            functions.extend(value)
    return functions
