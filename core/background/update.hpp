// Tells each pixel's foreground from its background, and learns the latter.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/background/exposure.hpp"
#include "core/background/task.hpp"
#include "core/mask/run.hpp"

namespace cudafilters {

class PixelJudge {
 public:
  CF_PORTABLE PixelJudge(const BackgroundTask& task, const Exposure& exposure)
      : exposure_(exposure),
        pace_(task.pace),
        luma_floor_(most(squared(kLumaFloor), kLumaLimit * exposure.luma_noise)),
        chroma_floor_(most(squared(kChromaFloor), kChromaLimit * exposure.chroma_noise)),
        noise_rate_(lesser(task.pace.rate, kHighestNoiseRate)),
        tolerated_(squared(task.tolerance)),
        common_change_(std::abs(exposure.apply({128, 0, 0}, {0, 0})[0] - 128)) {}

  /// Says whether the pixel is in the mask. `is_thin` says that a neighbour showed the background.
  CF_PORTABLE bool advance(PixelModel& known, Triple seen, Place place, bool is_thin) const {
    seen[0] = lesser(seen[0], 255);
    Triple expected = exposure_.apply(known.mean, place);
    expected[0] = lesser(known.mean[0] < kClipped ? expected[0] : most(expected[0], seen[0]), 255);
    // No fit gets a large change quite right, and a codec takes some frames to follow it.
    const float own_change = std::abs(expected[0] - known.mean[0]);
    const float doubt =
        squared(kDoubt * (known.age > 0 ? own_change / 2 : most(own_change, common_change_)));
    known.luma_variance = most(known.luma_variance, doubt);
    known.chroma_variance = most(known.chroma_variance, doubt / 2);

    const Triple error{seen[0] - expected[0], seen[1] - expected[1], seen[2] - expected[2]};
    const Squares squares{squared(error[0]), squared(error[1]) + squared(error[2])};
    const Squares limits{most(luma_floor_, kLumaLimit * known.luma_variance),
                         most(chroma_floor_, kChromaLimit * known.chroma_variance)};
    Verdict verdict{pace_.rate, noise_rate_, squares, 0, false};
    if (!kSkipsSteadyPixels || known.age > 0 || excess(squares, limits) > 0) {
      const Squares own_limits = lowered(limits, known.age);
      verdict = judge_closely(known.age, squares, own_limits, is_thin);
      verdict.is_masked = lesser(static_cast<float>(verdict.age - 1),
                                 unlike_shadow(seen, expected, own_limits.chroma)) >= 0;
    }
    known.mean = {expected[0] + verdict.rate * error[0], expected[1] + verdict.rate * error[1],
                  expected[2] + verdict.rate * error[2]};
    known.luma_variance += verdict.noise_rate * (verdict.noise.luma - known.luma_variance);
    known.chroma_variance += verdict.noise_rate * (verdict.noise.chroma - known.chroma_variance);
    known.age = verdict.age;
    return verdict.is_masked;
  }

 private:
  /// A warp gains from that, and a vector loses. The result is the same.
#ifdef __CUDA_ARCH__
  static constexpr bool kSkipsSteadyPixels = true;
#else
  static constexpr bool kSkipsSteadyPixels = false;
#endif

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

  /// Of differences.
  struct Squares {
    float luma;
    float chroma;
  };

  struct Verdict {
    float rate;
    float noise_rate;
    Squares noise;
    int age;
    bool is_masked;
  };

  /// It only selects among values, so that the CPU's loop becomes vector code.
  [[nodiscard]] CF_PORTABLE Verdict judge_closely(int age, Squares squares, Squares limits,
                                                  bool is_thin) const {
    // Specks of noise, and edges that the camera's shake or the codec has moved, are learnt too.
    const float strength = excess(squares, {kFaint * luma_floor_, kFaint * chroma_floor_});
    const float rate_under =
        noise_rate_ * static_cast<float>(static_cast<int>(is_thin) &
                                         static_cast<int>(age >= PixelModel::kSettledAge) &
                                         static_cast<int>(strength < 0));
    const int older = age + (age > 0 ? pace_.ticks : 1);
    const int differs = static_cast<int>(excess(squares, limits) > 0);
    const int lasts = static_cast<int>(older < pace_.absorbing_age);
    const float rate_if_different = most(rate_under, static_cast<float>(1 - lasts));
    // Otherwise only the first frame of a difference is noise. Flicker has many, a passer-by one.
    return {differs != 0 ? rate_if_different : pace_.rate,
            most(rate_under, noise_rate_ * static_cast<float>(age == 0)),
            {lesser(squares.luma, limits.luma), lesser(squares.chroma, limits.chroma)},
            older & -(differs & lasts),
            false};
  }

