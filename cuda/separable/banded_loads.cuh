// From pixels in global memory to the data operand of the tensor cores.
#pragma once

#include "cuda/runtime/words.cuh"
#include "cuda/separable/banded_kernel.hpp"
#include "cuda/separable/mma.cuh"

namespace cudafilters::cuda {

/// What a lane reads of several rows in one step through a window.
template <class Sample, int Channels, bool Regular, int Rows, bool Premultiplies>
class Pixels {
 public:
  static constexpr int kRun = pixels_per_load(sizeof(Sample), Channels);
  static constexpr int kBlocks = blocks_per_step(kRun);

  /// Whether a half holds any sample, so that none has a residue.
  static constexpr bool kExact = sizeof(Sample) == 1 || (sizeof(Sample) == 2 && Regular);

  /// `offsets` are those of the rows. Pixels beyond the edge repeat some before it.
  __device__ void load(const Plane& plane, int first, const Lane& lane,
                       const std::array<unsigned, Rows>& offsets) {
#pragma unroll
    for (int i = 0; i < kRuns; ++i) {
      load_run(plane, min(first + (4 * i + lane.t) * kRun, (plane.width - 1) & -kRun), offsets,
               runs_[i]);
    }
  }

  /// One channel of the lane's four pixels of a block, as halves.
  [[nodiscard]] __device__ SplitData data(int block, int row, int channel,
                                          const PlaneJob& job) const {
    if constexpr (!kExact) {
      const auto value = [&](int i) {
        const int pixel = block * kLaneInputs + i;
        return runs_[pixel / kRun][row].level(pixel % kRun * Channels + channel,
                                              job.source.sample) *
               job.input_scale;
      };
      return split_into_halves(value(0), value(1), value(2), value(3));
    } else if constexpr (sizeof(Sample) == 2) {
      const auto& words = runs_[0][row].words;
      const auto pair_from = [&, shift = job.source.sample.shift](int i) {
        const int a = (block * kLaneInputs + i) * Channels / 2;
        const std::uint32_t stored = Channels == 1 ? words[a]
                                                   : __byte_perm(words[a], words[a + Channels - 1],
                                                                 0x5410 + channel * 0x2222);
        // The bits of a half count on evenly this far, and beyond it lie only impossible levels.
        return __vminu2(stored >> shift & (0xFFFFU >> shift) * 0x10001U, 0x07FF07FF);
      };
      return {{pair_from(0), pair_from(2)}, {}};
    } else if constexpr (Premultiplies) {
      const auto& words = runs_[0][row].words;
      return {{premultiplied(words[0], words[1], channel, job.weight_channel),
               premultiplied(words[2], words[3], channel, job.weight_channel)},
              {}};
    } else {
      const auto& words = runs_[0][row].words;
      const auto pair_from = [&](int i) {
        const int a = (block * kLaneInputs + i) * Channels + channel;
        const int b = a + Channels;
        const int picks = a % 4 | (b % 4) << 8;
        if (a / 4 == b / 4) return __byte_perm(words[a / 4], 0, picks | 0x4040);
        if constexpr (Channels == 4) {
          // Two channels share the first of these instructions.
          const std::uint32_t both =
              __byte_perm(words[a / 4], words[b / 4], channel < 2 ? 0x5410 : 0x7632);
          return channel % 2 == 0 ? both & 0x00FF00FF : __byte_perm(both, 0, 0x4341);
        }
        return __byte_perm(words[a / 4], words[b / 4], picks | 0x0400) & 0x00FF00FF;
      };
      return {{pair_from(0), pair_from(2)}, {}};
    }
  }

  /// The bits that all its pixels of four bytes have.
  [[nodiscard]] __device__ std::uint32_t common_bits() const {
    std::uint32_t bits = ~0U;
#pragma unroll
    for (const auto& run : runs_[0]) {
      bits &= run.words[0] & run.words[1] & run.words[2] & run.words[3];
    }
    return bits;
  }

 private:
  static constexpr int kRuns = kBlocks * kLaneInputs / kRun;

  using RunOfRows = std::array<Words<Sample, kRun * Channels>, Rows>;

  /// One channel of two pixels as halves, times their opacity and `kOpaqueScale`. Alpha itself
  /// counts as white. Rounding the opacity changes all channels alike, and opaque stays exact.
  __device__ static std::uint32_t premultiplied(std::uint32_t first, std::uint32_t second,
                                                int channel, int alpha) {
    // A byte in the low bits of this half is added to it.
    constexpr std::uint32_t k1024 = 0x64006400;
    constexpr std::uint32_t kLowBytes = 0x00FF00FF;
    const auto raised = [&](int index, std::uint32_t base) {
      const std::uint32_t bits =
          (__byte_perm(first, second, index * 0x0101 + 0x0400) & kLowBytes) | base;
      return *reinterpret_cast<const __half2*>(&bits);
    };
    const __half2 lowering = __float2half2_rn(-1024);
    const __half2 per_level = __float2half2_rn(kOpaqueScale / 255);
    const __half2 opacity = __hfma2(raised(alpha, k1024), per_level, per_level * lowering) +
                            __float2half2_rn(kOpaqueScale * kLeastOpacity);
    const bool may_be_alpha = channel == 0 || channel == Channels - 1;
    const std::uint32_t base = may_be_alpha && channel == alpha ? k1024 | kLowBytes : k1024;
    const __half2 product = __hfma2(raised(channel, base), opacity, opacity * lowering);
    return *reinterpret_cast<const std::uint32_t*>(&product);
  }

  __device__ static void load_run(const Plane& plane, int x,
                                  const std::array<unsigned, Rows>& offsets, RunOfRows& run) {
    const bool whole = kRun == 1 || x + kRun <= plane.width;
    const bool wide =
        std::is_same_v<Sample, float> || plane.aligned_to(RunOfRows::value_type::kWideBytes);
    const auto start = [&](int row) {
      return reinterpret_cast<const Sample*>(
          plane.data + (offsets[row] + x * Channels * unsigned{sizeof(Sample)}));
    };
    if (Regular || (whole && wide)) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) run[row].load_wide(start(row));
    } else if (whole && plane.aligned_to(4)) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) run[row].load_words(start(row));
    } else {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
#pragma unroll
        for (int i = 0; i < kRun * Channels; ++i) {
          run[row].set(
              i, start(row)[min(i / Channels, plane.width - 1 - x) * Channels + i % Channels]);
        }
      }
    }
  }

  std::array<RunOfRows, kRuns> runs_;
};

}  // namespace cudafilters::cuda
