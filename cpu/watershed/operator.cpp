// Basins merge as in Kruskal's algorithm, from the highest pass down.
#include "core/watershed/operator.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {
namespace {

/// Links the whole way straight to the root.
Spot root_of(Spot* parents, Spot spot) {
  Spot root = spot;
  while (parents[root] != root) root = parents[root];
  while (spot != root) spot = std::exchange(parents[spot], root);
  return root;
}

class Watershed final : public WatershedOperator {
 public:
  explicit Watershed(BlockPool& memory) : executor_(memory) {}

  void split(const Relief& relief, const Plane& links) override {
    const Leased<Plane> forest = executor_.memory().lease(Relief::layout(links.size()));
    Spot* const parents = forest.view.row<Spot>(0);
    executor_.for_each(links.size(),
                       [=](int x, int y) { parents[relief.spot(x, y)] = relief.uphill(x, y); });

    std::vector<Spot> peaks;
    std::vector<Pass> passes;
    for (int y = 0; y < links.height; ++y) {
      for (int x = 0; x < links.width; ++x) {
        const Spot spot = relief.spot(x, y);
        if (relief.height(spot) == 0) continue;
        const Spot peak = root_of(parents, spot);
        if (peak == spot) peaks.push_back(peak);
        relief.for_each_pass(x, y, [&](Spot neighbor, Pass pass) {
          if (root_of(parents, neighbor) != peak) passes.push_back(pass);
        });
      }
    }
    std::ranges::sort(passes, std::greater());
    for (const Pass pass : passes) {
      const auto [lower, higher] = std::ranges::minmax(
          {root_of(parents, Relief::near_side(pass)), root_of(parents, relief.far_side(pass))}, {},
          [&](Spot peak) { return relief.rank(peak); });
      if (relief.merges(lower, pass)) parents[lower] = higher;
    }
    for (const Spot peak : peaks) root_of(parents, peak);
    executor_.for_each(links.size(), WriteLinks{relief, parents, links});
  }

 private:
  Executor executor_;
};

}  // namespace

template <>
std::unique_ptr<WatershedOperator> create_operator(BlockPool& memory) {
  return std::make_unique<Watershed>(memory);
}

}  // namespace cudafilters::cpu
