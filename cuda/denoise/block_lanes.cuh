// Eight threads share a block; see core/denoise/stack_filter.hpp.
//
// Each has a column, so their loads and their atomic adds are adjacent.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/denoise/stack.hpp"

namespace cudafilters::cuda {

struct BlockLanes {
  using Row = float;

  __device__ static unsigned lane() { return threadIdx.x % kDctSide; }
  __device__ static unsigned team() { return 0xFFU << (threadIdx.x % 32 - lane()); }
  __device__ static bool is_first() { return lane() == 0; }

  __device__ static Row load(const float* values) { return values[lane()]; }
  __device__ static Row load(const std::uint16_t* levels) { return __ldg(levels + lane()); }

  /// It reaches all eight, so they take the same branches.
  __device__ static float sum(Row value) {
#pragma unroll
    for (int distance = kDctSide / 2; distance > 0; distance /= 2) {
      value += __shfl_xor_sync(team(), value, distance);
    }
    return value;
  }

  __device__ static Row greater(Row first, Row second) { return fmaxf(first, second); }
  __device__ static Row is_below(Row value, Row limit) { return value < limit ? 1.0F : 0.0F; }
  __device__ static Row without_first(Row value) { return is_first() ? 0.0F : value; }
};

/// With slots in shared memory. The halves of a slot's last four rows are swapped, so that neither
/// columns nor rows have two lanes on one bank.
class StackLanes : public BlockLanes {
 public:
  /// The floats of a team with that many slots. The four teams of a warp start on different banks.
  static constexpr int room_for(int slots) { return slots * kDctArea + kDctSide; }

  __device__ explicit StackLanes(float* slots) : slots_(slots) {}

  __device__ static void sync() { __syncwarp(team()); }

  __device__ void set_columns(int slot, const DctRow<Row>& column) const {
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) *cell(slot, y, lane()) = column[y];
  }

  [[nodiscard]] __device__ DctRow<Row> columns(int slot) const {
    DctRow<Row> column;
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) column[y] = *cell(slot, y, lane());
    return column;
  }

  __device__ void set_rows(int slot, const DctRow<Row>& row) const {
    half_row(slot, 0) = {row[0], row[1], row[2], row[3]};
    half_row(slot, kHalf) = {row[4], row[5], row[6], row[7]};
  }

  [[nodiscard]] __device__ DctRow<Row> rows(int slot) const {
    const float4 left = half_row(slot, 0);
    const float4 right = half_row(slot, kHalf);
    return {left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w};
  }

  /// An atomic add that misses the cache holds up those behind it.
  __device__ static void prefetch(const NoiseSum* corner, std::ptrdiff_t stride) {
    const NoiseSum* row = corner + lane() * stride;
    asm volatile("prefetch.global.L2 [%0];" : : "l"(row));
    asm volatile("prefetch.global.L2 [%0];" : : "l"(row + kDctSide - 1));
  }

  __device__ static void add(int /*frame*/, NoiseSum* corner, std::ptrdiff_t stride,
                             const DctRow<Row>& weights, const DctRow<Row>& values) {
    // NOLINTNEXTLINE(google-runtime-int): atomicAdd takes no other 64-bit integer.
    using Word = unsigned long long;
    auto* column = reinterpret_cast<Word*>(corner + lane());
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) {
      const auto weighted = static_cast<std::uint32_t>(static_cast<std::int32_t>(values[y]));
      atomicAdd(column + y * stride, Word{weighted} << 32 | static_cast<std::uint32_t>(weights[y]));
    }
  }

 private:
  static constexpr unsigned kHalf = kDctSide / 2;

  [[nodiscard]] __device__ float* cell(int slot, unsigned y, unsigned x) const {
    const unsigned index = slot * kDctArea + y * kDctSide + (x ^ (y & kHalf));
    return slots_ + index;
  }

  [[nodiscard]] __device__ float4& half_row(int slot, unsigned x) const {
    return *reinterpret_cast<float4*>(cell(slot, lane(), x));
  }

  float* slots_;
};

class RoomyStackLanes : public StackLanes {
 public:
  static constexpr bool kPutsAsideInSlots = true;

  using StackLanes::StackLanes;

  /// In the lane's own row of a slot that it has read.
  __device__ void put_aside(int slot, const DctRow<Row>& row) const { set_rows(slot, row); }
  [[nodiscard]] __device__ DctRow<Row> take_back(int slot) const { return rows(slot); }
};

/// It puts up to `Most` rows aside in registers, so that their slots are free again.
template <int Most>
class FrugalStackLanes : public StackLanes {
 public:
  static constexpr bool kPutsAsideInSlots = false;

  using StackLanes::StackLanes;

  // Registers have no index, so these try each.
  __device__ void put_aside(int slot, const DctRow<Row>& row) {
#pragma unroll
    for (int i = 0; i < Most; ++i) aside_[i] = choose(i == slot, row, aside_[i]);
  }

  [[nodiscard]] __device__ DctRow<Row> take_back(int slot) const {
    DctRow<Row> row = aside_[0];
#pragma unroll
    for (int i = 1; i < Most; ++i) row = choose(i == slot, aside_[i], row);
    return row;
  }

 private:
  __device__ static DctRow<Row> choose(bool is_first, DctRow<Row> first,
                                       const DctRow<Row>& second) {
#pragma unroll
    for (int u = 0; u < kDctSide; ++u) first[u] = is_first ? first[u] : second[u];
    return first;
  }

  std::array<DctRow<Row>, Most> aside_{};
};

}  // namespace cudafilters::cuda
