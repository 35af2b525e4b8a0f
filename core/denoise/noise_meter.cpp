#include "core/denoise/noise_meter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace cudafilters {
namespace {

constexpr int kShades = NoiseCurve::kShades;

/// Noise that stays from frame to frame cannot be told from texture, and counts up to this level.
constexpr float kMostStanding = 2.7F;

/// See `unevenness`.
constexpr float kUnevennessOfWhite = 0.23F;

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
  // Frames that a codec has predicted show too little.
  constexpr float kNoisiest = 0.7F;
  const auto over_time = [&](const auto& weighted_value) {
    std::vector<std::pair<float, float>> weighted(readings.size());
    std::ranges::transform(readings, weighted.begin(), weighted_value);
    return quantile(std::move(weighted), kNoisiest);
  };
  NoiseReading result{
      over_time([](const NoiseReading& one) { return std::pair(one.low, 1.0F); }),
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
    const float least = std::sqrt(std::max(squared(whole) - kMostTexture, 0.0F));
    sigma = std::clamp(sigma, std::min(least, std::hypot(sigma, kMostStanding)), whole);
  }
  change.high = std::min(change.high, picture.high);
  return curve_of(change);
}

/// A codec or a scaler takes the high frequencies out of noise. Its level is then that of the
/// middle ones, and some of it may stay from frame to frame.
NoiseCurve tinted_noise(const NoiseReading& picture, const NoiseReading& change) {
  // Texture fades more steeply than such noise.
  constexpr float kMostOverHigh = 2.6F;
  constexpr float kMostLowGain = 3;
  // It goes on rising within each band.
  constexpr float kRise = 1.15F;
  const float standing = std::min(kMostStanding, kMostOverHigh * picture.high);
  const auto level = [&](float whole, float changing) {
    return std::min(kRise * whole, std::hypot(kRise * changing, standing));
  };
  const float middle = level(picture.middle, change.middle);
  NoiseCurve curve = NoiseCurve::flat(middle);
  if (middle == 0) return curve;
  curve.low_gain = std::clamp(level(picture.low, change.low) / middle, 1.0F, kMostLowGain);
  return curve;
}

/// Without changes only what is white counts, and weak noise cannot be told from each shade's
/// texture.
NoiseCurve noise_of_one_picture(NoiseReading picture) {
  picture.high = std::min(picture.high, picture.middle);
  return picture.high > kMostStanding ? curve_of(picture) : NoiseCurve::flat(picture.high);
}

/// From 0 to 1: how surely each frame has noise of its own.
float freshness(const NoiseReading& change) {
  constexpr float kWhite = 1.15F;
  constexpr float kTinted = 1.3F;
  const float tint = change.high > 0 ? change.middle / change.high : kTinted;
  // Weaker noise than this hardly ever comes through a codec as it was.
  constexpr float kWeak = 1.8F;
  constexpr float kStrong = 2.6F;
  return std::clamp(
      std::min((kTinted - tint) / (kTinted - kWhite), (change.high - kWeak) / (kStrong - kWeak)),
      0.0F, 1.0F);
}

NoiseCurve noise_of_changes(const NoiseReading& picture, const NoiseReading& change) {
  NoiseCurve curve = tinted_noise(picture, change);
  const NoiseCurve white = fresh_noise(picture, change);
  const float fresh = freshness(change);
  for (int i = 0; i < kShades; ++i) curve.sigmas[i] = mix(curve.sigmas[i], white.sigmas[i], fresh);
  return curve;
}

/// By what share weak noise is stronger in places than where it was measured. None is assumed where
/// even the flattest places have texture, since errors in the motion look like noise there.
float unevenness(const NoiseReading& picture, const NoiseReading& change) {
  constexpr float kFlat = 1.5F;
  constexpr float kTextured = 2;
  constexpr float kOfTinted = 0.38F;
  if (change.middle == 0) return 0;
  const float flatness = (kTextured - picture.middle / change.middle) / (kTextured - kFlat);
  return mix(kOfTinted * std::clamp(flatness, 0.0F, 1.0F), kUnevennessOfWhite, freshness(change));
}

/// Too low a level costs far more than one that is as much too high.
float with_margin(float sigma, float uneven) {
  constexpr float kShareOfStrong = 0.11F;
  constexpr float kLevelsMore = 0.85F;
  return sigma + std::min(kShareOfStrong * sigma + kLevelsMore, uneven * sigma);
}

/// A codec keeps the strongest coefficients of noise and drops the others, more in some blocks than
/// in the next. What is left has less power, but needs the thresholds of the noise that it was.
float gain_for_coded_noise(float patchiness, const NoiseReading& change) {
  constexpr float kByChance = 1.02F;
  constexpr float kSlope = 3.5F;
  constexpr float kMostGain = 0.6F;
  return 1 + freshness(change) * std::clamp(kSlope * (patchiness - kByChance), 0.0F, kMostGain);
}

float weakness_of(float sigma) {
  constexpr float kWeak = 6;
  constexpr float kStrong = 18;
  return std::clamp((kStrong - sigma) / (kStrong - kWeak), 0.0F, 1.0F);
}

/// Of one plane.
struct History {
  std::vector<NoiseReading> pictures;
  std::vector<NoiseReading> changes;
  std::vector<std::pair<float, float>> patchiness;
};

History history_of(const std::deque<FrameNoise>& frames, int plane) {
  History history;
  std::vector<NoiseReading> repeats;
  for (const FrameNoise& frame : frames) {
    constexpr float kRepeated = 0.1F;
    const PlaneNoise& own = frame.planes[plane];
    if (!own.has_blocks) continue;
    history.pictures.push_back(own.picture);
    if (!frame.has_changes) continue;
    if (own.change.middle < kRepeated * own.picture.middle) {
      repeats.push_back(own.change);
    } else {
      history.changes.push_back(own.change);
      history.patchiness.emplace_back(own.patchiness, 1.0F);
    }
  }
  // Repeated frames count only if there are no others.
  if (history.changes.empty()) history.changes = std::move(repeats);
  return history;
}

}  // namespace

NoiseCurve curve_of_white(float sigma) {
  NoiseCurve curve = NoiseCurve::flat(with_margin(sigma, kUnevennessOfWhite));
  curve.weakness = weakness_of(sigma);
  return curve;
}

void NoiseMeter::add(const FrameNoise& noise) {
  // Longer than a codec's pattern of frames, or a cadence of repeats.
  constexpr std::size_t kFrames = 15;
  if (latest_.size() == kFrames) latest_.pop_front();
  latest_.push_back(noise);
  for (int plane = 0; plane < kColors; ++plane) {
    const auto [pictures, changes, patchiness] = history_of(latest_, plane);
    const NoiseReading picture = steady(pictures);
    const NoiseReading change = steady(changes);
    NoiseCurve& curve = level_.curves[plane];
    curve = changes.empty() ? noise_of_one_picture(picture) : noise_of_changes(picture, change);
    // Without a flat shade the curve is level, and any weights give its height.
    Shares weights = changes.empty() ? picture.blocks : change.blocks;
    for (float& weight : weights) weight += 1;
    const float typical = median_over(curve, weights);
    level_.typical[plane] = typical * noise.unit;
    // What a codec has left of noise is itself faint, coarse change.
    curve.weakness = weakness_of(typical) * freshness(change);
    const float uneven = unevenness(picture, change);
    const float gain = gain_for_coded_noise(quantile(patchiness, 0.5F), change);
    for (float& sigma : curve.sigmas) sigma = gain * with_margin(sigma, uneven) * noise.unit;
  }
}

}  // namespace cudafilters
