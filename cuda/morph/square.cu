// A square is a pass along the rows and one along the columns, by a form of van Herk's method.
//
// A thread holds 16 places of a line, in groups. A window is the end of one group, some whole
// groups and the start of another, so the threads trade the running maxima of their groups through
// shared memory. A register holds the same place of two or four neighbouring lines.
#include <algorithm>
#include <array>

#include "cuda/morph/levels.hpp"
#include "cuda/runtime/chunks.cuh"

namespace cudafilters::cuda {
namespace {

constexpr int kPlaces = kChunkPixels;
constexpr int kMostThreads = 512;

using Places = std::array<std::uint32_t, kPlaces>;

/// Of each sample in some registers. Bytes are compared as the high bytes of 16 bits.
template <class Sample>
class Maximum {
 public:
  __device__ void add(std::uint32_t samples) {
    odd_ = __vmaxu2(odd_, samples);
    if (sizeof(Sample) == 1) even_ = __vmaxu2(even_, samples << 8);
  }

  [[nodiscard]] __device__ std::uint32_t samples() const {
    return sizeof(Sample) == 1 ? __byte_perm(even_, odd_, 0x7351) : odd_;
  }

 private:
  std::uint32_t even_ = 0;
  std::uint32_t odd_ = 0;
};

__device__ std::array<std::uint32_t, 2> transposed(const std::array<std::uint32_t, 2>& rows) {
  return {__byte_perm(rows[0], rows[1], 0x5410), __byte_perm(rows[0], rows[1], 0x7632)};
}

__device__ std::array<std::uint32_t, 4> transposed(const std::array<std::uint32_t, 4>& rows) {
  const auto left = transposed(
      std::array{__byte_perm(rows[0], rows[1], 0x5140), __byte_perm(rows[2], rows[3], 0x5140)});
  const auto right = transposed(
      std::array{__byte_perm(rows[0], rows[1], 0x7362), __byte_perm(rows[2], rows[3], 0x7362)});
  return {left[0], left[1], right[0], right[1]};
}

/// The first pass, which leaves an erosion's levels inverted.
template <class Level>
struct AlongRows : LevelPlanes {
  using Sample = Level;
  static constexpr int kRows = Chunk<Sample>::kPerWord;

  /// The lines that a block takes.
  static constexpr int kLines = 1;

  [[nodiscard]] CF_PORTABLE int lines() const { return ceil_div(source.height, kRows); }
  [[nodiscard]] CF_PORTABLE int length() const { return source.width; }

  [[nodiscard]] __device__ Places load(int line, int x) const {
    std::array<Chunk<Sample>, kRows> chunks;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      chunks[row] = read_chunk<Sample>(source, x, min(line * kRows + row, source.height - 1));
    }
    Places places;
#pragma unroll
    for (int word = 0; word < Chunk<Sample>::kSize; ++word) {
      const std::uint32_t within = bits_within<Sample>(x + word * kRows);
      std::array<std::uint32_t, kRows> square;
#pragma unroll
      for (int i = 0; i < kRows; ++i) square[i] = (chunks[i].words[word] ^ inversion) & within;
      square = transposed(square);
#pragma unroll
      for (int i = 0; i < kRows; ++i) places[word * kRows + i] = square[i];
    }
    return places;
  }

  __device__ void store(int line, int x, const Places& places) const {
    std::array<Chunk<Sample>, kRows> chunks;
#pragma unroll
    for (int word = 0; word < Chunk<Sample>::kSize; ++word) {
      std::array<std::uint32_t, kRows> square;
#pragma unroll
      for (int i = 0; i < kRows; ++i) square[i] = places[word * kRows + i];
      square = transposed(square);
#pragma unroll
      for (int i = 0; i < kRows; ++i) chunks[i].words[word] = square[i];
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int y = line * kRows + row;
      if (y < target.height) chunks[row].store_wide(target.row<Sample>(y) + x);
    }
  }
};

template <class Level>
struct AlongColumns : LevelPlanes {
  using Sample = Level;

  /// One sector of memory. More would leave a block too few rows beside those that it only reads.
  static constexpr int kLines = 8;

  [[nodiscard]] CF_PORTABLE int lines() const {
    return round_up(source.width, kChunkPixels) / Chunk<Sample>::kPerWord;
  }
  [[nodiscard]] CF_PORTABLE int length() const { return source.height; }

  [[nodiscard]] __device__ Places load(int line, int y) const {
    const std::uint32_t* const first = source.row<std::uint32_t>(y) + line;
    Places places;
#pragma unroll
    for (int i = 0; i < kPlaces; ++i) {
      places[i] =
          *rows_below(first, min(i, source.height - 1 - y), static_cast<int>(source.stride));
    }
    return places;
  }

