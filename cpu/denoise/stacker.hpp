#pragma once

#include <span>

#include "core/denoise/chroma_steps.hpp"
#include "core/denoise/stack_filter.hpp"
#include "core/denoise/track_steps.hpp"

namespace cudafilters::cpu {

/// Runs the steps of core/denoise/ whose lanes share a block, with a vector for each of its rows.
struct Stacker {
  static void clear(std::span<NoiseSum> sums);
  static void follow(Size size, const FollowBlock<false>& step);
  static void follow(Size size, const FollowBlock<true>& step);
  static void follow(Size size, const MatchChroma& step);
  static void filter(const StackPlane& plane, bool has_pilot);
};

}  // namespace cudafilters::cpu
