#include "core/denoise/shrinkage.hpp"

#include "core/flow/grid.hpp"

namespace cudafilters {
namespace {

/// `steady(frequency)` and `changing(frequency)` are for the sum of both frequencies in space.
/// `edge` is the window's height there.
template <class Steady, class Changing>
StackShrinkage plan_with(const Steady& steady, const Changing& changing, float edge,
                         float low_gain) {
  const DctBlock<float> powers = noise_powers(low_gain);
  StackShrinkage plan{.gains = inverse_gains()};
  for (int u = 0; u < kDctSide; ++u) {
    for (int v = 0; v < kDctSide; ++v) {
      plan.limits[0][u][v] = steady(u + v) * powers[u][v];
      plan.limits[1][u][v] = changing(u + v) * powers[u][v];
    }
    const float from_middle = static_cast<float>(2 * u - (kDctSide - 1)) / (kDctSide - 1);
    plan.window[u] = 1 - (1 - edge) * squared(from_middle);
  }
  return plan;
}

}  // namespace

DctBlock<float> inverse_gains() {
  static const DctBlock<float> kGains = [] {
    DctBlock<float> gains;
    for (int u = 0; u < kDctSide; ++u) {
      for (int v = 0; v < kDctSide; ++v) {
        gains[u][v] = squared(static_cast<float>(orthonormal_scale(u, v)));
      }
    }
    return gains;
  }();
  return kGains;
}

DctBlock<float> noise_powers(float low_gain) {
  DctBlock<float> powers = inverse_gains();
  for (int u = 0; u < kDctSide; ++u) {
    for (int v = 0; v < kDctSide; ++v) {
      // From the middle of the low band to that of the middle one.
      const float lowness = clamp((4.5F - static_cast<float>(u + v)) / 3, 0.0F, 1.0F);
      powers[u][v] = squared(mix(1.0F, low_gain, lowness)) / powers[u][v];
    }
  }
  return powers;
}

// Pictures have less to lose at high frequencies. Along their motion they change little, and mostly
// at low ones.
StackShrinkage plan_shrinkage(ShrinkRule rule, const NoiseCurve& noise) {
  const auto caution = [&](int frequency) {
    return noise.weakness * std::max(1 - static_cast<float>(frequency) / 4, 0.0F);
  };
  if (rule == ShrinkRule::Wiener) {
    const auto changing = [&](int frequency) {
      return (frequency == 0 ? 2.0F : 3.0F) - 0.7F * caution(frequency);
    };
    return plan_with([](int /*frequency*/) { return 0.45F; }, changing, 0.6F, noise.low_gain);
  }
  const bool is_pilot = rule == ShrinkRule::PilotThreshold;
  const auto steady = [&](int frequency) {
    return squared((is_pilot ? 2.1F : 2.3F) + 0.04F * static_cast<float>(frequency));
  };
  const auto changing = [&](int frequency) {
    const float usual = is_pilot ? 3.1F : 3.4F;
    return squared((frequency == 0 ? 2.8F : usual) - 0.5F * caution(frequency));
  };
  return plan_with(steady, changing, is_pilot ? 0.9F : 0.6F, noise.low_gain);
}

}  // namespace cudafilters
