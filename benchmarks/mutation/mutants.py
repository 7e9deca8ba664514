"""The ways to break a sample. Each mutant is the sample's text with one fault in it."""

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_WAITS = ("wait", "wait_send", "wait_recv", "semaphore_wait")
_FILLS = ("zeros", "zeros_like", "full", "full_like")
OUTGROW_VMEM = "Make a block outgrow VMEM"

Edit = Callable[[ast.AST], ast.AST | None]
"""Gives what stands in for a node, or None if this fault cannot be made there."""


@dataclass(frozen=True)
class Mutant:
    fault: str
    line: int
    code: str
    """The line as it was."""
    text: str


def _called(node: ast.AST) -> str:
    return getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def _drop_init(node: ast.AST) -> ast.AST | None:
    is_store = isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript)
    return ast.Pass() if is_store and _called(getattr(node, "value", node)) in _FILLS else None


def _drop_wait(node: ast.AST) -> ast.AST | None:
    return ast.Pass() if isinstance(node, ast.Expr) and _called(node.value) in _WAITS else None


def _swap_index_map(node: ast.AST) -> ast.AST | None:
    """Swaps two of the grid's indices, or else the two ends of the block's."""
    if not (isinstance(node, ast.Call) and _called(node) == "BlockSpec"):
        return None
    spec = copy.deepcopy(node)
    for index_map in (each for each in ast.walk(spec) if isinstance(each, ast.Lambda)):
        given, result = index_map.args.args, index_map.body
        if len(given) > 1 and all(len(name.arg) == 1 for name in given[:2]):
            given[0], given[1] = given[1], given[0]
            return spec
        if isinstance(result, ast.Tuple) and len(result.elts) > 1:
            result.elts[0], result.elts[-1] = result.elts[-1], result.elts[0]
            return spec
    return None


def _drop_mask(node: ast.AST) -> ast.AST | None:
    """Keeps the side of a `where` that is not the filling."""
    if not (isinstance(node, ast.Call) and _called(node) == "where" and len(node.args) == 3):
        return None
    _, kept, other = node.args
    return other if isinstance(kept, ast.Constant | ast.UnaryOp) else kept


def _all_parallel(axes: int) -> Edit:
    def edit(node: ast.AST) -> ast.AST | None:
        if not (axes and isinstance(node, ast.Call) and _called(node) == "pallas_call"):
            return None
        call = copy.deepcopy(node)
        semantics = f"dimension_semantics={('parallel',) * axes}"
        value = f"__import__('jax').experimental.pallas.tpu.CompilerParams({semantics})"
        call.keywords = [each for each in call.keywords if each.arg != "compiler_params"]
        call.keywords.append(ast.keyword("compiler_params", ast.parse(value, mode="eval").body))
        return call

    return edit


def _applied(function: str, node: ast.expr) -> ast.expr:
    return ast.Call(ast.parse(function, mode="eval").body, [node], [])


def _round_carried(node: ast.AST) -> ast.AST | None:
    """Takes what is added to a ref through bfloat16, if it is float32."""
    if not (isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript)):
        return None
    rounded = "v.astype('bfloat16').astype(v.dtype) if getattr(v, 'dtype', 0) == 'float32' else v"
    return ast.AugAssign(node.target, node.op, _applied(f"lambda v: {rounded}", node.value))


def _drop_barrier(node: ast.AST) -> ast.AST | None:
    """A device that signals itself waits for no other, and the counts still balance."""
    if not (isinstance(node, ast.Call) and _called(node) == "semaphore_signal"):
        return None
    return ast.Call(node.func, node.args, []) if "barrier" in ast.unparse(node.args[0]) else None


def _drop_epsilon(node: ast.AST) -> ast.AST | None:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)):
        return None
    value, name = getattr(node.right, "value", None), getattr(node.right, "id", "")
    is_tiny = isinstance(value, float) and 0 < value < 1e-3
    return node.left if is_tiny or name.lower().startswith("eps") else None


