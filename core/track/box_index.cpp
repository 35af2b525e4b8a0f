#include "core/track/box_index.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cudafilters {
namespace {

constexpr auto kLeftOf = [](const auto& entry) { return entry.box.left(); };
constexpr auto kTopOf = [](const auto& entry) { return entry.box.top(); };

}  // namespace

BoxIndex::BoxIndex(std::span<const RealBox> boxes) {
  std::vector<Entry> all;
  all.reserve(boxes.size());
  for (const RealBox& box : boxes) {
    all.push_back({box, static_cast<int>(all.size())});
    widest_ = std::max(widest_, box.width);
    tallest_ = std::max(tallest_, box.height);
  }
  std::ranges::sort(all, {}, kLeftOf);
  const auto per_slab = static_cast<std::size_t>(std::sqrt(all.size())) + 1;
  for (std::size_t first = 0; first < all.size(); first += per_slab) {
    const auto own = std::span(all).subspan(first, std::min(per_slab, all.size() - first));
    slabs_.push_back({kLeftOf(own.front()), kLeftOf(own.back()), {own.begin(), own.end()}});
    std::ranges::sort(slabs_.back().entries, {}, kTopOf);
  }
}

std::vector<Candidate> BoxIndex::overlapping(const RealBox& box, double least) const {
  // One that starts farther away either ends too early, or is too large to overlap enough.
  const double leftmost = std::max(box.left() - widest_, box.right() - box.width / least);
  const double topmost = std::max(box.top() - tallest_, box.bottom() - box.height / least);
  std::vector<Candidate> found;
  for (auto slab = std::ranges::lower_bound(slabs_, leftmost, {}, &Slab::last_left);
       slab != slabs_.end() && slab->first_left < box.right(); ++slab) {
    for (auto entry = std::ranges::lower_bound(slab->entries, topmost, {}, kTopOf);
         entry != slab->entries.end() && entry->box.top() < box.bottom(); ++entry) {
      const double overlap = box.overlap(entry->box);
      if (overlap >= least) found.push_back({entry->place, overlap});
    }
  }
  std::ranges::sort(found, {},
                    [](const Candidate& one) { return std::pair(-one.gain, one.column); });
  return found;
}

}  // namespace cudafilters
