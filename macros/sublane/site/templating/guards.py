"""Runs each expression of a page under a guard that knows its line.

A fault is recorded and the page goes on, so one build reports every broken claim. A gap turns the
expression into a marked blank, and the claim that needed it into an unchecked one.
"""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

import jinja2
from jinja2 import meta, nodes
from jinja2.compiler import CodeGenerator, Frame

from sublane.capture import evidence
from sublane.errors import Gap, SublaneError, unknown
from sublane.session.kernel import Kernel
from sublane.site.delimiters import Delimiters
from sublane.site.pages.state import current_page
from sublane.site.templating.absent import Absent, Reported, pass_on_unless_the_pages, present
from sublane.site.templating.companions import own_place, python_message
from sublane.site.templating.expectations import UnexpectedFailure
from sublane.site.templating.literals import LiteralCode, with_code_restored


class _Unknown(jinja2.StrictUndefined):
    macros: ClassVar[Collection[str]] = ()

    @property
    def _undefined_message(self) -> str:
        owner, name = self._undefined_obj, self._undefined_name
        if self._undefined_hint or not isinstance(name, str):
            return super()._undefined_message + "."
        if owner is jinja2.utils.missing:
            page = current_page()
            error = unknown("name", name, [*(page.own_names or ()), *self.macros])
            beside = f", or in {Path(page.source).stem}.py beside the page" if page.source else ""
            return f"{error} Or define it first with {{% set %}}{beside}."
        known = owner if isinstance(owner, dict) else [n for n in dir(owner) if n[0] != "_"]
        of = repr(owner) if isinstance(owner, Kernel) else type(owner).__name__
        return str(unknown(f"fact of {of}:", name, map(str, known)))


class _Guards:
    """What the generated code of a template calls."""

    gathered = staticmethod(evidence.gathered)

    def __init__(self, macros: Mapping[str, object] | None = None) -> None:
        self._macros = macros or {}

    def callee(
        self, template: str | None, line: int, compute: Callable[[], object], name: str
    ) -> object:
        """A variable does not hide a macro from a call: a page may have a field called `source`."""
        found = compute()
        return found if callable(found) else self._macros.get(name, found)

    def value(self, template: str | None, line: int, compute: Callable[[], object]) -> object:
        self.at(template, line)
        try:
            return compute()
        except Exception as error:
            return self.absorb(error, template, line)

    def values(
        self, template: str | None, line: int, compute: Callable[[], Any], count: int
    ) -> object:
        found = self.value(template, line, lambda: tuple(compute()))
        return (found,) * count if isinstance(found, Absent) else found

    def text(self, template: str | None, line: int, compute: Callable[[], object]) -> str:
        with evidence.gathered():
            return str(self.value(template, line, lambda: _as_text(compute())))

    def traced(
        self,
        template: str | None,
        line: int,
        compute: Callable[[], object],
        reads: Collection[str],
        sets: Collection[str],
    ) -> object:
        """Hands on what variables rest on, so that a claim about one still names its tools."""
        known = current_page().evidence_of
        with evidence.gathered() as tools:
            for name in reads:
                evidence.include(known.get(name, {}))
            found = compute()
        known.update(dict.fromkeys(sets, tools))
        return found

    def condition(self, template: str | None, line: int, compute: Callable[[], object]) -> object:
        current_page().compared.clear()
        return self.value(template, line, compute)

    def compared(self, template: str | None, line: int, compute: Callable[[], object]) -> object:
        current_page().compared.append(value := compute())
        return value

    def at(self, template: str | None, line: int) -> None:
        # An included file has lines of its own, so the page's last line stands.
        if template is None:
            page = current_page()
            page.line = page.first_line + line - 1

    def absorb(self, error: Exception, template: str | None, line: int) -> Absent:
        pass_on_unless_the_pages(error)
        if isinstance(error, Gap):
            return Absent(error)
        if isinstance(error, Reported):
            return Absent(None)
        page = current_page()
        message = _message(error)
        if place := own_place(page, error):
            message = f"In {place[0]}:{place[1]}: {python_message(error)}"
        if isinstance(error, jinja2.TemplateSyntaxError) and error.name:
            template, line = error.name, error.lineno
        fault = str(error.failure) if isinstance(error, UnexpectedFailure) else ""
        if template is None:
            return Absent(page.complain(message, line=page.first_line + line - 1, fault=fault))
        return Absent(page.complain(f"In {template}:{line}: {message}", fault=fault))


