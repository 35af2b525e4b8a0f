// A plan bound to memory: what each of its stages reads and writes.
#pragma once

#include <array>
#include <vector>

#include "core/memory/block_pool.hpp"
#include "core/separable/plan.hpp"

namespace cudafilters {

/// An Epilogue as `scale * filtered + input_scale * input + offset`, for sample i at index i % 4.
/// A plane of three channels treats them alike, so that index serves every plane.
struct Blend {
  std::array<float, kMaxChannels> scale{};
  std::array<float, kMaxChannels> input_scale{};
  std::array<float, kMaxChannels> offset{};
};

/// Where the values of a stage go.
struct Sink {
  Plane target;
  Plane input;      ///< Empty unless the epilogue needs it.
  Plane unrounded;  ///< Empty unless it is asked for.
  Epilogue epilogue;
  int weight_channel = kNoChannel;  ///< See `Pass::weight_channel`.

  [[nodiscard]] Blend blend() const;

  /// Whether the values are stored as they are.
  [[nodiscard]] bool is_plain() const;

  /// The definition, one sample of a row at a time.
  CF_PORTABLE void put(int sample, int y, float filtered) const {
    if (target.sample.type == DataType::Float32) {
      target.row<float>(y)[sample] = epilogue.offset + epilogue.gain * filtered;
      return;
    }
    const int x = sample / target.channels;
    const int channel = sample % target.channels;
    const int original = input.data != nullptr ? input.level(x, y, channel) : 0;
    const float result =
        epilogue.weight * filtered + epilogue.input_weight * static_cast<float>(original);
    const int level = finish(x, y, channel, result);
    target.set_level(x, y, channel, channel == epilogue.kept_channel ? original : level);
  }

  /// Gives the unrounded plane its share, and returns the level.
  [[nodiscard]] CF_PORTABLE int finish(int x, int y, int channel, float result) const {
    if (unrounded.data != nullptr && epilogue.slots[channel] != Epilogue::kNone) {
      unrounded.row<float>(y)[x * unrounded.channels + epilogue.slots[channel]] = result;
    }
    if (channel != epilogue.plain_channel) result = epilogue.offset + epilogue.gain * result;
    return nearest_level(result, target.sample);
  }
};

struct Pass {
  Stage stage;
  Plane source;
  Sink sink;
  double bound;  ///< No value in `source` is larger.
  double
      allowed_error;  ///< Of the stage's values, for a backend that can trade precision for speed.

  /// The alpha by which `source` is to be multiplied, and the sink's by which it is to divide.
  /// Only a backend that does so on its way gets plans with weights.
  int weight_channel = kNoChannel;
};

/// For `SeparableOperator::filter_floats`.
inline Pass pass_of_floats(const Plane& source, const Plane& target, const PlanePlan& plan) {
  return {plan.stages.front(), source, {target, {}, {}, plan.epilogue}, 0, 0};
}

/// The passes of different planes, which do not depend on each other.
using Round = std::vector<Pass>;

/// `memory` gives the room for the floats between the rounds.
Leased<std::vector<Round>> lay_out_passes(const SeparablePlan& plan, const Picture& source,
                                          const Picture& target, const Plane& unrounded,
                                          BlockPool& memory);

}  // namespace cudafilters
