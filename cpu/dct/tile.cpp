#include "cpu/dct/tile.hpp"

#include <algorithm>
#include <span>

#include "core/dct/sliding.hpp"
#include "cpu/runtime/channel_row.hpp"

// Highway compiles this file once for each instruction set. The compiler vectorises the loops
// over lanes.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/dct/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/runtime/floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

template <int Step>
class Slider {
 public:
  explicit Slider(const DenoiseTile& tile) : tile_(tile) {}

  void run() {
    for (int group = tile_.top - kOverlap; group < tile_.bottom + kOverlap; ++group) {
      for (int row = 0; row < Step; ++row) read(row, Axis::start(group) + row);
      for (int lane = 0; lane < kTileLanes; lane += kLanes) advance(lane, group >= tile_.top);
      if (group - kOverlap >= tile_.top) write(Axis::start(group - kOverlap));
    }
  }

 private:
  using Axis = Groups<Step>;
  using Block = SlidingBlock<Floats, Step>;

  static constexpr int kOverlap = Axis::kOverlap;

  /// A value for each lane, and room to look beyond the last.
  using Lanes = std::array<float, kTileLanes + kDctSide>;

  void read(int row, int y) {
    const Plane& source = tile_.source;
    y = reflected(y, source.height);
    std::array<std::uint16_t, std::size_t{kTileLanes + kOverlap} * Step> levels;
    const int first = Axis::start(tile_.left - kOverlap);
    const int begin = std::max(-first, 0);
    const int end = std::min<int>(levels.size(), source.width - first);
    read_levels({source, tile_.channel, first + begin, y},
                std::span(levels).subspan(begin, end - begin));
    const auto reflect = [&](int from, int to) {
      for (int i = from; i < to; ++i) {
        levels[i] = source.level(reflected(first + i, source.width), y, tile_.channel);
      }
    };
    const int reflected_end = std::min<int>(levels.size(), end + kDctSide);
    reflect(0, begin);
    reflect(end, reflected_end);
    std::fill(levels.begin() + reflected_end, levels.end(), 0);

    for (int lane = 0; lane < kTileLanes + kOverlap; ++lane) {
      for (int i = 0; i < Step; ++i) inputs_[row][i][lane] = levels[lane * Step + i];
    }
  }

  HWY_FLATTEN void advance(int lane, bool filters) {
    Block& block = blocks_[lane / kLanes];
    typename Block::Rows levels;
    for (int row = 0; row < Step; ++row) {
      for (int x = 0; x < kDctSide; ++x) {
        levels[row][x].lanes = hn::LoadU(FloatTag(), &inputs_[row][x % Step][lane + x / Step]);
      }
    }
    block.push(levels);
    if (!filters) return;

    const typename Block::Estimate estimate = block.filter(tile_.shrinkage);
    hn::StoreU(estimate.weight.lanes, FloatTag(), &weights_[lane]);
    for (int row = 0; row < Step; ++row) {
      for (int x = 0; x < kDctSide; ++x) {
        hn::StoreU(estimate.sums[row][x].lanes, FloatTag(), &sums_[row][x][lane]);
      }
    }
  }

  /// Group `i` of the tile belongs to lane `i + kOverlap`.
  void write(int top) {
    const Plane& target = tile_.target;
    std::array<float, kTileLanes> scales;
    for (int i = 0; i < kTileLanes; ++i) {
      float weight = weights_[i + kOverlap];
      for (int left = 1; left <= kOverlap; ++left) weight += weights_[i + kOverlap - left];
      scales[i] = 1 / weight;
    }
    const int first = Axis::start(tile_.left);
    const int begin = std::max(-first, 0);
    const int end = std::min((kTileLanes - kOverlap) * Step, target.width - first);
    for (int y = std::max(top, 0); y < std::min(top + Step, target.height); ++y) {
      const auto levels = finish(sums_[y - top], scales);
      write_levels({target, tile_.channel, first + begin, y},
                   std::span(levels).subspan(begin, end - begin));
    }
  }

  [[nodiscard]] auto finish(const DctRow<Lanes>& sums,
                            const std::array<float, kTileLanes>& scales) const {
    const Floats top(static_cast<float>(tile_.target.sample.max_level()));
    std::array<std::array<std::int32_t, kTileLanes>, Step> phases;
    for (int x = 0; x < Step; ++x) {
      for (int i = 0; i < kTileLanes; i += kLanes) {
        auto sum = hn::LoadU(FloatTag(), &sums[x][i + kOverlap]);
        for (int left = 1; left <= kOverlap; ++left) {
          sum += hn::LoadU(FloatTag(), &sums[x + left * Step][i + kOverlap - left]);
        }
        const auto level = sum * hn::LoadU(FloatTag(), &scales[i]) + Floats(0.5F).lanes;
        const hn::RebindToSigned<FloatTag> whole;
        hn::StoreU(hn::ConvertTo(whole, hn::Clamp(level, hn::Zero(FloatTag()), top.lanes)), whole,
                   &phases[x][i]);
      }
    }
    std::array<std::uint16_t, std::size_t{kTileLanes} * Step> levels;
    for (int i = 0; i < kTileLanes; ++i) {
      for (int x = 0; x < Step; ++x) levels[i * Step + x] = phases[x][i];
    }
    return levels;
  }

  std::array<Block, kTileLanes / kLanes> blocks_{};
  std::array<std::array<Lanes, Step>, Step> inputs_{};
  std::array<DctRow<Lanes>, Step> sums_{};
  Lanes weights_{};
  const DenoiseTile& tile_;
};

void denoise_tile(const DenoiseTile& tile) {
  with_step(tile.shifts, [&](auto step) { Slider<step>(tile).run(); });
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(denoise_tile);

void denoise_tile(const DenoiseTile& tile) { HWY_DYNAMIC_DISPATCH(denoise_tile)(tile); }

}  // namespace cudafilters::cpu
#endif
