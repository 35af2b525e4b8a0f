#include "gst/elements/gauss/box_chooser.hpp"

#include <set>
#include <utility>

#include "core/resize/placement.hpp"
#include "core/util/error.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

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

void BoxChooser::choose(GstBuffer* buffer, Orientation shown, const BoxChoice& choice,
                        GstElement* element, RoiBlurParams& params) {
  if (choice.region == Area::Rects) {
    choose_rects(shown, choice, element, params);
    return;
  }
  const Findings findings(buffer);
  const WantedTypes& wanted = selector_.update_types(choice, findings, element);

  const bool lost = wanted.has_lost_any(findings);
  std::vector<Rect> unexamined =
      lost ? std::vector{whole(size_)} : wanted.unexamined(findings, size_);
  const bool all = unexamined == std::vector{whole(size_)};
  if (!unexamined.empty() && choice.on_missing_meta == WithoutMeta::Error) {
    throw unexamined_error(findings, lost, !all);
  }
  const WantedBoxes boxes = wanted_boxes(findings, choice);
  params.boxes = held_.with(boxes.seen, findings.is_repeated(),
                            {choice.region_invert ? 0 : choice.hold, choice.hold_growth});
  // A guess may hide more. It neither keeps a missed box from growing, nor leaves anything sharp.
  if (!choice.region_invert) {
    params.boxes.insert(params.boxes.end(), boxes.predicted.begin(), boxes.predicted.end());
  }
  if (choice.on_missing_meta == WithoutMeta::Pass) return;
  // Inverted, all is hidden that has no box, examined or not.
  if (lost || (all && !choice.region_invert)) {
    params.boxes.clear();
    params.invert = true;
  } else if (!choice.region_invert) {
    params.areas = std::move(unexamined);
  }
}

// Rectangles may have been taken from a player or from the stored frames. Both readings are hidden,
// and inverted, where neither may stay sharp, everything.
void BoxChooser::choose_rects(Orientation shown, const BoxChoice& choice, GstElement* element,
                              RoiBlurParams& params) {
  const std::vector<Rect> given = selector_.fixed_boxes(choice, size_, element, shown);
  params.boxes = given;
  if (shown == Orientation{}) return;
  if (!std::exchange(has_warned_of_rotation_, true)) {
    post_warning(
        element, GST_RESOURCE_ERROR_SETTINGS,
        "The video is tagged as rotated or mirrored, so rects can be read in two ways, and "
        "more is hidden. Put a cudaresize video-direction=auto before this element.");
  }
  if (choice.region_invert) {
    params.boxes.clear();
    return;
  }
  const Placement to_stored = Placement{whole(size_), shown, whole(shown.rotate(size_))}.inverse();
  for (const Rect rect : given) params.boxes.push_back(to_stored.forward(rect));
}

BoxChooser::WantedBoxes BoxChooser::wanted_boxes(const Findings& findings,
                                                 const BoxChoice& choice) const {
  const std::vector<Detection> all = findings.boxes();
  std::set<BoxIdentity> predicted;
  for (const Detection& found : all) {
    if (found.is_predicted) predicted.insert(found.identity());
  }
  WantedBoxes boxes;
  // Inverted boxes stay sharp, so there a doubt counts against them.
  for (const int index : selector_.wanted_among(all, choice, !choice.region_invert)) {
    (predicted.contains(all[index].identity()) ? boxes.predicted : boxes.seen)
        .push_back(all[index].outline());
  }
  return boxes;
}

}  // namespace cudafilters
