#include "gst/elements/resize/color_fixation.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/util/error.hpp"
#include "gst/base/jpeg_encoders.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/color_space.hpp"
#include "gst/util/colorimetry.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {
namespace {

/// What a format can hold.
struct Capacity {
  explicit Capacity(const Format& stored)
      : model(stored.model),
        depth(stored.unpacked().sample.depth),
        chroma(stored.unpacked().coarsest_subsampling()) {
    if (stored.unpacked().has(Component::Alpha)) alpha_bits = depth;
    if (!stored.packing) return;
    for (const auto [component, bits] : stored.packing->fields) {
      if (component == Component::Alpha) alpha_bits = bits;
    }
  }

  ColorModel model;
  int depth;
  Subsampling chroma;
  int alpha_bits = 0;
};

/// The gravest first. What is lost comes before what is only wasted.
auto cost_of(const Format& from, const Format& to) {
  const Capacity has(from);
  const Capacity gets(to);
  const bool colorful = has.model != ColorModel::Gray;
  const int more_chroma = has.chroma.x * has.chroma.y - gets.chroma.x * gets.chroma.y;
  return std::array{int{from != to},
                    int{colorful && gets.model == ColorModel::Gray},
                    std::max(std::min(has.alpha_bits, 8) - gets.alpha_bits, 0),
                    std::max(has.depth - gets.depth, 0),
                    colorful ? std::max(-more_chroma, 0) : 0,
                    int{has.model != gets.model},
                    std::max(gets.depth - has.depth, 0),
                    int{has.alpha_bits == 0 && gets.alpha_bits > 0},
                    std::max(more_chroma, 0)};
}

/// A colorimetry such as sRGB means nothing for YUV, so it asks for RGB.
CapsPtr in_formats_that_suit_colorimetry(CapsPtr candidates) {
  const auto names_rgb = [](const GstStructure* fields) {
    GstVideoColorimetry color{};
    const char* name = gst_structure_get_string(fields, "colorimetry");
    return name != nullptr && gst_video_colorimetry_from_string(&color, name) != FALSE &&
           color.matrix == GST_VIDEO_COLOR_MATRIX_RGB;
  };
  CapsPtr suitable = structures_of(candidates.get(), std::not_fn(names_rgb));
  gst_caps_append(suitable.get(),
                  in_formats(structures_of(candidates.get(), names_rgb), [](const Format& format) {
                    return format.model != ColorModel::Yuv;
                  }).release());
  return narrowed(std::move(candidates), std::move(suitable));
}

/// In the order of `caps`, which is downstream's.
std::vector<const Format*> formats_in(const GstCaps* caps) {
  std::vector<const Format*> formats;
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps, i), "format");
    const bool is_list = GST_VALUE_HOLDS_LIST(value);
    for (guint k = 0; k < (is_list ? gst_value_list_get_size(value) : 1); ++k) {
      formats.push_back(
          &format_named(g_value_get_string(is_list ? gst_value_list_get_value(value, k) : value)));
    }
  }
  return formats;
}

GstVideoColorimetry named(const char* name) {
  GstVideoColorimetry color{};
  gst_video_colorimetry_from_string(&color, name);
  return color;
}

/// The input's, as far as the output's format can have it. `implied` has its format and size.
GstVideoColorimetry colorimetry_for(const GstVideoInfo& input, const GstVideoInfo& implied) {
  GstVideoColorimetry color = input.colorimetry;
  if (input.finfo == implied.finfo) return color;
  const bool to_yuv = GST_VIDEO_INFO_IS_YUV(&implied);
  if (transfer_of(color.transfer).is_hdr() && GST_VIDEO_INFO_COMP_DEPTH(&implied, 0) <= 8) {
    // Eight bits are too few for HDR, and whoever asks for them hardly expects it.
    return to_yuv ? named(GST_VIDEO_COLORIMETRY_BT709) : implied.colorimetry;
  }
  if (to_yuv && GST_VIDEO_INFO_IS_YUV(&input)) return color;
  if (to_yuv && transfer_of(color.transfer) == Transfer() &&
      primaries_of(color.primaries) == Primaries()) {
    return implied.colorimetry;
  }
  const bool is_wide = color.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
  color.matrix = to_yuv && is_wide ? GST_VIDEO_COLOR_MATRIX_BT2020 : implied.colorimetry.matrix;
  color.range = implied.colorimetry.range;
  if (color.transfer == GST_VIDEO_TRANSFER_UNKNOWN) color.transfer = implied.colorimetry.transfer;
  if (color.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) {
    color.primaries = implied.colorimetry.primaries;
  }
  return color;
}

