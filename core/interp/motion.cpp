#include "core/interp/motion.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace cudafilters {
namespace {

Pyramid without_finest(const Pyramid& pyramid, std::size_t count) {
  return {{pyramid.levels.begin() + static_cast<std::ptrdiff_t>(count), pyramid.levels.end()},
          pyramid.shift + static_cast<int>(count),
          pyramid.depth};
}

}  // namespace

PairMotion lease_motion(BlockPool& memory, const Pair<Pyramid>& frames, std::size_t scales) {
  std::vector<Scale> all;
  const auto leases = std::make_shared<std::vector<Lease<const void>>>();
  for (std::size_t i = 0; i < std::min(scales, coarse_level(frames[0]) + 1); ++i) {
    const Leased<FlowField> flow = lease_flow_field(memory, without_finest(frames[0], i));
    const Leased<Layers> layers = lease_layers(memory, flow.view.size());
    all.push_back(
        {{frames[0].levels[i], frames[1].levels[i]}, frames[0].depth, flow.view, layers.view});
    leases->push_back(joined(flow, layers));
  }
  return {std::move(all), leases};
}

void estimate_motion(FlowOperator& estimator, InterpOperator& interpolator,
                     const Pair<Pyramid>& frames, const CoarseFlow& coarse,
                     const FlowSearch& search, const PastMotion& past,
                     const std::vector<Scale>& scales) {
  for (std::size_t i = 0; i < scales.size(); ++i) {
    estimator.refine({without_finest(frames[0], i), without_finest(frames[1], i)}, search,
                     {coarse.patches, coarse.level - i}, scales[i].flow);
    std::optional<AdjacentLayers> before;
    if (!past.scales.empty()) {
      before = {past.scales[i].layers, past.ratio};
    }
    interpolator.find_layers(scales[i], before);
  }
}

}  // namespace cudafilters
