// A separable filter as two matrix products on the tensor cores, where a tap costs almost nothing.
//
// A thread block makes one patch of the output. First its warps multiply blocks of 16 x 16 input
// pixels by the horizontal weights, straight from global memory. The sums leave the tensor cores
// in the very layout that the vertical product takes as data, so they go to shared memory without
// a transpose. Then the warps multiply those by the vertical weights, 64 columns at a time.
#pragma once

#include <array>

#include "cuda/runtime/executor.cuh"
#include "cuda/separable/banded_kernel.hpp"
#include "cuda/separable/banded_loads.cuh"
#include "cuda/separable/banded_stores.cuh"
#include "cuda/separable/mma.cuh"

namespace cudafilters::cuda {

/// The warps lie in rows of `width`, a power of two. Each keeps its column and steps down.
struct WarpGrid {
  __device__ static WarpGrid of(const Lane& lane, int width) {
    const int bits = __ffs(width) - 1;
    return {lane.warp & (width - 1), lane.warp >> bits, kPatchWarps >> bits};
  }

  int column;
  int row;
  int rows;
};

/// A block of weights as one lane holds it.
template <bool Fine>
class Weights {
 public:
  __device__ Weights(const BandView& band, int block, const Lane& lane)
      : has_residue_(Fine && band.residues != nullptr),
        rounded_(__ldg(&band.weights[block * kWarpSize + lane.index])),
        residue_(has_residue_ ? __ldg(&band.residues[block * kWarpSize + lane.index]) : uint4{}) {}

  template <bool DataIsSplit>
  __device__ void apply(Sums& sums, const SplitData& data) const {
    multiply_add(sums, rounded_, data.rounded);
    if (DataIsSplit) multiply_add(sums, rounded_, data.residue);
    if (has_residue_) multiply_add(sums, residue_, data.rounded);
  }

 private:
  bool has_residue_;
  uint4 rounded_;
  uint4 residue_;
};

/// The thread block's tiles, and the values between the two axes in shared memory.
template <bool Split, bool FineWeights>
struct Patch {
  static constexpr bool kSplit = Split;
  using Weights = cuda::Weights<FineWeights>;

  /// Both tables are read at once, and only here: a thread block is too short-lived to wait twice.
  __device__ static Patch of(const PlaneJob& job, int index, const Lane& lane, uint2* shared) {
    Patch patch;
    patch.left = index % job.patches_per_row * job.patch_width;
    patch.top = index / job.patches_per_row * job.patch_height;
    patch.height = min(job.patch_height, job.vertical.tiles - patch.top);
    patch.horizontal = job.horizontal.windows[min(
        patch.left + WarpGrid::of(lane, job.patch_width).column, job.horizontal.tiles - 1)];
    patch.lanes_vertical = job.vertical.windows[patch.top + min(lane.index, patch.height - 1)];
    patch.first_row = patch.vertical(0).first;
    patch.blocks = (patch.vertical(patch.height - 1).end() - patch.first_row) / kTileSide;
    patch.to_residue = 4 * cells_per_line(job.columns);
    const int own_offset = lane.t * cells_per_line(job.columns);
    patch.own_line = shared + own_offset;
    return patch;
  }

  /// The window of a row of tiles. All lanes ask together.
  [[nodiscard]] __device__ Window vertical(int row) const {
    const auto from_row = [row](int value) { return __shfl_sync(~0U, value, row); };
    return {from_row(lanes_vertical.first), from_row(lanes_vertical.blocks),
            from_row(lanes_vertical.weights)};
  }

  /// The lane's four rows of a block, a cell for each column.
  [[nodiscard]] __device__ uint2* line(int block) const {
    const int offset = block * to_residue * (Split ? 2 : 1);
    return own_line + offset;
  }

