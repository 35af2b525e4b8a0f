#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <vector>

#include "core/image/orientation.hpp"
#include "core/privacy/held_boxes.hpp"
#include "core/privacy/plan.hpp"
#include "gst/base/box_selection.hpp"

namespace cudafilters {

enum class WithoutMeta : std::uint8_t { BlurFrame, Pass, Error };

struct BoxChoice : BoxSelection {
  bool region_invert = false;
  int hold = 5;
  double hold_growth = 0.25;
  WithoutMeta on_missing_meta = WithoutMeta::BlurFrame;
};

/// Decides which parts of each frame of a stream are hidden.
class BoxChooser {
 public:
  void set_size(Size size);
  void forget_held_boxes() { held_.clear(); }

  /// For every frame. Throws if a stream begins with boxes that its `region` would leave sharp.
  void check(const BoxChoice& choice);

  /// Gives `params` its boxes and areas, or inverts it to hide all. `element` posts the warnings.
  void choose(GstBuffer* buffer, Orientation shown, const BoxChoice& choice, GstElement* element,
              RoiBlurParams& params);

 private:
  struct WantedBoxes {
    std::vector<Rect> seen;
    std::vector<Rect> predicted;
  };

  void choose_rects(Orientation shown, const BoxChoice& choice, GstElement* element,
                    RoiBlurParams& params);
  [[nodiscard]] WantedBoxes wanted_boxes(const Findings& findings, const BoxChoice& choice) const;

  Size size_;
  BoxSelector selector_;
  HeldBoxes held_;
  bool has_begun_ = false;
  bool has_warned_of_rotation_ = false;
};

}  // namespace cudafilters
