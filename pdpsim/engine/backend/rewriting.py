"""Changes that are made to a function's source, before it is run or compiled.

- `**` becomes a call, because Python, NumPy and LLVM each round a power in their own way.
- `x += y` becomes `x = x + y`, or in the interpreter it would alter the caller's array.
- What a kernel knows of its plan becomes constants, so branches not taken are never compiled.
"""

import ast
import dis
import operator
from collections.abc import Callable, Mapping
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from pdpsim.engine.backend.snapshot import text_of

COMPARISONS: dict[type, Any] = {ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Gt: operator.gt}
REWRITTEN_OPERATORS = {"**", "**=", "+=", "-=", "*=", "/="}


@cache
def made_exact(function: Any) -> Callable[..., Any]:
    """Return an activation, a rule or the like, in a form that gives the same bits in every tier.

    Rewriting is slow, so a function with no `**`, `+=` or the like is returned as it is.
    """
    used = {op.argrepr for op in dis.get_instructions(function) if op.opname == "BINARY_OP"}
    return rewritten(function, {}) if used & REWRITTEN_OPERATORS else function


def rewritten(function: Any, constants: Mapping[str, Any]) -> Callable[..., Any]:
    """Return a copy of a function, compiled from its source as `Rewriter` changes it.

    `constants` are by the names that the loops use, without any `state.`, as in `plan.uses.noise`.
    """
    from pdpsim.engine.equations.elementary import power, whole_power

    code = function.__code__
    (tree,) = ast.parse(definitions(code.co_filename)[code.co_firstlineno]).body
    tree = Rewriter(constants, function.__globals__).visit(tree)
    module = compile(ast.fix_missing_locations(ast.Module([tree], [])), code.co_filename, "exec")
    # The function's new code is among the constants of the module that defines it.
    codes = {each.co_name: each for each in module.co_consts if isinstance(each, CodeType)}
    added = {"_power": power, "_whole_power": whole_power, "_with_count": with_count}
    return FunctionType(codes[code.co_name], function.__globals__ | added)


def with_count(rows: Any, count: int) -> Any:
    """Return the rows of a table. In compiled code, their type then says how many they are."""
    return rows


@cache
def definitions(file: str) -> dict[int, str]:
    """Return the source of each of a file's functions, by the number of its first line.

    Blank lines come before each, so that an error in it gives the right line of the file.
    """
    text = text_of(file)
    lines = text.split("\n")
    sources = {}
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef):
            lines_before = node.lineno - 1
            source = "\n".join(lines[lines_before : node.end_lineno])
            sources[node.lineno] = "\n" * lines_before + source
    return sources


class Rewriter(ast.NodeTransformer):
    """A walk over a function's syntax tree that makes the changes.

    Once a condition has become a constant, Python's own compiler drops the branch not taken.
    """

    def __init__(self, constants: Mapping[str, Any], names: Mapping[str, Any]) -> None:
        self.constants = constants
        self.names = names  # the globals of the function's module

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Replace a name such as `state.plan.settles` with its value, if that is known."""
        name = ast.unparse(node).removeprefix("state.")
        if name in self.constants:
            return ast.Constant(self.constants[name])
        if f"len({name})" in self.constants:
            count = ast.Constant(self.constants[f"len({name})"])
            return ast.Call(ast.Name("_with_count", ast.Load()), [node, count], [])
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Replace a comparison of constants with its result. A name in capitals is one."""
        self.generic_visit(node)
        left, right = node.left, node.comparators[0]
        compare = COMPARISONS.get(type(node.ops[0]))
        if isinstance(right, ast.Name) and right.id.isupper():
            right = ast.Constant(self.names[right.id])
        if compare and isinstance(left, ast.Constant) and isinstance(right, ast.Constant):
            return ast.Constant(compare(left.value, right.value))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """Replace `x += y` and the like with `x = x + y`, where x is a plain name."""
        if not isinstance(node.target, ast.Name):
            return self.generic_visit(node)
        value = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
        return ast.copy_location(ast.Assign([node.target], self.visit(value)), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """Replace `x ** y` with a call, unless both are written as numbers."""
        self.generic_visit(node)
        base, exponent = number_in(node.left), number_in(node.right)
        are_both_numbers = base is not None and exponent is not None
        if not isinstance(node.op, ast.Pow) or are_both_numbers:
            return node
        if exponent is not None and exponent == int(exponent):
            arguments = [node.left, ast.Constant(int(exponent))]
            return ast.Call(ast.Name("_whole_power", ast.Load()), arguments, [])
        return ast.Call(ast.Name("_power", ast.Load()), [node.left, node.right], [])


def number_in(node: ast.expr) -> float | None:
    """Return the number that an expression spells out, or None if it is anything else."""
    try:
        return float(ast.literal_eval(node))
    except ValueError:
        return None