  /// The sums of a block's two products for each channel. The lane has two pixels, 8 apart.
  template <std::size_t Channels>
  __device__ void park(int block, int first_column, const std::array<Sums, Channels>& upper,
                       const std::array<Sums, Channels>& lower) const {
    uint2* const cells = line(block) + first_column;
#pragma unroll
    for (int i = 0; i < 2 * int{Channels}; ++i) {
      const int channel = i / 2;
      const int at = i % 2 * 2;
      const int column = i % 2 * 8 * int{Channels} + channel;
      const SplitData data = split_into_halves(upper[channel][at], upper[channel][at + 1],
                                               lower[channel][at], lower[channel][at + 1]);
      cells[column] = data.rounded;
      if (Split) cells[column + to_residue] = data.residue;
    }
  }

  int left;
  int top;
  int height;
  Window horizontal;      ///< Of the warp's column of tiles.
  Window lanes_vertical;  ///< Of the row of tiles that has the lane's number.
  int first_row;
  int blocks;
  int to_residue;  ///< From a cell to the one that holds its residue.
  uint2* own_line;
};

/// `sums` has a product for each row and channel of `pixels`.
template <class Patch, class Step, std::size_t Channels, std::size_t Rows>
__device__ void add_step(std::array<std::array<Sums, Channels>, Rows>& sums, const PlaneJob& job,
                         const Step& pixels, int first_weights, const Lane& lane) {
#pragma unroll
  for (int part = 0; part < Step::kBlocks; ++part) {
    const typename Patch::Weights weights(job.horizontal, first_weights + part, lane);
#pragma unroll
    for (int i = 0; i < int{Rows * Channels}; ++i) {
      const int row = i / int{Channels};
      const int channel = i % int{Channels};
      weights.template apply<Patch::kSplit && !Step::kExact>(sums[row][channel],
                                                             pixels.data(part, row, channel, job));
    }
  }
}

enum class Weighing : std::uint8_t { None, UnlessOpaque, Always };

template <std::size_t Channels, std::size_t Halves>
__device__ void leave_headroom(std::array<std::array<Sums, Channels>, Halves>& sums) {
#pragma unroll
  for (std::size_t i = 0; i < Halves * Channels * 4; ++i) {
    sums[i / 4 / Channels][i / 4 % Channels][i % 4] *= kPremultipliedHeadroom;
  }
}

/// A warp goes down a column of tiles; with few channels, two blocks at a time. It returns false if
/// it gave up because it met a pixel that it would have had to weigh.
template <class Sample, int Channels, bool Regular, Weighing Mode = Weighing::None, class Patch>
__device__ bool filter_horizontally(const PlaneJob& job, const Patch& patch, const Lane& lane) {
  constexpr int kBlocks = Channels <= 2 ? 2 : 1;
  using Step = Pixels<Sample, Channels, Regular, 2 * kBlocks, Mode == Weighing::Always>;
  constexpr int kUnrolledSteps = Regular && Step::kBlocks == 1 ? 2 : 1;
  const auto grid = WarpGrid::of(lane, job.patch_width);
  if (patch.left + grid.column >= job.horizontal.tiles) return true;
  const Window& window = patch.horizontal;
  const int last_row = min(patch.first_row + patch.blocks * kTileSide, job.source.height) - 1;
  const int first_column = (grid.column * kTileSide + lane.g) * Channels;

  for (int block = grid.row * kBlocks; block < patch.blocks; block += grid.rows * kBlocks) {
    // Each product takes half the rows of a block: those that bring rows 4 t to 4 t + 3 to lane t.
    const int first_row = patch.first_row + block * kTileSide + lane.g / 2 * 4 + lane.g % 2;
    std::array<unsigned, 2 * std::size_t{kBlocks}> offsets;
#pragma unroll
    for (int i = 0; i < 2 * kBlocks; ++i) {
      const int row = clamp(first_row + i / 2 * kTileSide + i % 2 * 2, 0, last_row);
      offsets[i] = row * static_cast<unsigned>(job.source.stride);
    }

    std::array<std::array<Sums, Channels>, 2 * std::size_t{kBlocks}> sums{};
    std::uint32_t common_bits = ~0U;
    __builtin_assume(window.blocks > 0);
#pragma unroll kUnrolledSteps
    for (int k = 0; k < window.blocks; k += Step::kBlocks) {
      Step pixels;
      pixels.load(job.source, window.first + k * kTileSide, lane, offsets);
      add_step<Patch>(sums, job, pixels, window.weights + k, lane);
      if constexpr (Mode == Weighing::UnlessOpaque) common_bits &= pixels.common_bits();
    }
    if constexpr (Mode == Weighing::UnlessOpaque) {
      if (__any_sync(~0U, (common_bits >> 8 * job.weight_channel & 0xFF) != 0xFF)) return false;
    }
    if constexpr (Mode == Weighing::Always) leave_headroom(sums);

#pragma unroll
    for (int i = 0; i < kBlocks; ++i) {
      if (block + i >= patch.blocks) break;
      patch.park(block + i, first_column, sums[2 * i], sums[2 * i + 1]);
    }
  }
  return true;
}

using TileSums = std::array<Sums, kWarpColumns / 8>;

/// Row `half` of the lane's two rows of a tile, for the samples before `end`.
template <bool Weighted, class Store>
__device__ void store_row(const Store& store, const TileSums& sums, int half, int first_sample,
                          int end, int y, float rescale) {
  using Sample = Store::Target;
  constexpr int kRun = kRunSamples<Sample>;
  constexpr int kHalfRun = kRun / 2;
#pragma unroll
  for (int j = 0; j < kWarpColumns / 8; j += kHalfRun) {
    Run<Sample> run;
#pragma unroll
    for (int i = 0; i < kRun; ++i) run[i] = sums[j + i % kHalfRun][2 * half + i / kHalfRun];
    const int sample = first_sample + j / kHalfRun * 4 * kRun;
    if constexpr (Weighted) unweigh<Sample>(store.job, rescale, sample, y, run);
    if (sample + kRun <= end) {
      store(sample, y, run);
    } else if (sample < end) {
      store_singly<Sample>(store.job, sample, end - sample, y, run);
    }
  }
}

/// The columns are dealt out so that a lane ends up with runs of 16 bytes of the target, and the
/// four lanes of a row with neighbouring runs. Stores of parts of a sector would be far slower.
template <bool Weighted, class Patch, class Store>
__device__ void filter_vertically(const PlaneJob& job, const Patch& patch, const Lane& lane,
                                  const Store& store, float rescale) {
  constexpr int kRun = kRunSamples<typename Store::Target>;
  constexpr int kHalfRun = kRun / 2;

  const Plane& target = job.sink.target;
  const auto grid = WarpGrid::of(lane, job.columns / kWarpColumns);
  const int tile_samples = kTileSide * target.channels;
  const int first_sample = patch.left * tile_samples + grid.column * kWarpColumns + lane.t * kRun;
  const int end = min((patch.left + job.patch_width) * tile_samples, target.row_samples());
  const int first_column = grid.column * kWarpColumns + lane.g * kHalfRun;

  for (int row = grid.row; row < patch.height; row += grid.rows) {
    const Window window = patch.vertical(row);
    const auto first_block = static_cast<unsigned>(window.first - patch.first_row) / kTileSide;

    TileSums sums{};
    __builtin_assume(window.blocks > 0);
#pragma unroll 1
    for (int k = 0; k < window.blocks; ++k) {
      const typename Patch::Weights weights(job.vertical, window.weights + k, lane);
      const uint2* cells = patch.line(first_block + k) + first_column;
#pragma unroll
      for (int j = 0; j < kWarpColumns / 8; j += 2) {
        const uint2* pair = cells + (j / kHalfRun * 4 * kRun + j % kHalfRun);
        const uint4 rounded = *reinterpret_cast<const uint4*>(pair);
        const uint4 residue =
            Patch::kSplit ? *reinterpret_cast<const uint4*>(pair + patch.to_residue) : uint4{};
        weights.template apply<Patch::kSplit>(sums[j],
                                              {{rounded.x, rounded.y}, {residue.x, residue.y}});
        weights.template apply<Patch::kSplit>(sums[j + 1],
                                              {{rounded.z, rounded.w}, {residue.z, residue.w}});
      }
    }

#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int y = (patch.top + row) * kTileSide + lane.g + 8 * half;
      if (y >= target.height) break;
      store_row<Weighted>(store, sums, half, first_sample, end, y, rescale);
    }
  }
}

