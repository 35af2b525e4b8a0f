// A lane holds 32 levels as pairs of 16 bits, whose maximum takes one instruction on Hopper.
// Register i has pixels i and i + 16, so that its neighbours are simply registers i - 1 and i + 1.
#include <array>

#include "cuda/morph/horner.cuh"
#include "cuda/morph/levels.hpp"
#include "cuda/runtime/bit_words.cuh"

namespace cudafilters::cuda {
namespace {

template <class Sample>
class LevelRun {
 public:
  static constexpr int kPixels = 2 * kChunkPixels;
  static constexpr int kMostWarps = 8;
  static constexpr int kDistancesAhead = 1;
  static constexpr int kLongestStep = 1;

  using Planes = LevelPlanes;
  using Loaded = WordLevels<Sample>;
  using Taken = std::array<std::uint32_t, kChunkPixels>;

  __device__ LevelRun(const Planes& planes, const Stretches& stretches)
      : planes_(planes),
        x_(stretches.column(lane()) * kPixels),
        is_sound_(stretches.is_sound(lane())) {
#pragma unroll
    for (int i = 0; i < Loaded::kSize; ++i) {
      within_[i] = planes.bits_within<Sample>(x_ + i * kPerWord);
    }
  }

  [[nodiscard]] __device__ Loaded load(int y) const {
    Loaded levels = read_word<Sample>(planes_.source, x_, y);
#pragma unroll
    for (int i = 0; i < Loaded::kSize; ++i) {
      levels.words[i] = (levels.words[i] ^ planes_.inversion) & within_[i];
    }
    return levels;
  }

  __device__ static void take(Taken& pairs, const Loaded& above, const Loaded& below) {
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      pairs[i] = __vimax3_u16x2(pairs[i], pair_of(above, i), pair_of(below, i));
    }
  }

  __device__ static void widen(Taken& pairs, int /*step*/) {
    const std::uint32_t before = __shfl_up_sync(kAllLanes, pairs.back(), 1);
    const std::uint32_t after = __shfl_down_sync(kAllLanes, pairs.front(), 1);
    std::uint32_t left = __byte_perm(lane() > 0 ? before : 0, pairs.back(), 0x5432);
    const std::uint32_t right =
        __byte_perm(pairs.front(), lane() < kWarpSize - 1 ? after : 0, 0x5432);
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      const std::uint32_t own = pairs[i];
      pairs[i] = __vimax3_u16x2(left, own, i + 1 < kChunkPixels ? pairs[i + 1] : right);
      left = own;
    }
  }

  __device__ void store(const Taken& pairs, int y) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Chunk<Sample> chunk;
#pragma unroll
      for (int i = 0; i < kChunkPixels; ++i) {
        chunk.set(i, static_cast<Sample>((pairs[i] ^ planes_.inversion) >> 16 * half));
      }
      const int x = x_ + half * kChunkPixels;
      if (is_sound_ && x < planes_.target.width) {
        chunk.store_wide(planes_.target.row<Sample>(y) + x);
      }
    }
  }

 private:
  static constexpr int kPerWord = Loaded::kPerWord;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }

  /// A byte fills both bytes of its half.
  __device__ static std::uint32_t pair_of(const Loaded& levels, int i) {
    const int picks = sizeof(Sample) == 1 ? 0x4400 + i % 4 * 0x1111 : 0x5410 + i % 2 * 0x2222;
    return __byte_perm(levels.words[i / kPerWord], levels.words[(i + kChunkPixels) / kPerWord],
                       picks);
  }

  const Planes& planes_;
  int x_;
  bool is_sound_;
  std::array<std::uint32_t, Loaded::kSize> within_{};
};

}  // namespace

void filter_by_disc(Workspace& workspace, const LevelPlanes& planes, int radius) {
  with_level_type(planes.source, [&]<class Sample>(Sample) {
    dilate_by_horner<LevelRun<Sample>>(workspace, planes, planes.source.size(),
                                       {MorphShape::Disc, radius});
  });
}

}  // namespace cudafilters::cuda