VideoFormat read(GstStructure* fields) {
  return VideoFormat(CapsPtr(gst_caps_fixate(gst_caps_new_full(fields, nullptr))).get());
}

}  // namespace

CapsPtr fit_for_encoder(GstPad* pad, CapsPtr candidates) {
  if (!serves_only_jpeg_levels(pad)) return candidates;
  CapsPtr fit(gst_caps_new_empty());
  const auto allow = [&](ColorModel model, const char* fields) {
    const CapsPtr jfif(
        gst_caps_from_string(concat("video/x-raw(ANY),colorimetry=(string)", fields).c_str()));
    const CapsPtr formats =
        in_formats(candidates, [&](const Format& format) { return format.model == model; });
    gst_caps_append(fit.get(),
                    gst_caps_intersect_full(formats.get(), jfif.get(), GST_CAPS_INTERSECT_FIRST));
  };
  allow(ColorModel::Yuv, "1:4:5:1,chroma-site=jpeg");
  allow(ColorModel::Rgb, "sRGB");
  allow(ColorModel::Gray, "1:4:0:0");
  return narrowed(std::move(candidates), std::move(fit));
}

CapsPtr least_converted(const GstCaps* input, CapsPtr candidates) {
  const Format& own = VideoFormat(input).stored_format();
  candidates = in_formats_that_suit_colorimetry(std::move(candidates));
  const Format& best =
      *std::ranges::min(formats_in(candidates.get()), {},
                        [&](const Format* format) { return cost_of(own, *format); });
  candidates = in_formats(candidates, std::string(best.name));
  if (best == own) return candidates;

  // Encoders echo the input's colorimetry for every format, before they offer to take any.
  CapsPtr free = structures_of(candidates.get(), [](const GstStructure* fields) {
    return gst_structure_has_field(fields, "colorimetry") == FALSE &&
           gst_structure_has_field(fields, "chroma-site") == FALSE;
  });
  return narrowed(std::move(candidates), std::move(free));
}

// Caps that leave out colorimetry or chroma site imply them by format and size. This writes down
// what the input's implied, and what holds where the output's would imply something untrue.
void fixate_color(const GstCaps* input, GstStructure* output) {
  const VideoFormat source(input);
  const GstVideoInfo& from = source.info();
  GstStructure* bare = gst_structure_copy(output);
  gst_structure_remove_fields(bare, "colorimetry", "chroma-site", nullptr);
  const VideoFormat target = read(bare);
  const GstVideoInfo& implied = target.info();

  const auto is_unsaid = [&](const char* field) {
    return from.finfo == implied.finfo && source.size() == target.size() &&
           gst_structure_has_field(gst_caps_get_structure(input, 0), field) == FALSE &&
           gst_structure_has_field(output, field) == FALSE;
  };
  const auto is_subsampled = [](const VideoFormat& video) {
    return video.format().coarsest_subsampling() != Subsampling{};
  };

  const GstVideoColorimetry color = colorimetry_for(from, implied);
  const bool is_default = !GST_VIDEO_INFO_IS_YUV(&implied) &&
                          gst_structure_has_field(output, "colorimetry") == FALSE &&
                          gst_video_colorimetry_is_equal(&color, &implied.colorimetry) != FALSE;
  if (!is_default && !is_unsaid("colorimetry")) {
    prefer(output, "colorimetry", name_of(color).c_str());
  }
  if (is_subsampled(target) && !is_unsaid("chroma-site")) {
    g_autofree gchar* site =
        gst_video_chroma_site_to_string((is_subsampled(source) ? from : implied).chroma_site);
    if (site != nullptr) prefer(output, "chroma-site", site);
  }

  const bool same_light = !needs_light(source.coding(), read(gst_structure_copy(output)).coding());
  for (const char* field : kHdrFields) {
    const char* value = gst_structure_get_string(gst_caps_get_structure(input, 0), field);
    if (value == nullptr) continue;
    if (same_light) {
      prefer(output, field, value);
    } else if (g_strcmp0(gst_structure_get_string(output, field), value) == 0) {
      gst_structure_remove_field(output, field);
    }
  }
}

}  // namespace cudafilters
