// Views of pixels. They own nothing, and point to whichever memory their backend works on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/image/format.hpp"
#include "core/util/portable.hpp"

namespace cudafilters {

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] CF_PORTABLE std::size_t area() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  bool operator==(const Size&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] Size size() const { return {width, height}; }
  bool operator==(const Rect&) const = default;
};

inline Rect whole(Size size) { return {0, 0, size.width, size.height}; }

/// `Rect{}` if they share no pixel.
Rect intersection(Rect first, Rect second);

/// Rows of interleaved samples. `data` and `stride` are multiples of the sample's size.
struct Plane {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;
  int width = 0;
  int height = 0;
  int channels = 1;
  SampleType sample;

  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] CF_PORTABLE int pixel_bytes() const { return channels * sample.bytes(); }
  [[nodiscard]] CF_PORTABLE int row_samples() const { return width * channels; }
  [[nodiscard]] CF_PORTABLE int row_bytes() const { return row_samples() * sample.bytes(); }

  [[nodiscard]] std::ptrdiff_t bytes() const { return stride * height; }

  template <class T>
  [[nodiscard]] CF_PORTABLE T* row(int y) const {
    return reinterpret_cast<T*>(data + y * stride);
  }

  /// Whether every row starts at a multiple of `bytes`.
  [[nodiscard]] CF_PORTABLE bool aligned_to(std::size_t bytes) const {
    return (reinterpret_cast<std::uintptr_t>(data) | static_cast<std::size_t>(stride)) % bytes == 0;
  }

  /// An 8- or 16-bit sample, shifted down to its depth.
  [[nodiscard]] CF_PORTABLE int level(int x, int y, int channel = 0) const {
    const int index = x * channels + channel;
    return sample.bytes() == 1 ? row<std::uint8_t>(y)[index]
                               : row<std::uint16_t>(y)[index] >> sample.shift;
  }

  CF_PORTABLE void set_level(int x, int y, int channel, int value) const {
    const int index = x * channels + channel;
    if (sample.bytes() == 1) {
      row<std::uint8_t>(y)[index] = static_cast<std::uint8_t>(value);
    } else {
      row<std::uint16_t>(y)[index] = static_cast<std::uint16_t>(value << sample.shift);
    }
  }
};

/// Rounds half up and saturates.
CF_PORTABLE int nearest_level(float value, SampleType sample) {
  return static_cast<int>(clamp(value + 0.5F, 0.0F, static_cast<float>(sample.max_level())));
}

/// Which rows of a frame a picture holds.
enum class Field : std::uint8_t { Both, Top, Bottom };

/// Where the planes of a frame lie in one block of memory.
struct Layout {
  std::array<std::size_t, kMaxPlanes> offsets{};
  std::array<std::ptrdiff_t, kMaxPlanes> strides{};

  bool operator==(const Layout&) const = default;
};

/// A frame, or one field of it.
struct Picture {
  const Format* format = nullptr;
  std::array<Plane, kMaxPlanes> planes{};

  [[nodiscard]] Size size() const { return planes[0].size(); }
  [[nodiscard]] int plane_count() const { return format->plane_count; }
};

Size plane_size(const PlaneFormat& plane, Size frame, Field field = Field::Both);

/// Without memory yet.
Picture picture_of(const Format& format, Size size);

Picture view_picture(const Format& format, Size size, std::byte* base, const Layout& layout);

/// A plane of one row has no second field, so it serves as both.
Plane field_of(Plane plane, Field field);
Picture field_of(Picture frame, Field field);

Plane crop(Plane plane, Rect part);

/// `parts` are in the samples of each plane.
Picture crop(Picture picture, const std::array<Rect, kMaxPlanes>& parts);

/// With a pixel of four bytes, such as RGBA, taken as one 32-bit value.
inline Plane as_one_channel(Plane plane) {
  if (plane.channels > 1) plane.sample = kUint32Sample;
  plane.channels = 1;
  return plane;
}

/// A plane that has no memory yet, with rows aligned for the widest access.
Plane aligned_plane(Size size, SampleType sample, int channels = 1);

/// Calls `function` with `channels` as a compile-time constant.
template <class Function>
void with_channel_count(int channels, Function function) {
  if (channels == 1) function(std::integral_constant<int, 1>{});
  if (channels == 2) function(std::integral_constant<int, 2>{});
  if (channels == 3) function(std::integral_constant<int, 3>{});
  if (channels == 4) function(std::integral_constant<int, 4>{});
}

/// Calls `function` with a value of the C++ type of a plane of levels.
template <class Function>
void with_level_type(const Plane& plane, Function function) {
  if (plane.sample.bytes() == 1) {
    function(std::uint8_t{});
  } else {
    function(std::uint16_t{});
  }
}

/// The same for levels or floats.
template <class Function>
void with_sample_type(SampleType sample, Function function) {
  if (sample.bytes() == 1) {
    function(std::uint8_t{});
  } else if (sample.bytes() == 2) {
    function(std::uint16_t{});
  } else {
    function(float{});
  }
}

}  // namespace cudafilters
