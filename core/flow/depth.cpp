#include "core/flow/depth.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace cudafilters {

int significant_depth(FlowOperator& estimator, const Picture& picture) {
  constexpr int kMostPartial = 14;
  const Luma luma(picture);
  const int depth = luma.sample().depth;
  if (depth < 16 || picture.format->has(Component::U)) return depth;
  const int range = estimator.measure_range(luma).get();
  const int used =
      std::numeric_limits<unsigned>::digits - std::countl_zero(static_cast<unsigned>(range));
  return used <= kMostPartial ? std::max(used, 8) : depth;
}

}  // namespace cudafilters
