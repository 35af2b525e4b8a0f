#pragma once

#include <cstdint>

#include "core/util/portable.hpp"

namespace cudafilters {

/// The low four bits of each are its size in bytes.
enum class DataType : std::uint8_t {
  Uint8 = 0x01,
  Uint16 = 0x02,
  Uint32 = 0x04,
  Uint64 = 0x08,
  Int8 = 0x11,
  Int16 = 0x12,
  Int32 = 0x14,
  Int64 = 0x18,
  Float32 = 0x24,
  Float64 = 0x28,
};

/// How one sample is stored. A level has `depth` bits and lies `shift` bits up; other values, such
/// as sums and labels, have no depth.
struct SampleType {
  DataType type = DataType::Uint8;
  int depth = 8;
  int shift = 0;

  [[nodiscard]] CF_PORTABLE constexpr int bytes() const { return static_cast<int>(type) & 0xF; }
  [[nodiscard]] CF_PORTABLE constexpr int max_level() const { return (1 << depth) - 1; }
  [[nodiscard]] CF_PORTABLE constexpr int mid_level() const { return 1 << (depth - 1); }
  bool operator==(const SampleType&) const = default;
};

inline constexpr SampleType kUint8Sample{DataType::Uint8, 8};
inline constexpr SampleType kUint16Sample{DataType::Uint16, 16};
inline constexpr SampleType kUint32Sample{DataType::Uint32, 0};
inline constexpr SampleType kUint64Sample{DataType::Uint64, 0};
inline constexpr SampleType kFloatSample{DataType::Float32, 0};
inline constexpr SampleType kDoubleSample{DataType::Float64, 0};

}  // namespace cudafilters