def _as_text(value: object) -> object:
    if isinstance(value, Absent):
        return value
    present(value)
    if isinstance(value, jinja2.Undefined):  # of an inline `if` with no `else`: Jinja's empty text
        return ""
    if callable(value) or isinstance(value, Kernel):
        raise SublaneError(
            "This prints a function or a kernel. Call it, or choose one of its facts."
        )
    return str(value)


def _message(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateSyntaxError):
        return (
            f"Jinja cannot read this: {str(error.message).rstrip('.')}. "
            "Braces that are meant as text go between backticks."
        )
    if isinstance(error, SublaneError | jinja2.UndefinedError):
        return str(error)
    return f"{type(error).__name__}: {error}. Check this expression against the macro reference."


def _guarded(how: str, expression: nodes.Expr, *extra: nodes.Expr) -> nodes.Expr:
    guard = nodes.Getattr(nodes.EnvironmentAttribute("guards"), how, "load")
    return nodes.Call(guard, [expression, *extra], [], None, None, lineno=expression.lineno)


def _traced(expression: nodes.Expr, target: nodes.Node | None = None) -> nodes.Expr:
    def names(node: nodes.Node | None) -> nodes.Const:
        found = (node, *node.find_all(nodes.Name)) if node else ()
        return nodes.Const(tuple(each.name for each in found if isinstance(each, nodes.Name)))

    return _guarded("traced", expression, names(expression), names(target))


def _watch_comparisons(node: nodes.Expr) -> nodes.Expr:
    """So that a false claim can say what the compiler gave."""

    def watched(side: nodes.Expr) -> nodes.Expr:
        return side if isinstance(side, nodes.Literal) else _guarded("compared", side)

    if isinstance(node, nodes.And | nodes.Or):
        node.left, node.right = _watch_comparisons(node.left), _watch_comparisons(node.right)
    elif isinstance(node, nodes.Compare):
        node.expr = watched(node.expr)
        for operand in node.ops:
            operand.expr = watched(operand.expr)
    return node


def _guard_sentence(node: nodes.Expr) -> nodes.Expr:
    if isinstance(node, nodes.Concat):
        node.nodes = [_guarded("text", piece) for piece in node.nodes]
    return _guarded("text", node)


def _name_called(called: nodes.Expr) -> str | None:
    if isinstance(called, nodes.Getattr) and getattr(called.node, "name", None) == "sublane":
        return called.attr
    return called.name if isinstance(called, nodes.Name) else None


