#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <list>
#include <variant>

#include "core/separable/taps.hpp"

namespace cudafilters::cuda {

/// The tables of living plans on the device. New ones reuse the memory of those that are gone.
///
/// A `Table` has `upload(taps, layout, stream)`. That is queued behind the kernels that read what
/// it replaces.
template <class Table, class Layout = std::monostate>
class TapCache {
 public:
  explicit TapCache(cudaStream_t stream) : stream_(stream) {}

  const Table& find(const SharedTaps& taps, Layout layout = {}) {
    const auto cached = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.taps.lock() == taps && entry.layout == layout;
    });
    if (cached != entries_.end()) return cached->table;

    const auto unused =
        std::ranges::find_if(entries_, [](const Entry& entry) { return entry.taps.expired(); });
    Entry& entry = unused != entries_.end() ? *unused : entries_.emplace_back();
    entry.table.upload(*taps, layout, stream_);
    entry.layout = layout;
    entry.taps = taps;
    return entry.table;
  }

 private:
  struct Entry {
    std::weak_ptr<const Taps> taps;
    Layout layout;
    Table table;
  };

  cudaStream_t stream_;
  std::list<Entry> entries_;
};

}  // namespace cudafilters::cuda
