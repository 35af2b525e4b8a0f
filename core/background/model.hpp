// What is known of the scene behind the things that move. Levels are those of `ColorReader::yuv`.
#pragma once

#include <array>
#include <cstdint>

#include "core/color/reader.hpp"

namespace cudafilters {

/// Ages count these.
inline constexpr int kTicksPerSecond = 8;

/// From here up, luma may stand for any brighter light.
inline constexpr float kClipped = 250;

struct PixelModel {
  /// Of 16 bits each, as they are stored.
  using Fields = std::array<std::uint16_t, 6>;
  static constexpr int kAgeField = 5;
  static constexpr int kOldest = 0x7FFF;

  CF_PORTABLE static PixelModel of(const Fields& fields) {
    const auto level = [&](int i) { return static_cast<float>(fields[i]) / kLevelUnits - kLowest; };
    const auto variance = [&](int i) { return static_cast<float>(fields[i]) / kVarianceUnits; };
    return {{level(0), level(1), level(2)},
            variance(3),
            variance(4),
            fields[kAgeField] >> 1,
            fields[kAgeField] & 1};
  }

  [[nodiscard]] CF_PORTABLE Fields fields() const {
    const auto stored = [](float value) {
      return static_cast<std::uint16_t>(static_cast<int>(clamp(value + 0.5F, 0.0F, 65535.0F)));
    };
    const auto level = [&](int i) { return stored((mean[i] + kLowest) * kLevelUnits); };
    return {level(0),
            level(1),
            level(2),
            stored(luma_variance * kVarianceUnits),
            stored(chroma_variance * kVarianceUnits),
            static_cast<std::uint16_t>(age << 1 | is_shadow)};
  }

  Triple mean;
  float luma_variance;
  float chroma_variance;  ///< Of both differences together.

  /// 0 while the background shows. Otherwise 1, and the ticks since it last did.
  int age;
  int is_shadow;

 private:
  static constexpr float kLevelUnits = 128;
  static constexpr float kLowest = 192;
  static constexpr float kVarianceUnits = 32;
};

/// A plane for each field, interleaved by row.
struct BackgroundModel {
  static constexpr int kFields = std::tuple_size_v<PixelModel::Fields>;

  /// Rows have room for whole runs of up to this many pixels.
  static constexpr int kLongestRun = 32;

  static Plane layout(Size frame) {
    return aligned_plane({round_up(frame.width, kLongestRun), frame.height * kFields},
                         kUint16Sample);
  }

  [[nodiscard]] CF_PORTABLE std::uint16_t* field(int index, int x, int y) const {
    return storage.row<std::uint16_t>(y * kFields + index) + x;
  }

  [[nodiscard]] CF_PORTABLE PixelModel at(int x, int y) const {
    PixelModel::Fields fields;
    CF_UNROLL
    for (int i = 0; i < kFields; ++i) fields[i] = *field(i, x, y);
    return PixelModel::of(fields);
  }

  Plane storage;
};

}  // namespace cudafilters
