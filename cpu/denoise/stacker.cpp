#include "cpu/denoise/stacker.hpp"

#include <algorithm>
#include <mutex>

#include "cpu/denoise/block_lanes.hpp"
#include "cpu/runtime/parallel.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/denoise/stacker.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

/// Stacks of any row may reach the same pixels. So a thread collects the blocks of a few stacks,
/// and adds them to one frame at a time under that frame's lock.
class StackLanes : public BlockLanes {
 public:
  using Block = DctRow<Row>;

  static constexpr int kStacksAtOnce = 8;

  static constexpr bool kPutsAsideInSlots = true;

  static void sync() {}
  static void prefetch(const NoiseSum* /*corner*/, std::ptrdiff_t /*stride*/) {}

  void set_columns(int slot, const Block& block) { slots_[slot] = block; }
  void set_rows(int slot, const Block& block) { slots_[slot] = transposed(block); }
  [[nodiscard]] Block columns(int slot) const { return slots_[slot]; }
  [[nodiscard]] Block rows(int slot) const { return transposed(slots_[slot]); }
  void put_aside(int slot, const Block& block) { set_columns(slot, block); }
  [[nodiscard]] Block take_back(int slot) const { return columns(slot); }

  void add(int frame, NoiseSum* corner, std::ptrdiff_t /*stride*/, const Block& weights,
           const Block& values) {
    Addition& addition = waiting_[frame][counts_[frame]++];
    addition.corner = corner;
    for (int y = 0; y < kDctSide; ++y) {
      const auto weight = __builtin_convertvector(weights[y].lanes, Words);
      const auto value = __builtin_convertvector(values[y].lanes, Words);
      addition.rows[y] = {__builtin_shufflevector(weight, value, 0, 8, 1, 9, 2, 10, 3, 11),
                          __builtin_shufflevector(weight, value, 4, 12, 5, 13, 6, 14, 7, 15)};
    }
  }

  void flush(std::span<std::mutex> locks, std::ptrdiff_t stride) {
    for (int frame = 0; frame < kMaxStack; ++frame) {
      if (counts_[frame] == 0) continue;
      const std::scoped_lock lock(locks[frame]);
      for (const Addition& addition : std::span(waiting_[frame]).first(counts_[frame])) {
        for (int y = 0; y < kDctSide; ++y) {
          add_half(addition.corner + y * stride, addition.rows[y][0]);
          add_half(addition.corner + y * stride + kDctSide / 2, addition.rows[y][1]);
        }
      }
      counts_[frame] = 0;
    }
  }

 private:
  using Words = Eight<std::int32_t>;

  struct Addition {
    NoiseSum* corner;
    alignas(Row) DctRow<std::array<Words, 2>> rows;
  };

  static void add_half(NoiseSum* cells, const Words& words) {
    Eight<std::uint32_t> sums;
    std::memcpy(&sums, cells, sizeof(sums));
    sums += __builtin_convertvector(words, Eight<std::uint32_t>);
    std::memcpy(cells, &sums, sizeof(sums));
  }

  std::array<Block, 2 * std::size_t{kMaxStack}> slots_;
  std::array<std::array<Addition, kStacksAtOnce>, kMaxStack> waiting_;
  std::array<std::size_t, kMaxStack> counts_{};
};

template <bool HasPilot>
HWY_FLATTEN void filter_stacks(const StackPlane& plane, int row, std::span<std::mutex> locks) {
  StackLanes lanes;
  const int columns = plane.stacks.filled.size.width;
  for (int column = 1; column <= columns; ++column) {
    StackFilter<StackLanes, kMaxStack, HasPilot>(plane, lanes, column - 1, row).run();
    if (column % StackLanes::kStacksAtOnce == 0 || column == columns) {
      lanes.flush(locks, plane.stride);
    }
  }
}

void filter_row(const StackPlane& plane, bool has_pilot, int row, std::span<std::mutex> locks) {
  (has_pilot ? filter_stacks<true> : filter_stacks<false>)(plane, row, locks);
}

template <class Step>
HWY_FLATTEN void follow_blocks(const Step& step, int columns, int row) {
  for (int column = 0; column < columns; ++column) step(column, row, BlockLanes());
}

void follow_row(const Stacker::Follower& follower, int columns, int row) {
  std::visit([&](const auto& step) { follow_blocks(step, columns, row); }, follower);
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(filter_row);
HWY_EXPORT(follow_row);

void Stacker::clear(std::span<NoiseSum> sums) {
  constexpr std::size_t kPart = 1 << 16;
  for_indices(static_cast<int>(ceil_div(sums.size(), kPart)), [&](int part) {
    const std::span rest = sums.subspan(part * kPart);
    std::ranges::fill(rest.first(std::min(rest.size(), kPart)), NoiseSum{});
  });
}

void Stacker::follow(Size size, const Follower& step) {
  for_indices(size.height,
              [&](int row) { HWY_DYNAMIC_DISPATCH(follow_row)(step, size.width, row); });
}

void Stacker::filter(const StackPlane& plane, bool has_pilot) {
  std::array<std::mutex, kMaxStack> locks;
  for_indices(plane.stacks.filled.size.height,
              [&](int row) { HWY_DYNAMIC_DISPATCH(filter_row)(plane, has_pilot, row, locks); });
}

}  // namespace cudafilters::cpu
#endif
