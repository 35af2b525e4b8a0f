#include "gst/base/box_selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/util/error.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

// GStreamer reads "<1,2,3,4>,<5,6,7,8>" as its first array, so a flat one cannot be trusted.
std::vector<Rect> boxes_in(std::span<const std::vector<double>> rects) {
  const auto is_whole = [](double number) {
    return number == std::floor(number) && std::abs(number) <= G_MAXINT;
  };
  const auto is_rect = [&](const std::vector<double>& numbers) {
    return numbers.size() == 4 && std::ranges::all_of(numbers, is_whole) && numbers[2] > 0 &&
           numbers[3] > 0;
  };
  if (rects.empty() || !std::ranges::all_of(rects, is_rect)) {
    throw Error(
        Error::Kind::Settings,
        "With region=rects, give at least one rectangle of four whole numbers and some size, as in "
        "rects=\"<<x,y,width,height>,<x,y,width,height>>\". Even one needs both pairs of "
        "brackets.");
  }
  std::vector<Rect> boxes;
  for (const std::vector<double>& numbers : rects) {
    const auto at = [&](int index) { return static_cast<int>(numbers[index]); };
    boxes.push_back({at(0), at(1), at(2), at(3)});
  }
  return boxes;
}

}  // namespace

GType area_type() {
  return enum_type<Area>("GstCudaFiltersArea",
                         {{Area::Frame, "frame", "The whole frame"},
                          {Area::Meta, "meta", "The boxes of ROI metas and analytics detections"},
                          {Area::Rects, "rects", "The boxes in rects"}});
}

std::vector<Rect> BoxSelector::fixed_boxes(const BoxSelection& selection, Size frame,
                                           GstElement* element, Orientation shown) {
  std::vector<Rect> boxes = boxes_in(selection.rects);
  const auto outside = std::ranges::find_if(boxes, [&](Rect rect) {
    return intersection(rect, whole(frame)) == Rect{} &&
           intersection(rect, whole(shown.rotate(frame))) == Rect{};
  });
  const bool had_one = std::exchange(has_rect_outside_, outside != boxes.end());
  if (has_rect_outside_ && !had_one) {
    post_warning(element, GST_RESOURCE_ERROR_SETTINGS,
                 concat("The rectangle <", outside->x, ",", outside->y, ",", outside->width, ",",
                        outside->height, "> lies outside the frame of ", frame.width, "x",
                        frame.height, ". Give rects in pixels of this element's input."));
  }
  return boxes;
}

const WantedTypes& BoxSelector::update_types(const BoxSelection& selection,
                                             const Findings& findings, GstElement* element) {
  types_.update(selection.region_types, findings);
  if (const std::optional<std::string> doubt = types_.take_doubt()) {
    post_warning(element, GST_RESOURCE_ERROR_SETTINGS, *doubt);
  }
  return types_;
}

std::vector<int> BoxSelector::wanted_among(std::span<const Detection> boxes,
                                           const BoxSelection& selection, bool in_doubt) const {
  std::map<GQuark, bool> wanted;
  std::vector<int> places;
  for (int i = 0; i < std::ssize(boxes); ++i) {
    const Detection& found = boxes[i];
    const auto [known, is_new] = wanted.try_emplace(found.type);
    if (is_new) known->second = types_.includes(name_of_type(found.type), in_doubt);
    // Confidences are floats, and a negative one is unknown.
    const bool doubtful =
        found.confidence >= 0 && found.confidence < static_cast<float>(selection.min_confidence);
    if (known->second && !doubtful) places.push_back(i);
  }
  return places;
}

}  // namespace cudafilters
