#include "core/denoise/noise_meter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace cudafilters {
namespace {

constexpr int kShades = NoiseCurve::kShades;
using Shares = std::array<float, kShades>;

/// The value below which `share` of the weight lies, or 0.
float quantile(std::vector<std::pair<float, float>> weighted, float share) {
  std::ranges::sort(weighted);
  float total = 0;
  for (const auto& [value, weight] : weighted) total += weight;
  float below = 0;
  for (const auto& [value, weight] : weighted) {
    below += weight;
    if (weight > 0 && below >= share * total) return value;
  }
  return 0;
}

float median_over(const NoiseCurve& curve, const Shares& blocks) {
  std::vector<std::pair<float, float>> weighted;
  weighted.reserve(kShades);
  for (int i = 0; i < kShades; ++i) weighted.emplace_back(curve.sigmas[i], blocks[i]);
  return quantile(std::move(weighted), 0.5F);
}

/// A quantile of each number over the `readings` that have it.
NoiseReading steady(const std::vector<NoiseReading>& readings) {
  // Frames that are repeated, or that a codec has predicted, show too little.
  constexpr float kNoisiest = 0.7F;
  const auto over_time = [&](const auto& weighted_value) {
    std::vector<std::pair<float, float>> weighted(readings.size());
    std::ranges::transform(readings, weighted.begin(), weighted_value);
    return quantile(std::move(weighted), kNoisiest);
  };
  NoiseReading result{
      over_time([](const NoiseReading& one) { return std::pair(one.middle, 1.0F); }),
      over_time([](const NoiseReading& one) { return std::pair(one.high, 1.0F); })};
  for (int i = 0; i < kShades; ++i) {
    result.high_by_shade.sigmas[i] = over_time([&](const NoiseReading& one) {
      return std::pair(one.high_by_shade.sigmas[i], one.blocks[i]);
    });
    for (const NoiseReading& one : readings) {
      result.blocks[i] += one.blocks[i] / static_cast<float>(readings.size());
    }
  }
  return result;
}

bool knows(const NoiseReading& reading, int shade) {
  constexpr float kFewestBlocks = 16;
  return reading.blocks[shade] >= kFewestBlocks;
}

/// A shade with few flat blocks lies between the nearest that have enough. Without any, all have
/// the whole picture's level.
NoiseCurve curve_of(const NoiseReading& reading) {
  // A shade a little below that level is so by chance, or where a codec has smoothed it.
  constexpr float kMostLift = 1.2F;
  constexpr float kMostRatio = 6;
  const auto& known = reading.high_by_shade.sigmas;
  NoiseCurve curve = NoiseCurve::flat(reading.high);
  for (int i = 0; i < kShades; ++i) {
    int darker = i;
    int lighter = i;
    while (darker >= 0 && !knows(reading, darker)) --darker;
    while (lighter < kShades && !knows(reading, lighter)) ++lighter;
    if (darker < 0 && lighter == kShades) break;
    if (darker < 0) darker = lighter;
    if (lighter == kShades) lighter = darker;
    const float share =
        static_cast<float>(i - darker) / static_cast<float>(std::max(lighter - darker, 1));
    const float own = mix(known[darker], known[lighter], share);
    curve.sigmas[i] = std::clamp(reading.high, own, kMostLift * own);
    curve.sigmas[i] = std::min(curve.sigmas[i], kMostRatio * reading.high);
  }
  return curve;
}

/// The changes are free of the texture that stands, and the picture of the errors in the motion.
NoiseCurve fresh_noise(const NoiseReading& picture, NoiseReading change) {
  // More power than this in flat places is no texture, but noise that a codec has kept.
  constexpr float kMostTexture = 2;
  for (int i = 0; i < kShades; ++i) {
    if (!knows(picture, i) || !knows(change, i)) continue;
    const float whole = picture.high_by_shade.sigmas[i];
    float& sigma = change.high_by_shade.sigmas[i];
    sigma = std::clamp(sigma, std::sqrt(std::max(squared(whole) - kMostTexture, 0.0F)), whole);
  }
  change.high = std::min(change.high, picture.high);
  return curve_of(change);
}

/// A codec takes the high frequencies out of noise, and keeps weak noise from frame to frame. This
/// is the white noise that is as strong at the lower frequencies, where its work is done.
float coded_noise(const NoiseReading& picture, const NoiseReading& change) {
  constexpr float kMostOverHigh = 2.6F;
  constexpr float kMostStanding = 3;
  if (picture.high == 0) return 0;
  return std::min({picture.middle * std::sqrt(std::max(picture.middle / picture.high, 1.0F)),
                   kMostOverHigh * picture.high, std::hypot(change.middle, kMostStanding)});
}

/// From 0 to 1: how surely each frame has noise of its own.
float freshness(const NoiseReading& picture, const NoiseReading& change) {
  constexpr float kStale = 0.82F;
  constexpr float kFresh = 0.92F;
  if (picture.high == 0) return 0;
  const float ratio = change.high / picture.high;
  constexpr float kWhite = 1.15F;
  constexpr float kTinted = 1.3F;
  const float tint = change.high > 0 ? change.middle / change.high : kTinted;
  // Weaker noise than this hardly ever comes through a codec as it was.
  constexpr float kWeak = 1.8F;
  constexpr float kStrong = 2.6F;
  return std::clamp(
      std::min({(ratio - kStale) / (kFresh - kStale), (kTinted - tint) / (kTinted - kWhite),
                (change.high - kWeak) / (kStrong - kWeak)}),
      0.0F, 1.0F);
}

}  // namespace

void NoiseMeter::add(const FrameNoise& noise) {
  // Longer than a codec's pattern of frames, or a cadence of repeats.
  constexpr std::size_t kFrames = 15;
  if (latest_.size() == kFrames) latest_.pop_front();
  latest_.push_back(noise);
  for (int plane = 0; plane < kColors; ++plane) {
    std::vector<NoiseReading> pictures;
    std::vector<NoiseReading> changes;
    for (const FrameNoise& frame : latest_) {
      const PlaneNoise& own = frame.planes[plane];
      if (own.has_blocks) pictures.push_back(own.picture);
      if (own.has_blocks && frame.has_changes) changes.push_back(own.change);
    }
    const NoiseReading picture = steady(pictures);
    const NoiseReading change = steady(changes);
    NoiseCurve& curve = level_.curves[plane];
    curve = curve_of(picture);
    if (!changes.empty()) {
      const NoiseCurve changing = fresh_noise(picture, change);
      const float coded = coded_noise(picture, change);
      const float fresh = freshness(picture, change);
      for (int i = 0; i < kShades; ++i) {
        curve.sigmas[i] = mix(coded, changing.sigmas[i], fresh);
      }
    }
    // Without a flat shade the curve is level, and any weights give its height.
    Shares weights = changes.empty() ? picture.blocks : change.blocks;
    for (float& weight : weights) weight += 1;
    level_.typical[plane] = median_over(curve, weights);
  }
}

}  // namespace cudafilters
