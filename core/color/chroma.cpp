#include "core/color/chroma.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

namespace cudafilters {
namespace {

/// The same filter with `count` taps from `first(output)` on, or null if some weight lies outside.
SharedTaps in_windows(const Taps& taps, int count, const std::function<int(int)>& first) {
  const TapTable table = taps.table();
  Taps result{taps.shape, {}, {}};
  result.shape.count = count;
  result.shape.period = taps.shape.out_size;
  result.shape.advance = 0;
  result.weights.resize(static_cast<std::size_t>(taps.shape.out_size + kChromaEdge) * count);
  for (int output = 0; output < taps.shape.out_size; ++output) {
    result.first.push_back(first(output));
    for (int k = 0; k < taps.shape.count; ++k) {
      const float weight = table.weights_of(output)[k];
      if (weight == 0) continue;
      const int place = table.first_input(output) + k - first(output);
      if (place < 0 || place >= count) return nullptr;
      result.weights[output * count + place] = weight;
    }
  }
  return std::make_shared<const Taps>(std::move(result));
}

template <ChromaStep Step>
std::optional<ChromaFilter> plan(const Taps& x, const Taps& y) {
  using Window = ChromaWindow<Step>;
  constexpr bool kUp = Step == ChromaStep::Upsample;
  const int pixels = kUp ? x.shape.out_size : x.shape.in_size;
  if ((kUp ? x.shape.in_size : x.shape.out_size) != ceil_div(pixels, 2)) return std::nullopt;

  ChromaFilter filter{Step, in_windows(x, Window::kTaps, Window::first),
                      in_windows(y, y.shape.count == 1 ? 1 : Window::kTaps,
                                 [&](int row) { return y.table().first_input(row); })};
  if (!filter.x || !filter.y) return std::nullopt;
  if (pixels > 2 * kChromaEdge) {
    std::copy_n(filter.x->table().weights_of(kUp ? kChromaEdge : kChromaEdge / 2),
                filter.inner.size(), filter.inner.begin());
  }
  return filter;
}

}  // namespace

std::optional<ChromaFilter> plan_chroma(ChromaStep step, const Taps& x, const Taps& y) {
  return step == ChromaStep::Upsample ? plan<ChromaStep::Upsample>(x, y)
                                      : plan<ChromaStep::Subsample>(x, y);
}

}  // namespace cudafilters
