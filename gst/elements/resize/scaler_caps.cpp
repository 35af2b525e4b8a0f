#include "gst/elements/resize/scaler_caps.hpp"

#include <algorithm>
#include <utility>

#include "gst/elements/resize/color_fixation.hpp"
#include "gst/elements/resize/size_fixation.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {
namespace {

constexpr const char* kPixelAspect = "pixel-aspect-ratio";

/// A side that is free becomes the multiple next to `derived`, if the caps allow it.
bool round_side(const char* side, const GstStructure* derived, const Framing& framing,
                GstStructure* output) {
  int length = 0;
  if (gst_structure_get_int(output, side, &length) != FALSE) return false;
  gst_structure_get_int(derived, side, &length);
  const int multiple = framing.size_multiple;
  const int nearest =
      (length + (framing.fit == Fit::Letterbox ? multiple - 1 : multiple / 2)) / multiple;
  const int rounded = std::clamp(nearest, 1, kMaxFrameSide / multiple) * multiple;
  gst_structure_fixate_field_nearest_int(output, side, rounded);
  return rounded != length;
}

bool fixate_shape(const GstVideoInfo& input, const Framing& framing, GstStructure* output) {
  if (gst_structure_has_field(output, kPixelAspect) == FALSE) {
    gst_structure_set(output, kPixelAspect, GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1,
                      nullptr);
  }
  if (framing.fit != Fit::Auto) {
    gst_structure_fixate_field_nearest_fraction(output, kPixelAspect, 1, 1);
  }
  const Size pixel = input.par_n > 0 ? Size{input.par_n, input.par_d} : Size{1, 1};
  const auto fixate = [&](GstStructure* fields) {
    fixate_size(framing.orientation.rotate(framing.source), framing.orientation.rotate(pixel),
                fields);
  };
  bool rounded = false;
  if (framing.size_multiple > 1) {
    const StructurePtr derived(gst_structure_copy(output));
    fixate(derived.get());
    for (const char* side : {"width", "height"})
      rounded |= round_side(side, derived.get(), framing, output);
  }
  fixate(output);
  return rounded;
}

void fixate_field_order(const GstVideoInfo& input, const Framing& framing, GstStructure* output) {
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&input);
  if (order == GST_VIDEO_FIELD_ORDER_UNKNOWN) return;
  // Only a flip may change the order.
  if (!framing.orientation.reverses_y) gst_structure_remove_field(output, "field-order");
  const bool top_first =
      (order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST) != framing.swaps_row_parity();
  prefer(output, "field-order", top_first ? "top-field-first" : "bottom-field-first");
}

}  // namespace

void widen_scaler_caps(GstStructure* caps) {
  gst_structure_remove_fields(caps, "width", "height", kPixelAspect, "field-order", nullptr);
}

CapsPtr with_conversions(CapsPtr caps) {
  GstCaps* converted = gst_caps_copy(caps.get());
  for (guint i = 0; i < gst_caps_get_size(converted); ++i) {
    remove_color_fields(gst_caps_get_structure(converted, i));
  }
  return CapsPtr(gst_caps_merge(caps.release(), converted));
}

bool fixate_scaler_caps(const GstCaps* input, const Framing& framing, GstStructure* output) {
  const GstVideoInfo info = VideoFormat(input).info();
  const bool rounded = fixate_shape(info, framing, output);
  fixate_field_order(info, framing, output);
  fixate_color(input, output);
  return rounded;
}

}  // namespace cudafilters
