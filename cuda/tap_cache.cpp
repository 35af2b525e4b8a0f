#include "cuda/tap_cache.hpp"

#include <algorithm>

namespace cudafilters::cuda {

TapTable TapCache::on_device(const SharedTaps& taps) {
  const auto cached =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.taps.lock() == taps; });
  if (cached != entries_.end()) return cached->table;

  // The upload is queued behind the kernels that read what it replaces.
  const auto unused =
      std::ranges::find_if(entries_, [](const Entry& entry) { return entry.taps.expired(); });
  Entry& entry = unused != entries_.end() ? *unused : entries_.emplace_back();
  entry.table = {taps->shape, entry.first.upload(taps->first, stream_),
                 entry.weights.upload(taps->weights, stream_)};
  entry.taps = taps;
  return entry.table;
}

}  // namespace cudafilters::cuda
