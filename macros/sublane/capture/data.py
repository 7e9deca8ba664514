"""What a capture holds: plain data that crosses from the worker to the cache and to `ir`."""

import math
from typing import Literal

from msgspec import Struct

from sublane.capture.events import Event

Step = Literal["import", "trace", "lower", "layout", "compile", "run"]
"""`layout` is the work of the open passes, and `compile` that of libtpu."""
Kind = Literal["error", "crash", "timeout", "wrong", "note", "usage", "unsupported"]
"""`timeout` is any hang, and `wrong` ran and gave wrong numbers. The last three are no fault of
the kernel's: `usage` is the request's, and `unsupported` the interpreter's."""
Cause = Literal[
    "race",
    "bounds",
    "copy_bounds",
    "revisit",
    "cpu_mesh",
    "index_map_arity",
    "no_derivative",
    "gradient_dtype",
]
"""What the worker recognised in JAX's error, so that nothing after it has to read English."""
Core = Literal["tensor", "sparse_scalar", "sparse_vector"]
"""A TensorCore, or one of the two kinds of subcore in a SparseCore."""
MentionKind = Literal[
    "random_bits", "approximation", "float32_matmul", "table_write", "promise", "tie", "short_row"
]
RoundedUse = Literal["carried", "intermediate", "operand", "result"]
"""What becomes of a rounded value: it reaches one that is carried from step to step, is computed
with, enters a matmul, or is returned as it is."""
Index = tuple[int, ...]


class SourceLine(Struct, frozen=True, array_like=True, order=True):
    """A line of Python. `file` is relative to the sample's folder, or to its installed package."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class ArrayType(Struct, frozen=True, tag="array"):
    """A shape and a short dtype name, as in `bf16[128,256]`."""

    dtype: str
    shape: Index

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return f"{self.dtype}[{','.join(map(str, self.shape))}]"


class Printed(Struct, frozen=True):
    """One stage as the compiler printed it, with its locations moved into `origins`."""

    text: str
    origins: tuple[SourceLine | None, ...] = ()
    """The Python line behind each line of `text`."""
    oversize: int = 0
    """The size in bytes of a text that passed the limit, and was dropped."""


class Failure(Struct, frozen=True):
    """How a kernel failed, and at which step."""

    stage: Step
    kind: Kind
    message: str
    where: SourceLine | None = None
    code: str = ""
    """The text of the line at `where`."""
    cause: Cause | None = None
    during: str = ""
    """The open pass that was at work."""
    modelled: bool = False
    """Whether a model foresees it at that step, and no tool has met it."""

    @property
    def fatal(self) -> bool:
        return self.kind in ("crash", "timeout")

    def __str__(self) -> str:
        place = f", in {self.where}: `{self.code}`" if self.where else ""
        verb = "would fail" if self.modelled else "failed"
        return f"{verb} at the {self.stage} step{place}\n{self.message}"


class Stray(Struct, frozen=True):
    """The first step whose block lies wholly outside its array, and how many do."""

    point: Index
    index: Index
    steps: int


class Missed(Struct, frozen=True):
    """How many elements of an array lie in no step's block, and the corners of the first gap."""

    elements: int
    start: Index
    stop: Index

    @property
    def first_elements(self) -> int:
        return math.prod(b - a for a, b in zip(self.start, self.stop, strict=True))


class Standing(Struct, frozen=True):
    """What an operand is to the function around its kernel."""

    exposed: bool = False
    """Its values are those of an argument or a result, at most reshaped, transposed or cast."""
    in_place: bool = False
    """It is that argument or result itself, with no op of XLA's between."""
    shared: bool = False
    """Something else reads it too."""


class Window(Struct, frozen=True):
    """An operand as the grid sees it: the whole array, and the block that each step takes."""

    name: str
    role: Literal["input", "output"]
    array: ArrayType
    block: Index
    """One size for each axis of the array. A squeezed axis has size 1."""
    squeezed: tuple[bool, ...]
    scale: Index
    """What a result of the index map is multiplied by: the block's size, or 1 for `pl.Element`."""
    low_padding: Index
    indices: tuple[Index, ...] = ()
    """What the index map returns at each of the first steps."""
    visits: int | None = None
    """The runs of consecutive steps that share one block, over the whole grid."""
    elements_visited: int | None = None
    """The array's elements in the block of each such run, summed."""
    revisits: int | None = None
    """How many of those runs come back to a block that an earlier one had."""
    unknown: str | None = None
    """Why the index map could not be evaluated."""
    stray: Stray | None = None
    missed: Missed | None = None
    steered: bool = False
    """Whether its blocks depend on values: those of a table, or of a dynamic bound."""
    standing: Standing = Standing()


