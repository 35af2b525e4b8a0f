// Launch bounds and tile sizes, by the architecture that the code is built for. None changes a
// result. tools/kernel_resources.py shows what they come to.
//
// A count of resident blocks is a launch bound: it limits the registers so that so many blocks fit
// a multiprocessor. Asking for more than its shared memory holds only causes spills.
#pragma once

namespace cudafilters::cuda {

/// The defaults were timed on Hopper: 2,048 threads and 228 KB of shared memory on a
/// multiprocessor.
struct Tuning {
  int resident_long_steps = 8;

  /// Steps for which ptxas would spill a few registers to fit one more block. 0 leaves it to ptxas.
  int resident_luma_tiles = 0;
  int resident_deep_differences = 0;

  /// Of the banded filter's forms that can do with 80 registers.
  int resident_lean_patches = 3;
  /// A patch stays within this, unless its windows are too tall for that.
  int patch_shared_bytes = 72 << 10;

  /// For the rows on their way to one warp of the decimator.
  int row_queue_bytes = 8 << 10;

  int subsampled_chroma_rows = 16;

  int slide_columns = 256;
  int resident_slides = 5;

  /// Of the label kernels: without cells for their runs, with those of a mask, and of levels. The
  /// tiles of 4K all run at once on Hopper.
  int resident_bare_tiles = 8;
  int resident_mask_tiles = 8;
  int resident_level_tiles = 6;
  /// Whether measuring is short of shared memory before it is short of registers.
  bool measures_masks_in_fewer_cells = false;
  /// Whether their cells do without gaps, which costs an instruction at each use.
  bool packs_run_cells = false;
  /// How many runs of a tile of levels have their region at hand. A tile has up to 8,192.
  int cached_level_runs = 8 << 10;

  int tensor_batch_threads = 256;
  int resident_tensor_threads = 1024;

  /// The highest stacks with their pilots then fit the 48 KB that every GPU gives a block.
  int stacks_per_block = 8;
  /// A pilot of up to so many blocks waits in registers, which halves its stack's shared memory.
  int pilot_blocks_in_registers = 0;

  /// Of the square's form that needs the most registers.
  int resident_quad_squares = 2;
};

/// `architecture` is as in `Workspace::architecture`, so that the host agrees with the kernels.
constexpr Tuning tuning_for(int architecture) {
  Tuning tuning;
  if (architecture == 90 || architecture == 100) return tuning;

  // It has as many threads, but 164 KB.
  if (architecture == 80) {
    tuning.resident_slides = 4;
    tuning.resident_level_tiles = 4;
    return tuning;
  }

  // The others have 1,536 threads and, at least, 100 KB, of which each block reserves 1 KB.
  tuning.resident_lean_patches = 2;
  tuning.patch_shared_bytes = 49 << 10;
  tuning.row_queue_bytes = 4 << 10;
  tuning.subsampled_chroma_rows = 8;
  tuning.resident_slides = 3;
  tuning.resident_bare_tiles = 6;
  tuning.resident_mask_tiles = 4;
  tuning.resident_level_tiles = 3;
  tuning.measures_masks_in_fewer_cells = true;
  tuning.packs_run_cells = true;
  tuning.cached_level_runs = 6 << 10;
  tuning.tensor_batch_threads = 512;
  tuning.pilot_blocks_in_registers = 9;

  // Turing has 1,024 threads and 64 KB.
  if (architecture == 75) {
    tuning.resident_luma_tiles = 5;
    tuning.patch_shared_bytes = 32 << 10;
    tuning.slide_columns = 255;
    tuning.resident_slides = 2;
    tuning.resident_bare_tiles = 4;
    tuning.resident_mask_tiles = 3;
    tuning.resident_level_tiles = 2;
    tuning.resident_tensor_threads = 512;
    tuning.stacks_per_block = 4;
    tuning.resident_quad_squares = 1;
  }

  // The same work takes more registers there.
  if (architecture > 100) {
    tuning.resident_long_steps = 4;
    tuning.resident_deep_differences = 4;
    tuning.tensor_batch_threads = 256;
    tuning.pilot_blocks_in_registers = 5;
    tuning.resident_tensor_threads = 512;
  }
  return tuning;
}

/// For kernels alone. The host's pass compiles them too, but never runs them.
#ifdef __CUDA_ARCH__
inline constexpr Tuning kTuning = tuning_for(__CUDA_ARCH__ / 10);
#else
inline constexpr Tuning kTuning;
#endif

}  // namespace cudafilters::cuda
