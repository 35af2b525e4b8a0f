// A thread keeps one channel of one block in its registers from load to store, so nothing is
// exchanged. In a plane of one channel a row of the block is one access, and a warp's are adjacent.
#include <cooperative_groups.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "cuda/dct/transformer.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/words.cuh"

namespace cudafilters::cuda {
namespace {

/// A byte in the middle of this float's bits is added to it, which takes one instruction.
constexpr float kByteExcess = 0x1p15F;

__device__ float with_excess(std::uint32_t word, int byte) {
  return __uint_as_float(__byte_perm(word, __float_as_uint(kByteExcess), 0x7404 + byte * 0x10));
}

/// Partial blocks replicate the edge.
template <class Reader>
__device__ void gather(const Reader& level_at, Size size, int left, int top,
                       DctBlock<float>& block) {
#pragma unroll
  for (int y = 0; y < kDctSide; ++y) {
#pragma unroll
    for (int x = 0; x < kDctSide; ++x) {
      block[y][x] = level_at(min(left + x, size.width - 1), min(top + y, size.height - 1));
    }
  }
}

/// Neighbouring cells are a block's channels, then the next block's.
template <class Sample>
struct QuantizeBlock {
  using Row = Words<Sample, kDctSide>;
  static constexpr float kExcess = sizeof(Sample) == 1 ? kByteExcess : 0;

  Plane source;
  Plane target;
  PlaneQuantizer plan;
  bool allows_wide_rows;

  /// Neighbours fetch a row each of their blocks into the cache. The upper half of the picture does
  /// so for the lower one too, whose threads start later.
  __device__ void prefetch(int column, int row) const {
    if (!allows_wide_rows || column * kDctSide >= source.width) return;
    const int half = ceil_div(source.height, 2 * kDctSide) * kDctSide;
    for (int y = row * kDctSide + column % kDctSide; y < source.height; y += half) {
      asm volatile("prefetch.global.L2 [%0];" : : "l"(source.row<Sample>(y) + column * kDctSide));
    }
  }

  __device__ void operator()(int column, int row) const {
    const int channel = column % source.channels;
    const int left = column / source.channels * kDctSide;
    const int top = row * kDctSide;
    const bool wide =
        allows_wide_rows && left + kDctSide <= source.width && top + kDctSide <= source.height;

    DctBlock<float> block;
    if (wide) {
      load_wide(left, top, block);
    } else {
      const auto level_at = [&](int x, int y) {
        return kExcess + static_cast<float>(source.row<Sample>(y)[x * source.channels + channel] >>
                                            source.sample.shift);
      };
      gather(level_at, {source.width, source.height}, left, top, block);
    }
    if (channel != plan.kept_channel) {
      plan.quantizer.encode_and_decode(block, kExcess);
    } else {
#pragma unroll
      for (int i = 0; i < kDctArea; ++i) block[i / kDctSide][i % kDctSide] -= kExcess;
    }
    std::array<Row, kDctSide> rows;
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) rows[y].set_levels(block[y], target.sample);
    if (wide) {
#pragma unroll
      for (int y = 0; y < kDctSide; ++y) rows[y].store_wide(row_of(target, left, top, y));
      return;
    }
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) {
      if (top + y < target.height) scatter(rows[y], left, top + y, channel);
    }
  }

  __device__ static Sample* row_of(const Plane& plane, int left, int top, int y) {
    return rows_below(plane.row<Sample>(top) + left, y, static_cast<int>(plane.stride));
  }

  __device__ void load_wide(int left, int top, DctBlock<float>& block) const {
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) {
      Row samples;
      samples.load_wide(row_of(source, left, top, y));
#pragma unroll
      for (int x = 0; x < kDctSide; ++x) {
        block[y][x] = sizeof(Sample) == 1 ? with_excess(samples.words[x / 4], x % 4)
                                          : samples.level(x, source.sample);
      }
    }
  }

  __device__ void scatter(const Row& samples, int left, int y, int channel) const {
#pragma unroll
    for (int i = 0; i < kDctSide; ++i) {
      const int x = left + i;
      if (x < target.width) {
        target.row<Sample>(y)[x * target.channels + channel] = samples.sample(i);
      }
    }
  }
};

/// Two channels of bytes, as NV12 has, in aligned rows of whole blocks. Neighbouring threads take
/// the two channels, and trade half of each row so that both store it in one access.
struct QuantizePair {
  using Row = Words<std::uint8_t, kDctSide>;

  Plane source;
  Plane target;
  Quantizer quantizer;

