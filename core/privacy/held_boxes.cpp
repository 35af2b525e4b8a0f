#include "core/privacy/held_boxes.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/privacy/plan.hpp"
#include "core/resize/placement.hpp"

namespace cudafilters {
namespace {

/// Of intersection over union, for two boxes to be one thing.
constexpr double kLeastOverlap = 0.5;

double overlap_of(Rect first, Rect second) {
  const auto area = [](Rect box) { return static_cast<double>(box.width) * box.height; };
  const double shared = area(intersection(first, second));
  return shared > 0 ? shared / (area(first) + area(second) - shared) : 0;
}

/// The boxes that overlap one enough.
struct Successors {
  int count = 0;
  std::size_t best = 0;
};

Successors successors_of(Rect box, const std::vector<Rect>& sorted) {
  // With that overlap, their left edges are at most a width apart.
  const std::int64_t reach = std::max(box.width, 0);
  Successors found;
  double most = 0;
  for (auto other = std::ranges::lower_bound(sorted, box.x - reach, {}, &Rect::x);
       other != sorted.end() && other->x <= box.x + reach; ++other) {
    const double overlap = overlap_of(box, *other);
    if (overlap < kLeastOverlap) continue;
    ++found.count;
    if (overlap > most) found.best = other - sorted.begin();
    most = std::max(most, overlap);
  }
  return found;
}

Rect grown(Rect box, double share) {
  constexpr int kFarthest = 2 * kMaxFrameSide;
  box = intersection(box, {-kFarthest, -kFarthest, 2 * kFarthest, 2 * kFarthest});
  const auto by = static_cast<int>(
      std::ceil(std::min<double>(share * std::max(box.width, box.height), kFarthest)));
  return {box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by};
}

}  // namespace

std::vector<Rect> HeldBoxes::with(std::vector<Rect> boxes, bool repeated, Rule rule) {
  std::ranges::sort(boxes, {},
                    [](Rect box) { return std::tuple(box.x, box.y, box.width, box.height); });
  boxes.erase(std::ranges::unique(boxes).begin(), boxes.end());

  frames_.resize(std::min<std::size_t>(frames_.size(), rule.frames));
  if (!frames_.empty()) find_missed(boxes);
  std::vector<Held>& latest = frames_.emplace_front();
  for (const Rect box : boxes) latest.push_back({box});
  latest_is_repeated_ = repeated;

  for (int age = 1; age < std::ssize(frames_); ++age) {
    for (const auto& [box, missed] : frames_[age]) {
      boxes.push_back(missed ? grown(box, age * rule.growth) : box);
    }
  }
  return boxes;
}

// Where boxes have fewer successors than they are, any of them may be one that was missed.
void HeldBoxes::find_missed(const std::vector<Rect>& boxes) {
  std::vector<Held>& latest = frames_.front();
  std::vector<Successors> successors(latest.size());
  std::vector<int> claims(boxes.size());
  // With more, the whole frame is hidden anyway.
  if (latest.size() + boxes.size() <= kMostBlurredBoxes) {
    for (std::size_t i = 0; i < latest.size(); ++i) {
      successors[i] = successors_of(latest[i].box, boxes);
      if (successors[i].count > 0) ++claims[successors[i].best];
    }
  }
  for (std::size_t i = 0; i < latest.size(); ++i) {
    const auto [count, best] = successors[i];
    latest[i].missed = count == 0 || (claims[best] > count && !latest_is_repeated_);
  }
}

void HeldBoxes::rescale(Size from, Size to) {
  for (std::vector<Held>& frame : frames_) {
    for (Held& held : frame) held.box = Placement::stretching(from, to).forward(held.box);
  }
}

}  // namespace cudafilters