template <class Sample, bool Weighted, class Patch>
__device__ void filter_vertically_to(const PlaneJob& job, const Patch& patch, const Lane& lane,
                                     float rescale) {
  // Floats are for the next stage, and their rows are aligned.
  if (std::is_same_v<Sample, float> || job.stores == Stores::Uniform) {
    filter_vertically<Weighted>(job, patch, lane, UniformStore<Sample>{job}, rescale);
  } else {
    filter_vertically<Weighted>(job, patch, lane, GeneralStore<Sample>{job}, rescale);
  }
}

template <bool Weighted, class Patch>
__device__ void filter_vertically_to_any(const PlaneJob& job, const Patch& patch, const Lane& lane,
                                         float rescale) {
  const int bytes = job.sink.target.sample.bytes();
  if (bytes == 1) filter_vertically_to<std::uint8_t, Weighted>(job, patch, lane, rescale);
  if (bytes == 2) filter_vertically_to<std::uint16_t, Weighted>(job, patch, lane, rescale);
  if (bytes == 4) filter_vertically_to<float, Weighted>(job, patch, lane, rescale);
}

/// Three thread blocks on a multiprocessor leave 80 registers, too few for the other forms.
template <class Sample, bool Split, bool Regular>
constexpr int kResidentPatches =
    Regular || (sizeof(Sample) == 4 && !Split) ? kTuning.resident_lean_patches : 2;

