// What is known of the scene behind the things that move. Levels are those of `ColorReader::yuv`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/color/reader.hpp"

namespace cudafilters {

/// Ages count these.
inline constexpr int kTicksPerSecond = 8;

/// From here up, luma may stand for any brighter light.
inline constexpr float kClipped = 250;

struct PixelModel {
  /// As it is stored: two values of 16 bits in each. The age is the high half of the last.
  using Fields = std::array<std::uint32_t, 3>;
  static constexpr int kOldest = 0x7FFF;

  /// The edge of anything that passes is younger.
  static constexpr int kSettledAge = 3;

  CF_PORTABLE static PixelModel of(const Fields& fields) {
    const auto value = [&](int i, float units) {
      return static_cast<float>(static_cast<std::int16_t>(fields[i / 2] >> i % 2 * 16)) *
             (1 / units);
    };
    return {{value(0, kLevelUnits), value(1, kLevelUnits), value(2, kLevelUnits)},
            value(3, kVarianceUnits),
            value(4, kVarianceUnits),
            static_cast<int>(fields.back() >> 16)};
  }

  [[nodiscard]] CF_PORTABLE Fields fields() const {
    return {pair(stored(mean[0] * kLevelUnits), stored(mean[1] * kLevelUnits)),
            pair(stored(mean[2] * kLevelUnits), stored(luma_variance * kVarianceUnits)),
            pair(stored(chroma_variance * kVarianceUnits), age)};
  }

  Triple mean;
  float luma_variance;
  float chroma_variance;  ///< Of both differences together.

  /// 0 while the background shows. Otherwise 1, and the ticks since it last did.
  int age;

 private:
  static constexpr float kLevelUnits = 128;
  static constexpr float kVarianceUnits = 16;

  CF_PORTABLE static std::uint32_t pair(std::uint32_t low, std::uint32_t high) {
    return (low & 0xFFFF) | high << 16;
  }

  /// In the low half: signed, rounded to even, and saturated.
  CF_PORTABLE static std::uint32_t stored(float value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits = 0;
    asm("cvt.rni.sat.s16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return std::bit_cast<std::uint32_t>(clamp(value, -32768.0F, 32767.0F) + 0x1.8p23F);
#endif
  }
};

/// A plane for each field, interleaved by row. A last row has room for what concerns the whole
/// frame.
struct BackgroundModel {
  static constexpr int kFields = std::tuple_size_v<PixelModel::Fields>;

  /// Rows have room for whole runs of up to this many pixels.
  static constexpr int kLongestRun = 32;

  static Plane layout(Size frame) {
    return aligned_plane({round_up(frame.width, kLongestRun), frame.height * kFields + 1},
                         kUint32Sample);
  }

  [[nodiscard]] CF_PORTABLE std::uint32_t* field(int index, int x, int y) const {
    return storage.row<std::uint32_t>(y * kFields + index) + x;
  }

  [[nodiscard]] CF_PORTABLE PixelModel at(int x, int y) const {
    PixelModel::Fields fields;
    CF_UNROLL
    for (int i = 0; i < kFields; ++i) fields[i] = *field(i, x, y);
    return PixelModel::of(fields);
  }

  /// If the pixel differs, the next frame absorbs it.
  CF_PORTABLE void expire(int x, int y) const {
    std::uint32_t& with_age = *field(kFields - 1, x, y);
    if (with_age >> 16 != 0) with_age |= PixelModel::kOldest << 16;
  }

  template <class Whole>
  [[nodiscard]] CF_PORTABLE Whole* of_frame() const {
    static_assert(sizeof(Whole) <= kLongestRun * sizeof(std::uint32_t));
    return storage.row<Whole>(storage.height - 1);
  }

  Plane storage;
};

}  // namespace cudafilters