class Mention(Struct, frozen=True):
    """An op that the interpreter does not do as a chip does, or something that one met in a run."""

    kind: MentionKind
    where: SourceLine | None = None
    code: str = ""
    detail: str = ""


class InnerPipeline(Struct, frozen=True):
    """A call of `emit_pipeline` inside a kernel, with the operands whose maps could be run."""

    grid: Index
    outputs: tuple[Window, ...]
    where: SourceLine | None = None
    code: str = ""
    inputs: tuple[Window, ...] = ()


class Rewrite(Struct, frozen=True):
    """A change that a module needed before the open passes could read it."""

    op: str
    change: str
    count: int

    def __str__(self) -> str:
        return f"{self.op} {self.change}"


class OlderForm(Struct, frozen=True):
    """A kernel's module as the open passes read it."""

    text: str = ""
    rewrites: tuple[Rewrite, ...] = ()
    shape_invariant_numerics: bool = False
    """The kernel's own compiler parameter of that name."""
    obstacle: str = ""
    """Why there is no text. It names the op."""


class Call(Struct, frozen=True):
    """One kernel of the function."""

    name: str
    jaxpr: Printed
    mosaic: Printed | None
    defined_at: SourceLine | None
    refs: tuple[str, ...]
    """The names of the kernel's parameters: prefetched scalars, inputs, outputs, scratch."""
    grid: tuple[int | None, ...] = ()
    """None stands for a bound that is known only at run time."""
    windows: tuple[Window, ...] = ()
    vmem_limit: int | None = None
    """The kernel's own `vmem_limit_bytes`."""
    parallel: tuple[bool, ...] = ()
    """Which axes of the grid the author declared `parallel`."""
    core: Core = "tensor"
    aliased: tuple[str, ...] = ()
    """The outputs that share their memory with an input."""
    mentions: tuple[Mention, ...] = ()
    stated_flops: int | None = None
    """Those in the author's `pl.CostEstimate`."""
    older: OlderForm = OlderForm()
    tables: dict[str, tuple[int, ...]] = {}
    """The known values of its integer operands in SMEM, flattened. Only `TABLES` gives them."""


class KernelCall(Struct, frozen=True):
    """A kernel's name, and the line to blame for it."""

    name: str
    where: SourceLine | None


class Lowered(Struct, frozen=True):
    """What jax gives without libtpu."""

    failure: Failure | None = None
    arguments: tuple[ArrayType, ...] = ()
    devices: int = 1
    calls: tuple[Call, ...] = ()
    pipelines: tuple[InnerPipeline, ...] = ()
    kernel_calls: tuple[KernelCall, ...] = ()
    stablehlo: Printed | None = None
    file: str = ""
    """The subject's own file, by its name in `sources`."""
    sources: dict[str, str] = {}
    """The text of each file that an op came from. The sample comes first."""
    flagged_vmem_limit: int | None = None
    """The default limit that `LIBTPU_INIT_ARGS` sets, in bytes."""

    @property
    def is_large(self) -> bool:
        """Too large to interpret in passing, when a refusal is what is wanted."""
        arrays = [*self.arguments, *(w.array for call in self.calls for w in call.windows)]
        return any(array.size > 2**20 for array in arrays)


class KernelModule(Struct, frozen=True):
    name: str
    position: int
    """In `Lowered.calls`."""
    generic: Printed
    """The first Mosaic module, in MLIR's generic form, which is the same in every jax."""
    core: Core = "tensor"
    refs: tuple[str, ...] = ()
    defined_at: SourceLine | None = None


class Launch(Struct, frozen=True):
    """One call of a kernel."""

    module: int
    tables: tuple[Index | None, ...]
    """The flattened values of each operand that is a small array of known integers."""
    aliases: tuple[tuple[int, int], ...] = ()
    """Each operand that shares its memory with an output, and that output."""


class Equation(Struct, frozen=True):
    """One op of the function. Arrays go by their place in `Outline.arrays`."""

    primitive: str
    ins: Index
    outs: Index
    where: SourceLine | None = None
    axes: dict[str, Index] = {}
    """Those of its parameters that are integers, such as a `permutation`."""
    times: int | None = 1
    """How often the loops around it run it. None inside a `while` or a `cond`."""
    launch: Launch | None = None


