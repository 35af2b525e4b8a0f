// Weights are stored for every cell and candidate, and need range but little precision.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/flow/grid.hpp"

namespace cudafilters {

/// The upper half of a float, which is a bfloat16.
class ShortFloat {
 public:
  CF_PORTABLE explicit ShortFloat(float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    bits_ = static_cast<std::uint16_t>(bits >> 16);
  }

  [[nodiscard]] CF_PORTABLE float get() const {
    const std::uint32_t bits = std::uint32_t{bits_} << 16;
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

 private:
  std::uint16_t bits_;
};

class alignas(4) ShortVec2 {
 public:
  CF_PORTABLE explicit ShortVec2(Vec2 value) : x_(value.x), y_(value.y) {}

  [[nodiscard]] CF_PORTABLE Vec2 get() const { return {x_.get(), y_.get()}; }

 private:
  ShortFloat x_;
  ShortFloat y_;
};

}  // namespace cudafilters
