#pragma once

#include <span>
#include <variant>

#include "core/denoise/chroma_steps.hpp"
#include "core/denoise/stack_filter.hpp"
#include "core/denoise/track_steps.hpp"

namespace cudafilters::cpu {

/// Runs the steps of core/denoise/ whose lanes share a block, with a vector for each of its rows.
struct Stacker {
  /// Highway dispatches to functions, and not to templates.
  using Follower = std::variant<FollowBlock<false>, FollowBlock<true>, MatchChroma>;

  static void clear(std::span<NoiseSum> sums);
  static void follow(Size size, const Follower& step);
  static void filter(const StackPlane& plane, bool has_pilot);
};

}  // namespace cudafilters::cpu
