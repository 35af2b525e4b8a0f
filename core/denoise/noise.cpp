#include "core/denoise/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace cudafilters {
namespace {

using Samples = std::vector<const BlockSample*>;

/// The quarter of `samples` whose pictures are flattest in the bands other than `measured`.
Samples flattest(const Samples& samples, Band measured) {
  constexpr std::size_t kFewest = 8;
  Bands weights = kBandSizes;
  weights[measured] = 0;
  std::vector<std::pair<float, const BlockSample*>> ranked;
  ranked.reserve(samples.size());
  for (const BlockSample* sample : samples) {
    ranked.emplace_back(
        std::inner_product(weights.begin(), weights.end(), sample->picture.begin(), 0.0F), sample);
  }
  Samples flat(std::min(std::max(samples.size() / 4, kFewest), samples.size()));
  const auto end = ranked.begin() + std::ssize(flat);
  std::ranges::nth_element(ranked, end);
  std::transform(ranked.begin(), end, flat.begin(), [](const auto& one) { return one.second; });
  return flat;
}

struct Quantile {
  float share;
  float of_normal;  ///< In standard deviations.
};

constexpr Quantile kMedian{0.5F, 0};
constexpr Quantile kUpper{0.85F, 1.0364F};

/// The deviation of white noise whose blocks have that quantile in common with `powers`.
float deviation_at(Quantile quantile, std::vector<float> powers, Band band) {
  const auto place =
      powers.begin() + static_cast<int>(quantile.share * static_cast<float>(powers.size()));
  std::ranges::nth_element(powers, place);
  // Wilson and Hilferty's ratio of a chi-square's quantile to its mean.
  const float variance = 2 / (9 * kBandSizes[band]);
  const float root = 1 - variance + quantile.of_normal * std::sqrt(variance);
  return std::sqrt(*place / (root * root * root));
}

float median_deviation(const Samples& samples, Bands BlockSample::* kind, Band band) {
  if (samples.empty()) return 0;
  std::vector<float> powers(samples.size());
  std::ranges::transform(samples, powers.begin(),
                         [&](const BlockSample* sample) { return (sample->*kind)[band]; });
  return deviation_at(kMedian, std::move(powers), band);
}

/// Adds the high changes of a shade's `flat` blocks, as shares of what is usual in that shade.
void add_relative_changes(const Samples& shade, const Samples& flat, std::vector<float>& powers) {
  const float usual = std::max(median_deviation(flat, &BlockSample::change, kHighBand),
                               median_deviation(shade, &BlockSample::change, kHighBand));
  if (usual == 0) return;
  for (const BlockSample* sample : flat) {
    powers.push_back(sample->change[kHighBand] / squared(usual));
  }
}

/// Black bars from an analogue source have a little noise. So has a picture that is dark all over.
bool is_in_bar(const BlockSample& sample) {
  constexpr int kLightestBlack = 20;
  constexpr float kMostPower = 9;
  return sample.brightness <= kLightestBlack && sample.picture[kMiddleBand] < kMostPower;
}

PlaneNoise noise_of_plane(std::span<const BlockSample> samples) {
  using enum BlockSample::Kind;
  Samples all;
  std::array<Samples, NoiseCurve::kShades> shades;
  const bool is_lit = 8 * std::ranges::count_if(samples, is_in_bar) < 7 * std::ssize(samples);
  for (const BlockSample& sample : samples) {
    if (sample.kind == Blank || sample.kind == Drawn || (is_lit && is_in_bar(sample))) continue;
    all.push_back(&sample);
    shades[sample.brightness / NoiseCurve::kShadeLevels].push_back(&sample);
  }
  const auto count = [&](BlockSample::Kind kind) {
    return std::ranges::count(samples, kind, &BlockSample::kind);
  };
  // The edges of bars and a few subtitles are far fewer. On a page, the other blocks are letters
  // too. A pattern matters once it leaves too few other blocks to be the flattest.
  if (2 * count(Drawn) > std::ssize(all) || count(Regular) > 4 * count(Natural)) {
    return {.has_blocks = true};
  }
  PlaneNoise noise{.has_blocks = !all.empty()};
  const std::array readings{std::pair(&noise.picture, &BlockSample::picture),
                            std::pair(&noise.change, &BlockSample::change)};
  const Samples for_low = flattest(all, kLowBand);
  const Samples for_middle = flattest(all, kMiddleBand);
  const Samples for_high = flattest(all, kHighBand);
  for (const auto& [reading, kind] : readings) {
    reading->low = median_deviation(for_low, kind, kLowBand);
    reading->middle = median_deviation(for_middle, kind, kMiddleBand);
    reading->high = median_deviation(for_high, kind, kHighBand);
  }
  std::vector<float> relative_changes;
  for (int i = 0; i < NoiseCurve::kShades; ++i) {
    const Samples flat = flattest(shades[i], kHighBand);
    add_relative_changes(shades[i], flat, relative_changes);
    for (const auto& [reading, kind] : readings) {
      // Texture fades towards high frequencies, and noise does not.
      constexpr float kMostTint = 1.1F;
      const float high = median_deviation(flat, kind, kHighBand);
      const bool is_white = median_deviation(flat, kind, kMiddleBand) <= kMostTint * high;
      reading->high_by_shade.sigmas[i] = high;
      reading->blocks[i] = is_white ? static_cast<float>(shades[i].size()) : 0;
    }
  }
  constexpr std::size_t kFewest = 100;
  if (relative_changes.size() >= kFewest) {
    noise.patchiness = deviation_at(kUpper, std::move(relative_changes), kHighBand);
  }
  return noise;
}

}  // namespace

Size sample_grid(Size plane) {
  constexpr Size kMost{56, 32};
  return {std::min(plane.width / kDctSide, kMost.width),
          std::min(plane.height / kDctSide, kMost.height)};
}

FrameNoise noise_of(std::span<const BlockSample> samples, const ColorLayout& layout,
                    bool has_changes) {
  FrameNoise noise{.planes = {}, .has_changes = has_changes, .unit = layout.filled_share()};
  for (int i = 0; i < layout.count; ++i) {
    const std::size_t count = sample_grid(layout.sizes[i]).area();
    noise.planes[i] = noise_of_plane(samples.first(count));
    samples = samples.subspan(count);
  }
  return noise;
}

}  // namespace cudafilters
