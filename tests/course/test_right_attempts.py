"""Right answers that are written otherwise than the labs' solutions also pass."""

import pytest

from course.attempts import LABS, graded, requirements_among

APPEND_BY_COPIES = """
def copy_kernel(table_ref, length_ref, new_ref, _, pool_hbm, page, done):
    size = page.shape[0]
    for b in range(new_ref.shape[0]):
        home = pool_hbm.at[table_ref[b, length_ref[b] // size]]
        pltpu.async_copy(home, page, done).wait()
        row = jax.lax.broadcasted_iota(jnp.int32, page.shape, 0)
        page[...] = jnp.where(row == length_ref[b] % size, new_ref[b], page[...])
        pltpu.async_copy(page, home, done).wait()

def append_token(table, lengths, new, pool):
    scalars, anywhere = pl.BlockSpec(memory_space=pltpu.SMEM), pl.BlockSpec(memory_space=pl.ANY)
    return pl.pallas_call(
        copy_kernel,
        in_specs=[scalars, scalars, pl.BlockSpec(), anywhere],
        out_specs=anywhere,
        out_shape=jax.ShapeDtypeStruct(pool.shape, pool.dtype),
        scratch_shapes=[pltpu.VMEM(pool.shape[1:], pool.dtype), pltpu.SemaphoreType.DMA],
        input_output_aliases={3: 0},
    )(table, lengths, new, pool)

def inputs"""

NEXT_WITH_TOKENS = """
    def from_here(start):
        found = sequences
        for s in reversed(range(length_ref.shape[0])):
            found = jnp.where((s >= start) & (length_ref[s] > 0), s, found)
        return found

    @pl.when(b == 0)
"""

CONTRAST_IN_TWO_KERNELS = """
def lengths_kernel(k_ref, o_ref):
    k = k_ref[...]
    o_ref[...] = k / jnp.sqrt((k * k).sum(axis=1, keepdims=True))

def scores_kernel(q_ref, k_ref, o_ref):
    q = q_ref[...]
    scale = 14.426950 * jax.lax.rsqrt((q * q).sum(axis=1, keepdims=True))
    weights = jnp.exp2(jnp.einsum("qd,kd->qk", q, k_ref[...]) * scale)
    o_ref[...] = jnp.log(weights.sum(axis=1, keepdims=True))

def contrast(q, k):
    keys = pl.pallas_call(lengths_kernel, jax.ShapeDtypeStruct(k.shape, k.dtype))(k)
    return pl.pallas_call(
        scores_kernel,
        jax.ShapeDtypeStruct((len(q), 1), q.dtype),
        grid=(pl.cdiv(len(q), 128),),
        in_specs=[pl.BlockSpec((128, 128), lambda i: (i, 0)), pl.BlockSpec()],
        out_specs=pl.BlockSpec((128, 1), lambda i: (i, 0)),
    )(q, keys)

def unused(q, k):"""

