// Transforms a stack in space and time, and gives what is noise in it back to each block's frame.
//
// Eight lanes share a stack. A `Row` has a value in each: on the CPU it is a vector, and on the GPU
// a float in each of eight threads. A lane first has a column of every block, and transforms those
// vertically and along time. The blocks then go through `Lanes`' slots, which transpose them, so
// that it has a row of each. The way back is the same.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/denoise/noise_curve.hpp"
#include "core/denoise/shrinkage.hpp"
#include "core/denoise/stack.hpp"
#include "core/denoise/time_transform.hpp"

namespace cudafilters {

/// One plane of the frames of a pass.
struct StackPlane {
  struct Frame {
    const std::uint16_t* noisy;
    const std::uint16_t* pilot;
    NoiseSum* sums;  ///< Null if the pass adds nothing to this frame.
    float to_steps;  ///< From the plane's levels to those of its sums.
  };

  std::array<Frame, kMaxStack> frames;
  std::ptrdiff_t stride;
  BlockGrid grid;
  Stacks stacks;
  NoiseCurve noise;
  StackShrinkage shrinkage;
};

/// For stacks of up to `Most` blocks. Without a pilot it thresholds, and with one it is a Wiener
/// filter.
template <class Lanes, int Most, bool HasPilot>
class StackFilter {
 public:
  /// The first slot of what decides: the pilot, or else the stack itself.
  static constexpr int kGuide = HasPilot && Lanes::kPutsAsideInSlots ? Most : 0;
  static constexpr int kSlots = kGuide + Most;

  CF_PORTABLE StackFilter(const StackPlane& plane, Lanes& lanes, int column, int row)
      : plane_(plane), lanes_(lanes) {
    const BlockGrid& grid = plane.grid;
    const Stacks::Filled filled = plane.stacks.filled(column, row);
    const Member* members = plane.stacks.places(column, row) + filled.first;
    count_ = filled.count;
    variance_ = plane.noise.variance_at(filled.brightness);
    CF_UNROLL
    for (int i = 0; i < Most; ++i) {
      const Member member = members[std::min(i, count_ - 1)];
      frames_[i] = member.frame;
      offsets_[i] =
          (grid.y(row) + member.y) * static_cast<int>(plane.stride) + grid.x(column) + member.x;
    }
  }

  CF_PORTABLE void run() {
    CF_UNROLL
    for (int i = 0; i < Most; ++i) {
      const NoiseSum* sums = plane_.frames[frames_[i]].sums;
      if (i < count_ && sums != nullptr) Lanes::prefetch(sums + offsets_[i], plane_.stride);
    }
    const Block changes = transform_stack_and_guide();
    Row kept(0.0F);
    CF_KEEP_LOOP
    for (int k = 0; k < count_; ++k) kept = kept + keep_noise_in_rows(k, changes);
    lanes_.sync();
    // A stack that keeps little holds little noise.
    give_back(kFullWeight / lanes_.sum(kept));
  }

 private:
  using Row = Lanes::Row;
  using Block = DctRow<Row>;
  using Blocks = std::array<Block, Most>;

  /// The frequency of time before this one holds what drifts, as by motion of a part of a pixel.
  static constexpr int kFirstAbrupt = 2;

  /// The lightest stack then still counts, and ten thousand of the heaviest fit a `NoiseSum`.
  static constexpr float kFullWeight = 4096;

  /// Leaves the stack's columns in the first slots, and returns what `transform_guide` does.
  CF_PORTABLE Block transform_stack_and_guide() {
    if constexpr (Lanes::kPutsAsideInSlots) {
      CF_KEEP_LOOP
      for (int first = 0; first < kSlots; first += Most) transform_columns(first > 0, first);
      lanes_.sync();
      return transform_guide();
    } else {
      static_assert(HasPilot, "The pilot and then the stack go through the same slots.");
      Block changes;
      CF_KEEP_LOOP
      for (int turn = 0; turn < 2; ++turn) {
        transform_columns(turn == 0, 0);
        lanes_.sync();
        if (turn == 0) changes = transform_guide();
        lanes_.sync();
      }
      return changes;
    }
  }

  CF_PORTABLE void transform_columns(bool of_pilot, int first_slot) {
    Blocks blocks;
    CF_UNROLL
    for (int i = 0; i < Most; ++i) {
      if (i >= count_) continue;
      const StackPlane::Frame& frame = plane_.frames[frames_[i]];
      const std::uint16_t* corner = (of_pilot ? frame.pilot : frame.noisy) + offsets_[i];
      CF_UNROLL
      for (int y = 0; y < kDctSide; ++y) blocks[i][y] = Lanes::load(corner + y * plane_.stride);
    }
    along_time(blocks,
               [](auto transform, const auto& values) { return transform.forward(values); });
    CF_UNROLL
    for (int k = 0; k < Most; ++k) {
      if (k < count_) lanes_.set_columns(first_slot + k, dct_forward(blocks[k]));
    }
  }

