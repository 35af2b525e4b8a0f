#pragma once

#include "core/exec/executor.hpp"
#include "core/mask/operator.hpp"
#include "core/mask/run.hpp"

namespace cudafilters {

template <class Sample, int Count>
struct SelectHsv {
  ColorReader colors;
  HsvRange range;
  Plane mask;

  CF_PORTABLE void operator()(int cell, int y) const {
    const auto rgb = colors.run<Sample, Count>(cell * Count, y);
    const auto top = static_cast<float>(colors.sample().max_level());
    MaskRun<Count> run;
    CF_VECTORIZE
    for (int i = 0; i < Count; ++i) {
      run[i] = contains(clamp(rgb[0][i], 0.0F, top), clamp(rgb[1][i], 0.0F, top),
                        clamp(rgb[2][i], 0.0F, top), top)
                   ? 255
                   : 0;
    }
    run.write(mask, cell * Count, y);
  }

  /// Each of the three is one division, so a colour on a limit counts as within. Grey has hue 0.
  [[nodiscard]] CF_PORTABLE bool contains(float red, float green, float blue, float top) const {
    const float most = -lesser(lesser(-red, -green), -blue);
    const float chroma = most - lesser(lesser(red, green), blue);
    float sixths = red - green + 4 * chroma;
    if (green == most) sixths = blue - red + 2 * chroma;
    if (red == most) sixths = green - blue + (green < blue ? 6 * chroma : 0);
    const float hue = 60 * sixths / (chroma > 0 ? chroma : 1);
    const float saturation = chroma / (most > 0 ? most : 1);
    const float value = most / top;
    return (hue < range.first_hue ? hue + 360 : hue) <= range.last_hue &&
           saturation >= range.least_saturation && saturation <= range.most_saturation &&
           value >= range.least_value && value <= range.most_value;
  }
};

struct CombineMasks {
  static constexpr int kCount = 16;

  Plane earlier;
  bool needs_both;
  Plane mask;

  CF_PORTABLE void operator()(int cell, int y) const {
    const auto others = MaskRun<kCount>::read(earlier, cell * kCount, y);
    auto run = MaskRun<kCount>::read(mask, cell * kCount, y);
    CF_VECTORIZE
    for (int i = 0; i < kCount; ++i) {
      const int other = others[i] != 0 ? 255 : 0;
      run[i] = needs_both ? run[i] & other : run[i] | other;
    }
    run.write(mask, cell * kCount, y);
  }
};

struct CountSet {
  static constexpr int kCount = 16;

  Plane mask;

  CF_PORTABLE int operator()(int cell, int y) const {
    int count = 0;
    for (const int level : MaskRun<kCount>::read(mask, cell * kCount, y)) count += level & 1;
    return count;
  }
};

/// The executor also has `sum(size, term)`.
template <StepExecutor Executor>
class MaskOperatorOver final : public MaskOperator {
 public:
  explicit MaskOperatorOver(Executor executor) : executor_(executor) {}

  void select(const ColorReader& colors, const HsvRange& range, const Plane& mask) override {
    with_level_type({.sample = colors.sample()}, [&]<class Sample>(Sample) {
      executor_.for_each(cells(mask, Executor::kRunPixels),
                         SelectHsv<Sample, Executor::kRunPixels>{colors, range, mask});
    });
  }

  void combine(const Plane& earlier, Combination how, const Plane& mask) override {
    if (how == Combination::Replace) return;
    executor_.for_each(cells(mask, CombineMasks::kCount),
                       CombineMasks{earlier, how == Combination::And, mask});
  }

  Future<std::uint64_t> count(const Plane& mask) override {
    return executor_.sum(cells(mask, CountSet::kCount), CountSet{mask});
  }

 private:
  static Size cells(const Plane& mask, int pixels) {
    return {ceil_div(mask.width, pixels), mask.height};
  }

  Executor executor_;
};

}  // namespace cudafilters
