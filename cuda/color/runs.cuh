// Between planes of any layout and registers. A lane holds a run of neighbouring pixels, and a warp
// neighbouring runs. The layout is a branch that all lanes take alike, once for each run.
#pragma once

#include <array>
#include <cstdint>

#include "core/color/conversion.hpp"
#include "cuda/runtime/launch.hpp"
#include "cuda/runtime/words.cuh"

namespace cudafilters::cuda {

inline constexpr int kRunPixels = 8;

/// For each channel, the levels of a run.
template <int Pixels>
using Runs = std::array<std::array<float, Pixels>, kMaxChannels>;

/// Where a run starts, or the nearest in the row.
template <int Pixels>
__device__ int run_within(const Plane& plane, int x) {
  return clamp(x, 0, (plane.width - 1) & -Pixels);
}

/// Beyond the row's end it repeats the last sample. All `Rows` loads are under way at once.
template <class Sample, int Count, std::size_t Rows>
__device__ std::array<Words<Sample, Count>, Rows> load_rows(const Plane& plane, int first,
                                                            const std::array<int, Rows>& rows) {
  std::array<Words<Sample, Count>, Rows> words;
  const auto start = [&](int i) { return plane.row<Sample>(rows[i]) + first; };
  const int count = plane.row_samples() - first;
  if (count >= Count && plane.aligned_to(Words<Sample, Count>::kWideBytes)) {
#pragma unroll
    for (int i = 0; i < int{Rows}; ++i) words[i].load_wide(start(i));
  } else if (count >= Count && plane.aligned_to(4)) {
#pragma unroll
    for (int i = 0; i < int{Rows}; ++i) words[i].load_words(start(i));
  } else {
#pragma unroll
    for (int i = 0; i < int{Rows} * Count; ++i) {
      words[i / Count].set(i % Count, start(i / Count)[min(i % Count, count - 1)]);
    }
  }
  return words;
}

/// Calls `visit(sample, channels)` with the type and the channel count of plane `K` of a list.
template <int K, bool Floats, class Visit>
__device__ void with_layout(const Plane& plane, const Visit& visit) {
  const auto of_type = [&](auto sample) {
    if (K > 1 || plane.channels == 1) {
      visit(sample, std::integral_constant<int, 1>());
    } else if (K == 1 || plane.channels == 2) {
      if constexpr (K <= 1) visit(sample, std::integral_constant<int, 2>());
    } else if (plane.channels == 3) {
      if constexpr (K == 0) visit(sample, std::integral_constant<int, 3>());
    } else {
      if constexpr (K == 0) visit(sample, std::integral_constant<int, 4>());
    }
  };
  if (plane.data == nullptr) return;
  if (plane.sample.bytes() == 1) {
    of_type(std::uint8_t{});
  } else if (!Floats || plane.sample.bytes() == 2) {
    of_type(std::uint16_t{});
  } else {
    if constexpr (Floats) of_type(float{});
  }
}

/// Gives plane `K` of the sources to the runs from `K` on.
template <int K, bool Floats>
__device__ void load_plane(const Plane& plane, int x, int y, Runs<kRunPixels>& runs) {
  with_layout<K, Floats>(plane, [&]<class Sample>(Sample, auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    const auto [words] = load_rows<Sample, kRunPixels * kChannels>(
        plane, run_within<kRunPixels>(plane, x) * kChannels, std::array{y});
#pragma unroll
    for (int i = 0; i < kRunPixels * kChannels; ++i) {
      runs[K + i % kChannels][i / kChannels] = words.spliced_level(i, plane.sample);
    }
  });
}

/// Asks L2 for four rows of a span. The branches above keep a lane's loads from overlapping, so
/// without this too few bytes would be on their way from memory.
__device__ inline void prefetch_rows(const Plane& plane, int left, int pixels, int y) {
  constexpr int kLineBytes = 128;
  constexpr int kLanesPerRow = 8;
  const auto lane = static_cast<int>(threadIdx.x);
  y += lane / kLanesPerRow;
  if (y < 0 || y >= plane.height) return;
  const int end = min(left + pixels, plane.width) * plane.pixel_bytes();
  for (int at = max(left, 0) * plane.pixel_bytes() + lane % kLanesPerRow * kLineBytes; at < end;
       at += kLanesPerRow * kLineBytes) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(plane.row<std::byte>(y) + at));
  }
}

/// The runs of one warp in a row of the targets.
struct Span {
  int left;
  int runs;
  int own;  ///< The lane's. It may lie outside, for a lane that only serves its neighbours.
};

/// Stores go through shared memory, so that each instruction writes whole sectors whatever a
/// pixel's size, and only one loop knows of odd ends and addresses.
template <int LaneBytes>
struct Staging {
  /// Takes the runs from `K` on. They have their half level for rounding already.
  template <int K, std::size_t Pixels>
  __device__ void store(const Plane& plane, const Span& span, int y, bool dithers,
                        const std::array<std::array<float, Pixels>, kMaxChannels>& runs) {
    with_layout<K, false>(plane, [&]<class Sample>(Sample, auto channels) {
      constexpr int kChannels = decltype(channels)::value;
      constexpr int kSamples = int{Pixels} * kChannels;
      if constexpr (kChannels * sizeof(Sample) <= 4 && kSamples * sizeof(Sample) <= LaneBytes) {
        Words<Sample, kSamples> words;
        const auto fill = [&](const auto& level) {
#pragma unroll
          for (int i = 0; i < kSamples; ++i) {
            words.set_level(i, level(runs[K + i % kChannels][i / kChannels], i / kChannels),
                            plane.sample);
          }
        };
        if (dithers) {
          const int x = span.left + span.own * int{Pixels};
          fill([&](float level, int i) { return level + dither_at(x + i, y); });
        } else {
          fill([](float level, int /*i*/) { return level; });
        }
        const int pixels = min(span.runs * int{Pixels}, plane.width - span.left);
        flush(words, span, plane.row<Sample>(y) + span.left * kChannels,
              pixels * kChannels * int{sizeof(Sample)});
      }
    });
  }

  alignas(16) std::array<uint2, std::size_t{kWarpSize} * LaneBytes / sizeof(uint2)> units;

 private:
  template <class Run>
  __device__ void flush(const Run& run, const Span& span, void* target, int bytes) {
    struct alignas(Run::kWideBytes) Aligned {
      Run run;
    };
    const auto lane = static_cast<int>(threadIdx.x);
    if (span.own >= 0 && span.own < span.runs)
      reinterpret_cast<Aligned*>(units.data())[span.own] = {run};
    __syncwarp();
    const bool aligned = reinterpret_cast<std::uintptr_t>(target) % sizeof(uint2) == 0;
    const int whole = aligned ? bytes / int{sizeof(uint2)} : 0;
#pragma unroll
    for (int i = 0; i < ceil_div(Run::kSize, 2); ++i) {
      const int unit = i * kWarpSize + lane;
      if (unit < whole) static_cast<uint2*>(target)[unit] = units[unit];
    }
#pragma unroll 1
    for (int i = whole * int{sizeof(uint2)} + lane; i < bytes; i += kWarpSize) {
      static_cast<std::byte*>(target)[i] = reinterpret_cast<const std::byte*>(units.data())[i];
    }
    __syncwarp();
  }
};

}  // namespace cudafilters::cuda
