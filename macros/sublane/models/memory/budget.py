"""A model of the VMEM and the SMEM that a kernel needs."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

from sublane.capture.data import Chip
from sublane.errors import Gap
from sublane.ir.listing import Listing
from sublane.ir.types import Type
from sublane.models.grid import Operand, Schedule
from sublane.models.memory.temporaries import Temporaries
from sublane.models.memory.tiling import tiled, with_shape
from sublane.models.memory.vmem_limits import Limit


class Allocation(NamedTuple):
    name: str
    role: str
    """`input`, `output`, `table` if prefetched, `scratch`, or `scoped` if the body makes it."""
    type: Type
    buffers: int

    @property
    def bytes(self) -> int:
        return self.type.bytes * self.buffers


@dataclass(frozen=True)
class Budget:
    allocations: tuple[Allocation, ...]
    stated_limit: Limit
    capacity: int
    reported: int | Gap | None
    """`reserved`, or the gap in its place."""
    temporaries: Temporaries
    """The `least` and the `most` that the body's own values may add, in bytes."""
    avoidable: tuple[Allocation, ...]
    """Those that the compiler may do without: XLA may keep the array in VMEM, or it is unused."""
    smem: tuple[Allocation, ...]
    smem_capacity: int

    @property
    def limit(self) -> int:
        """The kernel's `vmem_limit_bytes`, or else the default for the chip."""
        return self.stated_limit.bytes

    @property
    def room(self) -> int:
        """The limit, or the capacity if that is less."""
        return min(self.limit, self.capacity)

    @property
    def reserved(self) -> int | None:
        """What libtpu reports. It adds spills, and omits what XLA already keeps in VMEM."""
        if isinstance(self.reported, Gap):
            raise self.reported
        return self.reported

    @property
    def bytes(self) -> int:
        return sum(allocation.bytes for allocation in self.allocations)

    @property
    def unavoidable_bytes(self) -> int:
        return self.bytes - sum(allocation.bytes for allocation in self.avoidable)

    @property
    def fits(self) -> bool:
        return self.bytes <= self.room

    @property
    def smem_bytes(self) -> int:
        return sum(allocation.bytes for allocation in self.smem)

    @property
    def smem_fits(self) -> bool:
        return self.smem_bytes <= self.smem_capacity


def budget_of(
    schedule: Schedule,
    module: Listing,
    chip: Chip,
    limit: Limit,
    reserved: int | Gap | None,
    temporaries: Temporaries,
) -> Budget:
    """Where the module's memrefs have no tilings yet, those are modelled."""
    vmem, smem = (_allocations(schedule, module, chip, space) for space in ("vmem", "smem"))
    unused = [each for each in vmem if each.role == "input" and not module.ref(each.name).users]
    kept = _kept_by_xla(schedule, vmem, chip, chip.vmem_bytes - limit.bytes)
    avoidable = tuple(each for each in vmem if each in unused + kept)
    return Budget(
        vmem, limit, chip.vmem_bytes, reserved, temporaries, avoidable, smem, chip.smem_bytes
    )


def _allocations(
    schedule: Schedule, module: Listing, chip: Chip, space: str
) -> tuple[Allocation, ...]:
    operands = {operand.name: operand for operand in schedule.operands}
    allocations = []
    other_role = "table" if operands else "scratch"  # tables come before the operands
    for name in module.call.refs if module.call else ():
        type, operand = module.ref(name).type, operands.get(name)
        other_role = "scratch" if operand else other_role
        if type.space == space:
            role, buffers = (operand.role, operand.buffers) if operand else (other_role, 1)
            allocations.append(Allocation(name, role, tiled(type, chip), buffers))
    return (*allocations, *_deepest_scopes(module, chip, space))


def _deepest_scopes(module: Listing, chip: Chip, space: str) -> list[Allocation]:
    """The largest set of `run_scoped` buffers that are alive together."""
    allocas = (op for op in module.body if op.kind == "alloca" and op.type.space == space)
    made = {op: tiled(op.type, chip, scoped=True) for op in allocas}
    nests = [[op for op in made if op.parents == at.parents[: len(op.parents)]] for at in made]
    largest = max(nests, key=lambda ops: sum(made[op].bytes for op in ops), default=[])
    return [
        Allocation(f"line {op.origin.line}" if op.origin else "", "scoped", made[op], 1)
        for op in largest
    ]


def _kept_by_xla(
    schedule: Schedule, vmem: tuple[Allocation, ...], chip: Chip, spare: int
) -> list[Allocation]:
    """The operands whose whole arrays XLA could hold in the VMEM that the limit leaves to it."""
    operands = {operand.name: operand for operand in schedule.operands}
    wholes = {
        each: with_shape(each.type, operands[each.name].array.shape, chip).bytes
        for each in vmem
        if each.name in operands and _passes_through_xla(operands[each.name], each.type, chip)
    }
    kept = []
    for each in sorted(wholes, key=lambda each: wholes[each] / (each.bytes or 1)):
        # A block may reach far past its array, and no array in VMEM holds one larger than VMEM.
        if wholes[each] <= spare and each.type.bytes <= chip.vmem_bytes:
            kept.append(each)
            spare -= wholes[each]
    return kept


def _passes_through_xla(operand: Operand, type: Type, chip: Chip) -> bool:
    """Arguments and results are in HBM. XLA places only the arrays that one of its own ops touches.

    That includes an argument which it stores with its axes in another order, to save padding, and
    has to copy for the kernel.
    """
    if not operand.window.standing.in_place:
        return True
    shape = operand.array.shape
    usual = with_shape(type, shape, chip).bytes
    for last_two in itertools.permutations(range(len(shape)), 2):
        order = [*(axis for axis in range(len(shape)) if axis not in last_two), *last_two]
        if with_shape(type, [shape[axis] for axis in order], chip).bytes < usual:
            return True
    return False
