// Dense two-dimensional arrays for the motion code, sampled with replicated edges.
#pragma once

#include <cmath>
#include <cstddef>

#include "core/image.hpp"

namespace cudafilters {

struct Vec2 {
  float x = 0;
  float y = 0;

  CF_PORTABLE Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  CF_PORTABLE Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  CF_PORTABLE Vec2 operator*(float factor) const { return {x * factor, y * factor}; }
};

CF_PORTABLE Vec2 point(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

/// Rounds down; unlike std::floor it needs no library call on a baseline x86-64.
CF_PORTABLE int floor_to_int(float value) {
  const auto truncated = static_cast<int>(value);
  return static_cast<float>(truncated) > value ? truncated - 1 : truncated;
}

/// A position split into the sample at or before it and the fraction beyond.
struct Between {
  CF_PORTABLE explicit Between(Vec2 position)
      : x(floor_to_int(position.x)),
        y(floor_to_int(position.y)),
        fraction(position - point(x, y)) {}

  int x;
  int y;
  Vec2 fraction;
};

template <class T>
CF_PORTABLE T mix(T from, T to, float share) {
  return from + (to - from) * share;
}

template <class T>
struct Grid {
  T* cells = nullptr;
  Size size;

  [[nodiscard]] CF_PORTABLE bool contains(int x, int y) const {
    return x >= 0 && y >= 0 && x < size.width && y < size.height;
  }
  CF_PORTABLE T& operator()(int x, int y) const {
    return cells[static_cast<std::ptrdiff_t>(y) * size.width + x];
  }
  [[nodiscard]] CF_PORTABLE T clamped(int x, int y) const {
    return (*this)(limit(x, 0, size.width - 1), limit(y, 0, size.height - 1));
  }
  [[nodiscard]] CF_PORTABLE T bilinear(int x, int y, Vec2 fraction) const {
    return mix(mix(clamped(x, y), clamped(x + 1, y), fraction.x),
               mix(clamped(x, y + 1), clamped(x + 1, y + 1), fraction.x), fraction.y);
  }
  [[nodiscard]] CF_PORTABLE T bilinear(Vec2 position) const {
    const Between at(position);
    return bilinear(at.x, at.y, at.fraction);
  }
};

/// A grid in a backend's scratch buffer.
template <class Buffer>
auto grid_in(Buffer& buffer, Size size) {
  auto* cells = buffer.reserve(size.area());
  return Grid<std::remove_pointer_t<decltype(cells)>>{cells, size};
}

}  // namespace cudafilters
