#include "core/separable/taps.hpp"

#include <algorithm>

namespace cudafilters {

SharedTaps fir_taps(int size, const std::vector<double>& weights, int anchor) {
  // Taps that reach past the whole axis always meet its edge, so they add up to one tap.
  const int first = std::max(-anchor, 1 - size);
  const int last = std::min(static_cast<int>(weights.size()) - 1 - anchor, size - 1);
  std::vector<double> folded(static_cast<std::size_t>(last - first) + 1);
  for (int i = 0; i < std::ssize(weights); ++i) {
    folded[std::clamp(i - anchor, first, last) - first] += weights[i];
  }
  return std::make_shared<Taps>(
      Taps{.shape = {.in_size = size, .out_size = size, .count = static_cast<int>(folded.size())},
           .first = {first},
           .weights = {folded.begin(), folded.end()}});
}

}  // namespace cudafilters
