# What each op does, by prefix and then by name. Names with a space between them share a sentence.
# An op with no entry takes that of the longest dotted prefix of its name: llo.vadd for llo.vadd.f32.
# `tpu.` also covers `xir.` and `xir_tc.`, and is read from tpu_ops.td in JAX's repository.
# The llo dialect has no public reference: its entries are read from the ops that each one replaces.

"":
  func.func: Defines a function.
  return func.return: Ends the function, and gives back its results if it has any.
  call func.call: Calls another function of this module.

arith.:
  constant: A constant. A vector constant has the same value in every element, unless it lists them.
  addf addi: Adds, element by element.
  subf subi: Subtracts, element by element.
  mulf muli: Multiplies, element by element.
  divf: Divides, element by element.
  divsi divui: Divides integers, rounding towards zero.
  floordivsi: Divides integers, rounding down, as Python's // does.
  remsi remui remf: Takes the remainder of a division.
  negf: Changes the sign of each element.
  maximumf maxnumf maxsi maxui: Takes the larger of each pair of elements.
  minimumf minnumf minsi minui: Takes the smaller of each pair of elements.
  andi: Takes the bitwise and; of two masks, where both are true.
  ori: Takes the bitwise or; of two masks, where either is true.
  xori: Takes the bitwise exclusive or; with a true mask, it negates.
  shli: Shifts the bits of each element to the left.
  shrsi shrui: Shifts the bits of each element to the right.
  cmpf cmpi: Compares element by element, and gives a mask of true and false.
  select: Takes each element from the second operand where the mask is true, else from the third.
  extf: Widens floats. Fewer of the results fit in a register.
  truncf: Rounds floats to a narrower type.
  extsi extui: Widens integers.
  trunci: Narrows integers by dropping their high bits.
  sitofp uitofp: Converts integers to floats.
  fptosi fptoui: Converts floats to integers.
  index_cast: Converts between an integer and the index type that addresses memory.
  bitcast: Reads the same bits as another type of the same width.

math.:
  exp: Raises e to the power of each element.
  exp2: Raises 2 to the power of each element.
  log: Takes the natural logarithm of each element.
  log1p: Takes the natural logarithm of one more than each element.
  sqrt: Takes the square root of each element.
  rsqrt: Takes one over the square root of each element.
  tanh: Takes the hyperbolic tangent of each element.
  sin cos tan: Applies the trigonometric function to each element.
  erf: Applies the error function to each element.
  powf fpowi: Raises each element to a power.
  absf absi: Takes the absolute value of each element.
  floor ceil round roundeven trunc: Rounds each element to a whole number.

vector.:
  load: Reads a vector from memory, starting at the given indices.
  transfer_read: Reads a vector from memory, and may repeat what it reads along an axis.
  store: Writes a vector to memory, starting at the given indices.
  broadcast: Repeats a scalar, or the axes of size 1 of a vector, to fill a larger shape.
  shape_cast: Gives the same elements a new shape, as when keepdims adds an axis of size 1.
  multi_reduction: Combines the elements along the axes in brackets, and drops those axes.
  extract: Takes one element, or one slice along the leading axes, out of a vector.
  extract_strided_slice: Takes a slice of a vector at fixed offsets.
  transpose: Reorders the axes of a vector.

memref.:
  load: Reads one scalar from memory.
  store: Writes one scalar to memory.
  alloca: Makes a buffer that lives until its region ends, as pl.run_scoped asks.

scf.:
  for: A loop with a counter. The values in iter_args go from each turn to the next.
  while: A loop that runs while its condition holds.
  condition: Decides whether the loop around it takes another turn.
  if: Runs its region only if the condition holds, as pl.when asks.
  index_switch: Runs one of several regions, chosen by a number.
  yield: Ends a region, and hands its values to the loop or branch around it.

cf.:
  assert: Stops the kernel if the condition is false.

