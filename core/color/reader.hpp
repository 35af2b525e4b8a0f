// The colour of any picture's pixels, for operations that only measure. Chroma is not interpolated.
#pragma once

#include <array>

#include "core/color/color_space.hpp"
#include "core/image/image.hpp"
#include "core/image/luma.hpp"

namespace cudafilters {

using Triple = std::array<float, 3>;

class ColorReader {
 public:
  /// Red, green and blue, from 0 to the format's largest level.
  static ColorReader rgb(const Picture& picture, const ColorSpace& space, bool is_interlaced);

  /// Luma from 0 to 255, and two differences round 0 on the same scale.
  static ColorReader yuv(const Picture& picture, const ColorSpace& space, bool is_interlaced);

  [[nodiscard]] CF_PORTABLE Size size() const { return size_; }
  [[nodiscard]] CF_PORTABLE SampleType sample() const { return sample_; }

  /// Each of the three for `Count` pixels from `x` on, which is a multiple of that. Beyond the
  /// frame the last pixel repeats.
  template <class Sample, int Count>
  [[nodiscard]] CF_PORTABLE std::array<std::array<float, Count>, 3> run(int x, int y) const {
    const int last = size_.width - 1 - x;
    const std::array levels{components_[0].run<Sample, Count>(x, y, last),
                            components_[1].run<Sample, Count>(x, y, last),
                            components_[2].run<Sample, Count>(x, y, last)};
    std::array<std::array<float, Count>, 3> values;
    CF_UNROLL
    for (int index = 0; index < 3; ++index) {
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        int level = levels[index][i];
        if (sizeof(Sample) > 1) level = clamp(level >> sample_.shift, 0, sample_.max_level());
        values[index][i] = static_cast<float>(level) - zeros_[index];
      }
    }
    if (is_diagonal_) {
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        values[0][i] *= weights_[0][0];
        values[1][i] *= weights_[1][1];
        values[2][i] *= weights_[2][2];
      }
      return values;
    }
    CF_VECTORIZE
    for (int i = 0; i < Count; ++i) {
      const Triple own{values[0][i], values[1][i], values[2][i]};
      values[0][i] = dot(weights_[0], own);
      values[1][i] = dot(weights_[1], own);
      values[2][i] = dot(weights_[2], own);
    }
    return values;
  }

  [[nodiscard]] CF_PORTABLE Triple at(int x, int y) const {
    const auto values =
        sample_.bytes() == 1 ? run<std::uint8_t, 1>(x, y) : run<std::uint16_t, 1>(x, y);
    return {values[0][0], values[1][0], values[2][0]};
  }

 private:
  struct Stored {
    /// `last` is the frame's last pixel, counted from `x`.
    template <class Sample, int Count>
    [[nodiscard]] CF_PORTABLE std::array<int, Count> run(int x, int y, int last) const {
      const Sample* const first = rows.row<Sample>(row_of(y)) + (x >> x_shift) * step;
      const auto read = [&](auto offset_of) {
        std::array<int, Count> levels;
        CF_UNROLL
        for (int i = 0; i < Count; ++i) levels[i] = first[offset_of(i)];
        return levels;
      };
      // The layouts of most video get offsets that the compiler knows.
      if (Count > 1 && last >= Count - 1) {
        if (x_shift == 0 && step == 1) return read([](int i) { return i; });
        if (x_shift == 1 && step == 1) return read([](int i) { return i / 2; });
        if (x_shift == 1 && step == 2) return read([](int i) { return i / 2 * 2; });
      }
      return read([&](int i) { return ((i < last ? i : last) >> x_shift) * step; });
    }

    /// Where rows are shared, each field has its own.
    [[nodiscard]] CF_PORTABLE int row_of(int y) const {
      const int row = y >> y_shift;
      return clamp((row & ~field_bit) | (y & field_bit), 0, last_row);
    }

    ComponentRows rows;
    int step = 1;  ///< In samples.
    int x_shift = 0;
    int y_shift = 0;
    int field_bit = 0;
    int last_row = 0;
  };

  /// `weights` lead from red, green and blue in 0 to 1 to the results.
  ColorReader(const Picture& picture, const ColorSpace& space, bool is_interlaced,
              const std::array<std::array<double, 3>, 3>& weights);

  CF_PORTABLE static float dot(const Triple& a, const Triple& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  }

  std::array<Stored, 3> components_;
  Triple zeros_{};  ///< The levels of black, so that a grey has no trace of colour.
  std::array<Triple, 3> weights_{};
  bool is_diagonal_ = true;  ///< Whether each result needs only its own component.
  Size size_;
  SampleType sample_;
};

}  // namespace cudafilters
