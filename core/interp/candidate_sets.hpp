#pragma once

#include <span>

#include "core/interp/candidate_steps.hpp"
#include "core/interp/operator.hpp"

namespace cudafilters {

/// `paths` are those of each scale, the finest first.
inline Candidates candidates_for(Synthesis synthesis,
                                 std::span<const Leased<Pair<Grid<Path>>>> paths) {
  Candidates candidates{};
  const auto add = [&](int scale, int horizontal, int vertical, float prior) {
    if (scale >= std::ssize(paths)) return;
    candidates.all.at(candidates.count) = {paths[scale].view[candidates.count % 2], scale,
                                           horizontal, vertical, prior};
    ++candidates.count;
  };
  const auto add_own = [&](int scale, float prior) {
    add(scale, 0, 0, prior);
    add(scale, 0, 0, prior);
  };
  const auto add_ring = [&](int scale, int horizontal, int vertical, float prior) {
    add(scale, horizontal, vertical, prior);
    add(scale, -vertical, horizontal, prior);
    add(scale, -horizontal, -vertical, prior);
    add(scale, vertical, -horizontal, prior);
  };
  constexpr float kRingA = 4.8F;
  constexpr float kPriorA = 2.2F;
  constexpr float kRingB = 4;
  constexpr float kPriorB = 1.6F;
  constexpr float kRingC = 8.7F;
  constexpr float kPriorC = 1.6F;
  constexpr float kPriorHalf = 0.91F;
  constexpr float kPriorQuarter = 1;
  add_own(0, 1);
  if (synthesis == Synthesis::Balanced) add_ring(0, int(kRingA + 0.5F), 0, kPriorA);
  if (synthesis == Synthesis::Best) {
    add_ring(0, int(kRingB + 0.5F), int(kRingB + 0.5F), kPriorB);
    add_own(1, kPriorHalf);
    add_ring(1, int(kRingC + 0.5F), 0, kPriorC);
    add_own(2, kPriorQuarter);
  }
  return candidates;
}

}  // namespace cudafilters