  /// What differs already needs less to go on doing so.
  [[nodiscard]] CF_PORTABLE Squares lowered(Squares limits, int age) const {
    const float share = age > 0 ? kHysteresis : 1;
    return {most(share * limits.luma, tolerated_), most(share * limits.chroma, tolerated_)};
  }

  CF_PORTABLE static float excess(Squares squares, Squares limits) {
    return most(squares.luma - limits.luma, squares.chroma - limits.chroma);
  }

  CF_PORTABLE static float squared(float value) { return value * value; }
  CF_PORTABLE static float most(float a, float b) { return -lesser(-a, -b); }

  /// Negative for what is somewhat darker, and of the same hue and saturation.
  CF_PORTABLE static float unlike_shadow(const Triple& seen, const Triple& expected,
                                         float chroma_limit) {
    // Times the expected luma, which saves a division.
    const float tint = squared(seen[1] * expected[0] - expected[1] * seen[0]) +
                       squared(seen[2] * expected[0] - expected[2] * seen[0]);
    return most(most(seen[0] - expected[0], kDeepestShadow * expected[0] - seen[0]),
                tint - chroma_limit * squared(expected[0]));
  }

  Exposure exposure_;
  BackgroundPace pace_;
  float luma_floor_;
  float chroma_floor_;
  float noise_rate_;
  float tolerated_;
  float common_change_;
};

template <class Sample, int Count>
struct UpdateBackground {
  static constexpr bool kIsLong = true;

  BackgroundTask task;
  const Exposure* exposure;
  Plane mask;
  Place pixel;  ///< Its size.

  struct alignas(16) Field : std::array<std::uint32_t, Count> {};
  using Fields = std::array<Field, BackgroundModel::kFields>;

  CF_PORTABLE void operator()(int cell, int y) const {
    const int x = cell * Count;
    const auto stored = [&](int f) -> Field& {
      return *reinterpret_cast<Field*>(task.model.field(f, x, y));
    };
    Fields fields;
    MaskRun<Count> differs{};
    if (!task.pace.restarts) {
      CF_UNROLL
      for (int f = 0; f < BackgroundModel::kFields; ++f) {
        fields[f] = stored(f);
      }
    }
    const auto seen = task.frame.run<Sample, Count>(x, y);
    if (exposure->is_new_scene()) {
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        put({{seen[0][i], seen[1][i], seen[2][i]}, 0, 0, 0}, fields, i);
      }
    } else if (exposure->lost_ticks == 0) {
      const PixelJudge judge(task, *exposure);
      const std::array<int, Count> thin = thin_pixels(fields.back());
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        PixelModel known = PixelModel::of({fields[0][i], fields[1][i], fields[2][i]});
        const Place place{static_cast<float>(x + i) * pixel.x - 1,
                          static_cast<float>(y) * pixel.y - 1};
        differs[i] = judge.advance(known, {seen[0][i], seen[1][i], seen[2][i]}, place, thin[i] != 0)
                         ? 255
                         : 0;
        put(known, fields, i);
      }
    }
    CF_UNROLL
    for (int f = 0; f < BackgroundModel::kFields; ++f) {
      stored(f) = fields[f];
    }
    differs.write(mask, x, y);
  }

  /// A pixel's neighbours are the others of its aligned four, which each backend has at hand.
  CF_PORTABLE static std::array<int, Count> thin_pixels(const Field& with_ages) {
    std::array<int, Count> thin;
    CF_UNROLL
    for (int i = 0; i < Count; i += 4) {
      const std::uint32_t youngest = std::min(std::min(with_ages[i], with_ages[i + 1]),
                                              std::min(with_ages[i + 2], with_ages[i + 3]));
      thin[i] = thin[i + 1] = thin[i + 2] = thin[i + 3] = static_cast<int>(youngest >> 16 == 0);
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