/// `Regular` planes need only the widest loads, and if their samples are words, have ten bits.
template <class Sample, bool Split, bool Regular, bool Weighted>
__global__ void __launch_bounds__(kPatchThreads, (kResidentPatches<Sample, Split, Regular>))
    filter_patches(const __grid_constant__ BandedLaunch work) {
  extern __shared__ uint4 shared[];  // NOLINT(modernize-avoid-c-arrays): it has no other form.
  auto index = static_cast<int>(blockIdx.x);
  int plane = 0;
  for (; index >= work.planes[plane].patches; ++plane) index -= work.planes[plane].patches;
  const PlaneJob& job = work.planes[plane];
  const Lane lane;
  constexpr bool kTenBits = sizeof(Sample) == 2 && Regular;
  const auto patch = Patch < Split,
             Split || kTenBits > ::of(job, index, lane, reinterpret_cast<uint2*>(shared));

  await_previous_kernel();

  if constexpr (!Weighted) {
    if (job.source.channels == 1) filter_horizontally<Sample, 1, Regular>(job, patch, lane);
    if (job.source.channels == 2) filter_horizontally<Sample, 2, Regular>(job, patch, lane);
    if constexpr (!kTenBits) {
      if (job.source.channels == 3) filter_horizontally<Sample, 3, Regular>(job, patch, lane);
      if (job.source.channels == 4) filter_horizontally<Sample, 4, Regular>(job, patch, lane);
    }
    __syncthreads();
    filter_vertically_to_any<false>(job, patch, lane, 1);
  } else if constexpr (sizeof(Sample) == 4) {
    filter_horizontally<Sample, 4, Regular>(job, patch, lane);
    __syncthreads();
    filter_vertically_to_any<true>(job, patch, lane, 1);
  } else {
    // Most patches are opaque, and then cost no more than without alpha.
    const bool is_opaque =
        __syncthreads_and(
            filter_horizontally<Sample, 4, Regular, Weighing::UnlessOpaque>(job, patch, lane)) != 0;
    if (is_opaque && job.division.input.data == nullptr) {
      return filter_vertically_to_any<false>(job, patch, lane, 1);
    }
    if (!is_opaque) {
      filter_horizontally<Sample, 4, Regular, Weighing::Always>(job, patch, lane);
      __syncthreads();
    }
    filter_vertically_to_any<true>(job, patch, lane, is_opaque ? 1 : kPremultipliedToPlain);
  }
}

template <class Sample, bool Weighted, bool Regular = false>
constexpr std::array<BandedFunction, 2> kBothForms{filter_patches<Sample, false, Regular, Weighted>,
                                                   filter_patches<Sample, true, Regular, Weighted>};

}  // namespace cudafilters::cuda
