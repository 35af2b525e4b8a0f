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
  add_own(0, 1);
  if (synthesis == Synthesis::Balanced) add_ring(0, 4, 0, 2.2F);
  if (synthesis == Synthesis::Best) {
    add_ring(0, 4, 4, 2.1F);
    add_own(1, 0.9F);
    add_ring(1, 9, 0, 1.6F);
    add_own(2, 1);
  }
  return candidates;
}

}  // namespace cudafilters