class Outline(Struct, frozen=True):
    """A function with its calls inlined, less the ops whose results nothing uses."""

    failure: Failure | None = None
    arrays: tuple[ArrayType, ...] = ()
    arguments: Index = ()
    results: Index = ()
    equations: tuple[Equation, ...] = ()
    modules: tuple[KernelModule, ...] = ()
    sources: dict[str, str] = {}


class LoweredForGpu(Struct, frozen=True):
    """The Triton IR of each kernel."""

    failure: Failure | None = None
    modules: tuple[Printed, ...] = ()


class LaidOut(Struct, frozen=True):
    """What the open passes give for one kernel. It never shows whether the kernel compiles."""

    failure: Failure | None = None
    printed: Printed | None = None
    """The module after the pass that was asked for."""
    obstacle: str = ""
    """Why they could not read the module. It names the op."""


class Pass(Struct, frozen=True):
    name: str
    printed: Printed


class CompiledCall(Struct, frozen=True):
    passes: tuple[Pass, ...] = ()
    scoped_vmem: int | None = None
    """The bytes of VMEM that the compiler reports it reserved for the kernel."""


class Footprint(Struct, frozen=True):
    """XLA's own analysis of the compiled program, in bytes but for `flops`."""

    arguments: int
    outputs: int
    temporaries: int
    accessed: int
    flops: int


class Compiled(Struct, frozen=True):
    """What libtpu gives. `calls` lines up with `Lowered.calls`."""

    failure: Failure | None = None
    calls: tuple[CompiledCall, ...] = ()
    hlo: Printed | None = None
    footprint: Footprint | None = None


class Interpreter(Struct, frozen=True):
    """The settings of one run in the TPU interpreter."""

    cores: int = 1
    shuffle: int = 0
    """A seed for the order of the steps along `parallel` axes, which the interpreter shuffles."""
    dma: Literal["on_wait", "eager"] = "on_wait"
    uninitialized: Literal["nan", "zero"] = "nan"
    races: bool = False
    seed: int = 0
    """Of the arguments' values, whether `inputs` draws them or they are made up."""
    record: bool = False
    """Whether to keep the run's `events`."""
    steps: Literal["shuffled", "in_order", "reversed"] = "shuffled"
    """The order along `parallel` axes. With `in_order` they also stay on one core."""
    padding: Literal["uninitialized", "zero"] = "uninitialized"
    """What a block holds past the edge of its array."""
    integers: Literal["random", "binary", "counting"] = "random"
    """The values of 32-bit integer arguments, unless the sample has `inputs`."""
    tolerance: Literal["result", "arithmetic"] = "result"
    """Allow for the rounding of the result's dtype, or of the coarsest dtype computed in."""
    outputs: Literal["kept", "fresh"] = "kept"
    """What an output's buffer holds at a new block: the last block, or on a chip anything."""
    writes: Literal["at_once", "late"] = "at_once"
    """When a fetch can see a block that was written back. A chip has both under way at once."""
    mxu: Literal["exact", "rounded"] = "exact"
    """Whether a matmul at the default precision rounds float32 operands to bfloat16."""
    arrivals: Literal["newest_first", "in_order"] = "newest_first"
    """The order in which remote copies that share a semaphore land."""
    unrounded: tuple[int, ...] = ()
    """The numbers of lines that keep in float32 what they would round to 16 bits."""
    origins: bool = False
    """Whether to find the ops that made the result's NaNs and infinities."""
    cases: Literal["one", "edge_values", "ragged"] = "one"
    """One set of inputs, or a series: of edge values, or of the declared lengths at their edges."""


class Accuracy(Struct, frozen=True):
    """The error of the finite value that comes nearest to its allowance, or passes it most."""

    measured: float
    allowed: float
    relative: bool
    """Whether both are shares of that value's size plus the output's mean size, or absolute."""
    basis: Literal["set", "dtype", "reference", "kernel", "cancellation"]
    """What the allowance follows: the author's word, the result's dtype, a 16-bit float that
    either side computes in, or what rounding the inputs does to the reference."""
    unwidened: float
    """The relative error that would be allowed if the kernel itself did not round."""
    rms: float
    """The root mean square of all the errors, over that of the reference's values."""
    result_epsilon: float


class Rounding(Struct, frozen=True):
    """A line that rounds to a 16-bit float."""

    use: RoundedUse
    dtype: str
    where: SourceLine | None = None
    code: str = ""


