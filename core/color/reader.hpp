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
    std::array<std::array<int, Count>, 3> levels;
    CF_UNROLL
    for (int index = 0; index < 3; ++index) {
      const Stored& stored = components_[index];
      const auto* const first =
          stored.rows.row<Sample>(stored.row_of(y)) + (x >> stored.x_shift) * stored.step;
      const auto read = [&](auto offset_of) {
        CF_UNROLL
        for (int i = 0; i < Count; ++i) levels[index][i] = first[offset_of(i)];
      };
      // The layouts of most video get offsets that the compiler knows.
      const int last = size_.width - 1 - x;
      const bool is_whole = Count > 1 && last >= Count - 1;
      if (is_whole && stored.x_shift == 0 && stored.step == 1) {
        read([](int i) { return i; });
      } else if (is_whole && stored.x_shift == 1 && stored.step == 1) {
        read([](int i) { return i / 2; });
      } else if (is_whole && stored.x_shift == 1 && stored.step == 2) {
        read([](int i) { return i / 2 * 2; });
      } else {
        read([&](int i) { return ((i < last ? i : last) >> stored.x_shift) * stored.step; });
      }
    }
    std::array<std::array<float, Count>, 3> values;
    CF_UNROLL
    for (int index = 0; index < 3; ++index) {
      CF_VECTORIZE
      for (int i = 0; i < Count; ++i) {
        const int level = levels[index][i];
        values[index][i] = static_cast<float>(sizeof(Sample) == 1 ? level
                                                                  : clamp(level >> sample_.shift, 0,
                                                                          sample_.max_level())) -
                           zeros_[index];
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