tpu.:
  vector_load: Reads a vector of any size from memory. It becomes one load for each register.
  vector_store: Writes a vector of any size to memory. It becomes one store for each register.
  load: Reads one register from memory. The list says which sublanes are filled.
  store: Writes one register to memory. The list says which sublanes are written.
  strided_load: Reads a vector from memory, skipping rows at a fixed stride.
  strided_store: Writes a vector to memory, skipping rows at a fixed stride.
  shuffled_load: Reads one register, each sublane from an offset of its own.
  shuffled_store: Writes one register, each sublane to an offset of its own.
  relayout: Changes how a vector lies in registers, and not its value. It may cost ops, or none.
  assume_layout: States the layout of a value that a loop or a branch hands in.
  roll_vectors: Lists the registers that make up one vector. It is bookkeeping, and costs nothing.
  unroll_vectors: Splits a vector into its registers. It is bookkeeping, and costs nothing.
  reshape: Gives the same elements a new shape.
  transpose: Reorders the axes of a vector.
  concatenate: Joins vectors along one axis.
  repeat: Repeats a vector along one axis.
  reduce: Combines the elements along the axes in brackets, and keeps those axes with size 1.
  reduce_index: Finds where the largest or the smallest element is along an axis.
  all_reduce: Reduces one register along its sublanes (dim 0) or lanes (dim 1), and leaves the result in all of them.
  rotate dynamic_rotate: Rotates along one axis. On a register, dimension 0 moves sublanes and 1 moves lanes. A rotate by 0 moves nothing.
  gather dynamic_gather: Picks elements along one axis by their positions.
  sublane_shuffle: Makes a register from chosen sublanes of two others.
  broadcast_in_sublanes: Fills each sublane with the value of one lane, taking the next lane for each next sublane.
  iota: Makes a vector whose elements count their own position along an axis.
  create_mask create_subelement_mask: Makes a mask that is true in one rectangle of a register.
  mask_cast: Reads a mask as the mask for a dtype of another width.
  pack_vmsk: Packs masks for wide values into one mask for narrow values.
  pack_subelements: Narrows the values of several registers, and packs them into one.
  unpack_subelements: Takes one part of a packed register, and widens it to fill a register.
  pack_elementwise: Packs the matching elements of several vectors into shared words.
  unpack_elementwise: Takes one of the values that share each word.
  bitcast: Reads the same bits as another dtype. A narrower one multiplies the rows.
  bitcast_vreg: Reads one register's bits as another dtype. No data moves.
  extf: Widens floats. Fewer of the results fit in a register.
  truncf: Rounds floats to a narrower type.
  sitofp uitofp: Converts integers to floats.
  fptosi fptoui: Converts floats to integers.
  stochastic_convert stochastic_convert_elementwise: Rounds floats to a narrower type, up or down as random bits decide.
  reciprocal: Takes one over each element.
  logistic: Applies the sigmoid to each element.
  weird: Marks the elements that are infinite or NaN.
  matmul: Multiplies two matrices on the MXU, and adds the third operand.
  memref_slice: Names a part of a buffer. No data moves.
  memref_squeeze: Drops axes of size 1 from a buffer's shape. No data moves.
  memref_reshape: Gives a buffer another shape. No data moves.
  memref_bitcast: Reads a buffer as another dtype. No data moves.
  reinterpret_cast: Describes the same memory with another shape or tiling. No data moves.
  erase_memref_layout: Hides a buffer's tiling from ops that do not take one.
  assume_multiple: Promises that a number is a multiple of another, as pl.multiple_of asks.
  enqueue_dma enqueue_transfer: Starts a copy, which signals a semaphore when it is done.
  wait_dma wait_dma2: Waits on a semaphore until a copy is done.
  enqueue_indirect_dma: On a SparseCore, starts a gather or a scatter, with one row for each of the offsets.
  wait_indirect_dma: Waits on a semaphore until a gather or a scatter is done.
  barrier: Waits until every vector subcore of this SparseCore has come here.
  sem_alloc: Makes a semaphore.
  sem_barrier: Gets the semaphore that the devices of a collective share.
  sem_signal: Adds to a semaphore, here or on another device.
  sem_wait: Waits until a semaphore reaches a count, and takes that count off.
  sem_read: Reads a semaphore's count.
  device_id: Gives the number of the device that runs this.
  core_id: Gives the number of the core that runs this.
  iteration_bound: Gives the size of one axis of the grid.
  internal_scratch: Gets memory that the compiler keeps for its own use.
  region: Holds ops whose buffers live only as long as it does.
  yield: Ends a region.
  trace_start: Opens a named span for the profiler.
  trace_stop: Closes the span that was opened last.
  log log_buffer: Prints from the kernel, as pl.debug_print asks.
  delay: Waits for a given time.
  prng_set_seed_32: Seeds the chip's random number generator.
  prng_random_bits: Draws random bits.