class Origin(Struct, frozen=True):
    """An op that made an infinity or a NaN which reaches the result, or loaded such a NaN."""

    kind: Literal["infinity", "NaN", "load"]
    op: str
    where: SourceLine | None = None
    code: str = ""


class WrongOutput(Struct, frozen=True):
    """Where one of the function's results differs from the reference's."""

    position: int
    array: ArrayType
    wrong: int
    first: Index
    block: Index
    """The block of the kernel that writes an array of this shape; else the whole array."""
    blocks: tuple[Index, ...]
    """The first few blocks that hold a wrong value."""
    wrong_blocks: int


class Run(Struct, frozen=True):
    """One run in the TPU interpreter, on seeded inputs."""

    failure: Failure | None = None
    compared: int = 0
    """How many values were compared with `reference`; 0 if the sample has none."""
    wrong: int = 0
    order: tuple[tuple[Index, int], ...] = ()
    """Each grid point with the core that ran it, in the order of each core."""
    events: tuple[Event, ...] = ()
    """What the kernels' bodies did, core by core, if the run was recorded."""
    outputs: tuple[WrongOutput, ...] = ()
    tolerance: float = 0
    """The largest relative error that was allowed."""
    error: float = 0
    """The largest difference from the reference, over the mean size of its values."""
    undefined: int = 0
    """How many values are NaN in the reference, and so prove nothing."""
    nans: int = 0
    """How many values of the result are NaN."""
    printed: str = ""
    """What `pl.debug_print` wrote."""
    digest: str = ""
    """Of the result, to tell whether a setting changed it."""
    invented_integers: bool = False
    """Whether 32-bit integer arguments were made up, for want of `inputs`."""
    made_up: tuple[str, ...] = ()
    """Each argument whose values were made up. Those of a table of integers are shown."""
    inputs_dropped: str = ""
    """Why what `inputs` returns was not used, or not all of it."""
    mentions: tuple[Mention, ...] = ()
    unbalanced: Failure | None = None
    """The interpreter's complaint about a semaphore that a kernel left above zero."""
    accuracy: Accuracy | None = None
    """None if nothing was compared, or all had to be equal."""
    roundings: tuple[Rounding, ...] = ()
    finite: bool = True
    """Whether the result has no NaN and no infinity."""
    spoilt: int = 0
    """How many of the wrong values are NaN or infinite."""
    origins: tuple[Origin, ...] = ()
    invented_floats: bool = False
    declared: tuple[str, ...] = ()
    """The arguments that are declared to be lengths or group sizes."""
    case: str = ""
    """Of a series, in words: the smallest case that fails, or else all that was tried."""
    by_padding: bool = False
    """Whether that case is right once all that no sequence owns is finite."""
    sparse: bool = False
    """Whether it rests on Sublane's model of a SparseCore."""

    @property
    def matches(self) -> bool:
        return self.failure is None and self.compared > 0

    @property
    def cores(self) -> list[int]:
        """The core that ran each step of `order`."""
        return [core for _, core in self.order]


class Computed(Struct, frozen=True):
    """What a plain function of a sample returned, with arrays as lists."""

    failure: Failure | None = None
    literal: str = "null"
    """As Python's `json` writes it, which unlike the cache's own format keeps NaN."""


class SparseCores(Struct, frozen=True):
    """A chip's SparseCores. `lanes` and `vmem_bytes` are those of one vector subcore."""

    cores: int
    subcores: int
    lanes: int
    vmem_bytes: int


class Chip(Struct, frozen=True):
    """A row of JAX's chip table. Every figure but `cores` is for one TensorCore."""

    name: str
    cores: int
    lanes: int
    sublanes: int
    mxu_size: int
    vmem_bytes: int
    smem_bytes: int
    hbm_bytes: int
    hbm_bytes_per_second: int
    ops_per_second: dict[str, int]
    """By input dtype, for the dtypes that the table has a figure for."""
    sparse: SparseCores | None = None


class ChipTable(Struct, frozen=True):
    failure: Failure | None = None
    chips: dict[str, Chip] = {}


class ScopedLimit(Struct, frozen=True):
    """The VMEM that a kernel may use unless it asks for more, as the compiler states it."""

    failure: Failure | None = None
    bytes: int = 0


class Versions(Struct, frozen=True):
    """Those of the installed packages. `libtpu` is None where it cannot be used."""

    jax: str
    jaxlib: str
    libtpu: str | None
    open_passes: str | None = None
    """That of the jaxlib which holds them, or None if they are not installed."""