RIGHT = {
    "append-token": {"copies of its own": {"def inputs": APPEND_BY_COPIES}},
    "busiest-unit": {
        "a first kernel for the keys": {"def contrast(q, k):": CONTRAST_IN_TWO_KERNELS},
    },
    "centre-columns": {
        "blocks dealt in turn, by hand": {
            '"grid": (height // ROWS,),': '"grid": ((height // ROWS + 1 - core) // 2,),',
            '        "core_axis_name": "core",\n': "",
            "    height, width =": '    core = jax.lax.axis_index("core")\n    height, width =',
            "lambda i: (i, 0)": "lambda i: (2 * i + core, 0)",
        }
    },
    "dense-layer": {
        "wide blocks, and a parallel axis after an arbitrary one": {
            "1024, 256, 512": "512, 256, 1024",
            '("parallel", "parallel", "arbitrary")': '("arbitrary", "parallel", "arbitrary")',
        }
    },
    "embedding-bag": {
        "clamped ids in a register, and sums by the subcore": {
            "ids_ref, sums_ref):": "ids_ref, sums_ref, rows_ref):",
            "CHUNK = 8": "CHUNK = 8\nWIDEST = 2048",
            "rows = plsc.Indices(ids_ref, ignored_value=PAD)": "ids = ids_ref[...]",
            "pltpu.sync_copy(table_hbm.at[rows], sums_ref, add=True)": (
                "for left in range(0, sums_ref.shape[1], WIDEST):\n"
                "                part = pl.ds(left, rows_ref.shape[1])\n"
                "                pltpu.sync_copy(table_hbm.at[jnp.maximum(ids, 0), part], rows_ref)\n"
                "                sums_ref[:, part] += jnp.where(ids[:, None] < 0, 0, rows_ref[...])"
            ),
            "table.dtype)],": "table.dtype), pltpu.VMEM((CHUNK, min(width, WIDEST)), table.dtype)],",
            ", needs_layout_passes=False": "",
        }
    },
    "fold-peaks": {
        "a vmap over bands of rows": {
            "def fold_peaks": "def fold_band",
            "ROWS, COLUMNS = 8": "ROWS, COLUMNS = 16",
            "    )(x)\n": "    )(x)\n\ndef fold_peaks(x):\n"
            "    bands = x.reshape(len(x), -1, ROWS, x.shape[2])\n"
            "    return jax.vmap(fold_band, 1)(bands).reshape(x.shape[1:])\n",
        }
    },
    "four-checks": {
        "the largest magnitude, squared": {
            "jnp.max(power, axis=1, keepdims=True)": "jnp.abs(x).max(axis=1, keepdims=True) ** 2"
        }
    },
    "fused-loss": {
        "a finite mask, on one core": {
            "logits, -jnp.inf)": "logits, -1e30)",
            '("parallel", "arbitrary")': '("arbitrary", "arbitrary")',
        }
    },
    "gqa-decode": {
        "blocks of two pages, and a search for the next sequence that has tokens": {
            "PAGES = 4": "PAGES = 2",
            "table, lengths, q,": "pages, sizes, q,",  # the starter's ARG_ROLES must still apply
            "    @pl.when(b == 0)\n": NEXT_WITH_TOKENS,
            "copies(0, 0, 0, lambda copy: copy.start())": (
                "first = from_here(0)\n"
                "        pl.when(first < sequences)(lambda: copies(first, 0, 0, lambda c: c.start()))"
            ),
            "jnp.maximum(pl.cdiv(length, PAGES * size), 1)": "pl.cdiv(length, PAGES * size)",
            "jnp.where(is_last, b + 1, b)": "jnp.where(is_last, from_here(b + 1), b)",
            "acc / total": "acc / jnp.maximum(total, 1e-30)",
        }
    },
    "green-test": {
        "a prologue in a loop": {
            "copy(0).start()\n    copy(1).start()": "pl.loop(0, 2)(lambda n: copy(n).start())"
        }
    },
    "int4-matmul": {
        "dequantised weights, from unsigned fields, with the groups on an axis of their own": {
            "1024, 1024\n": "1024, 512\n",
            "pltpu.bitcast(words ^ TOP_BITS, jnp.int4).astype(jnp.bfloat16)": (
                "pltpu.bitcast(words, jnp.uint4).astype(jnp.int32) - 8"
            ),
            "jnp.dot(x, q, preferred_element_type=jnp.float32) * scale_ref[pl.ds(g, 1), :]": (
                "jnp.dot(x, (q * scale_ref[g]).astype(x.dtype), preferred_element_type='float32')"
            ),
            "GROUP, BN), lambda j, s: (s, j)": "GROUP, 1, BN), lambda j, s: (s, 0, j)",
            ")(x, words, scales)": ")(x, words, scales.reshape(-1, 1, n))",
        },
        "shifts and masks, with the columns of x put in their order": {
            "pltpu.bitcast(words ^ TOP_BITS, jnp.int4)": (
                "(jnp.concatenate([(words >> 4 * i) & 15 for i in range(8)]) - 8)"
            ),
            ")(x, words, scales)": (
                ")(x.reshape(m, -1, 16, 8).swapaxes(2, 3).reshape(m, k), words, scales)"
            ),
        },
    },
    "log-softmax": {
        "a loop over the rows of a block": {
            "ROWS = 16": "ROWS = 32",
            "def forward_kernel(x_ref, bias_ref, y_ref):": (
                "def forward_kernel(x_ref, bias_ref, y_ref):\n"
                "    @pl.loop(0, ROWS, step=16)\n"
                "    def _(row):\n"
                "        rows = pl.ds(pl.multiple_of(row, 16), 16)\n"
                "        band(x_ref.at[rows], bias_ref, y_ref.at[rows])\n\n"
                "def band(x_ref, bias_ref, y_ref):"
            ),
        }
    },
    "matmul-scatter": {
        "leftwards, through one slot, with a credit for each hop": {
            "along(-1), along(1)": "along(1), along(-1)",
            "along(-hop - 2)": "along(hop + 2)",
            "slot = hop % 2": "slot = 0",
            "if hop >= 2:": "if hop >= 1:",
            "if hop + 2 < hops:": "if hop + 1 < hops:",
            "copy.wait()": "copy.wait_recv()\n        copy.wait_send()",
        }
    },
    "op-budget": {
        "larger blocks, with a loop over their rows": {
            "8, 256": "32, 512",
            "def series_kernel(x_ref, o_ref):": (
                "def series_kernel(x_ref, o_ref):\n"
                "    @pl.loop(0, ROWS, step=16)\n"
                "    def _(row):\n"
                "        rows = pl.ds(pl.multiple_of(row, 16), 16)\n"
                "        band(x_ref.at[rows], o_ref.at[rows])\n\n"
                "def band(x_ref, o_ref):"
            ),
        }
    },
    "pool-layers": {
        "a parallel axis after an arbitrary one": {
            '("parallel", "parallel", "arbitrary")': '("arbitrary", "parallel", "arbitrary")',
            "grid=(length // ROWS, batch, layers)": "grid=(pl.cdiv(length, ROWS), batch, layers)",
            "ROWS = 256": "ROWS = 320",
        }
    },
    "right-units": {
        "an einsum, and the output as scratch": {
            "y = x @ w": "o_ref[...] = jnp.einsum('bd,df->bf', x, w)",
            "= y - jnp.max(y, axis=0, keepdims=True)": "-= o_ref[...].max(axis=0)",
        }
    },
    "ring-sum": {
        "leftwards, with a barrier for both neighbours": {
            "pl.semaphore_wait(barrier, 1)": (
                "pl.semaphore_signal(barrier, device_id=(right,))\n"
                "    pl.semaphore_wait(barrier, 2)"
            ),
            "received.at[hop], device_id=(right,)": "received.at[hop], device_id=(left,)",
        }
    },
    "sliding-window": {
        "oldest block first, with a branch for the block that needs no mask": {
            "return i - j": "return i + j - (REACH - 1)",
            "-jnp.inf": "-1e30",
            "@pl.when(key_block(i, j) >= 0)\n    def _():": "def attend(masked):",
            "s = jnp.where((key <= query)": "s = s if not masked else jnp.where((key <= query)",
            "    @pl.when(j == pl.num_programs(1) - 1)": (
                "    pl.when((key_block(i, j) >= 0) & (j == 1))(lambda: attend(False))\n"
                "    pl.when((key_block(i, j) >= 0) & (j != 1))(lambda: attend(True))\n\n"
                "    @pl.when(j == pl.num_programs(1) - 1)"
            ),
        }
    },
    "still-rows": {
        "a scratch buffer for each head": {
            "o_ref, merged_ref):": "o_ref, *heads):",
            "merged_ref[...] = x_ref[:, :128] + x_ref[:, 128:]": (
                "heads[0][...], heads[1][...] = x_ref[:, :128], x_ref[:, 128:]"
            ),
            "merged_ref[0:64] + merged_ref[1:65] + merged_ref[2:66]": (
                "sum(head[row : row + 64] for head in heads for row in range(3))"
            ),
            "x.dtype)],": "x.dtype)] * 2,",
        }
    },
    "sum-blocks": {
        "a prologue in a loop": {
            "for first in range(min(ahead, blocks)):\n        fetch(first).start()": (
                "pl.loop(0, min(ahead, blocks))(lambda first: fetch(first).start())"
            )
        },
        "two slots, each refilled between its load and its add": {
            "SLOTS = 3": "SLOTS = 2",
            "SLOTS - 1": "2",
            "        pl.when(i + ahead < blocks)(lambda: fetch(i + ahead).start())\n": "",
            "total_ref[...] += slots[i % SLOTS]": (
                "block = slots[i % SLOTS]\n"
                "        pl.when(i + ahead < blocks)(lambda: fetch(i + ahead).start())\n"
                "        total_ref[...] += block"
            ),
        },
    },
    "weighted-rows": {
        "a mask for each operand, under a vmap with semantics": {
            "jnp.where(row < height, x_ref[...] * w_ref[...], 0)": (
                "jnp.where(row < height, x_ref[...], 0) * jnp.where(row < height, w_ref[...], 0)"
            ),
            "as pl\n": "as pl\nfrom jax.experimental.pallas import tpu as pltpu\n",
            "def weighted_rows": "def one_array",
            "    )(x, w)\n": "        compiler_params=pltpu.CompilerParams(\n"
            "            dimension_semantics=('parallel', 'arbitrary')\n"
            "        ),\n"
            "    )(x, w)\n\n"
            "def weighted_rows(x, w):\n"
            "    return jax.vmap(one_array, (0, None))(x[None], w).reshape(1, -1)\n",
        }
    },
}


def test_every_lab_has_a_right_answer_besides_its_solution():
    assert {lab for lab in RIGHT if RIGHT[lab]} == set(LABS)


@pytest.mark.parametrize(("lab", "name"), [(lab, name) for lab in RIGHT for name in RIGHT[lab]])
def test_it_passes(lab, name, tmp_path, session):
    marks = list(graded(lab, RIGHT[lab][name], tmp_path, session))
    assert [mark for mark in marks if mark.outcome != "pass"] == []
    assert requirements_among(marks) == LABS[lab].requirements
