#include "gst/privacy/box_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/resize/placement.hpp"

namespace cudafilters {
namespace {

/// A list may be written as GStreamer writes an array.
std::vector<std::string> names_in(const std::string& list) {
  std::vector<std::string> names;
  g_auto(GStrv) parts = g_strsplit_set(list.c_str(), ",;<>{}\"", -1);
  for (gchar* part : std::span(parts, g_strv_length(parts))) {
    if (*g_strstrip(part) != '\0') names.emplace_back(part);
  }
  return names;
}

}  // namespace

std::vector<Rect> detected_boxes(const Findings& findings, const BoxFilter& filter) {
  const std::vector<std::string> types = names_in(filter.types);
  std::vector<Rect> boxes;
  for (const Detection& found : findings.boxes()) {
    const auto& [type, box, angle, confidence] = found;
    const char* name = g_quark_to_string(type);
    const bool wanted = types.empty() || (name != nullptr && std::ranges::count(types, name) > 0);
    // Confidences are floats, and a negative one is unknown.
    const bool doubtful =
        confidence >= 0 && confidence < static_cast<float>(filter.least_confidence);
    if (wanted && !doubtful) boxes.push_back(found.outline());
  }
  return boxes;
}

std::vector<Rect> fixed_boxes(std::span<const std::vector<double>> rects) {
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
        "rects=\"<<x,y,width,height>,<x,y,width,height>>\".");
  }
  std::vector<Rect> boxes;
  for (const std::vector<double>& numbers : rects) {
    const auto at = [&](int index) { return static_cast<int>(numbers[index]); };
    boxes.push_back({at(0), at(1), at(2), at(3)});
  }
  return boxes;
}

std::vector<Rect> HeldBoxes::with(std::vector<Rect> boxes, int frames) {
  frames_.push_front(std::move(boxes));
  frames_.resize(std::min<std::size_t>(frames_.size(), frames + 1));
  std::vector<Rect> all;
  for (const std::vector<Rect>& frame : frames_) all.insert(all.end(), frame.begin(), frame.end());
  return all;
}

void HeldBoxes::rescale(Size from, Size to) {
  for (std::vector<Rect>& frame : frames_) {
    for (Rect& box : frame) box = Placement::stretching(from, to).forward(box);
  }
}

}  // namespace cudafilters
