// Columns are cut into bands of 32 bits, from which the distance within a column takes a few
// instructions. A block then solves a row in shared memory.
//
// The column of the nearest background never falls from left to right. So once two pixels know
// theirs, those between them search only the columns in between. Every 4096th pixel goes first,
// then every 512th and so on, and each of those rounds reads the row about seven times, whatever
// it holds.
#include "core/distance/operator.hpp"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <array>
#include <limits>

#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/luma_packer.hpp"
#include "cuda/runtime/words.cuh"

namespace cudafilters::cuda {
namespace {

constexpr int kBandRows = 32;
constexpr int kRowThreads = 128;
constexpr int kFanOut = 8;
constexpr int kLongestStep = 4096;

/// For one thread.
constexpr int kLongestSearch = 256;

/// A cell is four columns of a band.
template <class Sample>
struct GatherBackground {
  static constexpr int kColumns = 4;

  Plane levels;
  int threshold;
  bool invert;
  Plane bits;

  __device__ void operator()(int cell, int band) const {
    const int top = band * kBandRows;
    const int rows = min(levels.height - top, kBandRows);
    const Sample* const first = levels.row<Sample>(top) + cell * kColumns;
    std::array<Words<Sample, kColumns>, kBandRows> samples;
#pragma unroll
    for (int y = 0; y < kBandRows; ++y) {
      samples[y].load_words(rows_below(first, min(y, rows - 1), static_cast<int>(levels.stride)));
    }
    struct alignas(16) Columns : std::array<std::uint32_t, kColumns> {};
    Columns columns{};
#pragma unroll
    for (int x = 0; x < kColumns; ++x) {
#pragma unroll
      for (int y = 0; y < kBandRows; ++y) {
        if (samples[y].sample(x) < threshold) columns[x] |= 1U << y;
      }
      columns[x] = (invert ? ~columns[x] : columns[x]) & (~0U >> (kBandRows - rows));
    }
    bits.row<Columns>(band)[cell] = columns;
  }
};

struct alignas(8) ColumnBand {
  /// Within the column, for a row of the band.
  [[nodiscard]] __device__ int distance(int row) const {
    const std::uint32_t upward = background << (kBandRows - 1 - row);
    const std::uint32_t downward = background >> row;
    const int up = upward != 0 ? __clz(static_cast<int>(upward)) : above + row;
    const int down = downward != 0 ? __ffs(static_cast<int>(downward)) - 1 : below - row;
    return min(min(up, down), kFarDistance);
  }

  std::uint32_t background;

  // From the band's first row to the nearest background beyond the band.
  std::uint16_t above;
  std::uint16_t below;
};

struct LookBeyondBand {
  Plane bits;
  Plane bands;

  __device__ void operator()(int x, int band) const {
    const auto background = [&](int of) {
      return static_cast<int>(bits.row<std::uint32_t>(of)[x]);
    };
    int above = kFarDistance;
    for (int other = band - 1; other >= 0 && above == kFarDistance; --other) {
      const int found = background(other);
      if (found != 0) above = (band - other - 1) * kBandRows + __clz(found) + 1;
    }
    int below = kFarDistance + kBandRows;
    for (int other = band + 1; other < bits.height && below > kFarDistance; ++other) {
      const int found = background(other);
      if (found != 0) below = (other - band) * kBandRows + __ffs(found) - 1;
    }
    bands.row<ColumnBand>(band)[x] = {static_cast<std::uint32_t>(background(band)),
                                      static_cast<std::uint16_t>(above),
                                      static_cast<std::uint16_t>(below)};
  }
};

struct Nearest {
  int square;
  int column;
};

class RowSolver {
 public:
  static std::size_t shared_bytes(int width) {
    return (width + ceil_div(width, kFanOut)) * sizeof(std::uint16_t);
  }

  __device__ RowSolver(std::uint16_t* shared, int width)
      : heights_(shared), anchors_(shared + width), width_(width) {}

  __device__ void read(const Plane& bands, int y) const {
    const ColumnBand* const columns = bands.row<ColumnBand>(y / kBandRows);
#pragma unroll 4
    for (int x = thread(); x < width_; x += kRowThreads) {
      const ColumnBand column = columns[x];
      heights_[x] = column.distance(y % kBandRows);
    }
    __syncthreads();
  }

  /// For every `Step`th pixel that has no column yet, with `Lanes` threads each.
  template <int Step, int Lanes>
  __device__ void find_anchors() const {
    for_pixels<Step, Lanes>(
        [&](int x, Nearest nearest) { anchors_[x / kFanOut] = nearest.column; });
    __syncthreads();
  }

  __device__ void write(const DistancePlanes& planes, int y) const {
    for_pixels<1, 1>([&](int x, Nearest nearest) { planes.write(x, y, nearest.square); });
  }

 private:
  /// Both ends are in it.
  struct Columns {
    int first;
    int last;
  };

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }

