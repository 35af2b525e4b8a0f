#pragma once

#include <span>
#include <vector>

#include "core/track/assignment.hpp"
#include "core/track/motion.hpp"

namespace cudafilters {

/// Finds the boxes that overlap another without visiting all in its rows or columns. They lie in
/// slabs by their left edges, and within a slab by their top edges.
class BoxIndex {
 public:
  explicit BoxIndex(std::span<const RealBox> boxes);

  /// The places of those with at least that intersection over union, which must be above 0. The
  /// best come first, and among equals the earliest.
  [[nodiscard]] std::vector<Candidate> overlapping(const RealBox& box, double least) const;

 private:
  struct Entry {
    RealBox box;
    int place;
  };

  struct Slab {
    double first_left;
    double last_left;
    std::vector<Entry> entries;
  };

  std::vector<Slab> slabs_;
  double widest_ = 0;
  double tallest_ = 0;
};

}  // namespace cudafilters
