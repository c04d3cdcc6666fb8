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


@cache
def made_exact(function: Any) -> Callable[..., Any]:
    """A row's function as it must be run. Most have no need of rewriting, which is slow."""
    used = {op.argrepr for op in dis.get_instructions(function) if op.opname == "BINARY_OP"}
    return rewritten(function, {}) if used & {"**", "**=", "+=", "-=", "*=", "/="} else function


def rewritten(function: Any, constants: Mapping[str, Any]) -> Callable[..., Any]:
    """`constants` are by the names that the loops use, less any `state.`: `plan.uses.noise`."""
    from pdpsim.engine.equations.elementary import power, whole_power

    code = function.__code__
    (tree,) = ast.parse(definitions(code.co_filename)[code.co_firstlineno]).body
    tree = Rewriter(constants, function.__globals__).visit(tree)
    module = compile(ast.fix_missing_locations(ast.Module([tree], [])), code.co_filename, "exec")
    new = next(c for c in module.co_consts if isinstance(c, CodeType) and c.co_name == code.co_name)
    return FunctionType(new, function.__globals__ | {"_power": power, "_whole_power": whole_power})


@cache
def definitions(file: str) -> dict[int, str]:
    """By their first lines. Each is left on its own lines, so that an error can point to them."""
    lines = text_of(file).split("\n")
    return {
        node.lineno: "\n" * (node.lineno - 1) + "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in ast.parse("\n".join(lines)).body
        if isinstance(node, ast.FunctionDef)
    }


class Rewriter(ast.NodeTransformer):
    """Python's own compiler then drops whatever is under `if False`."""

    def __init__(self, constants: Mapping[str, Any], names: Mapping[str, Any]) -> None:
        self.constants, self.names = constants, names

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name = ast.unparse(node).removeprefix("state.")
        return ast.Constant(self.constants[name]) if name in self.constants else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        left, right, compare = node.left, node.comparators[0], COMPARISONS.get(type(node.ops[0]))
        if isinstance(right, ast.Name) and right.id.isupper():
            right = ast.Constant(self.names[right.id])
        if compare and isinstance(left, ast.Constant) and isinstance(right, ast.Constant):
            return ast.Constant(compare(left.value, right.value))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if not isinstance(node.target, ast.Name):
            return self.generic_visit(node)
        value = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
        return ast.copy_location(ast.Assign([node.target], self.visit(value)), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        base, exponent = number_in(node.left), number_in(node.right)
        if not isinstance(node.op, ast.Pow) or None not in (base, exponent):
            return node
        if exponent is not None and exponent == int(exponent):
            arguments = [node.left, ast.Constant(int(exponent))]
            return ast.Call(ast.Name("_whole_power", ast.Load()), arguments, [])
        return ast.Call(ast.Name("_power", ast.Load()), [node.left, node.right], [])


def number_in(node: ast.expr) -> float | None:
    try:
        return float(ast.literal_eval(node))
    except ValueError:
        return None
