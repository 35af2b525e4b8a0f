#include "gst/util/colorimetry.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "core/util/error.hpp"
#include "gst/util/caps.hpp"

namespace cudafilters {
namespace {

constexpr const char* kField = "colorimetry";

/// Taller frames are HD, as in GStreamer.
constexpr int kMostSdRows = 576;

/// What cannot be parsed is unknown.
GstVideoColorimetry parse(const char* text) {
  GstVideoColorimetry color{};
  gst_video_colorimetry_from_string(&color, text);
  return color;
}

bool has_yuv_matrix(const GstVideoColorimetry& color) {
  return color.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN &&
         color.matrix != GST_VIDEO_COLOR_MATRIX_RGB;
}

/// The height decides an unknown matrix, and the rest is then as in that matrix's standard.
GstVideoColorimetry completed_yuv(GstVideoColorimetry color, int height) {
  if (!has_yuv_matrix(color)) {
    color.matrix =
        height > kMostSdRows ? GST_VIDEO_COLOR_MATRIX_BT709 : GST_VIDEO_COLOR_MATRIX_BT601;
  }
  GstVideoColorimetry standard = parse(GST_VIDEO_COLORIMETRY_BT709);
  for (const char* name : {GST_VIDEO_COLORIMETRY_BT601, GST_VIDEO_COLORIMETRY_BT2020}) {
    if (parse(name).matrix == color.matrix) standard = parse(name);
  }
  if (color.range == GST_VIDEO_COLOR_RANGE_UNKNOWN) color.range = standard.range;
  if (color.transfer == GST_VIDEO_TRANSFER_UNKNOWN) color.transfer = standard.transfer;
  if (color.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) color.primaries = standard.primaries;
  return color;
}

/// Without a matrix, GStreamer takes all fields from the height.
bool is_read_right(const GstVideoColorimetry& color, int height, bool resized) {
  if (has_yuv_matrix(color)) return color.range != GST_VIDEO_COLOR_RANGE_UNKNOWN;
  return !resized && name_of(completed_yuv(color, height)) == name_of(completed_yuv({}, height));
}

using Names = std::set<std::string>;

Names completed_names(const GstVideoColorimetry& color, int height) {
  return {name_of(completed_yuv(color, height))};
}

Names partial_names(const GstVideoColorimetry& color, int height) {
  Names names;
  for (const auto range : {color.range, GST_VIDEO_COLOR_RANGE_UNKNOWN}) {
    for (const auto matrix : {color.matrix, GST_VIDEO_COLOR_MATRIX_UNKNOWN}) {
      for (const auto transfer : {color.transfer, GST_VIDEO_TRANSFER_UNKNOWN}) {
        for (const auto primaries : {color.primaries, GST_VIDEO_COLOR_PRIMARIES_UNKNOWN}) {
          const GstVideoColorimetry partial{range, matrix, transfer, primaries};
          if (name_of(completed_yuv(partial, height)) == name_of(color)) {
            names.insert(name_of(partial));
          }
        }
      }
    }
  }
  return names;
}

/// The field's string, or those of its list.
std::vector<const char*> offered_by(const GstStructure* fields) {
  const GValue* value = gst_structure_get_value(fields, kField);
  if (value == nullptr) return {};
  const bool is_list = G_VALUE_TYPE(value) == GST_TYPE_LIST;
  std::vector<const char*> names;
  for (guint i = 0; i < (is_list ? gst_value_list_get_size(value) : 1); ++i) {
    const GValue* item = is_list ? gst_value_list_get_value(value, i) : value;
    if (G_VALUE_TYPE(item) == G_TYPE_STRING) names.push_back(g_value_get_string(item));
  }
  return names;
}

void offer(GstStructure* fields, const Names& names) {
  GValue list = G_VALUE_INIT;
  gst_value_list_init(&list, names.size());
  for (const std::string& name : names) {
    GValue item = G_VALUE_INIT;
    g_value_set_string(g_value_init(&item, G_TYPE_STRING), name.c_str());
    gst_value_list_append_and_take_value(&list, &item);
  }
  gst_structure_take_value(fields, kField, &list);
  if (names.size() == 1) gst_structure_fixate_field(fields, kField);
}

/// Appends the YUV part of `caps` under other names, which SD and HD get apart.
CapsPtr with_other_names(CapsPtr caps, Names (*names_for)(const GstVideoColorimetry&, int height)) {
  const CapsPtr yuv =
      in_formats(caps, [](const Format& format) { return format.model == ColorModel::Yuv; });
  for (const auto& [least, most] : {std::pair{1, kMostSdRows}, {kMostSdRows + 1, G_MAXINT}}) {
    const CapsPtr heights(
        gst_caps_from_string(concat("video/x-raw(ANY),height=[", least, ",", most, "]").c_str()));
    const CapsPtr part(gst_caps_intersect_full(yuv.get(), heights.get(), GST_CAPS_INTERSECT_FIRST));
    for (guint i = 0; i < gst_caps_get_size(part.get()); ++i) {
      Names names;
      for (const char* name : offered_by(gst_caps_get_structure(part.get(), i))) {
        names.merge(names_for(parse(name), least));
      }
      if (names.empty()) continue;
      GstCaps* renamed = gst_caps_copy_nth(part.get(), i);
      offer(gst_caps_get_structure(renamed, 0), names);
      caps.reset(gst_caps_merge(caps.release(), renamed));
    }
  }
  return caps;
}

}  // namespace

std::optional<GstVideoInfo> completed_video_info(const GstCaps* caps) {
  GstVideoInfo info{};
  if (gst_video_info_from_caps(&info, caps) == FALSE) return std::nullopt;
  if (!GST_VIDEO_INFO_IS_YUV(&info)) {
    if (info.colorimetry.range == GST_VIDEO_COLOR_RANGE_UNKNOWN) {
      info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    }
    return info;
  }
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  info.colorimetry = completed_yuv(parse(gst_structure_get_string(fields, kField)), info.height);
  // GStreamer 1.22 lets the site depend on whether the caps have a colorimetry.
  const char* site = gst_structure_get_string(fields, "chroma-site");
  info.chroma_site =
      site != nullptr ? gst_video_chroma_site_from_string(site) : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  if (info.chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN) {
    info.chroma_site =
        info.height > kMostSdRows ? GST_VIDEO_CHROMA_SITE_MPEG2 : GST_VIDEO_CHROMA_SITE_JPEG;
  }
  return info;
}

std::string name_of(const GstVideoColorimetry& colorimetry) {
  g_autofree gchar* name = gst_video_colorimetry_to_string(&colorimetry);
  return name != nullptr ? name : "0:0:0:0";
}

CapsPtr with_completed_colorimetry(CapsPtr inputs) {
  return with_other_names(std::move(inputs), completed_names);
}

CapsPtr with_partial_colorimetry(CapsPtr inputs) {
  return with_other_names(std::move(inputs), partial_names);
}

CapsPtr preferring_colorimetry_of(const GstCaps* input, CapsPtr candidates, bool resized) {
  const std::optional<GstVideoInfo> info = completed_video_info(input);
  if (!info || !GST_VIDEO_INFO_IS_YUV(&*info)) return candidates;
  const char* given = gst_structure_get_string(gst_caps_get_structure(input, 0), kField);
  const std::string wanted = given != nullptr && is_read_right(parse(given), info->height, resized)
                                 ? given
                                 : name_of(info->colorimetry);

  const CapsPtr same_format = in_formats(candidates, GST_VIDEO_INFO_NAME(&*info));
  CapsPtr truthful(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(same_format.get()); ++i) {
    const std::vector<const char*> names = offered_by(gst_caps_get_structure(same_format.get(), i));
    if (!names.empty() && std::ranges::count(names, wanted) == 0) continue;
    GstCaps* candidate = gst_caps_copy_nth(same_format.get(), i);
    if (!names.empty()) offer(gst_caps_get_structure(candidate, 0), {wanted});
    gst_caps_append(truthful.get(), candidate);
  }
  return std::move(gst_caps_is_empty(truthful.get()) == FALSE ? truthful : candidates);
}

}  // namespace cudafilters
