# Model-labelled, from reading each sample.

# Samples that one plain run in the interpreter passes, though a lesson shows that they are wrong.
wrong_on_purpose: []

# Mutants that still compute the right result, by their sample and the line that was changed.
harmless:
  copy_array.py:
    "spec = pl.BlockSpec(block, lambda i, j: (i, j))": The grid has one step.
  cores/add_norm.py:
    "block = pl.BlockSpec((rows, width), lambda i: (i, 0))": The grid has one step.
  errors/race.py:
    o_ref[...] = jnp.zeros_like(o_ref): The copy that follows fills the whole ref.
  matmul/ragged_k.py:
    "pl.BlockSpec((bm, bk), lambda i, j, s: (i, s)),": Both swapped axes have one step.
    "pl.BlockSpec((bk, bn), lambda i, j, s: (s, j)),": Both swapped axes have one step.
    "out_specs=pl.BlockSpec((bm, bn), lambda i, j, s: (i, j)),": Both swapped axes have one step.
  pallas/double_blocks.py:
    "spec = pl.BlockSpec(block, lambda i, j: (i, j))": Input and output share the map, and the grid is square.
  pallas/peek.py:
    "spec = pl.BlockSpec((16, 128), lambda i, j: (i, j))": Input and output share the map, and the grid is square.
  pipelining/normalise.py:
    "spec = pl.BlockSpec((rows, x.shape[1]), lambda i: (i, 0))": The grid has one step.
  quantised/narrow_matmul.py:
    "in_specs=[pl.BlockSpec((m, k), lambda j: (0, 0)), pl.BlockSpec((k, bn), lambda j: (0, j))],": The grid has one step.
    "out_specs=pl.BlockSpec((m, bn), lambda j: (0, j)),": The grid has one step.