  __device__ void store(int line, int y, const Places& places) const {
    std::uint32_t* const first = target.row<std::uint32_t>(y) + line;
#pragma unroll
    for (int i = 0; i < kPlaces; ++i) {
      if (y + i >= target.height) break;
      *rows_below(first, i, static_cast<int>(target.stride)) = places[i] ^ inversion;
    }
  }
};

template <class Sample, int Group>
constexpr int kResidentBlocks =
    sizeof(Sample) == 1 && Group == 4 ? kTuning.resident_quad_squares : 2;

/// A group may have up to `radius` + 1 places. The threads at either end of the block only load.
template <class Lines, int Group>
__global__ void __launch_bounds__(kMostThreads, (kResidentBlocks<typename Lines::Sample, Group>))
    dilate_lines(const __grid_constant__ Lines lines, int radius) {
  using Running = Maximum<typename Lines::Sample>;
  __shared__ std::array<std::uint32_t, kPlaces * kMostThreads> traded;
  const auto own = static_cast<int>(threadIdx.y * Lines::kLines + threadIdx.x);
  // `offset` counts from the thread's first place.
  const auto cell = [&](int offset) -> std::uint32_t& {
    return traded[(offset & (kPlaces - 1)) * kMostThreads + (offset >> 4) * Lines::kLines + own];
  };
  const int halo = ceil_div(radius, kPlaces);
  const int writers = static_cast<int>(blockDim.y) - 2 * halo;
  const int rank = static_cast<int>(threadIdx.y) - halo;
  const auto line = static_cast<int>(blockIdx.x * Lines::kLines + threadIdx.x);
  const int start = (static_cast<int>(blockIdx.y) * writers + rank) * kPlaces;
  const bool exists = line < lines.lines() && start >= 0 && start < lines.length();
  const bool writes = exists && rank >= 0 && rank < writers;
  await_previous_kernel();
  const Places levels = exists ? lines.load(line, start) : Places{};

  Running running;
#pragma unroll
  for (int i = kPlaces - 1; i >= 0; --i) {
    if (i % Group == Group - 1) running = {};
    running.add(levels[i]);
    cell(i) = running.samples();
  }
  __syncthreads();
  Places results{};
  if (writes) {
#pragma unroll
    for (int group = 0; group < kPlaces; group += Group) {
      running = {};
      // The groups that lie wholly between the two ends of all of this group's windows.
      const int last = (group + radius) & -Group;
#pragma unroll 2
      for (int whole = ((group + Group - 1 - radius) & -Group) + Group; whole < last;
           whole += Group) {
        running.add(cell(whole));
      }
#pragma unroll
      for (int i = group + Group - 1; i >= group; --i) {
        running.add(cell(i - radius));
        results[i] = running.samples();
      }
    }
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPlaces; ++i) {
    if (i % Group == 0) running = {};
    running.add(levels[i]);
    cell(i) = running.samples();
  }
  __syncthreads();
  if (!writes) return;
#pragma unroll
  for (int i = 0; i < kPlaces; ++i) {
    if (i % Group == 0) running = {};
    running.add(cell(i + radius));
    Running window = running;
    window.add(results[i]);
    results[i] = window.samples();
  }
  lines.store(line, start, results);
}

template <class Lines>
void launch_pass(Workspace& workspace, const Lines& lines, int radius) {
  auto kernel = dilate_lines<Lines, 1>;
  if (radius >= 3) kernel = dilate_lines<Lines, 4>;
  if (radius >= kPlaces - 1) kernel = dilate_lines<Lines, kPlaces>;
  const int halo = ceil_div(radius, kPlaces);
  const int writers = ceil_div(lines.length(), kPlaces);
  const int blocks = ceil_div(writers, kMostThreads / Lines::kLines - 2 * halo);
  workspace.launch(kernel,
                   {dim3(ceil_div(lines.lines(), Lines::kLines), blocks),
                    dim3(Lines::kLines, ceil_div(writers, blocks) + 2 * halo), Start::Dependent},
                   lines, radius);
}

}  // namespace

void filter_by_square(Workspace& workspace, const LevelPlanes& planes, int radius) {
  const auto [between, memory] =
      workspace.memory().lease(aligned_plane(planes.source.size(), planes.source.sample));
  const LevelPlanes first{planes.source, between, planes.inversion};
  const LevelPlanes second{between, planes.target, planes.inversion};
  with_level_type(planes.source, [&]<class Sample>(Sample) {
    launch_pass(workspace, AlongRows<Sample>{first}, radius);
    launch_pass(workspace, AlongColumns<Sample>{second}, radius);
  });
}

}  // namespace cudafilters::cuda
