#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "core/cadence/operator.hpp"
#include "core/exec/executor.hpp"
#include "core/image/channel.hpp"

namespace cudafilters {

/// Sums of absolute differences, for one block or for many.
struct BlockSums {
  static constexpr int kSide = 8;

  std::int64_t total = 0;
  int peak = 0;
  int fine_peak = 0;
  int bits = 0;     ///< Those that are set in any level.
  int padding = 0;  ///< It is downloaded with the rest, so it has to be written.

  CF_PORTABLE void add(const BlockSums& other) {
    total += other.total;
    peak = std::max(peak, other.peak);
    fine_peak = std::max(fine_peak, other.fine_peak);
    bits |= other.bits;
  }
};

/// A cell is the block at one place in each component that reaches so far.
template <class Sample>
struct CompareBlocks {
  static constexpr int kHalf = BlockSums::kSide / 2;

  std::array<ChannelView, kMaxChannels> earlier;
  std::array<ChannelView, kMaxChannels> later;
  int components;
  int columns;
  BlockSums* blocks;

  CF_PORTABLE void operator()(int column, int row) const {
    BlockSums all;
    for (int i = 0; i < components; ++i) {
      BlockSums block;
      for (int square = 0; square < 4; ++square) {
        add_square(earlier[i], later[i], (2 * column + square % 2) * kHalf,
                   (2 * row + square / 2) * kHalf, block);
      }
      block.total = block.peak;
      all.add(block);
    }
    blocks[row * columns + column] = all;
  }

  CF_PORTABLE static void add_square(const ChannelView& from, const ChannelView& to, int left,
                                     int top, BlockSums& block) {
    const int right = std::min(left + kHalf, from.plane.width);
    const int bottom = std::min(top + kHalf, from.plane.height);
    const int shift = from.plane.sample.shift;
    int sum = 0;
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const int before = from.stored<Sample>(x, y) >> shift;
        const int after = to.stored<Sample>(x, y) >> shift;
        sum += after - before;
        block.fine_peak += std::abs(after - before);
        block.bits |= before | after;
      }
    }
    block.peak += std::abs(sum);
  }
};

/// Leaves the sums of each column in its first block, so that the host reads only one row.
struct SumColumns {
  Size size;
  BlockSums* blocks;

  CF_PORTABLE void operator()(int column, int /*row*/) const {
    BlockSums all;
    for (int row = 0; row < size.height; ++row) all.add(blocks[row * size.width + column]);
    blocks[column] = all;
  }
};

template <StepExecutor Executor>
class CadenceOperatorOver final : public CadenceOperator {
 public:
  explicit CadenceOperatorOver(Executor executor) : executor_(executor) {}

  Future<Difference> compare(const Picture& earlier, const Picture& later) override {
    const Size size{ceil_div(earlier.size().width, BlockSums::kSide),
                    ceil_div(earlier.size().height, BlockSums::kSide)};
    const Lease<BlockSums> blocks = executor_.memory().template lease<BlockSums>(size.area());
    Scale scale{.depth = earlier.planes[0].sample.depth};
    with_level_type(earlier.planes[0], [&]<class Sample>(Sample) {
      CompareBlocks<Sample> step{{}, {}, 0, size.width, blocks.get()};
      for (const ComponentFormat& part : earlier.format->components()) {
        if (part.component == Component::Unused) continue;
        step.earlier[step.components] = channel_of(earlier, part.component);
        step.later[step.components++] = channel_of(later, part.component);
        scale.samples += earlier.planes[part.plane].size().area();
      }
      scale.is_gray = step.components == 1;
      executor_.for_each(size, step);
    });
    executor_.for_each({size.width, 1}, SumColumns{size, blocks.get()});
    return executor_.fetch(std::span<const BlockSums>(blocks.get(), size.width), scale);
  }

 private:
  /// Turns the sums of the columns into means in 8-bit levels.
  struct Scale {
    int depth = 8;
    bool is_gray = false;
    std::size_t samples = 0;

    Difference operator()(std::span<const BlockSums> columns) const {
      BlockSums all;
      for (const BlockSums& column : columns) all.add(column);
      // Cameras use only the low bits of 16-bit grey, and caps cannot say so.
      const int used = is_gray ? std::bit_width(static_cast<unsigned>(all.bits) | 0xFFU) : depth;
      const auto level = static_cast<float>(1 << (used - 8));
      const float block = level * BlockSums::kSide * BlockSums::kSide;
      return {static_cast<float>(all.peak) / block, static_cast<float>(all.fine_peak) / block,
              static_cast<float>(all.total) / (level * static_cast<float>(samples))};
    }
  };

  Executor executor_;
};

}  // namespace cudafilters