def _drop_max_subtraction(node: ast.AST) -> ast.AST | None:
    """In `x - x.max()`, or in the difference that an `exp` takes."""
    if isinstance(node, ast.Call) and _called(node) == "exp":
        (power,) = node.args
        if isinstance(power, ast.BinOp) and isinstance(power.op, ast.Sub):
            return None if _called(power.right) == "max" else ast.Call(node.func, [power.left], [])
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        return node.left if _called(node.right) == "max" else None
    return None


def _outgrow_vmem(node: ast.AST) -> ast.AST | None:
    """Gives a block 65,536 times its rows."""
    if not (isinstance(node, ast.Call) and _called(node) == "BlockSpec" and node.args):
        return None
    taller = "lambda b: (*b[:-2], b[-2] << 16, b[-1]) if b and b[1:] and type(b[-2]) is int else b"
    return ast.Call(node.func, [_applied(taller, node.args[0]), *node.args[1:]], node.keywords)


def _shorten_grid(node: ast.AST) -> ast.AST | None:
    """Drops the last step of the last axis, as rounding its size down would."""
    if not (isinstance(node, ast.keyword) and node.arg == "grid"):
        return None
    shorter = (
        "lambda g: (*g[:-1], max(1, g[-1] - 1)) if type(g) is tuple and type(g[-1]) is int else g"
    )
    return ast.keyword("grid", _applied(shorter, node.value))


def fault_kinds(reduction_axes: int = 0) -> dict[str, Edit]:
    """`reduction_axes` is the rank of the grid if several of its steps share an output block."""
    return {
        "Drop an initialisation": _drop_init,
        "Drop a wait": _drop_wait,
        "Swap an index map": _swap_index_map,
        "Mark a reduction parallel": _all_parallel(reduction_axes),
        "Drop a mask": _drop_mask,
        "Round a carried value": _round_carried,
        "Drop a barrier": _drop_barrier,
        "Drop an epsilon": _drop_epsilon,
        "Drop a max-subtraction": _drop_max_subtraction,
        OUTGROW_VMEM: _outgrow_vmem,
        "Leave part of an input unread": _shorten_grid,
    }


def mutants_of(text: str, reduction_axes: int = 0) -> Iterator[Mutant]:
    edits = fault_kinds(reduction_axes)
    tree = ast.parse(text)
    judges = [each for each in tree.body if getattr(each, "name", "") in ("reference", "inputs")]
    spared = {id(node) for judge in judges for node in ast.walk(judge)}
    shared = {id(node) for helper in _helpers_of(judges, tree) for node in ast.walk(helper)}
    for position, node in enumerate(ast.walk(tree)):
        for fault, edit in edits.items():
            if id(node) not in spared and (new := edit(node)):
                line = getattr(node, "lineno", 1)
                code = text.splitlines()[line - 1].strip()
                kept = _right_judges(text, judges) if id(node) in shared else ""
                yield Mutant(fault, line, code, _with(text, position, new) + kept)


def _helpers_of(judges: list[ast.stmt], tree: ast.Module) -> list[ast.stmt]:
    """The file's functions that these call, at any depth."""
    unseen = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    found = list(judges)
    for caller in found:
        names = (node.id for node in ast.walk(caller) if isinstance(node, ast.Name))
        found += [unseen.pop(name) for name in names if name in unseen]
    return found[len(judges) :]


def _right_judges(text: str, judges: list[ast.stmt]) -> str:
    """A fault in a helper that the kernel shares with `reference` must break only the kernel."""
    names = [getattr(judge, "name", "") for judge in judges]
    lines = ["_right = dict(globals())", f"exec({text!r}, _right)"]
    return "\n".join(["", *lines, *(f"{name} = _right[{name!r}]" for name in names)])


def _with(text: str, position: int, new: ast.AST) -> str:
    tree = ast.parse(text)
    old = list(ast.walk(tree))[position]

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return new if node is old else self.generic_visit(node)

    return ast.unparse(ast.fix_missing_locations(Replace().visit(tree)))
