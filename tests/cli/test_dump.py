import pytest

from sites import KERNELS, SAMPLES

SOFTMAX, FAULTY = str(KERNELS / "softmax.py"), SAMPLES / "faulty.py"


def test_it_prints_the_stage_and_nothing_else(sublane, kernel):
    options = ["--chip", "V6E", "--arg", "bf16[32,128]", "--set", "rows=8"]
    status, out, _ = sublane("dump", f"{SOFTMAX}:softmax", "--stage", "vregs", *options)
    assert (status, out) == (
        0,
        kernel("softmax", "v6e", ["bf16[32,128]"], rows=8).vregs.text + "\n",
    )


def test_several_kernels_are_all_printed_unless_one_is_chosen(sublane):
    ref = str(SAMPLES / "pipeline.py")
    assert sublane("dump", ref)[1].count("module ") == 2
    one = sublane("dump", ref, "--kernel", "1")[1]
    assert "negate_kernel" in one and "gather_kernel" not in one


def test_a_faulty_kernel_is_status_1(sublane):
    status, out, err = sublane("dump", f"{FAULTY}:does_not_lower")
    assert (status, out) == (1, "") and "Cannot store scalars" in err and "Traceback" not in err


@pytest.mark.libtpu
def test_a_stage_before_the_refusal_is_still_printed(sublane):
    status, out, err = sublane("dump", f"{FAULTY}:does_not_compile", "--stage", "original")
    assert status == 1 and "arith.addi" in out and "Only vector<i16>" in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dump", "gone.py"], "no file"),
        (["dump", f"{SOFTMAX}:gone"], "Unknown function"),
        (["dump", str(FAULTY)], "Choose from: does_not_lower"),
        (["dump", SOFTMAX, "--arg", "f32[8"], "Cannot read"),
        (
            ["dump", SOFTMAX, "--arg", "f32[8,128]", "--arg", "f32[8]", "--arg", "f32[8]"],
            "3 arguments",
        ),
        (["dump", SOFTMAX, "--chip", "v9"], "Unknown chip"),
        (["dump", SOFTMAX, "--stage", "vreg"], "Unknown stage"),
        (["dump", SOFTMAX, "--timeout", "-1"], "seconds above 0"),
        (["dump", SOFTMAX, "--set", "rows"], "Cannot read --set"),
        (["inspect", SOFTMAX, "-o", SOFTMAX], "ends in .html"),
        (["dump"], "required"),
    ],
)
def test_a_faulty_call_is_one_line_and_status_2(sublane, words, message):
    status, out, err = sublane(*words)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_without_libtpu_it_says_what_is_missing(sublane, monkeypatch):
    monkeypatch.setenv("SUBLANE_LIBTPU", "0")
    assert sublane("dump", SOFTMAX)[0] == 0
    status, _, err = sublane("dump", SOFTMAX, "--stage", "llo")
    assert status == 2 and "needs libtpu" in err
