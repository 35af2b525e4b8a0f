// Dense two-dimensional arrays for the motion code.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>

#include "core/exec/executor.hpp"
#include "core/image/image.hpp"

namespace cudafilters {

struct alignas(8) Vec2 {
  float x = 0;
  float y = 0;

  CF_PORTABLE Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  CF_PORTABLE Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  CF_PORTABLE Vec2 operator-() const { return {-x, -y}; }
  CF_PORTABLE Vec2 operator*(float factor) const { return {x * factor, y * factor}; }

  /// Horizontal plus vertical.
  [[nodiscard]] CF_PORTABLE float length() const { return std::abs(x) + std::abs(y); }
};

CF_PORTABLE float dot(Vec2 first, Vec2 second) { return first.x * second.x + first.y * second.y; }
CF_PORTABLE float squared(float value) { return value * value; }

CF_PORTABLE Vec2 point(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

/// Unlike std::floor it needs no library call on a baseline x86-64.
CF_PORTABLE int floor_to_int(float value) {
#ifdef __CUDA_ARCH__
  return __float2int_rd(value);
#else
  const auto truncated = static_cast<int>(value);
  return static_cast<float>(truncated) > value ? truncated - 1 : truncated;
#endif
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
CF_PORTABLE T mix(const T& from, const T& to, float share) {
  return from + (to - from) * share;
}

/// Whether `position` is less than a pixel outside.
CF_PORTABLE bool shows(Size size, Vec2 position) {
  const Vec2 end = point(size.width, size.height);
  return position.x > -1 && position.y > -1 && position.x < end.x && position.y < end.y;
}

/// The cell that lies `distance` from (x, y) in one of four directions.
CF_PORTABLE std::array<int, 2> beside(int x, int y, int direction, int distance) {
  const int offset = direction % 2 == 0 ? -distance : distance;
  return {direction < 2 ? x + offset : x, direction < 2 ? y : y + offset};
}

template <class T>
struct Grid {
  T* cells = nullptr;
  Size size;

  [[nodiscard]] CF_PORTABLE bool contains(int x, int y) const {
    return x >= 0 && y >= 0 && x < size.width && y < size.height;
  }
  CF_PORTABLE T& operator()(int x, int y) const { return cells[y * size.width + x]; }
  [[nodiscard]] CF_PORTABLE T clamped(int x, int y) const {
    return (*this)(clamp(x, 0, size.width - 1), clamp(y, 0, size.height - 1));
  }
  /// The column and row that are nearest to `position`.
  [[nodiscard]] CF_PORTABLE std::array<int, 2> cell_at(Vec2 position) const {
    // Truncation differs from rounding down only for what is clamped.
    const Vec2 corner = position + Vec2{0.5F, 0.5F};
    return {clamp(static_cast<int>(corner.x), 0, size.width - 1),
            clamp(static_cast<int>(corner.y), 0, size.height - 1)};
  }
  [[nodiscard]] CF_PORTABLE T nearest(Vec2 position) const {
    const auto [x, y] = cell_at(position);
    return (*this)(x, y);
  }
};

/// `Count` grids, one after the other.
template <class T, std::size_t Count>
Leased<std::array<Grid<T>, Count>> lease_grids(BlockPool& memory, Size size) {
  const Lease<T> cells = memory.lease<T>(Count * size.area());
  std::array<Grid<T>, Count> grids;
  for (std::size_t i = 0; i < Count; ++i) grids[i] = {cells.get() + i * size.area(), size};
  return {grids, cells};
}

/// How far from its start `flow` ends when the `opposite` flow takes it back. That has a cell for
/// every `stride` pixels, and `start` is one of them.
CF_PORTABLE float stray_of(Vec2 start, Vec2 flow, const Grid<Vec2>& opposite, float stride = 1) {
  return (flow + opposite.nearest(start + flow * (1 / stride))).length();
}

template <class T>
Leased<Grid<T>> lease_grid(BlockPool& memory, Size size) {
  const Lease<T> cells = memory.lease<T>(size.area());
  return {{cells.get(), size}, cells};
}

/// One lease that lasts as long as several.
template <class... Views>
Lease<const void> joined(const Leased<Views>&... parts) {
  return std::make_shared<std::array<Lease<const void>, sizeof...(Views)>>(
      std::array{parts.memory...});
}

template <class T>
struct Fill {
  Grid<T> grid;
  T value;

  CF_PORTABLE void operator()(int x, int y) const { grid(x, y) = value; }
};

/// Something of the earlier frame of a pair, and the same of the later.
template <class T>
using Pair = std::array<T, 2>;

/// A step for each frame of a pair, in one launch of twice the height.
template <class Step>
struct ForBoth {
  Pair<Step> steps;
  int height;

  template <class... Context>
  CF_PORTABLE void operator()(int x, int y, const Context&... context) const {
    const int side = y < height ? 0 : 1;
    steps[side](x, y - side * height, context...);
  }
};

/// Two steps that do not depend on each other, in one launch. The first has the top `height` rows.
template <class Upper, class Lower>
struct Stacked {
  Upper upper;
  int height;
  Lower lower;

  CF_PORTABLE void operator()(int x, int y) const {
    if (y < height) {
      upper(x, y);
    } else {
      lower(x, y - height);
    }
  }
};

/// `make(side, other)` gives the step for one frame.
template <class Make>
auto for_both(Size size, const Make& make) {
  return ForBoth<decltype(make(0, 1))>{{make(0, 1), make(1, 0)}, size.height};
}

inline Size twice(Size size) { return {size.width, 2 * size.height}; }

/// Runs such a step on every cell of both frames.
template <StepExecutor Executor, class Make>
void for_both_frames(const Executor& executor, Size size, const Make& make) {
  executor.for_each(twice(size), for_both(size, make));
}

}  // namespace cudafilters
