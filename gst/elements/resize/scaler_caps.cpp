#include "gst/elements/resize/scaler_caps.hpp"

#include <functional>
#include <string>
#include <utility>

#include "gst/elements/resize/size_fixation.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/colorimetry.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {
namespace {

constexpr const char* kPixelAspect = "pixel-aspect-ratio";

void fixate_shape(const GstVideoInfo& input, const Framing& framing, GstStructure* output) {
  if (gst_structure_has_field(output, kPixelAspect) == FALSE) {
    gst_structure_set(output, kPixelAspect, GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1,
                      nullptr);
  }
  if (framing.square_pixels) {
    gst_structure_fixate_field_nearest_fraction(output, kPixelAspect, 1, 1);
  }
  const Size pixel = input.par_n > 0 ? Size{input.par_n, input.par_d} : Size{1, 1};
  fixate_size(framing.orientation.rotate(framing.source), framing.orientation.rotate(pixel),
              output);
}

/// Takes `value` if the field is free or offers it.
void prefer(GstStructure* output, const char* field, const char* value) {
  if (gst_structure_has_field(output, field) != FALSE) {
    gst_structure_fixate_field_string(output, field, value);
  } else {
    gst_structure_set(output, field, G_TYPE_STRING, value, nullptr);
  }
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

VideoFormat implied_by(const GstStructure* fields) {
  return VideoFormat(
      CapsPtr(gst_caps_fixate(gst_caps_new_full(gst_structure_copy(fields), nullptr))).get());
}

/// Caps that leave out colorimetry or chroma site imply them by format and size. This writes down
/// what the input's size implied, and what holds where the output's would imply something untrue.
void fixate_color(const GstVideoInfo& input, GstStructure* output) {
  const GstVideoInfo implied = implied_by(output).info();
  if (GST_VIDEO_INFO_IS_YUV(&implied)) {
    if (input.width == implied.width && input.height == implied.height) return;
    prefer(output, "colorimetry", name_of(input.colorimetry).c_str());
    g_autofree gchar* site = gst_video_chroma_site_to_string(input.chroma_site);
    const bool subsampled = GST_VIDEO_FORMAT_INFO_W_SUB(input.finfo, GST_VIDEO_COMP_U) > 0;
    if (subsampled && site != nullptr) prefer(output, "chroma-site", site);
    return;
  }

  GstVideoColorimetry color = input.colorimetry;
  if (input.finfo != implied.finfo) {
    color.range = implied.colorimetry.range;
    color.matrix = implied.colorimetry.matrix;
    if (color.transfer == GST_VIDEO_TRANSFER_UNKNOWN) color.transfer = implied.colorimetry.transfer;
    if (color.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) {
      color.primaries = implied.colorimetry.primaries;
    }
  }
  if (gst_video_colorimetry_is_equal(&color, &implied.colorimetry) == FALSE) {
    prefer(output, "colorimetry", name_of(color).c_str());
  }
}

}  // namespace

void widen_scaler_caps(GstStructure* caps) {
  gst_structure_remove_fields(caps, "width", "height", kPixelAspect, "field-order", nullptr);
}

CapsPtr with_conversions(GstPadDirection direction, CapsPtr caps) {
  CapsPtr converted(gst_caps_make_writable(direction == GST_PAD_SINK
                                               ? gst_caps_copy(caps.get())
                                               : in_formats(caps, is_conversion_target).release()));
  for (guint i = 0; i < gst_caps_get_size(converted.get()); ++i) {
    gst_structure_remove_fields(gst_caps_get_structure(converted.get(), i), "format", "colorimetry",
                                "chroma-site", nullptr);
  }
  if (direction == GST_PAD_SINK) converted = in_formats(converted, is_conversion_target);
  return CapsPtr(gst_caps_merge(caps.release(), converted.release()));
}

CapsPtr least_converted(const GstCaps* input, CapsPtr candidates) {
  const VideoFormat video(input);
  const Format& own = video.format();
  const auto same_format = [&](const Format& format) { return format == own; };
  const auto same_kind = [&](const Format& format) {
    return (format.model == ColorModel::Gray) == (own.model == ColorModel::Gray);
  };
  const auto same_alpha = [&](const Format& format) {
    return format.has(Component::Alpha) == own.has(Component::Alpha);
  };
  using Wish = std::function<bool(const Format&)>;
  for (const Wish& wish : {Wish(same_format), Wish(same_kind), Wish(same_alpha)}) {
    CapsPtr narrowed = in_formats(candidates, wish);
    if (gst_caps_is_empty(narrowed.get()) == FALSE) candidates = std::move(narrowed);
  }
  if (gst_caps_is_empty(in_formats(candidates, same_format).get()) == FALSE) return candidates;

  // Encoders echo the input's colorimetry for every format, before they offer to take any.
  CapsPtr free(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(candidates.get()); ++i) {
    const GstStructure* fields = gst_caps_get_structure(candidates.get(), i);
    if (gst_structure_has_field(fields, "colorimetry") == FALSE &&
        gst_structure_has_field(fields, "chroma-site") == FALSE) {
      gst_caps_append(free.get(), gst_caps_copy_nth(candidates.get(), i));
    }
  }
  return std::move(gst_caps_is_empty(free.get()) == FALSE ? free : candidates);
}

void fixate_scaler_caps(const GstVideoInfo& input, const Framing& framing, GstStructure* output) {
  fixate_shape(input, framing, output);
  fixate_field_order(input, framing, output);
  fixate_color(input, output);
}

}  // namespace cudafilters
