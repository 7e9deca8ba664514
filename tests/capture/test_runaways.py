"""Samples that print, fork or allocate without measure."""

import textwrap

import pytest

from sites import KERNELS
from sublane import MachineError
from sublane.session import open_stages
from waiting import eventually, is_running

MIB = 2**20


@pytest.fixture
def sample(tmp_path):
    def write(body):
        (path := tmp_path / "runaway.py").write_text(
            "import jax, mmap, os, signal, sys, time\n"
            "ARGS = (jax.ShapeDtypeStruct((), 'int32'),)\n"
            f"def f(x=0):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n    return x\n"
        )
        return path

    return write


@pytest.fixture
def failure_of(session, sample):
    def capture(body, **limits):
        limited = session.configured(cache=False, timeout=60, **limits)
        return limited.kernel(sample(body)).lowered.failure

    return capture


def test_of_a_flood_of_output_only_the_end_is_kept(failure_of):
    failure = failure_of(
        """
        for _ in range(200): sys.stdout.write("x" * 1_000_000)
        print("\\nlast words")
        os.abort()
        """
    )
    assert "SIGABRT" in failure.message and failure.message.endswith("last words")
    assert len(failure.message) < 3000


def test_a_failed_check_is_kept_whatever_follows_it(failure_of):
    failure = failure_of(
        """
        print("F1225 03:15:50.1 77 file.cc:12] Check failed: the cause")
        print("a frame\\n" * 50_000)
        os.abort()
        """
    )
    assert failure.message.endswith("SIGABRT.\nCheck failed: the cause")


@pytest.mark.parametrize("child", ["time.sleep(600)", "return x"])
def test_one_that_forks_and_dies_has_crashed_and_leaves_no_child(failure_of, tmp_path, child):
    failure = failure_of(
        f"""
        if not (pid := os.fork()):
            {child}
        open({str(tmp_path / "pid")!r}, "w").write(str(pid))
        time.sleep(0.5)  # in which the child could answer in its place
        os._exit(3)
        """
    )
    assert failure.kind == "crash" and "status 3" in failure.message
    eventually(lambda: not is_running((tmp_path / "pid").read_text()), 30)


# It would end by itself, at 1 GiB, so that a broken limit cannot harm the machine.
GROWS = """
    held = []
    for _ in range(16):
        held.append(b"1" * 64 * 2**20)
        time.sleep(0.05)
    time.sleep(2)
"""


def test_the_command_stops_one_that_allocates_without_bound(sublane, sample):
    status, printed, _ = sublane("check", str(sample(GROWS)), "--no-cache", "--max-memory", "0.5")
    assert status == 1 and "limit of 512 MiB" in printed and "--max-memory" in printed


def test_so_does_a_build_even_if_a_child_allocates(site, sample):
    site.configure(max_memory_bytes=512 * MIB)
    in_child = f"    if os.fork():\n        return os.wait()[1]{GROWS}"
    site.write("kernels/runaway.py", sample(in_child).read_bytes())
    site.write("index.md", '{{ computed("runaway:f") }}')
    assert "limit of 512 MiB" in site.problems()


def test_address_space_that_is_only_reserved_does_not_count(failure_of):
    reserves = "held = mmap.mmap(-1, 2**36, mmap.MAP_PRIVATE, prot=0)\ntime.sleep(0.3)"
    assert failure_of(reserves, max_memory_bytes=512 * MIB) is None


def test_the_open_passes_have_the_same_limit(session):
    kernel = session.configured(compiler="open").kernel(
        KERNELS / "softmax.py", "f32[2048,4096]", rows=2048
    )
    assert kernel.lowered.failure is None
    lowered, call = kernel.lowered, kernel.captured  # under the limit, lowering could stop first
    kernel.captures.limits = type(kernel.captures.limits)(memory_bytes=MIB)
    failure = open_stages.laid_out(kernel.captures, "v5e", lowered, call).failure
    assert failure.stage == "layout" and "limit of 1 MiB" in failure.message


def test_a_kill_from_outside_is_the_machines_fault(failure_of):
    with pytest.raises(MachineError, match="runs out of memory"):
        failure_of("os.kill(os.getpid(), signal.SIGKILL)")
