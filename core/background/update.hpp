// Tells each pixel's foreground from its background, and learns the latter.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/background/exposure.hpp"
#include "core/background/operator.hpp"
#include "core/mask/run.hpp"

namespace cudafilters {

/// It selects and does not branch, so that a loop over it becomes vector code.
class PixelJudge {
 public:
  CF_PORTABLE PixelJudge(const BackgroundTask& task, const Exposure& exposure)
      : exposure_(exposure),
        pace_(task.pace),
        luma_floor_(most(squared(kLumaFloor), kLumaLimit * exposure.luma_noise)),
        chroma_floor_(most(squared(kChromaFloor), kChromaLimit * exposure.chroma_noise)),
        tolerated_(squared(task.tolerance)),
        common_change_(std::abs(exposure.apply({128, 0, 0}, {0, 0})[0] - 128)) {}

  /// Its age then says whether it differs. `is_thin` says that a neighbour showed the background.
  [[nodiscard]] CF_PORTABLE PixelModel advance(PixelModel known, const Triple& seen, Place place,
                                               bool is_thin) const {
    Triple expected = exposure_.apply(known.mean, place);
    expected[0] = clamp(expected[0], known.mean[0] < kClipped ? -16 : lesser(seen[0], 255), 255.0F);
    // No fit gets a large change quite right, and a codec takes some frames to follow it.
    const float doubt = squared(
        kDoubt * most(std::abs(expected[0] - known.mean[0]), known.age > 0 ? 0 : common_change_));
    known.luma_variance += doubt;
    known.chroma_variance += doubt / 4;

    // What differs already needs less to go on doing so.
    const float share = known.age > 0 ? kHysteresis : 1;
    const float luma_limit =
        most(share * most(luma_floor_, kLumaLimit * known.luma_variance), tolerated_);
    const float chroma_limit =
        most(share * most(chroma_floor_, kChromaLimit * known.chroma_variance), tolerated_);
    const float luma_error = squared(seen[0] - expected[0]);
    const float chroma_error = squared(seen[1] - expected[1]) + squared(seen[2] - expected[2]);
    const float excess = most(luma_error - luma_limit, chroma_error - chroma_limit);

    const int age = known.age > 0 ? known.age + pace_.ticks : 1;
    const int lasting_age = age < pace_.absorbing_age ? age : 0;
    // Specks of noise, and edges that the camera's shake or the codec has moved, are learnt too.
    const bool is_speck =
        is_thin & (luma_error < kFaint * luma_floor_) & (chroma_error < kFaint * chroma_floor_);
    const float rate_under = is_speck ? pace_.rate : 0;
    const float rate = excess > 0 ? (lasting_age > 0 ? rate_under : 1) : pace_.rate;
    // Otherwise only the first frame of a difference counts as noise. Flicker has many, and a
    // passer-by one.
    const float noise_rate = lesser(known.age > 0 ? rate_under : pace_.rate, kHighestNoiseRate);
    const auto learn = [](float old, float value, float weight) {
      return old + weight * (value - old);
    };
    return {{learn(expected[0], seen[0], rate), learn(expected[1], seen[1], rate),
             learn(expected[2], seen[2], rate)},
            learn(known.luma_variance, lesser(luma_error, luma_limit), noise_rate),
            learn(known.chroma_variance, lesser(chroma_error, chroma_limit), noise_rate),
            excess > 0 ? lasting_age : 0,
            is_shadow(seen, expected, chroma_limit)};
  }

 private:
  // In levels, and in variances.
  static constexpr float kLumaFloor = 12;
  static constexpr float kChromaFloor = 7;
  static constexpr float kLumaLimit = 16;
  static constexpr float kChromaLimit = 9;

  static constexpr float kFaint = 12;
  static constexpr float kHysteresis = 0.6F;
  static constexpr float kDoubt = 0.2F;
  static constexpr float kHighestNoiseRate = 0.1F;