  template <int Step, int Lanes, class Use>
  __device__ void for_pixels(Use use) const {
    const int lane = thread() % kWarpSize;
    for (int x = thread() / Lanes * Step; x - lane / Lanes * Step < width_;
         x += kRowThreads / Lanes * Step) {
      const bool is_known = Step > 1 && Step < kLongestStep && x % (Step * kFanOut) == 0;
      const bool is_wanted = x < width_ && !is_known;
      const Columns own = is_wanted ? candidates<Step>(x) : Columns{1, 0};
      // Where the nearest background jumps far, the whole warp searches for each pixel in turn.
      const bool is_long = Lanes == 1 && own.last - own.first > kLongestSearch;
      Nearest nearest = search<Lanes>(x, is_long ? Columns{1, 0} : own);
      for (unsigned waiting = __ballot_sync(~0U, is_long); waiting != 0; waiting &= waiting - 1) {
        const int owner = __ffs(static_cast<int>(waiting)) - 1;
        const auto theirs = [&](int value) { return __shfl_sync(~0U, value, owner); };
        const Nearest found = search<kWarpSize>(theirs(x), {theirs(own.first), theirs(own.last)});
        if (lane == owner) nearest = found;
      }
      if (is_wanted && lane % Lanes == 0) use(x, nearest);
    }
  }

  template <int Step>
  [[nodiscard]] __device__ Columns candidates(int x) const {
    // No column further away than the background in the pixel's own can be nearer.
    Columns columns{max(x - heights_[x], 0), min(x + heights_[x], width_ - 1)};
    if constexpr (Step < kLongestStep) {
      const unsigned anchor = static_cast<unsigned>(x) / (Step * kFanOut) * Step;
      columns.first = max(columns.first, int{anchors_[anchor]});
      if ((anchor + Step) * kFanOut < static_cast<unsigned>(width_)) {
        columns.last = min(columns.last, int{anchors_[anchor + Step]});
      }
    }
    return columns;
  }

  template <int Lanes>
  [[nodiscard]] __device__ Nearest search(int x, Columns columns) const {
    Nearest nearest{std::numeric_limits<int>::max(), 0};
#pragma unroll 4
    for (int column = columns.first + thread() % Lanes; column <= columns.last; column += Lanes) {
      const int height = heights_[column];
      const int square = height * height + (x - column) * (x - column);
      if (square < nearest.square) nearest = {square, column};
    }
    if constexpr (Lanes > 1) {
      namespace groups = cooperative_groups;
      const auto team = groups::tiled_partition<Lanes>(groups::this_thread_block());
      const int least = groups::reduce(team, nearest.square, groups::less<int>());
      nearest = {least, groups::reduce(team, nearest.square == least ? nearest.column : 0,
                                       groups::greater<int>())};
    }
    return nearest;
  }

  std::uint16_t* heights_;  ///< The distance within each column.
  std::uint16_t* anchors_;  ///< The nearest column of every eighth pixel.
  int width_;
};

__global__ void __launch_bounds__(kRowThreads)
    solve_rows(const __grid_constant__ Plane bands, const __grid_constant__ DistancePlanes planes) {
  extern __shared__ std::uint16_t row[];  // NOLINT(modernize-avoid-c-arrays): its only form.
  const auto y = static_cast<int>(blockIdx.x);
  const RowSolver solver(row, bands.width);
  await_previous_kernel();
  solver.read(bands, y);
  solver.find_anchors<kLongestStep, kWarpSize>();
  solver.find_anchors<512, kWarpSize>();
  solver.find_anchors<64, 8>();
  solver.find_anchors<kFanOut, 1>();
  solver.write(planes, y);
}

class DistanceFinder final : public DistanceOperator {
 public:
  explicit DistanceFinder(Workspace& workspace) : workspace_(workspace) {}

  void measure(const Foreground& foreground, const DistancePlanes& planes) override {
    const Leased<Plane> packed = pack_luma(workspace_, foreground.levels);
    const Plane& levels = packed.view;
    const Size size{levels.width, ceil_div(levels.height, kBandRows)};
    const Leased<Plane> bits = workspace_.memory().lease(aligned_plane(size, kUint32Sample));
    const Leased<Plane> bands = workspace_.memory().lease(aligned_plane(size, kUint64Sample));
    const Executor executor(workspace_);
    with_level_type(levels, [&]<class Sample>(Sample) {
      using Gather = GatherBackground<Sample>;
      executor.for_each({ceil_div(size.width, Gather::kColumns), size.height},
                        Gather{levels, foreground.threshold, foreground.invert, bits.view});
    });
    executor.for_each(size, LookBeyondBand{bits.view, bands.view});
    workspace_.launch(
        solve_rows,
        {dim3(levels.height), kRowThreads, Start::Dependent, RowSolver::shared_bytes(size.width)},
        bands.view, planes);
  }

 private:
  Workspace& workspace_;
};

}  // namespace

template <>
std::unique_ptr<DistanceOperator> create_operator(Workspace& workspace) {
  return std::make_unique<DistanceFinder>(workspace);
}

}  // namespace cudafilters::cuda