llo.:
  constant: A constant.
  vector_load vector_load_slane_stride: Reads one register from VMEM. An offset counts sublanes.
  vector_store vector_store_slane_stride: Writes one register to VMEM. An offset counts sublanes.
  vector_store_masked: Writes the part of one register where a mask is true.
  sld: Reads one scalar from SMEM.
  sst: Writes one scalar to SMEM.
  saddr saddr_scaled: Computes an address.
  vadd: Adds two registers.
  vsub: Subtracts one register from another.
  vmul: Multiplies two registers, element by element.
  vmax: Takes the larger of each pair of elements of two registers.
  vmin: Takes the smaller of each pair of elements of two registers.
  vneg: Changes the sign of each element of a register.
  vabs: Takes the absolute value of each element of a register.
  vadd.xlane vmax.xlane vmin.xlane: Reduces a register across its lanes.
  vadd.slane vmax.slane vmin.slane: Reduces a register across its sublanes.
  vexp: Raises e to the power of each element of a register.
  vlog: Takes the logarithm of each element of a register.
  vtanh: Takes the hyperbolic tangent of each element of a register.
  vsqrt: Takes the square root of each element of a register.
  vrsqrt: Takes one over the square root of each element of a register.
  vrecip: Takes one over each element of a register. A division is this and a multiply.
  vcvt: Converts the elements of a register to another type.
  vcmp: Compares two registers, and gives a mask.
  vselect: Takes each element from one of two registers, as a mask says.
  vand vor vxor: Combines the bits of two registers.
  vshll vshrl vshra: Shifts the bits of each element of a register.
  vmand vmor vmxor vmneg: Combines or negates masks.
  vcmask: Makes a mask that is true in one rectangle of a register.
  vbitcast sbitcast: Reads the same bits as another type.
  vpack: Narrows two registers, and packs them into one.
  vunpack: Takes one part of a packed register, and widens it.
  vrot.slane: Rotates a register's sublanes.
  vrot.lane: Rotates a register's lanes.
  vslreplicate: Copies one sublane into all the others.
  vslaneid: Gives each element the number of its sublane.
  vxlaneid: Gives each element the number of its lane.
  vsetperm: Sets the pattern for the lane permutes that follow.
  vperm: Starts to permute the elements of a register.
  vpermres: Collects the result of a permute.
  vxpose: Sends a register to be transposed.
  vxpose.result: Collects one register of a transpose.
  vlatch vlatchi: Loads one register of the right-hand matrix into the MXU.
  vmatprep: Stages one register for the MXU instruction that follows it.
  vmatmul: Sends one register of the left-hand matrix through the MXU.
  vmatres: Collects one register of the MXU's result.
  vdwg: Follows the last result of one right-hand matrix.
  slane.shuffle: Reorders the sublanes of a register.
  vld_sublane_shuffle: Reads one register from VMEM, with its sublanes in a given order.
  vlbroadcast: Starts to copy one lane of a register into all the others. vpermres collects the result.
  vbcast_sublane_chunk: Spreads eight lanes of a register over its sublanes.
  vcombine.sublanes: Merges sublanes of two registers into one.
  vlaneseq: Gives each element the number of its position in the register.
  vsin vcos: Applies the trigonometric function to each element of a register.
  scvt: Converts a scalar to another type.
  stov: Copies a scalar into every element of a register.
  vtos: Takes a scalar out of a register.
  sadd ssub smul sdiv srem sfloordiv sfloorrem smax smin: Does arithmetic on scalars.
  sand sor sxor sshll sshra shrl: Works on the bits of scalars.
  seq sne slt sle sgt sge: Compares two scalars.
  sselect: Takes one of two scalars, as a condition says.
  pand por pneg: Combines or negates conditions.
  assume_multiple: Promises that a number is a multiple of another.
  enqueue_dma: Starts a copy.
  dma_done: Waits until a copy is done.
  alloca_sflag: Makes a semaphore.
  alloca_vmem alloca_smem: Makes a buffer that lives until its region ends.
  region: Holds ops whose buffers live only as long as it does.
  yield: Ends a region.
  trace_start trace_stop: Marks an end of a named span for the profiler.

