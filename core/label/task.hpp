// What to label, and what to report of it.
#pragma once

#include <cstdint>
#include <limits>

#include "core/image/luma.hpp"
#include "core/label/links.hpp"

namespace cudafilters {

/// All that decides whether a region is kept, in one word: its area, and a flag above that.
using Extent = std::uint32_t;
inline constexpr Extent kTouchesBorder = Extent{1} << 31;

CF_PORTABLE std::uint32_t area_of(Extent extent) { return extent & ~kTouchesBorder; }

struct LabelRule {
  int threshold = 128;
  bool invert = false;
  bool by_level = false;  ///< Whether neighbours must also have the same level to touch.
  bool by_links = false;  ///< Whether those levels are instead as `links.hpp` says.
  bool diagonal = true;

  std::uint32_t min_area = 0;
  std::uint32_t max_area = std::numeric_limits<std::uint32_t>::max();
  bool exclude_border = false;

  std::uint32_t max_regions = 65536;  ///< How many of the first regions are measured.
  std::uint32_t max_boxes = 256;      ///< And how many of the largest.
  bool measures_shape = false;

  /// For the links that were made of what this rule selects.
  [[nodiscard]] LabelRule on_links() const {
    LabelRule rule = *this;
    rule.threshold = kLinkedPixel;
    rule.invert = false;
    rule.by_level = rule.by_links = true;
    return rule;
  }

  [[nodiscard]] CF_PORTABLE bool selects(int level) const { return (level >= threshold) != invert; }

  [[nodiscard]] CF_PORTABLE bool keeps(Extent extent) const {
    return area_of(extent) >= min_area && area_of(extent) <= max_area &&
           (!exclude_border || extent < kTouchesBorder);
  }
};

struct LabelTask {
  Luma levels;  ///< What the rule looks at: the picture again, or a mask of its size.
  Luma picture;
  LabelRule rule;
};

/// The GPU works on whole tiles of this size.
inline constexpr Size kLabelTile{256, 32};

/// How many pictures of `size` one call can take: together no more tiles than the largest frame.
inline int label_capacity(Size size) {
  return kMaxFrameSide * kMaxFrameSide /
         (round_up(size.width, kLabelTile.width) * round_up(size.height, kLabelTile.height));
}

/// Calls `function` with a value of the type in which a plane of `sample` holds labels.
template <class Function>
void with_label_type(SampleType sample, Function function) {
  if (sample.bytes() == 1) function(std::uint8_t{});
  if (sample.bytes() == 2) function(std::uint16_t{});
  if (sample.bytes() == 4) function(std::uint32_t{});
}

/// Eight bits hold a mask.
template <class Label>
CF_PORTABLE Label label_as(std::uint32_t label) {
  return static_cast<Label>(sizeof(Label) == 1 && label != 0 ? 255 : label);
}

}  // namespace cudafilters
