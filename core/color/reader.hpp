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

  /// Each of the three for `Count` pixels from `x` on. Beyond the frame the last pixel repeats.
  template <class Sample, int Count>
  [[nodiscard]] CF_PORTABLE std::array<std::array<float, Count>, 3> run(int x, int y) const {
    std::array<std::array<float, Count>, 3> values;
    CF_UNROLL
    for (int index = 0; index < 3; ++index) {
      const Stored& stored = components_[index];
      const auto* const row = stored.rows.row<Sample>(stored.row_of(y));
      CF_UNROLL
      for (int i = 0; i < Count; ++i) {
        const int column = x + i < size_.width ? x + i : size_.width - 1;
        const int level = row[(column >> stored.x_shift) * stored.step];
        values[index][i] = static_cast<float>(
            sizeof(Sample) == 1 ? level : clamp(level >> sample_.shift, 0, sample_.max_level()));
      }
    }
    CF_VECTORIZE
    for (int i = 0; i < Count; ++i) {
      const Triple levels{values[0][i] - zeros_[0], values[1][i] - zeros_[1],
                          values[2][i] - zeros_[2]};
      values[0][i] = dot(weights_[0], levels);
      values[1][i] = dot(weights_[1], levels);
      values[2][i] = dot(weights_[2], levels);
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
  Size size_;
  SampleType sample_;
};

}  // namespace cudafilters