tt.:
  get_program_id: Gives this program's index along one axis of the launch grid.
  get_num_programs: Gives the size of one axis of the launch grid.
  make_range: Makes a tensor that counts from one number up to another.
  splat: Repeats a scalar, or a pointer, to fill a tensor.
  broadcast: Repeats the axes of size 1 of a tensor to fill a larger shape.
  expand_dims: Adds an axis of size 1.
  addptr: Adds offsets, counted in elements, to pointers.
  load: Reads one element from the GPU's main memory through each pointer.
  store: Writes one element to the GPU's main memory through each pointer.
  dot: Multiplies matrices.
  reduce: Combines the elements along one axis, with the ops in its region.
  return: Ends the function.

stablehlo.:
  custom_call: Calls code that XLA does not look into. A Pallas kernel is one, named tpu_custom_call.
  constant: A constant array.
  add: Adds two arrays, element by element.
  subtract: Subtracts one array from another, element by element.
  multiply: Multiplies two arrays, element by element.
  divide: Divides one array by another, element by element.
  remainder: Takes the remainder of a division.
  maximum: Takes the larger of each pair of elements.
  minimum: Takes the smaller of each pair of elements.
  negate: Changes the sign of each element.
  sign: Gives -1, 0 or 1, as each element is negative, zero or positive.
  exponential: Raises e to the power of each element.
  and or: Combines two masks, or the bits of two arrays of integers.
  compare: Compares element by element, and gives a mask of true and false.
  select: Takes each element from the second operand where the mask is true, else from the third.
  convert: Converts an array to another dtype.
  broadcast_in_dim: Repeats an array to fill a larger shape.
  reshape: Gives the same elements a new shape.
  transpose: Reorders the axes of an array.
  slice dynamic_slice: Takes a slice of an array.
  concatenate: Joins arrays along one axis.
  iota: Makes an array whose elements count their own position along an axis.
  reduce reduce_window: Combines the elements of an array along some axes.
  dot_general: Multiplies matrices.
  gather: Picks elements by their positions.
  scatter: Writes elements at given positions.
  while: A loop that runs while its condition holds.
  return: Ends a region.

