#include "gst/elements/gauss/box_chooser.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "core/util/error.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

// GStreamer reads "<1,2,3,4>,<5,6,7,8>" as its first array, so a flat one cannot be trusted.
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

Error unexamined_error(const Findings& findings, bool lost, bool in_part) {
  if (lost) {
    return Error(Error::Kind::Input,
                 "The frame has lost some of its boxes. Blur right after the detector, raise "
                 "cudalabel's max-boxes, or set on-missing-meta=blur-frame.");
  }
  if (in_part) {
    return Error(
        Error::Kind::Input,
        "A detector has seen only a part of the frame. Give it all, as with fit=letterbox, "
        "or set on-missing-meta=blur-frame.");
  }
  return Error(Error::Kind::Input, "The frame has no detection meta",
               findings.searches().empty() ? "" : " for some of the wanted types",
               ". Put a detector before this element, and let it mark each frame with ",
               kSearchMeta, ". For one that cannot, set on-missing-meta=pass.");
}

}  // namespace

void BoxChooser::set_size(Size size) {
  const Size before = std::exchange(size_, size);
  if (before == size) return;
  held_.rescale(before, size);
}

// Later these may change one after the other, with frames in between.
void BoxChooser::check(const BoxChoice& choice) {
  if (choice.region != Area::Meta || choice.region_invert) held_.clear();
  if (has_begun_) return;
  if (!choice.rects.empty() && choice.region != Area::Rects) {
    throw Error(Error::Kind::Settings,
                "The rects would stay sharp. Set region=rects to hide them.");
  }
  if (!choice.region_types.empty() && choice.region != Area::Meta) {
    throw Error(Error::Kind::Settings,
                "The boxes of region-types would stay sharp. Set region=meta to hide them.");
  }
  has_begun_ = true;
}

void BoxChooser::choose(GstBuffer* buffer, const BoxChoice& choice, GstElement* element,
                        RoiBlurParams& params) {
  if (choice.region == Area::Rects) {
    params.boxes = fixed_boxes(choice.rects);
    warn_of_rects_outside(params.boxes, element);
    return;
  }
  const Findings findings(buffer);
  wanted_.update(choice.region_types, findings);
  if (const std::optional<std::string> doubt = wanted_.take_doubt()) {
    post_warning(element, GST_RESOURCE_ERROR_SETTINGS, *doubt);
  }

  const bool lost = wanted_.has_lost_any(findings);
  std::vector<Rect> unexamined =
      lost ? std::vector{whole(size_)} : wanted_.unexamined(findings, size_);
  const bool all = unexamined == std::vector{whole(size_)};
  if (!unexamined.empty() && choice.on_missing_meta == WithoutMeta::Error) {
    throw unexamined_error(findings, lost, !all);
  }
  params.boxes = held_.with(wanted_boxes(findings, choice), findings.is_repeated(),
                            {choice.region_invert ? 0 : choice.hold, choice.hold_growth});
  if (choice.on_missing_meta == WithoutMeta::Pass) return;
  // Inverted, all is hidden that has no box, examined or not.
  if (lost || (all && !choice.region_invert)) {
    params.boxes.clear();
    params.invert = true;
  } else if (!choice.region_invert) {
    params.areas = std::move(unexamined);
  }
}

std::vector<Rect> BoxChooser::wanted_boxes(const Findings& findings,
                                           const BoxChoice& choice) const {
  std::map<GQuark, bool> wanted;
  std::vector<Rect> boxes;
  for (const Detection& found : findings.boxes()) {
    const auto [known, is_new] = wanted.try_emplace(found.type);
    // Inverted boxes stay sharp, so there a doubt counts against them.
    if (is_new) known->second = wanted_.includes(name_of_type(found.type), !choice.region_invert);
    // Confidences are floats, and a negative one is unknown.
    const bool doubtful =
        found.confidence >= 0 && found.confidence < static_cast<float>(choice.min_confidence);
    if (known->second && !doubtful) boxes.push_back(found.outline());
  }
  return boxes;
}

void BoxChooser::warn_of_rects_outside(const std::vector<Rect>& rects, GstElement* element) {
  const auto outside = std::ranges::find_if(
      rects, [&](Rect rect) { return intersection(rect, whole(size_)) == Rect{}; });
  const bool had_one = std::exchange(has_rect_outside_, outside != rects.end());
  if (!has_rect_outside_ || had_one) return;
  post_warning(element, GST_RESOURCE_ERROR_SETTINGS,
               concat("The rectangle <", outside->x, ",", outside->y, ",", outside->width, ",",
                      outside->height, "> lies outside the frame of ", size_.width, "x",
                      size_.height, ". Give rects in pixels of this element's input."));
}

}  // namespace cudafilters
