// The properties with which elements choose boxes.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/image/format.hpp"
#include "core/image/orientation.hpp"
#include "gst/base/properties.hpp"
#include "gst/meta/wanted_types.hpp"

namespace cudafilters {

enum class Area : std::uint8_t { Frame, Meta, Rects };
GType area_type();

struct BoxSelection {
  Area region = Area::Frame;
  std::string region_types;
  double min_confidence = 0;
  NumberRows rects;
};

template <class Settings>
inline constexpr Condition<Settings> kUsesBoxes{
    "region=meta or rects", [](const Settings& now) { return now.region != Area::Frame; }};

template <class Settings>
inline constexpr Condition<Settings> kUsesMeta{
    "region=meta", [](const Settings& now) { return now.region == Area::Meta; }};

template <class Settings>
inline constexpr Condition<Settings> kUsesRects{
    "region=rects", [](const Settings& now) { return now.region == Area::Rects; }};

template <class Settings>
Property<Settings> min_confidence_property() {
  return {&Settings::min_confidence,
          {"min-confidence", "Least confidence", "Ignore detections of lower confidence"},
          {kUsesMeta<Settings>},
          0.0,
          1.0};
}

template <class Settings>
Property<Settings> rects_property() {
  return {&Settings::rects,
          {"rects", "Rectangles", "Fixed boxes: <<x,y,width,height>,...>"},
          {kUsesRects<Settings>}};
}

template <class Settings>
Property<Settings> margin_property() {
  return {&Settings::margin,
          {"margin", "Margin", "Pixels added to each side of a box"},
          {kUsesBoxes<Settings>},
          0,
          kMaxFrameSide};
}

/// Serves one stream. `element` posts its warnings, each once.
class BoxSelector {
 public:
  /// Throws unless `rects` names some. They may also lie in the frame as it is `shown`.
  std::vector<Rect> fixed_boxes(const BoxSelection& selection, Size frame, GstElement* element,
                                Orientation shown = {});

  /// Comes first for each frame whose own boxes count.
  const WantedTypes& update_types(const BoxSelection& selection, const Findings& findings,
                                  GstElement* element);

  /// Their places in `boxes`. For `in_doubt` see `WantedTypes::includes`.
  [[nodiscard]] std::vector<int> wanted_among(std::span<const Detection> boxes,
                                              const BoxSelection& selection, bool in_doubt) const;

 private:
  WantedTypes types_;
  bool has_rect_outside_ = false;
};

}  // namespace cudafilters
