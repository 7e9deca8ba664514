"""Typed facts about a function and its kernels, each captured on first use."""

import copy
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, TypeVar, Unpack

import msgspec

from sublane.capture import evidence, jobs
from sublane.capture.capturer import Capturer
from sublane.capture.data import (
    Call,
    Chip,
    Compiled,
    Core,
    Failure,
    Footprint,
    Interpreter,
    LaidOut,
    Lowered,
    Run,
)
from sublane.capture.installation import libtpu_gap
from sublane.capture.request import Request
from sublane.errors import Gap, KernelError, NotDerivable, SeveralKernels, SublaneError, unknown
from sublane.ir.layout import Value
from sublane.ir.listing import Listing
from sublane.ir.passes import PassChange, changes_of
from sublane.ir.program import Program, program_of
from sublane.ir.stages import stage_named
from sublane.models import work
from sublane.models.grid import Operand, Schedule, schedule_of
from sublane.models.line_costs import LineCost, line_costs_of
from sublane.models.memory.budget import Budget, budget_of
from sublane.models.memory.live_registers import LiveRegisters, live_registers_of
from sublane.models.memory.subcores import declared_bytes
from sublane.models.memory.temporaries import temporaries_of
from sublane.models.mxu import Feed, feeds_of
from sublane.models.register_work import register_ops_of, register_units_of
from sublane.models.relayouts import Relayout, relayouts_of
from sublane.models.timing.result import Estimate
from sublane.models.traffic import Traffic, traffic_of
from sublane.models.values import find_value
from sublane.session import compilers
from sublane.session.crashes import with_culprit
from sublane.session.estimates import estimated
from sublane.session.memory import chosen_vmem_limit, default_vmem_limit, quoted_vmem_limit
from sublane.session.requests import varied
from sublane.session.stages import (
    compiled_call,
    laid_out,
    listing_of,
    missing,
    pass_names_of,
    subject_of,
)

Fact = TypeVar("Fact")


class RunSettings(TypedDict, total=False):
    """The fields of `Interpreter`, as keywords."""

    cores: int
    shuffle: int
    dma: Literal["on_wait", "eager"]
    uninitialized: Literal["nan", "zero"]
    races: bool
    seed: int
    record: bool
    steps: Literal["shuffled", "in_order", "reversed"]
    padding: Literal["uninitialized", "zero"]
    integers: Literal["random", "binary", "counting"]
    tolerance: Literal["result", "arithmetic"]
    outputs: Literal["kept", "fresh"]
    writes: Literal["at_once", "late"]
    mxu: Literal["exact", "rounded"]
    arrivals: Literal["newest_first", "in_order"]
    unrounded: tuple[int, ...]
    origins: bool
    cases: Literal["one", "edge_values", "ragged"]


