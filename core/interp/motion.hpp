// From the pyramids of a pair to all that its new frames are made from.
#pragma once

#include <cstddef>
#include <vector>

#include "core/flow/operator.hpp"
#include "core/interp/operator.hpp"

namespace cudafilters {

/// What is spent on a pair of frames.
struct Effort {
  Size finest;  ///< The flow has at most as many cells as this.
  std::size_t scales;
  FlowSearch search;
  Synthesis synthesis;
};

inline constexpr Effort kFastEffort{{480, 270}, 1, {.passes = 1, .votes = 0}, Synthesis::Fast};
inline constexpr Effort kBalancedEffort{
    {960, 540}, 1, {.passes = 1, .votes = 1}, Synthesis::Balanced};
inline constexpr Effort kBestEffort{{4096, 2304}, 3, {.passes = 3, .votes = 3}, Synthesis::Best};

/// For flow that is given for each pixel. The search serves only to find cuts.
inline constexpr Effort kGivenFlow{
    {kMaxFrameSide, kMaxFrameSide}, 1, {.passes = 2, .votes = 0}, Synthesis::Given};

/// The finest scale first.
using PairMotion = Leased<std::vector<Scale>>;

/// Its flow and layers are still to be found. Small frames have fewer than `scales`.
PairMotion lease_motion(BlockPool& memory, const Pair<Pyramid>& frames, std::size_t scales);

/// The pair before, which ends at this pair's earlier frame.
struct PastMotion {
  std::vector<Scale> scales;
  float ratio = 1;  ///< Of this pair's interval to that one's.
};

/// Fills `scales`. Those of `past` are the same, or none.
void estimate_motion(FlowOperator& estimator, InterpOperator& interpolator,
                     const Pair<Pyramid>& frames, const CoarseFlow& coarse,
                     const FlowSearch& search, const PastMotion& past,
                     const std::vector<Scale>& scales);

}  // namespace cudafilters
