#include "core/flow/scene_change.hpp"

#include <algorithm>
#include <cmath>

namespace cudafilters {
namespace {

/// `weight` is from 0 to 1 for each patch.
template <class Weight>
PatchChange mean_of(std::span<const PatchChange> changes, const Weight& weight, float area) {
  PatchChange mean{};
  for (const PatchChange& change : changes) {
    const float share = weight(change) / area;
    mean.brightness += change.brightness * share;
    mean.contrast += change.contrast * share;
    mean.shared_contrast += change.shared_contrast * share;
    mean.unexplained += change.unexplained * share;
  }
  return mean;
}

/// From 0 to 1: how far the frames have their light and dark parts in other places. Things on two
/// layers, such as railings and what is behind them, defeat any one motion but not this.
template <class Weight>
float rearrangement(std::span<const PatchChange> changes, const Weight& weight, float area,
                    float noise) {
  constexpr float kSurelyOther = 0.5F;
  const std::size_t half = changes.size() / 2;
  const Pair<std::span<const PatchChange>> frames{changes.first(half), changes.last(half)};
  const Pair<float> means{mean_of(frames[0], weight, area / 2).brightness,
                          mean_of(frames[1], weight, area / 2).brightness};
  float apart = area;
  // Well above what noise does to the brightness of a patch.
  float spread = area * (1 + 4 * noise + squared(noise / 3));
  for (std::size_t i = 0; i < half; ++i) {
    const float earlier = frames[0][i].brightness - means[0];
    const float later = frames[1][i].brightness - means[1];
    apart += weight(frames[0][i]) * squared(earlier - later);
    spread += weight(frames[0][i]) * (squared(earlier) + squared(later));
  }
  return std::min(apart / (kSurelyOther * spread), 1.0F);
}

/// The change of the patches that have weight.
template <class Weight>
float change_of(std::span<const PatchChange> changes, const Weight& weight, float noise) {
  // Less contrast than this is noise.
  const float flat = 1 + noise / 4;
  // These put the default threshold between a fade of four frames and a cut to black.
  constexpr float kFaint = 9;
  constexpr float kLossWeight = 1.45F;
  // Less of the frame than this is no scene, but a thing in it. Vertical video has a little more.
  constexpr float kLeastArea = 0.2F;

  float area = 0;
  for (const PatchChange& change : changes) area += weight(change);
  if (area == 0) return 0;
  const PatchChange both = mean_of(changes, weight, area);
  const float shape = both.unexplained / (both.shared_contrast + flat) *
                      rearrangement(changes, weight, area, noise);
  const float loss =
      kLossWeight * (both.contrast - both.shared_contrast) / (both.contrast + kFaint + 2 * noise);
  const std::size_t half = changes.size() / 2;
  const float light = std::abs(mean_of(changes.first(half), weight, area / 2).brightness -
                               mean_of(changes.last(half), weight, area / 2).brightness) /
                      255;
  return std::min(std::max({shape, loss, light}), 1.0F) *
         std::min(area / (kLeastArea * static_cast<float>(changes.size())), 1.0F);
}

}  // namespace

double scene_change(std::span<const PatchChange> changes, float noise) {
  // The edge of a bar has more contrast than most pictures, so no patch that touches one may count.
  const auto not_still = [](const PatchChange& change) {
    constexpr float kTouchesStill = 0.85F;
    constexpr float kRamp = 0.1F;
    return std::clamp((change.restless - kTouchesStill) / kRamp, 0.0F, 1.0F);
  };
  return std::max(change_of(
                      changes, [](const PatchChange& /*change*/) { return 1.0F; }, noise),
                  change_of(changes, not_still, noise));
}

}  // namespace cudafilters
