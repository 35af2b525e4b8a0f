// A mask is filtered as bits, 128 to a lane, so that one warp holds a row of 4K.
//
// An erosion is the dilation of the inverse. Each plane of bits lies as the next filter has to
// dilate it, with zeros beyond the frame.
#include "cuda/morph/masks.hpp"

#include <array>

#include "cuda/morph/horner.cuh"
#include "cuda/runtime/bit_words.cuh"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {
namespace {

constexpr int kLaneWords = 4;

struct alignas(16) LaneBits : std::array<std::uint32_t, kLaneWords> {};

std::uint32_t inverts_if(bool inverts) { return inverts ? kAllLanes : 0; }

struct PackBits {
  /// One word alone is too little for a thread to have in flight.
  static constexpr int kRows = 2;

  Plane mask;
  Plane bits;
  std::uint32_t inversion;

  __device__ void operator()(int word, int cell) const {
    const int x = word * kWarpSize;
    std::array<WordLevels<std::uint8_t>, kRows> levels;
#pragma unroll
    for (int i = 0; i < kRows; ++i) levels[i] = read_word<std::uint8_t>(mask, x, cell * kRows + i);
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      const std::uint32_t set = bits_of<std::uint8_t>(
          [&](int index) { return flag_nonzero<std::uint8_t>(levels[i].words[index]); });
      if (cell * kRows + i >= bits.height) break;
      bits.row<std::uint32_t>(cell * kRows + i)[word] =
          (set ^ inversion) & first_bits(mask.width - x);
    }
  }
};

class BitRun {
 public:
  static constexpr int kPixels = kLaneWords * kWarpSize;
  static constexpr int kMostWarps = 20;
  static constexpr int kDistancesAhead = 4;
  static constexpr int kLongestStep = kWarpSize - 1;

  struct Planes {
    Plane source;
    Plane target;  ///< Of bits too, or else of bytes.
    int width;
    std::uint32_t inversion;
  };

  using Loaded = LaneBits;
  using Taken = LaneBits;

  __device__ BitRun(const Planes& planes, const Stretches& stretches)
      : planes_(planes),
        stretches_(stretches),
        column_(stretches.column(lane())),
        row_lanes_(planes.source.stride / sizeof(LaneBits)) {}

  [[nodiscard]] __device__ LaneBits load(int y) const {
    return planes_.source.row<LaneBits>(0)[y * row_lanes_ + column_];
  }

  __device__ static void take(Taken& bits, const LaneBits& above, const LaneBits& below) {
#pragma unroll
    for (int i = 0; i < kLaneWords; ++i) bits[i] |= above[i] | below[i];
  }

  __device__ static void widen(Taken& bits, int step) {
    std::uint32_t left = __shfl_up_sync(kAllLanes, bits.back(), 1);
    std::uint32_t right = __shfl_down_sync(kAllLanes, bits.front(), 1);
    // The end pixels repeat, or a long step would miss what lies near the frame's edge.
    if (lane() == 0) left = step == 1 ? 0 : -(bits.front() & 1);
    if (lane() == kWarpSize - 1) right = step == 1 ? 0 : -(bits.back() >> 31);
#pragma unroll
    for (int i = 0; i < kLaneWords; ++i) {
      const std::uint32_t own = bits[i];
      bits[i] |= __funnelshift_l(left, own, step) |
                 __funnelshift_r(own, i + 1 < kLaneWords ? bits[i + 1] : right, step);
      left = own;
    }
  }

  __device__ void store(Taken bits, int y) const {
#pragma unroll
    for (int i = 0; i < kLaneWords; ++i) {
      bits[i] = (bits[i] ^ planes_.inversion) &
                first_bits(planes_.width - static_cast<int>(column_) * kPixels - i * kWarpSize);
    }
    if (planes_.target.sample.bytes() == 1) {
      store_bytes(bits, y);
    } else if (stretches_.is_sound(lane())) {
      planes_.target.row<LaneBits>(y)[column_] = bits;
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x); }

  /// The lanes first trade their bits, so that they write neighbouring chunks.
  __device__ void store_bytes(const LaneBits& own, int y) const {
    constexpr int kLaneChunks = kPixels / kChunkPixels;
    __shared__ std::array<std::array<LaneBits, kWarpSize>, kMostWarps> of_warps;
    auto& traded = of_warps[threadIdx.z * blockDim.y + threadIdx.y];
    traded[lane()] = own;
    __syncwarp();
#pragma unroll 1
    for (int chunk = lane(); chunk < kLaneChunks * kWarpSize; chunk += kWarpSize) {
      const int owner = chunk / kLaneChunks;
      const int x = stretches_.column(0) * kPixels + chunk * kChunkPixels;
      if (x >= planes_.width || !stretches_.is_sound(owner)) continue;
      const std::uint32_t bits = traded[owner][chunk / 2 % kLaneWords] >> chunk % 2 * kChunkPixels;
      Chunk<std::uint8_t> bytes;
#pragma unroll
      for (int i = 0; i < Chunk<std::uint8_t>::kSize; ++i) bytes.words[i] = bytes_of(bits, i) * 255;
      write_chunk(planes_.target, x, y, bytes);
    }
  }

  const Planes& planes_;
  const Stretches& stretches_;
  unsigned column_;
  unsigned row_lanes_;
};

}  // namespace

void run_mask_chain(Workspace& workspace, const Plane& mask, MorphChain chain,
                    StructuringElement element, const Plane& target) {
  const int words = Stretches(mask.width, BitRun::kPixels, element.radius).lanes() * kLaneWords;
  const auto lease_bits = [&] {
    return workspace.memory().lease(aligned_plane({words, mask.height}, kUint32Sample));
  };
  const auto erodes = [&](std::size_t i) {
    return i < chain.size() && chain[i] == Extremum::Minimum;
  };
  const auto dilate =
      element.radius < kLargeRadius ? dilate_by_horner<BitRun> : dilate_by_horner<BitRun, 3>;
  Leased<Plane> source = lease_bits();
  Executor(workspace).for_each({words, ceil_div(mask.height, PackBits::kRows)},
                               PackBits{mask, source.view, inverts_if(erodes(0))});
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const Leased<Plane> result =
        i + 1 < chain.size() ? lease_bits() : Leased<Plane>{target, nullptr};
    dilate(workspace,
           {source.view, result.view, mask.width, inverts_if(erodes(i) != erodes(i + 1))},
           mask.size(), element);
    source = result;
  }
}

}  // namespace cudafilters::cuda