  __device__ void operator()(int column, int row) const {
    const int top = row * kDctSide;
    const bool is_second = column % 2 == 1;
    DctBlock<float> block;
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) {
      const uint4 both = source.row<uint4>(min(top + y, source.height - 1))[column / 2];
      const std::array words{both.x, both.y, both.z, both.w};
#pragma unroll
      for (int x = 0; x < kDctSide; ++x) {
        block[y][x] = with_excess(words[x / 2], x % 2 * 2 + column % 2);
      }
    }
    quantizer.encode_and_decode(block, kByteExcess);
    const auto pair =
        cooperative_groups::tiled_partition<2>(cooperative_groups::this_thread_block());
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) {
      Row own;
      own.set_levels(block[y], {});
      const auto [left, right] = own.words;
      const std::uint32_t other = pair.shfl_xor(is_second ? left : right, 1);
      const std::uint32_t first = is_second ? other : left;
      const std::uint32_t second = is_second ? right : other;
      if (top + y >= target.height) break;
      target.row<uint2>(top + y)[column] = {__byte_perm(first, second, 0x5140),
                                            __byte_perm(first, second, 0x7362)};
    }
  }
};

/// The cells of NV12's chroma lie below those of its luma, which saves the host a launch.
struct QuantizeBothPlanes {
  static bool takes(const Picture& source, const Picture& target) {
    const Plane& chroma = source.planes[1];
    return source.plane_count() == 2 && chroma.sample.bytes() == 1 &&
           chroma.width % kDctSide == 0 && source.planes[0].width == 2 * chroma.width &&
           chroma.aligned_to(sizeof(uint4)) && target.planes[1].aligned_to(sizeof(uint2));
  }

  QuantizeBlock<std::uint8_t> luma;
  QuantizePair chroma;
  int luma_rows;

  __device__ void prefetch(int column, int row) const { luma.prefetch(column, row); }

  __device__ void operator()(int column, int row) const {
    if (row < luma_rows) {
      luma(column, row);
    } else {
      chroma(column, row - luma_rows);
    }
  }
};

Size cells_of(const Plane& plane) {
  return {ceil_div(plane.width, kDctSide) * plane.channels, ceil_div(plane.height, kDctSide)};
}

template <class Sample>
QuantizeBlock<Sample> step_for(const Plane& source, const Plane& target,
                               const PlaneQuantizer& plan) {
  constexpr int kRowBytes = QuantizeBlock<Sample>::Row::kWideBytes;
  return {source, target, plan,
          source.channels == 1 && source.aligned_to(kRowBytes) && target.aligned_to(kRowBytes) &&
              std::in_range<int>(std::max(source.stride, target.stride))};
}

struct EncodeBlock {
  Luma source;
  Quantizer quantizer;
  Plane coefficients;

  __device__ void operator()(int column, int row) const {
    const int left = column * kDctSide;
    const int top = row * kDctSide;
    DctBlock<float> block;
    source.visit([&](auto luma_at) { gather(luma_at, source.size(), left, top, block); });
    quantizer.encode(block);
#pragma unroll
    for (int y = 0; y < kDctSide; ++y) {
      Words<std::uint16_t, kDctSide> steps;
#pragma unroll
      for (int x = 0; x < kDctSide; ++x) steps.set(x, static_cast<int>(block[y][x]));
      steps.store_wide(coefficients.row<std::uint16_t>(top + y) + left);
    }
  }
};

}  // namespace

void Transformer::quantize(const Picture& source, const Picture& target,
                           const QuantizePlan& plan) const {
  const Executor executor(workspace_);
  if (QuantizeBothPlanes::takes(source, target)) {
    const Size luma = cells_of(source.planes[0]);
    executor.for_each(
        {luma.width, luma.height + cells_of(source.planes[1]).height},
        QuantizeBothPlanes{step_for<std::uint8_t>(source.planes[0], target.planes[0], plan[0]),
                           {source.planes[1], target.planes[1], plan[1].quantizer},
                           luma.height});
    return;
  }
  for (int i = 0; i < source.plane_count(); ++i) {
    const Plane& plane = source.planes[i];
    with_level_type(plane, [&]<class Sample>(Sample) {
      executor.for_each(cells_of(plane), step_for<Sample>(plane, target.planes[i], plan[i]));
    });
  }
}

void Transformer::encode(const Luma& source, const Quantizer& quantizer,
                         const Plane& coefficients) const {
  Executor(workspace_)
      .for_each({coefficients.width / kDctSide, coefficients.height / kDctSide},
                EncodeBlock{source, quantizer, coefficients});
}

}  // namespace cudafilters::cuda
