#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "gst/meta/box_types.hpp"

namespace cudafilters {

inline constexpr const char* kTallyMeta = "CudaFiltersTally";

/// How many boxes of each type a frame had when this plugin last saw it, so that a box which
/// another element drops is missed. Its meta has no tags, and so passes through all that keep any
/// metas.
class Tally {
 public:
  static void register_meta();

  /// Of the metas that the buffer has now.
  static Tally count(GstBuffer* buffer);

  /// What its tally meta says.
  static Tally recorded_on(GstBuffer* buffer);

  /// Records this on `buffer`, where that does not expect more already.
  void raise(GstBuffer* buffer) const;

  /// The types of which `present` has fewer.
  [[nodiscard]] TypeNames missing_from(const Tally& present) const;

  /// Whether a thing may have several boxes of one form, as in a frame that was made from two.
  [[nodiscard]] bool is_repeated() const { return counts_.contains({Kind::Repeated, 0}); }
  void set_repeated() { counts_[{Kind::Repeated, 0}] = 1; }

 private:
  /// A search of only a part is counted too. Without it, its boxes would vouch for the whole frame.
  enum class Kind : std::uint8_t { Roi, Analytics, PartialSearch, Repeated };

  struct Row {
    Kind kind;
    GQuark type;
    guint count;
  };

  std::map<std::pair<Kind, GQuark>, guint> counts_;
};

}  // namespace cudafilters