"jaxpr:":
  get: Reads from a ref, and gives an array.
  swap: Writes an array to a ref.
  addupdate: Adds an array to what a ref holds.
  add: Adds, element by element.
  sub: Subtracts, element by element.
  mul: Multiplies, element by element.
  div: Divides, element by element. With integers it rounds towards zero.
  rem: Takes the remainder of a division.
  neg: Changes the sign of each element.
  max: Takes the larger of each pair of elements.
  min: Takes the smaller of each pair of elements.
  abs: Takes the absolute value of each element.
  sign: Gives -1, 0 or 1, as each element is negative, zero or positive.
  integer_pow pow: Raises each element to a power.
  square: Multiplies each element by itself.
  clamp: Keeps each element of the second operand between the first and the third.
  exp: Raises e to the power of each element.
  exp2: Raises 2 to the power of each element.
  log: Takes the natural logarithm of each element.
  sqrt: Takes the square root of each element.
  rsqrt: Takes one over the square root of each element.
  tanh: Takes the hyperbolic tangent of each element.
  logistic: Applies the sigmoid to each element.
  sin cos: Applies the trigonometric function to each element.
  erf: Applies the error function to each element.
  reciprocal: Takes one over each element.
  eq: Gives true where two elements are equal.
  ne: Gives true where two elements differ.
  lt: Gives true where the first element is less than the second.
  le: Gives true where the first element is at most the second.
  gt: Gives true where the first element is greater than the second.
  ge: Gives true where the first element is at least the second.
  and or not xor shift_left shift_right_logical shift_right_arithmetic: Works on booleans, or on the bits of integers.
  select_n: Takes each element from one of several arrays, as jnp.where asks.
  convert_element_type: Converts to another dtype, as astype asks.
  bitcast bitcast_convert_type: Reads the same bits as another dtype.
  reduce_sum: Adds up the elements along some axes, and drops those axes.
  reduce_max: Takes the largest element along some axes, and drops those axes.
  reduce_min: Takes the smallest element along some axes, and drops those axes.
  reduce_and reduce_or: Combines the booleans along some axes, and drops those axes.
  argmax argmin: Finds where the largest or the smallest element is along an axis.
  broadcast_in_dim: Adds axes, or repeats along them. It is also how keepdims puts an axis back.
  reshape squeeze: Gives the same elements a new shape.
  transpose: Reorders the axes.
  slice: Takes a slice at fixed offsets.
  concatenate: Joins arrays along one axis.
  tile repeat: Repeats an array along an axis.
  roll: Rotates an array along an axis.
  gather: Picks elements by their positions.
  iota: Makes an array whose elements count their own position along an axis.
  dot_general: Multiplies matrices.
  program_id: Gives this step's index along one axis of the grid.
  num_programs: Gives the size of one axis of the grid.
  multiple_of: Promises that a number is a multiple of another.
  cond: Runs one of several branches. pl.when becomes this.
  scan: A loop with a fixed number of turns.
  while: A loop whose number of turns is known only at run time.
  jit custom_jvp_call custom_vjp_call: Calls a function that JAX traced on its own. Lowering inlines it.
  run_scoped: Makes buffers that live as long as the function inside it.
  dma_start: Starts a copy.
  dma_wait: Waits until a copy is done.
  semaphore_signal: Adds to a semaphore.
  semaphore_wait: Waits until a semaphore reaches a count.
  debug_print: Prints from the kernel.

"hlo:":
  parameter: An argument of the computation.
  constant: A constant array.
  custom-call: Calls code that XLA does not look into. A Pallas kernel is one, named tpu_custom_call.
  fusion: Runs several ops as one, without writing what passes between them to memory.
  copy: Copies an array, often into another layout.
  copy-start: Starts a copy between memories.
  copy-done: Waits until a copy is done.
  bitcast bitcast-convert: Reads the same memory with another shape or dtype.
  add subtract multiply divide negate maximum minimum exponential clamp: Does arithmetic, element by element.
  and or xor compare select shift-right-logical: Compares, selects or works on bits, element by element.
  convert: Converts an array to another dtype.
  broadcast: Repeats an array to fill a larger shape.
  reshape transpose: Gives the same elements a new shape or order.
  slice dynamic-slice: Takes a slice of an array.
  dynamic-update-slice: Writes a slice into an array.
  pad concatenate: Makes a larger array from smaller ones.
  iota: Makes an array whose elements count their own position along an axis.
  reduce reduce-window: Combines the elements of an array along some axes.
  dot convolution: Multiplies matrices. On a TPU, XLA writes a matmul as a convolution.
  gather: Picks elements by their positions.
  scatter: Writes elements at given positions.
  tuple: Groups several arrays.
  get-tuple-element: Takes one array out of a group.
  while: A loop that runs while its condition holds.
