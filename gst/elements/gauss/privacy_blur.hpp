#pragma once

#include <map>
#include <span>

#include "core/util/memo.hpp"
#include "gst/elements/gauss/settings.hpp"
#include "gst/memory/job.hpp"

namespace cudafilters {

/// The part of cudagauss that hides boxes.
class PrivacyBlur {
 public:
  void restart() { chooser_ = {}; }
  void set_size(Size size) { chooser_.set_size(size); }
  void flush() { chooser_.forget_held_boxes(); }

  /// For every frame, with any `region`.
  void check(const GaussSettings& settings) { chooser_.check(settings); }

  /// What to hide in the stream's next frame, which players show as `shown`. `element` posts the
  /// warnings.
  RoiBlurParams choose(const Frame& frame, Orientation shown, const GaussSettings& settings,
                       GstElement* element);

  void draw(Job& job, const Picture& source, const Picture& target, std::span<const Field> fields,
            const RoiBlurParams& params);

 private:
  BoxChooser chooser_;
  std::map<Field, Memo<plan_roi_blur>> box_plans_;
  std::map<Field, Memo<plan_roi_blur>> frame_box_plans_;
  std::map<Field, Memo<plan_gauss>> frame_plans_;
};

}  // namespace cudafilters
