#include "core/flow/field.hpp"

#include <algorithm>

#include "core/flow/patch_match.hpp"

namespace cudafilters {

std::size_t coarse_level(const Pyramid& pyramid) {
  constexpr std::size_t kCoarseLevels = 3;
  return pyramid.levels.size() - std::min(pyramid.levels.size(), kCoarseLevels);
}

Leased<CoarseFlow> lease_coarse_flow(BlockPool& memory, const Pyramid& pyramid) {
  const std::size_t level = coarse_level(pyramid);
  const auto [patches, cells] =
      lease_grids<Vec2, 2>(memory, patch_grid(pyramid.levels[level].size()));
  return {{patches, level}, cells};
}

Leased<FlowField> lease_flow_field(BlockPool& memory, const Pyramid& pyramid) {
  const Size cells = pyramid.levels.front().size();
  const auto motions = lease_grids<Vec2, 2>(memory, cells);
  const auto behind = lease_grids<Vec2, 2>(memory, patch_grid(cells));
  return {{motions.view, behind.view, pyramid.shift}, joined(motions, behind)};
}

}  // namespace cudafilters