class Kernel:
    """It reports failures, and judges none: whatever the compiler made before one is there."""

    def __init__(self, captures: Capturer, request: Request) -> None:
        self.captures = captures
        self.request = request
        self.position: int | None = None
        """Which of several kernels in the function this is."""
        self._facts: dict[object, Any] = {}

    def __repr__(self) -> str:
        return f"kernel({self.request.label!r})"

    def variant(
        self,
        /,
        *arguments: object,
        chip: str | None = None,
        args: Sequence[object] | None = None,
        **keywords: object,
    ) -> Self:
        """The same function with other arguments, another chip or more keywords.

        What is not named stays as it is, and `compiler` may be named too. The arguments may also be
        given as a list, in `args`.
        """
        if arguments and args is not None:
            raise SublaneError("Give the arguments one by one or in `args`, and not both ways.")
        request = varied(self.request, arguments or args, chip, keywords, self.captures.limits)
        return self._like(request, self.position)

    @property
    def name(self) -> str:
        """The name of the kernel's body."""
        return self.captured.name

    @property
    def file(self) -> str:
        """The name of the file that defines the function."""
        return self.lowered.file or Path(self.request.path).name

    @property
    def chip(self) -> Chip:
        """The chip's row of JAX's table: its `name`, its sizes and its rates."""
        return self.captures.chip(self.request.chip)

    @property
    def core(self) -> Core:
        """The kind of core that it runs on: `tensor`, `sparse_scalar` or `sparse_vector`."""
        return self.captured.core

    @property
    def calls(self) -> list[Self]:
        """One for each kernel in the function, or just this one if it has been chosen."""
        count, failure = len(self.lowered.calls), self.lowered.failure
        if count == 0 and failure:
            raise missing(self.request, "kernel", failure)
        if count == 0:
            raise NotDerivable(
                f"{subject_of(self.request)} calls no Pallas TPU kernel, so only stablehlo and hlo "
                "exist. If it passes interpret= to pallas_call, remove that."
            )
        if self.position is not None and self.position >= count:  # a variant may have fewer
            raise unknown(f"kernel in {self.request.label}:", self.position, map(str, range(count)))
        if self.position is not None or count == 1:
            return [self]
        return self._once("calls", lambda: [self._like(self.request, n) for n in range(count)])

    def call(self, which: int | str) -> Self:
        """One of several kernels, by its position or by the name of its body."""
        for n, kernel in enumerate(self.calls):
            if which in (n, kernel.name):
                return kernel
        raise unknown(f"kernel in {self.request.label}:", which, [k.name for k in self.calls])

    @property
    def lowered(self) -> Lowered:
        """What tracing and lowering gave: a `failure` or none, `arguments`, `devices`, `calls`."""
        return self.captures.capture(jobs.LOWER, self.request)

    @property
    def compiler(self) -> compilers.Chosen:
        """Where its `layout` and `vregs` come from: `open` or `libtpu`."""
        return compilers.chosen(self.request, self.captures)

    @property
    def laid_out(self) -> LaidOut:
        """What the open passes gave: a `failure` or none. It never shows that a kernel compiles."""
        return laid_out(self)

    @property
    def compiled(self) -> Compiled:
        """What libtpu gave. Its `failure` is that of lowering, if it never got to the compiler."""
        if failure := self.lowered.failure:
            return Compiled(failure)
        compiled = self.captures.capture(jobs.COMPILE, self.request)
        return with_culprit(compiled, self.lowered, self.captures, self.request)

    @property
    def captured(self) -> Call:
        """This kernel's entry in `lowered.calls`."""
        return self.lowered.calls[self._index]

    @property
    def compiles(self) -> bool:
        """Whether the compiler takes it. A file that does not even import is an error."""
        failure = self.compiled.failure
        if failure and failure.stage == "import":
            raise KernelError(f"{subject_of(self.request)} {failure}")
        return failure is None

    @property
    def failure(self) -> Failure | None:
        """The first failure in lowering, compiling and one run in the interpreter.

        Without libtpu it is a gap, unless lowering or the run fails.
        """
        try:
            return self.compiled.failure or self.run().failure
        except Gap:
            if (failure := self.run().failure) and failure.kind != "unsupported":
                return failure
            raise

    def run(self, **settings: Unpack[RunSettings]) -> Run:
        """Runs it once in the TPU interpreter. What goes wrong is the run's `failure`."""
        for name in settings:
            if name not in Interpreter.__struct_fields__:
                raise unknown("interpreter setting", name, Interpreter.__struct_fields__)
        try:
            chosen = msgspec.convert(settings, Interpreter)
        except msgspec.ValidationError as error:
            raise SublaneError(f"Cannot use these interpreter settings: {error}.") from None
        run = self.captures.capture(jobs.RUN, self.request, chosen)
        if run.sparse:
            extension = "Sublane's extension of the interpreter, never compared with a chip"
            evidence.note([extension], "interpreted")
        return run

    def stage(self, name: str) -> Listing:
        """A stage by its name, or the module after any of `pass_names`."""
        return self._once(("stage", repr(name)), lambda: listing_of(self, name))

    def listings(self, stage: str) -> Sequence[tuple[Self, Listing]]:
        """The stage for each kernel of the function; once, if it shows the whole program."""
        kernels = [self] if stage_named(str(stage)).whole_program else self.calls
        return [(kernel, kernel.stage(stage)) for kernel in kernels]

    @property
    def jaxpr(self) -> Listing:
        """The kernel as JAX traced it."""
        return self.stage("jaxpr")

    @property
    def stablehlo(self) -> Listing:
        """The whole program, as JAX lowered it."""
        return self.stage("stablehlo")

    @property
    def mosaic(self) -> Listing:
        """The Mosaic module, as `debug=True` prints it."""
        return self.stage("mosaic")

    @property
    def layout(self) -> Listing:
        """The module after layout inference, with each relayout as an op."""
        return self.stage("layout")

    @property
    def vregs(self) -> Listing:
        """The module after layouts are applied: one value, one register."""
        return self.stage("vregs")

    @property
    def llo(self) -> Listing:
        """The module after Mosaic's last pass. Needs libtpu."""
        return self.stage("llo")

    @property
    def hlo(self) -> Listing:
        """The optimised program, with memory tilings. Needs libtpu."""
        return self.stage("hlo")

    @property
    def triton(self) -> Listing:
        """The same kernel as Triton IR, lowered for a GPU."""
        return self.stage("triton")

    @property
    def pass_names(self) -> list[str]:
        """The passes that the compiler printed, in order."""
        return pass_names_of(self)

    @property
    def passes(self) -> list[PassChange]:
        """What each pass did to the module that it was given."""
        if not self.pass_names:
            result = self.laid_out if self.compiler == "open" else self.compiled
            raise missing(self.request, "passes", result.failure)
        return self._once("passes", lambda: changes_of([*map(self.stage, self.pass_names)]))

    def value(self, selector: str) -> Value:
        """A vector with its layout: what a ref loads or stores, or what a selected op makes."""
        return find_value(self.layout, selector, self.chip)

    @property
    def relayouts(self) -> list[Relayout]:
        """Each change of layout that the compiler inserted, with the ops that it costs."""
        return self._once(
            "relayouts",
            lambda: relayouts_of(self.layout, self.stage("apply-vector-layout"), self.chip),
        )

    @property
    def register_ops(self) -> work.OpMix:
        """The ops on registers in `vregs`, by the kind of work that they do."""
        return self._once("register_ops", lambda: register_ops_of(self.vregs.body))

    @property
    def costliest_lines(self) -> list[LineCost]:
        """Each source line with the register ops that it makes in `vregs`, the most first."""
        return self._once("lines", lambda: line_costs_of(self.vregs, self.relayouts))

    @property
    def register_units(self) -> dict[str, int]:
        """The ops in `vregs`, by the unit that Sublane's model gives each to."""
        evidence.note(["Sublane's model of which unit runs an op"])
        return dict(self._once("register_units", lambda: register_units_of(self.vregs.body)))

    @property
    def live_registers(self) -> LiveRegisters:
        """The vector registers in use after each op of `vregs`, against the register file."""
        evidence.note(["Sublane's model of live registers"])
        return self._once("live", lambda: live_registers_of(self.vregs, self.chip))

    @property
    def op_mix(self) -> work.OpMix:
        """The ops on registers in `llo`, by the kind of work that they do."""
        return work.op_mix_of(self.llo)

    @property
    def unit_counts(self) -> dict[str, int]:
        """The ops in `llo`, by the unit that runs them."""
        evidence.note(["Sublane's model of which unit runs an op"])
        return work.unit_counts(self.llo)

    @property
    def mxu_feeds(self) -> list[Feed]:
        """The modes under which its operands enter the MXU."""
        return feeds_of(self.llo)

    @property
    def grid(self) -> tuple[int | None, ...]:
        """The size of each axis. `None` is a bound that is known only at run time."""
        return self.captured.grid

    @property
    def schedule(self) -> Schedule:
        """The grid step by step, from the real index maps."""
        steps = self.captures.limits.grid_steps
        return self._once("schedule", lambda: schedule_of(self.captured, self.mosaic, steps))

    def window(self, name: str) -> Operand:
        """An operand, by the name of its ref: its `block`, `indices`, `copies` and `revisits`."""
        return self.schedule.operand(name)

    @property
    def budget(self) -> Budget:
        """A model of the VMEM and SMEM that it takes, with the limits. `reserved` needs libtpu."""
        self._need_tensor_core("VMEM")
        versions, limit = self.captures.versions, chosen_vmem_limit(self)
        reserved = compiled_call(self).scoped_vmem if versions.libtpu else libtpu_gap(versions)
        if versions.libtpu and self.compiler == "libtpu":
            module = self.stage("infer-memref-layout")
            limit = limit or default_vmem_limit(self.captures, self.request)
        else:
            module, limit = self.mosaic, limit or quoted_vmem_limit(self.request.chip)
        evidence.note(["Sublane's model of the buffers"])
        temporaries = temporaries_of(self.mosaic, self.chip)
        return budget_of(self.schedule, module, self.chip, limit, reserved, temporaries)

    @property
    def subcore_bytes(self) -> dict[str, int]:
        """The buffers that a SparseCore kernel declares, in `vmem`, `vmem_shared` and `smem`."""
        if self.core == "tensor":
            raise NotDerivable(f"{self.name} runs on a TensorCore, and not on a SparseCore.")
        return declared_bytes(self.mosaic)

    @property
    def traffic(self) -> Traffic:
        """A model of the bytes that it and its grid copy, and of its matmuls' operations."""
        self._need_tensor_core("traffic")
        evidence.note(["Sublane's model of the traffic"])
        return self._once(
            "traffic",
            lambda: traffic_of(self.schedule, self.mosaic, self.chip, lambda: self.tables),
        )

    @property
    def tables(self) -> dict[str, tuple[int, ...]]:
        """The known values of its integer operands in SMEM, flattened, by the names of the refs."""
        calls = self.captures.capture(jobs.TABLES, self.request).calls
        return calls[self._index].tables if calls else {}

    @property
    def estimate(self) -> Estimate:
        """A model of the function's time on the device, or of this kernel's if it was chosen."""
        request = msgspec.structs.replace(self.request, compiler="open")

        def layout(position: int) -> Listing:
            return Kernel(self.captures, request).call(position).layout

        return self._once(
            "estimate", lambda: estimated(self.captures, self.request, self.position, layout)
        )

    @property
    def program(self) -> Program:
        """The instructions of the optimised program, and the arrays that pass between them."""
        return program_of(self.hlo)

    @property
    def footprint(self) -> Footprint:
        """XLA's own analysis of the whole program's memory and operations."""
        if (footprint := self.compiled.footprint) is None:
            raise missing(self.request, "memory analysis", self.compiled.failure)
        return footprint

    @property
    def _index(self) -> int:
        if len(self.calls) > 1:
            names = ", ".join(kernel.name for kernel in self.calls)
            raise SeveralKernels(
                f"{self.request.label} holds several kernels ({names}). "
                "Choose one with .call(0) or .call('name')."
            )
        return self.position or 0

    def _need_tensor_core(self, model: str) -> None:
        if self.core != "tensor":
            raise NotDerivable(
                f"{self.name} runs on a SparseCore, and the model of {model} is of a TensorCore."
            )

    def _like(self, request: Request, position: int | None) -> Self:
        other = copy.copy(self)
        other.request, other.position, other._facts = request, position, {}
        return other

    # Before Python 3.12 a `cached_property` has one lock, and all captures would queue behind it.
    def _once(self, key: object, derive: Callable[[], Fact]) -> Fact:
        key = key, self.compiler
        if key not in self._facts:
            with evidence.gathered() as tools:
                self._facts[key] = derive(), tools
        evidence.include(self._facts[key][1])
        fact: Fact = self._facts[key][0]
        return fact