  /// The share of its luma that a soft shadow leaves.
  static constexpr float kDeepestShadow = 0.6F;

  CF_PORTABLE static float squared(float value) { return value * value; }
  CF_PORTABLE static float most(float a, float b) { return -lesser(-a, -b); }

  /// Darker, and of the same hue and saturation. Both sides are multiplied by the expected luma.
  CF_PORTABLE static int is_shadow(const Triple& seen, const Triple& expected, float chroma_limit) {
    const float off = squared(seen[1] * expected[0] - expected[1] * seen[0]) +
                      squared(seen[2] * expected[0] - expected[2] * seen[0]);
    return static_cast<int>(seen[0] < expected[0]) &
           static_cast<int>(seen[0] > kDeepestShadow * expected[0]) &
           static_cast<int>(off < chroma_limit * squared(expected[0]));
  }

  Exposure exposure_;
  BackgroundPace pace_;
  float luma_floor_;
  float chroma_floor_;
  float tolerated_;
  float common_change_;
};

template <class Sample, int Count>
struct UpdateBackground {
  BackgroundTask task;
  const Exposure* exposure;  ///< Null at a restart.
  Plane mask;
  Place pixel;  ///< Its size.

  struct alignas(std::min(2 * Count, 16)) Field : std::array<std::uint16_t, Count> {};
  using Fields = std::array<Field, BackgroundModel::kFields>;

  CF_PORTABLE void operator()(int cell, int y) const {
    const int x = cell * Count;
    const auto seen = task.frame.run<Sample, Count>(x, y);
    const auto stored = [&](int f) -> Field& {
      return *reinterpret_cast<Field*>(task.model.field(f, x, y));
    };
    Fields fields;
    MaskRun<Count> differs{};
    if (exposure != nullptr) {
      CF_UNROLL
      for (int f = 0; f < BackgroundModel::kFields; ++f) {
        fields[f] = stored(f);
      }
    }
    if (exposure == nullptr || exposure->is_new_scene) {
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        put({{seen[0][i], seen[1][i], seen[2][i]}, 0, 0, 0, 0}, fields, i);
      }
    } else {
      const PixelJudge judge(task, *exposure);
      const std::array<int, Count> thin = thin_pixels(fields[PixelModel::kAgeField]);
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        const PixelModel known = judge.advance(
            PixelModel::of({fields[0][i], fields[1][i], fields[2][i], fields[3][i], fields[4][i],
                            fields[5][i]}),
            {seen[0][i], seen[1][i], seen[2][i]},
            {static_cast<float>(x + i) * pixel.x - 1, static_cast<float>(y) * pixel.y - 1},
            thin[i] != 0);
        put(known, fields, i);
        differs[i] = known.age > 0 ? 255 * (1 - known.is_shadow) : 0;
      }
    }
    CF_UNROLL
    for (int f = 0; f < BackgroundModel::kFields; ++f) {
      stored(f) = fields[f];
    }
    differs.write(mask, x, y);
  }

  /// A pixel's neighbours are the others of its aligned four, which each backend has at hand.
  CF_PORTABLE static std::array<int, Count> thin_pixels(const Field& ages) {
    std::array<int, Count> thin;
    CF_UNROLL
    for (int i = 0; i < Count; i += 4) {
      const int youngest =
          std::min(std::min(ages[i], ages[i + 1]), std::min(ages[i + 2], ages[i + 3]));
      thin[i] = thin[i + 1] = thin[i + 2] = thin[i + 3] = static_cast<int>(youngest <= 1);
    }
    return thin;
  }

  CF_PORTABLE static void put(const PixelModel& known, Fields& fields, int i) {
    const PixelModel::Fields own = known.fields();
    CF_UNROLL
    for (int f = 0; f < BackgroundModel::kFields; ++f) fields[f][i] = own[f];
  }
};

}  // namespace cudafilters
