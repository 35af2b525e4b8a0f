// Basins merge as in Borůvka's algorithm: in each round all find their highest pass, and the
// shallow ones merge. A deep one never becomes shallow, so each round at least halves the shallow
// ones. The rounds visit only the peaks and the shores, and share one kernel, since only it knows
// their number.
#include "core/watershed/operator.hpp"

#include <cooperative_groups.h>

#include <utility>

#include "core/util/atomic.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {
namespace {

constexpr int kMergeThreads = 1024;

struct Counts {
  std::uint32_t peaks;
  std::uint32_t shores;
  std::uint32_t last_round;  ///< In which basins merged.
};

/// A pixel with a later neighbour in another basin.
struct alignas(4) Shore {
  static constexpr std::uint16_t kGone = 0xFFFF;

  std::uint16_t x;
  std::uint16_t y;
};

struct Basins {
  /// Two pixels side by side are never both peaks.
  [[nodiscard]] __device__ unsigned long long& highest_pass(Spot peak) const {
    return highest_passes[peak / 2];
  }

  /// Halves the way there. A parent only ever changes to one further up.
  [[nodiscard]] __device__ Spot root_of(Spot spot) const {
    for (Spot parent = latest(parents[spot]); parent != spot;) {
      const Spot next = latest(parents[parent]);
      if (next == parent) return parent;
      parents[spot] = next;
      spot = std::exchange(parent, next);
    }
    return spot;
  }

  /// The same, while no basins merge and no other thread writes the parent of `spot`. Threads on
  /// one path double each other's steps.
  __device__ void link_to_root(Spot spot) const {
    Spot parent = latest(parents[spot]);
    if (parent == spot) return;
    for (Spot next = 0; (next = latest(parents[parent])) != parent; parent = next) {
      static_cast<volatile Spot&>(parents[spot]) = next;
    }
  }

  __device__ void merge(Spot first, Spot second) const {
    while (true) {
      first = root_of(first);
      second = root_of(second);
      if (first == second) return;
      const bool is_lower = relief.rank(first) < relief.rank(second);
      const Spot lower = is_lower ? first : second;
      if (atomicCAS(&parents[lower], lower, is_lower ? second : first) == lower) return;
    }
  }

  Relief relief;
  Spot* parents;
  unsigned long long* highest_passes;
  Spot* peaks;
  Shore* shores;
  Counts* counts;
};

struct PointUphill : Basins {
  __device__ void operator()(int x, int y) const {
    if (x == 0 && y == 0) *counts = {};
    parents[relief.spot(x, y)] = relief.uphill(x, y);
  }
};

struct Climb : Basins {
  __device__ void operator()(int x, int y) const { link_to_root(relief.spot(x, y)); }
};

struct ListPeaksAndShores : Basins {
  __device__ void operator()(int x, int y) const {
    const Spot spot = relief.spot(x, y);
    if (relief.height(spot) == 0) return;
    const Spot peak = parents[spot];
    bool is_shore = false;
    relief.for_each_pass(x, y, [&](Spot neighbor, Pass) { is_shore |= parents[neighbor] != peak; });
    if (is_shore) {
      shores[atomicAdd(&counts->shores, 1)] = {static_cast<std::uint16_t>(x),
                                               static_cast<std::uint16_t>(y)};
    }
    if (peak != spot) return;
    peaks[atomicAdd(&counts->peaks, 1)] = peak;
    highest_pass(peak) = 0;
  }
};

__device__ void offer_passes(const Basins& basins, Shore& shore) {
  const auto [x, y] = shore;
  if (x == Shore::kGone) return;
  const auto offer = [&](Spot peak, Pass pass) {
    if (pass > basins.highest_pass(peak)) atomicMax(&basins.highest_pass(peak), pass);
  };
  const Spot peak = basins.root_of(basins.relief.spot(x, y));
  Pass highest = 0;
  basins.relief.for_each_pass(x, y, [&](Spot neighbor, Pass pass) {
    const Spot other = basins.root_of(neighbor);
    if (other == peak) return;
    offer(other, pass);
    highest = max(highest, pass);
  });
  offer(peak, highest);
  if (highest == 0) shore.x = Shore::kGone;
}

__global__ void __launch_bounds__(kMergeThreads)
    merge_basins(const __grid_constant__ Basins basins) {
  const auto grid = cooperative_groups::this_grid();
  const auto share_out = [&](std::uint32_t count, auto visit) {
    const unsigned first = blockIdx.x * kMergeThreads + threadIdx.x;
    for (std::uint32_t i = first; i < count; i += gridDim.x * kMergeThreads) visit(i);
  };
  const Counts counts = *basins.counts;
  for (std::uint32_t round = 1; latest(basins.counts->last_round) + 1 == round; ++round) {
    share_out(counts.shores, [&](std::uint32_t i) { offer_passes(basins, basins.shores[i]); });
    grid.sync();
    share_out(counts.peaks, [&](std::uint32_t i) {
      const Spot peak = basins.peaks[i];
      const Pass pass = std::exchange(basins.highest_pass(peak), 0);
      if (pass == 0 || !basins.relief.merges(peak, pass)) return;
      basins.merge(Relief::near_side(pass), basins.relief.far_side(pass));
      basins.counts->last_round = round;
    });
    grid.sync();
  }
  share_out(counts.peaks, [&](std::uint32_t i) { basins.link_to_root(basins.peaks[i]); });
}

class Watershed final : public WatershedOperator {
 public:
  explicit Watershed(Workspace& workspace) : workspace_(workspace) {}

  void split(const Relief& relief, const Plane& links) override {
    BlockPool& memory = workspace_.memory();
    const std::size_t spots = std::size_t{relief.stride()} * links.height;
    const auto parents = memory.lease<Spot>(spots);
    const auto highest_passes = memory.lease<unsigned long long>(spots / 2);
    const auto peaks = memory.lease<Spot>(spots / 2);
    const auto shores = memory.lease<Shore>(spots);
    const auto counts = memory.lease<Counts>(1);
    const Basins basins{relief,      parents.get(), highest_passes.get(),
                        peaks.get(), shores.get(),  counts.get()};
    const Executor executor(workspace_);
    executor.for_each(links.size(), PointUphill{basins});
    executor.for_each(links.size(), Climb{basins});
    executor.for_each(links.size(), ListPeaksAndShores{basins});
    workspace_.launch(merge_basins,
                      {dim3(workspace_.multiprocessors()), kMergeThreads, Start::Cooperative},
                      basins);
    executor.for_each(links.size(), WriteLinks{relief, parents.get(), links});
  }

 private:
  Workspace& workspace_;
};

}  // namespace

template <>
std::unique_ptr<WatershedOperator> create_operator(Workspace& workspace) {
  return std::make_unique<Watershed>(workspace);
}

}  // namespace cudafilters::cuda