class _GuardingGenerator(CodeGenerator):
    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        node.nodes = [
            child if isinstance(child, nodes.TemplateData) else _guarded("text", child)
            for child in node.nodes
        ]
        super().visit_Output(node, frame)

    def visit_Assign(self, node: nodes.Assign, frame: Frame) -> None:
        assert isinstance(node.node, nodes.Expr)
        node.node = _traced(node.node, node.target)
        if isinstance(node.target, nodes.Tuple):
            node.node = _guarded("values", node.node, nodes.Const(len(node.target.items)))
        else:
            node.node = _guarded("value", node.node)
        super().visit_Assign(node, frame)

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        called = node.node
        if isinstance(called, nodes.Getattr) and isinstance(
            called.node, nodes.EnvironmentAttribute
        ):
            self.write(f"environment.guards.{called.attr}({self.name!r}, {node.lineno}, lambda: ")
            for argument in node.args:
                self.visit(argument, frame)
                self.write(", ")
            self.write(")")
            return
        if isinstance(called, nodes.Name) and called.name in self.environment.globals:
            name = nodes.Const(called.name)
            node.node = _guarded("callee", called, name)
        if _name_called(called) == "claim" and node.args:
            condition, *sentence = node.args  # a call block has its sentence as its body
            node.args = [
                _guarded("condition", _traced(_watch_comparisons(condition))),
                *map(_guard_sentence, sentence),
            ]
            for argument in node.args:
                argument.set_lineno(node.lineno, override=True)
        super().visit_Call(node, frame, forward_caller=forward_caller)

    def visit_If(self, node: nodes.If, frame: Frame) -> None:
        self._statement(super().visit_If, node, frame)

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        assert isinstance(node.iter, nodes.Expr)
        node.iter = _traced(node.iter, node.target)
        self._statement(super().visit_For, node, frame)

    def visit_CallBlock(self, node: nodes.CallBlock, frame: Frame) -> None:
        self.writeline("with environment.guards.gathered():", node)
        self.indent()
        self._statement(super().visit_CallBlock, node, frame)
        self.outdent()

    def visit_Include(self, node: nodes.Include, frame: Frame) -> None:
        self._statement(super().visit_Include, node, frame)

    def _statement(
        self, visit: Callable[[Any, Frame], None], node: nodes.Stmt, frame: Frame
    ) -> None:
        place = f"{self.name!r}, {node.lineno}"
        self.writeline("try:", node)
        self.indent()
        self.writeline(f"environment.guards.at({place})")
        visit(node, frame)
        self.outdent()
        self.writeline("except Exception as error:")
        self.indent()
        self.simple_write(f"str(environment.guards.absorb(error, {place}))", frame)
        self.outdent()


def install(environment: jinja2.Environment, macros: Collection[str]) -> None:
    """`macros` are the names to suggest for one that is unknown."""
    environment.code_generator_class = _GuardingGenerator
    environment.optimized = False  # a page is rendered once, so folding its constants gains nothing
    environment.undefined = type("Unknown", (_Unknown,), {"macros": macros})
    environment.extend(guards=_Guards(environment.globals))
    environment.add_extension(LiteralCode)
    if environment.comment_start_string == "{#":
        # With the space, `{#id}` on a heading is no comment.
        environment.comment_start_string = "{# "


def stands_alone(environment: jinja2.Environment, text: str, outside: Collection[str]) -> bool:
    """Whether a text uses no other template, and no variable, macro or filter in `outside`."""
    # Jinja takes a global to be declared, and a site's own macros are globals.
    bare = environment.overlay()
    bare.globals = {}
    try:
        tree = bare.parse(text)
        names = {node.name for node in tree.find_all(nodes.Name)}
        if not names.isdisjoint(outside):  # only then is it worth asking which are the page's own
            names = meta.find_undeclared_variables(tree)
    except jinja2.TemplateSyntaxError:
        return False
    # A variable does not hide a macro from a call.
    called = (call.node for call in tree.find_all(nodes.Call))
    names |= {n.name for n in called if isinstance(n, nodes.Name)} & environment.globals.keys()
    names |= {node.name for node in tree.find_all(nodes.Filter)}
    return names.isdisjoint(outside) and not list(meta.find_referenced_templates(tree))


def expand(environment: jinja2.Environment, text: str, first_line: int, variables: Any) -> str:
    """Renders a part of the current page. Faults of its own go to the page."""
    delimiters = Delimiters.of(environment)
    if not delimiters.occur_in(text):
        return text
    page = current_page()
    page.first_line = page.line = first_line
    try:
        return with_code_restored(environment.from_string(text).render(variables), delimiters)
    except Exception as error:
        if isinstance(error, jinja2.TemplateSyntaxError) and error.name is None:
            page.line = first_line + error.lineno - 1
        return str(_Guards().absorb(error, None, page.line - first_line + 1))
