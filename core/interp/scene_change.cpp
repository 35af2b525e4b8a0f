#include "core/interp/scene_change.hpp"

#include <algorithm>
#include <cmath>

namespace cudafilters {
namespace {

PatchChange mean_of(std::span<const PatchChange> changes) {
  const float share = 1 / static_cast<float>(changes.size());
  PatchChange mean{};
  for (const PatchChange& change : changes) {
    mean.brightness += change.brightness * share;
    mean.contrast += change.contrast * share;
    mean.unexplained += change.unexplained * share;
  }
  return mean;
}

}  // namespace

double scene_change(std::span<const PatchChange> changes) {
  // In levels: the most contrast that a fade loses in one frame, and that of mere noise.
  constexpr float kFadeStep = 5;
  constexpr float kFlat = 1;
  const PatchChange earlier = mean_of(changes.first(changes.size() / 2));
  const PatchChange later = mean_of(changes.last(changes.size() / 2));
  const float faded = std::min(std::abs(earlier.contrast - later.contrast), kFadeStep);
  const float unexplained = (earlier.unexplained + later.unexplained) / 2;
  // A change of gain and a change of content are independent, so their squares add.
  const float detail = std::sqrt(std::max(unexplained * unexplained - faded * faded, 0.0F)) /
                       ((earlier.contrast + later.contrast) / 2 + kFlat);
  return limit(std::max(detail, std::abs(earlier.brightness - later.brightness) / 255), 0.0F, 1.0F);
}

}  // namespace cudafilters
