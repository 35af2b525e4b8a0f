#include "core/flow/depth.hpp"

#include <algorithm>
#include <bit>

namespace cudafilters {

int significant_depth(FlowOperator& estimator, const Picture& picture) {
  constexpr int kMostPartial = 14;
  const Luma luma(picture);
  const int depth = luma.sample().depth;
  if (depth < 16 || picture.format->has(Component::U)) return depth;
  const int range = estimator.measure_range(luma).get();
  const int used = static_cast<int>(std::bit_width(static_cast<unsigned>(range)));
  return used <= kMostPartial ? std::max(used, 8) : depth;
}

}  // namespace cudafilters
