"""The downloadable project, with the real compiler, the CPU device and PyTorch."""

import pytest

from sublane.errors import SublaneError
from sublane.sycl.project import _ICPX, Project

# Bytes, and in place, so that more elements than an int can count take only 2 GiB.
PAST_INT = """
#include <cstring>
#include <iostream>
#include "csrc/kernel.hpp"

int main() {
  const std::size_t count = (std::size_t{1} << 31) + 5;
  sycl::queue queue{sycl::cpu_selector_v};
  auto *x = sycl::malloc_shared<unsigned char>(count + 1, queue);
  std::memset(x, 3, count + 1);
  launch(queue, MultiplyAdd<unsigned char>{x, x, x, x, count}).wait();
  std::cout << "ends: " << +x[0] << " " << +x[count - 1] << " " << +x[count] << "\\n";
}
"""


def test_the_projects_own_tests_pass(muladd):
    report = muladd.pytest()
    cases = {
        "test_values": 7,
        "test_strided_inputs": 1,
        "test_gradients": 4,
        "test_opcheck": 2,
        "test_compile": 1,
        "test_refusals": 9,
        "test_scalar": 2,
    }
    assert {name: report.passed(name) for name in cases} == cases


def test_they_catch_a_wrong_gradient(muladd):
    swapped = muladd.edited("muladd/ops.py", "a, b = ctx.saved", "b, a = ctx.saved")
    report = swapped.pytest("-k", "gradients or values", "--tb=no", fails=True)
    assert (report.passed("test_gradients"), report.passed("test_values")) == (0, 7)


def test_a_scalar_declared_float_in_cpp_is_refused_as_the_lesson_says(muladd):
    narrow = muladd.edited("csrc/xpu.sycl", "double c", "float c")
    with pytest.raises(
        SublaneError, match="float is not supported as an argument type, use double"
    ):
        narrow.undefined_symbols("csrc/xpu.sycl")


def test_the_wheel_is_tagged_for_the_stable_abi(muladd):
    names = muladd.python("examples/wheel_tag.py")
    assert names.value("library") == "_C.abi3.so"
    assert names.value("wheel tag with the option").startswith("cp310-abi3-")


def test_the_xpu_variant_compiles_and_uses_the_current_stream(muladd):
    assert muladd.undefined_symbols("csrc/xpu.sycl").count("c10::xpu::getCurrentXPUStream") == 1


@pytest.mark.parametrize("count", [1, 255, 256, 257])
def test_the_kernel_writes_every_element_and_no_other(muladd, count):
    run = muladd.run("examples/standalone.cpp", count, 256)
    assert (run.value("equal if rounded once"), run.value("written past the end")) == (count, 0)


def test_the_kernel_counts_past_an_int(muladd):
    project = Project("large", {**muladd.files, "large.cpp": PAST_INT})
    assert project.run("large.cpp").numbers("ends") == [12, 12, 3]


def test_the_lessons_compile_with_the_flags_that_setup_py_uses(sources):
    (line,) = [each for each in sources.text("setup.py").splitlines() if "SYCL_FLAGS =" in each]
    assert line.split('"')[1::2] == list(_ICPX[2:])


def test_a_program_that_fails_is_an_error_unless_that_is_expected(muladd):
    assert "usage:" in muladd.run("examples/standalone.cpp", 0, 256, fails=True).stderr
    with pytest.raises(SublaneError, match="status 2:\nusage"):
        muladd.run("examples/standalone.cpp", 0, 256)
    with pytest.raises(SublaneError, match="expected to fail"):
        muladd.run("examples/standalone.cpp", 1, 256, fails=True)


def test_a_compiler_error_names_the_file_and_the_line(toolchain):
    with pytest.raises(SublaneError, match=r"\nsrc/bad.cpp:2:\d+: error"):
        Project("bad", {"src/bad.cpp": "int main() {\n  return missing;\n}\n"}).run("src/bad.cpp")
