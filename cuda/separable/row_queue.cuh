#pragma once

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <array>

#include "cuda/runtime/launch.hpp"
#include "cuda/runtime/tuning.hpp"
#include "cuda/runtime/words.cuh"

namespace cudafilters::cuda {

/// Groups of `Step` rows on their way into shared memory, so that they need no registers meanwhile.
/// A thread touches only its own cells.
template <int Step>
struct RowQueue {
  static constexpr int kGroups =
      std::min<int>(4, kTuning.row_queue_bytes / (sizeof(uint4) * Step * kWarpSize));
  static_assert(kGroups >= 2);
  using Cells = std::array<std::array<std::array<uint4, kWarpSize>, Step>, kGroups>;

  __device__ void request(int group) const {
    if (group < groups) {
#pragma unroll
      for (int i = 0; i < Step; ++i) {
        const int y = clamp(first_row + group * Step + i, 0, last_row);
        __pipeline_memcpy_async(&cell(group, i), rows_below(strip, y, stride), sizeof(uint4));
      }
    }
    __pipeline_commit();
  }

  __device__ void start() const {
#pragma unroll
    for (int group = 0; group < kGroups - 1; ++group) request(group);
  }

  /// In order.
  template <class Row>
  [[nodiscard]] __device__ std::array<Row, Step> take(int group) const {
    request(group + kGroups - 1);
    __pipeline_wait_prior(kGroups - 1);
    std::array<Row, Step> rows;
#pragma unroll
    for (int i = 0; i < Step; ++i) {
      const uint4 words = cell(group, i);
      rows[i] = {{words.x, words.y, words.z, words.w}};
    }
    return rows;
  }

  /// Another queue may then have the cells.
  __device__ static void abandon() { __pipeline_wait_prior(0); }

  [[nodiscard]] __device__ uint4& cell(unsigned group, int row) const {
    return cells[group % kGroups][row][threadIdx.x];
  }

  Cells& cells;
  const uint4* strip;  ///< In row 0.
  int stride;
  int last_row;
  int first_row;
  int groups;
};

}  // namespace cudafilters::cuda
