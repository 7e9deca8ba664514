"""Wrong answers fail, and the first mark that each one fails is the one about its fault."""

import pytest

from course.attempts import LABS, first_failure, graded

# The kernel only copies an answer that was worked out beforehand, for the checker's own values.
SUM_TYPED_IN = """
import numpy as np

def window_sum(x):
    known = np.random.default_rng(0).standard_normal(x.shape).astype("float32")
    merged = known[:, :128] + known[:, 128:]
    answer = jnp.asarray(merged[0:64] + merged[1:65] + merged[2:66])
    def copy(x_ref, answer_ref, o_ref):
        o_ref[...] = answer_ref[...]
    return pl.pallas_call(copy, out_shape=answer)(x, answer)

def unused(x):"""
FETCH_AHEAD = "pl.when(i + ahead < blocks)(lambda: fetch(i + ahead).start())"

# For each attempt: some words of the mark that it fails, and its edits.
WRONG = {
    "append-token": {
        "pages typed in": (
            "reference",
            {"table_ref[b, length_ref[b] // size]": "jnp.where(b == 0, 9, 16 - 5 * b)"},
        ),
        "the slot of the last token": (
            "reference",
            {"length_ref[b] // size": "jnp.maximum(length_ref[b] - 1, 0) // size"},
        ),
        "the size of a page typed in": ("five sequences", {"% page_ref.shape[0]": "% 16"}),
    },
    "centre-columns": {
        "each core's own mean": (
            "reference",
            {"partials[...].sum(axis=0) / height": "2 * total[...] / height"},
        ),
        "halves that drop an odd block": (
            "three blocks",
            {"(height // ROWS,)": "(height // ROWS // 2 * 2,)"},
        ),
        "the whole first pass on both cores": (
            "Neither core fetches",
            {
                "[rows, weights], **shared)": '[rows, weights], grid=shared["grid"])',
                "partials[...].sum(axis=0) / height": "total[...] / height",
            },
        ),
        "one core": ("Each core writes", {'(axis_name="core")': '(axis_name="core", num_cores=1)'}),
    },
    "busiest-unit": {
        "the keys scaled in every step": (
            "the EUP takes",
            {"q, keys_ref[...])": "q, unit_rows(k_ref[...]))"},
        ),
        "a scratch buffer under a parallel axis": ("reference", {'"arbitrary"': '"parallel"'}),
        "the grid rounded down": ("not full", {"pl.cdiv(n, ROWS)": "n // ROWS"}),
        "a matmul of six passes": (
            "the same limit",
            {"q, keys_ref[...])": 'q, keys_ref[...], precision="highest")'},
        ),
    },
    "dense-layer": {
        "the first block of the bias": ("several blocks", {"s: (0, j)": "s: (0, 0)"}),
        "no mask": ("do not divide", {"if k % bk:": "if False:"}),
        "padding by XLA": (
            "do not divide",
            {
                "    (m, k), (_, n) =": "    if extra := -len(w) % BK:\n"
                "        x = jnp.pad(x, ((0, 0), (0, extra)))\n"
                "        w = jnp.pad(w, ((0, extra), (0, 0)))\n"
                "    (m, k), (_, n) ="
            },
        ),
    },
    "embedding-bag": {
        "cleared only for the first chunk": (
            "more bags",
            {"        clear(sums_ref)": "        pl.when(start == 0)(lambda: clear(sums_ref))"},
        ),
        "a gather that overwrites": ("reference", {", add=True": ""}),
        "one SparseCore": (
            "Each of the 32",
            {'subcore_axis_name="subcore"': 'subcore_axis_name="subcore", num_cores=1'},
        ),
        "both SparseCores take every bag": ("no race", {'(("core", "subcore"))': '("subcore")'}),
        "a whole share at once": (
            "fit a subcore",
            {
                "width = table.shape[1]": "width, CHUNK = table.shape[1], ids.shape[1] // 32",
                "slots, bags = ids_hbm.shape": "(slots, bags), CHUNK = ids_hbm.shape, ids_ref.size",
            },
        ),
    },
    "fold-peaks": {
        "the first block of columns": ("larger frames", {"(f, i, j)": "(f, i, 0)"}),
        "taller blocks, and no wider": ("fills the registers", {"8, 256\n": "16, 128\n"}),
        "the frames typed in": ("larger frames", {"COLUMNS, frames)": "COLUMNS, 3)"}),
        "a parallel reduction": ("reference", {'"arbitrary"': '"parallel"'}),
    },
    "four-checks": {
        "the square of the maximum": (
            "reference",
            {"jnp.max(power, axis=1, keepdims=True)": "jnp.max(x, axis=1, keepdims=True) ** 2"},
        ),
        "a sum into the output": ("reference", {"o_ref[...] =": "o_ref[...] +="}),
        "the first 128 samples": ("longer rows", {"jnp.max(power,": "jnp.max(power[:, :128],"}),
        "a second kernel for the logarithm": (
            "One kernel",
            {
                "jnp.log1p(power / row_max)": "power / row_max",
                "return pl.pallas_call(loudness_kernel, out_shape=out_shape)(x)": (
                    "def log(share_ref, o_ref):\n"
                    "        o_ref[...] = jnp.log1p(share_ref[...])\n"
                    "    share = pl.pallas_call(loudness_kernel, out_shape=out_shape)(x)\n"
                    "    return pl.pallas_call(log, out_shape=out_shape)(share)"
                ),
            },
        ),
        "the shape typed in": ("longer rows", {"Struct(x.shape,": "Struct((32, 128),"}),
    },
    "fused-loss": {
        "the first block of tokens": (
            "more tokens",
            {
                "rows=256, words=256": "rows=512, words=128",
                "width), lambda i, j: (i, 0)": "width), lambda i, j: (0, 0)",
            },
        ),
        "the vocabulary typed in": ("more tokens", {"word < vocabulary": "word < 1100"}),
        "a label in the first block": (
            "reference",
            {"word == label_ref": "word % logits.shape[1] == label_ref"},
        ),
    },
    "gqa-decode": {
        "no block for an empty sequence": (
            "reference",
            {"jnp.maximum(pl.cdiv(length, PAGES * size), 1)": "pl.cdiv(length, PAGES * size)"},
        ),
        "the size of a page typed in": (
            "pages of 16",
            {"pl.cdiv(length_ref[sequence], size)": "pl.cdiv(length_ref[sequence], 32)"},
        ),
        "every slot of a block fetched": (
            "21 pages",
            {"pl.cdiv(length_ref[sequence], size)": "table_ref.shape[1]"},
        ),
        "no fetch across sequences": (
            "whenever it loads",
            {
                "    @pl.when(b == 0)\n": "    @pl.when(True)\n",
                "copies(0, 0, 0,": "copies(b, 0, 0,",
                "pl.when(next_b < sequences)": "pl.when(next_b == b)",
            },
        ),
        "buffers zeroed, and the values not masked": (
            "sublane check",
            {
                "v.shape, 1) < left, v, 0)": "v.shape, 1) < left + 10**6 * (left > 0), v, 0)",
                "done_ref[0] = 0\n": "done_ref[0] = 0\n"
                "        v_buffer[...] = jnp.zeros_like(v_buffer)\n",
            },
        ),
    },
    "green-test": {
        "one copy at a time": (
            "under way",
            {
                "    copy(0).start()\n    copy(1).start()\n": "",
                "copy(n).wait()": "copy(n).start()\n        copy(n).wait()",
                "if n + 2 < blocks:": "if False:",
            },
        ),
        "overlap in the prologue alone": (
            "under way",
            {
                "copy(n).wait()": "if n >= 2:\n            copy(n).start()\n        copy(n).wait()",
                "if n + 2 < blocks:": "if False:",
            },
        ),
        "the blocks typed in": ("two wider blocks", {"x_hbm.shape[0] // ROWS": "3"}),
    },
    "int4-matmul": {
        "no zero point": ("reference", {"words ^ TOP_BITS": "words"}),
        "the first block of scales": (
            "deeper",
            {"GROUP, BN), lambda j, s: (s, j)": "GROUP, BN), lambda j, s: (0, j)"},
        ),
        "narrow blocks": ("40 MiB", {"1024, 1024\n": "1024, 256\n"}),
        "all the columns in a block": (
            "2 MiB",
            {"BN), lambda": "n), lambda", "BN), jnp": "n), jnp", "n // BN": "1"},
        ),
        "fields interleaved by moves": (
            "moves",
            {
                "1024, 1024\n": "1024, 512\n",
                "pltpu.bitcast(words ^ TOP_BITS, jnp.int4)": (
                    "(jnp.stack([(words >> 4 * i) & 15 for i in range(8)], 1).reshape(128, -1) - 8)"
                ),
            },
        ),
    },
    "log-softmax": {
        "the last block's gradient": (
            "longer rows",
            {"ROWS = 16": "ROWS = 64", "dbias_ref[...] +=": "dbias_ref[...] ="},
        ),
        "no maximum": ("reference", {"z -= jnp.max(z, axis=1, keepdims=True)": "pass"}),
        "a fourth reduction, in a loop": (
            "cross-lane reductions",
            {
                "ROWS = 16": "ROWS = 64",
                "z -= jnp.max(z, axis=1, keepdims=True)": (
                    "z = jax.lax.fori_loop(0, 2, lambda _, z: z - z.max(1, keepdims=True), z)"
                ),
            },
        ),
    },
    "matmul-scatter": {
        "the chunks in the wrong order": ("reference", {"along(-hop - 2)": "along(hop + 2)"}),
        "the wait before the matmul": (
            "in flight",
            {"        copy.wait()\n": "", "copy.start()": "copy.start()\n        copy.wait()"},
        ),
        "every term before the first copy": (
            "in flight",
            {
                "    for hop in": "    terms = [term(along(-n - 2)) for n in range(hops)]\n"
                "    for hop in",
                "mine = term(along(-hop - 2))": "mine = terms[hop]",
            },
        ),
        "a slot for each hop": (
            "two chunks",
            {"slot = hop % 2": "slot = hop", "((2, *shape)": "((3, *shape)", "((2,))": "((3,))"},
        ),
    },
    "op-budget": {
        "a term left out": ("reference", {"(x * (1 / 24) + 1 / 6)": "(1 / 6)"}),
        "half-filled registers": ("loads and stores", {"8, 256": "8, 128"}),
        "a rounding halfway": (
            "packs and unpacks",
            {"(x * (1 / 24) + 1 / 6)": "(x * (1 / 24) + 1 / 6).astype(o_ref.dtype)"},
        ),
        "the grid typed in": ("larger array", {"x.shape[0] // ROWS": "4"}),
        "ops hidden in a loop": (
            "other register ops",
            {
                "y = (((x * (1 / 24) + 1 / 6) * x + 1 / 2) * x + 1) * x + 1": (
                    "step = lambda n, y: 1 + y * x * jnp.full_like(x, 4 - n) ** -1\n"
                    "    y = jax.lax.fori_loop(0, 4, step, jnp.ones_like(x))"
                )
            },
        ),
    },
    "pool-layers": {
        "the first block of gains": ("reference", {"k: (i, 0)": "k: (0, 0)"}),
        "the layers typed in": ("six layers", {"batch, layers),": "batch, 3),"}),
        "a parallel reduction": ("reference", {'"arbitrary"': '"parallel"'}),
    },
    "right-units": {
        "the first 32 rows": ("larger matrices", {"jnp.max(y,": "jnp.max(y[:32],"}),
        "a needless reduction across lanes": (
            "The XLU",
            {"y - jnp": "jnp.minimum(y, y.max(1, keepdims=True)) - jnp"},
        ),
        "the maximum of a row": ("reference", {"axis=0": "axis=1"}),
        "work for the VPU, in a loop": (
            "The VPU",
            {"y = x @ w": "y = jax.lax.fori_loop(0, 8, lambda _, y: y + 1, x @ w)"},
        ),
    },
    "ring-sum": {
        "a barrier with the wrong neighbour": ("barrier", {"=(left,)": "=(right,)"}),
        "its own shard at each hop": ("reference", {"newest, inbox": "x_ref, inbox"}),
        "the first eight rows": (
            "larger shards",
            {"\n    total_ref[...] += newest[...]": "\n    total_ref[:8] += newest[:8]"},
        ),
    },
    "sliding-window": {
        "a block of keys too few": ("reference", {"BLOCK) + 1": "BLOCK)"}),
        "the first block counted again": (
            "reference",
            {"return i - j": "return jnp.maximum(i - j, 0)"},
        ),
        "the last block typed in": (
            "longer sequence",
            {"jnp.maximum(key_block(i, j), 0)": "jnp.clip(key_block(i, j), 0, 4)"},
        ),
    },
    "still-rows": {
        "the answer typed in": ("reference", {"def window_sum(x):": SUM_TYPED_IN}),
        "the heads split by XLA": (
            "no move to XLA",
            {
                "x_ref[:, :128] + x_ref[:, 128:]": "x_ref[pl.ds(0, 66, 2)] + x_ref[pl.ds(1, 66, 2)]",
                "    )(x)": "    )(x.reshape(132, 128))",
            },
        ),
        "the first head": ("reference", {" + x_ref[:, 128:]": ""}),
        "slices of a value": ("no move", {"merged_ref[1:65]": "merged_ref[...][1:65]"}),
    },
    "sum-blocks": {
        "copies ahead that never start": (
            "the next two",
            {
                "min(ahead, blocks)": "0",
                FETCH_AHEAD: "pl.when(i > blocks)(lambda: fetch(i + 1).start())\n"
                "        pl.when(i > blocks)(lambda: fetch(i + 2).start())\n"
                "        fetch(i).start()",
            },
        ),
        "one block ahead": ("the next two", {"SLOTS = 3": "SLOTS = 2"}),
        "a fetch that starts after the add": (
            "the next two",
            {
                f"        {FETCH_AHEAD}\n": "",
                "+= slots[i % SLOTS]": f"+= slots[i % SLOTS]\n        {FETCH_AHEAD}",
            },
        ),
        "the height typed in": ("two larger blocks", {"= x_hbm.shape[0],": "= 5,"}),
    },
    "weighted-rows": {
        "the height typed in": ("one more row", {"row < height": "row < 100"}),
        "the first block of weights": ("reference", {"j, i: (i, 0)": "j, i: (0, 0)"}),
        "a mask that multiplies": (
            "No mask",
            {
                "jnp.where(row < height, x_ref[...] * w_ref[...], 0)": (
                    "(row < height).astype(jnp.float32) * (x_ref[...] * w_ref[...])"
                )
            },
        ),
        "tall blocks": ("No block", {"32, 128": "64, 128"}),
    },
}


def test_every_lab_has_three_wrong_answers():
    assert {lab for lab in WRONG if len(WRONG[lab]) >= 3} == set(LABS)


@pytest.mark.parametrize(("lab", "name"), [(lab, name) for lab in WRONG for name in WRONG[lab]])
def test_it_fails(lab, name, tmp_path, session):
    words, edits = WRONG[lab][name]
    print(failed := first_failure(graded(lab, edits, tmp_path, session)))
    assert failed
    assert words in failed.sentence
