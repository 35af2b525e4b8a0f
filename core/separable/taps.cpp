#include "core/separable/taps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cudafilters {

bool Taps::is_identity() const {
  return shape.is_fir() && shape.count == 1 && first[0] == 0 && weights[0] == 1;
}

double Taps::gain() const {
  double largest = 0;
  for (auto phase = weights.begin(); phase != weights.end(); phase += shape.count) {
    largest = std::max(
        largest, std::accumulate(phase, phase + shape.count, 0.0,
                                 [](double sum, float weight) { return sum + std::abs(weight); }));
  }
  return largest;
}

SharedTaps fir_taps(int size, const std::vector<double>& weights, int anchor, Border border) {
  int first = -anchor;
  int last = static_cast<int>(weights.size()) - 1 - anchor;
  if (border == Border::Replicate) {
    // Taps that reach past the whole axis always meet its edge, so they add up to one tap.
    first = std::max(first, 1 - size);
    last = std::min(last, size - 1);
  }
  std::vector<double> folded(static_cast<std::size_t>(last - first) + 1);
  for (int i = 0; i < std::ssize(weights); ++i) {
    folded[std::clamp(i - anchor, first, last) - first] += weights[i];
  }
  return std::make_shared<Taps>(Taps{.shape = {.in_size = size,
                                               .out_size = size,
                                               .count = static_cast<int>(folded.size()),
                                               .border = border},
                                     .first = {first},
                                     .weights = {folded.begin(), folded.end()}});
}

}  // namespace cudafilters