  /// Finishes the transform of the pilot, or else of the stack itself. Returns the mean power of
  /// each spatial frequency's abrupt changes: detail that one frame alone has is spread thinly over
  /// those.
  CF_PORTABLE Block transform_guide() {
    Block changes;
    changes.fill(Row(0.0F));
    CF_KEEP_LOOP
    for (int k = 0; k < count_; ++k) {
      const Block guide = dct_forward(lanes_.rows(kGuide + k));
      lanes_.put_aside(kGuide + k, guide);
      const Row share(k < kFirstAbrupt ? 0 : 1 / static_cast<float>(count_ - kFirstAbrupt));
      CF_UNROLL
      for (int u = 0; u < kDctSide; ++u) changes[u] = changes[u] + guide[u] * guide[u] * share;
    }
    return changes;
  }

  /// A change counts as having at least this times the mean power of its frequency's abrupt ones.
  /// For a threshold, that mean then has to lie as far above the noise's as one coefficient must.
  [[nodiscard]] CF_PORTABLE float pooling_factor() const {
    if constexpr (HasPilot) return 5 + 2 * plane_.noise.weakness;
    return 1 / (0.14F + 0.53F / static_cast<float>(count_ - kFirstAbrupt));
  }

  /// For frequency `k` of time. Returns the squares of the gains of what is taken for signal.
  CF_PORTABLE Row keep_noise_in_rows(int k, const Block& changes) {
    const StackShrinkage& shrinkage = plane_.shrinkage;
    const Block guide = lanes_.take_back(kGuide + k);
    Block coefficients = HasPilot ? dct_forward(lanes_.rows(k)) : guide;
    const Row pooling(k == 0 || count_ <= kFirstAbrupt ? 0 : pooling_factor());
    Row kept(0.0F);
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      const Row limit = Lanes::load(shrinkage.limits[k == 0 ? 0 : 1][u].data()) * Row(variance_);
      const Row power = Lanes::greater(guide[u] * guide[u], changes[u] * pooling);
      Row noise = HasPilot ? limit / (limit + power) : Lanes::is_below(power, limit);
      // The stack's mean is never noise.
      if (u == 0 && k == 0) noise = Lanes::without_first(noise);
      kept = kept + (Row(1.0F) - noise) * (Row(1.0F) - noise);
      coefficients[u] = coefficients[u] * noise * Lanes::load(shrinkage.gains[u].data());
    }
    lanes_.set_rows(k, dct_inverse(coefficients));
    return kept;
  }

  CF_PORTABLE void give_back(float weight) {
    Blocks blocks;
    CF_UNROLL
    for (int k = 0; k < Most; ++k) {
      if (k < count_) blocks[k] = lanes_.columns(k);
    }
    along_time(blocks,
               [](auto transform, const auto& values) { return transform.inverse(values); });
    Block weights;
    const DctRow<float>& window = plane_.shrinkage.window;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      weights[y] = whole(Lanes::load(window.data()) * Row(weight * window[y]));
    }
    CF_UNROLL
    for (int i = 0; i < Most; ++i) {
      if (i >= count_) continue;
      const StackPlane::Frame& frame = plane_.frames[frames_[i]];
      if (frame.sums == nullptr) continue;
      Block noise = dct_inverse(blocks[i]);
      CF_UNROLL
      for (int y = 0; y < kDctSide; ++y) noise[y] = noise[y] * Row(frame.to_steps) * weights[y];
      lanes_.add(frames_[i], frame.sums + offsets_[i], plane_.stride, weights, noise);
    }
  }

  CF_PORTABLE static Row whole(const Row& value) {
    // Floats this large have no fraction, so adding one rounds.
    const Row large(0x1.8p23F);
    return value + large - large;
  }

  template <class Apply>
  CF_PORTABLE void along_time(Blocks& blocks, const Apply& apply) const {
    with_height<Most>(count_, [&](auto height) {
      constexpr int kHeight = decltype(height)::value;
      CF_UNROLL
      for (int y = 0; y < kDctSide; ++y) {
        std::array<Row, kHeight> values;
        CF_UNROLL
        for (int i = 0; i < kHeight; ++i) values[i] = blocks[i][y];
        values = apply(TimeTransform<kHeight>(), values);
        CF_UNROLL
        for (int i = 0; i < kHeight; ++i) blocks[i][y] = values[i];
      }
    });
  }

  const StackPlane& plane_;
  Lanes& lanes_;
  int count_ = 0;
  float variance_ = 0;
  std::array<int, Most> frames_;
  std::array<int, Most> offsets_;  ///< Of each block's corner within its plane.
};

}  // namespace cudafilters
