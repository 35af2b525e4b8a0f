#include "core/interp/layers.hpp"

#include "core/flow/patch_match.hpp"

namespace cudafilters {

Leased<Layers> lease_layers(BlockPool& memory, Size cells) {
  const auto surfaces = lease_grids<Surface, 2>(memory, cells);
  const auto stillness = lease_grid<Stillness>(memory, cells);
  const auto covers = lease_grid<Cover>(memory, patch_grid(cells));
  const auto accelerations = lease_grid<Vec2>(memory, patch_grid(cells));
  const auto unexplained = lease_grid<float>(memory, patch_grid(cells));
  return {{surfaces.view, stillness.view, covers.view, accelerations.view, unexplained.view},
          joined(surfaces, stillness, covers, accelerations, unexplained)};
}

}  // namespace cudafilters
