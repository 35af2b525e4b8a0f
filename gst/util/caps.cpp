#include "gst/util/caps.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <string>

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

constexpr const char* kCudaMemory = "memory:CUDAMemory";

bool is_known(std::string_view format) {
  return gst_video_format_from_string(std::string(format).c_str()) != GST_VIDEO_FORMAT_UNKNOWN;
}

bool fits_cuda_memory(const Format& format) {
  static constexpr auto kLacking = std::to_array<std::string_view>(
      {"NV16", "NV24", "xRGB", "xBGR", "AYUV", "v210", "A420", "A444", "A444_10LE", "A444_12LE",
       "A444_16LE", "GBRA_10LE", "RGBA64_LE", "RGBA64_BE", "ARGB64"});
  return format.model != ColorModel::Gray && std::ranges::count(kLacking, format.name) == 0;
}

std::string names_of(const std::function<bool(const Format&)>& wanted) {
  std::string names;
  for (const Format& format : all_formats()) {
    if (is_known(format.name) && wanted(format)) {
      names.append(names.empty() ? "" : ",") += format.name;
    }
  }
  return names;
}

std::string describe(FormatFilter takes, bool cuda_memory, Interlacing interlacing) {
  const std::string formats = names_of([&](const Format& format) {
    return takes(format) && (!cuda_memory || fits_cuda_memory(format));
  });
  return concat(
      "video/x-raw", cuda_memory ? concat("(", kCudaMemory, ")") : "", ",format={", formats,
      "},width=[1,", kMaxFrameSide, "],height=[1,", kMaxFrameSide, "],framerate=[0/1,", G_MAXINT,
      "/1]",
      // A list of modes would leave caps unfixed that name none, such as those after a filesrc.
      interlacing == Interlacing::ByField ? "" : ",interlace-mode=progressive");
}

}  // namespace

bool is_raw_video(const GstCaps* caps) {
  return gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw") != FALSE;
}

bool names_cuda_memory(const GstCapsFeatures* features) {
  return gst_caps_features_is_any(features) == FALSE &&
         gst_caps_features_contains(features, kCudaMemory) != FALSE;
}

CapsPtr template_caps(FormatFilter takes, Interlacing interlacing, bool with_cuda_memory) {
  std::string text = describe(takes, false, interlacing);
  if (with_cuda_memory) text += concat(";", describe(takes, true, interlacing));
  return CapsPtr(gst_caps_from_string(text.c_str()));
}

CapsPtr structures_of(const GstCaps* caps, const std::function<bool(const GstStructure*)>& wanted) {
  CapsPtr kept(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (wanted(gst_caps_get_structure(caps, i))) {
      gst_caps_append(kept.get(), gst_caps_copy_nth(caps, i));
    }
  }
  return kept;
}

void prefer(GstStructure* fields, const char* field, const char* value) {
  if (gst_structure_has_field(fields, field) != FALSE) {
    gst_structure_fixate_field_string(fields, field, value);
  } else {
    gst_structure_set(fields, field, G_TYPE_STRING, value, nullptr);
  }
}

void remove_color_fields(GstStructure* fields) {
  gst_structure_remove_fields(fields, "format", "colorimetry", "chroma-site", nullptr);
  for (const char* field : kHdrFields) gst_structure_remove_field(fields, field);
}

CapsPtr in_either_memory(const GstCaps* caps, bool allow_cuda_memory,
                         const std::function<void(GstStructure*)>& widen) {
  GstCaps* result = gst_caps_new_empty();
  const auto add_all_in = [&](const char* memory) {
    for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
      if (!allow_cuda_memory && names_cuda_memory(gst_caps_get_features(caps, i))) continue;
      GstStructure* structure = gst_structure_copy(gst_caps_get_structure(caps, i));
      widen(structure);
      result =
          gst_caps_merge_structure_full(result, structure, gst_caps_features_new_single(memory));
    }
  };
  add_all_in(GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
  if (allow_cuda_memory) add_all_in(kCudaMemory);
  return CapsPtr(result);
}

CapsPtr in_formats(const CapsPtr& caps, const std::string& formats) {
  const CapsPtr allowed(
      gst_caps_from_string(concat("video/x-raw(ANY),format={", formats, "}").c_str()));
  return CapsPtr(gst_caps_intersect_full(caps.get(), allowed.get(), GST_CAPS_INTERSECT_FIRST));
}

CapsPtr in_formats(const CapsPtr& caps, const std::function<bool(const Format&)>& wanted) {
  return in_formats(caps, names_of(wanted));
}

CapsPtr narrowed(CapsPtr caps, CapsPtr part) {
  return std::move(gst_caps_is_empty(part.get()) == FALSE ? part : caps);
}

CapsPtr preferring(CapsPtr caps, const std::string& formats) {
  CapsPtr preferred = in_formats(caps, formats);
  return narrowed(std::move(caps), std::move(preferred));
}

void prefer_usual_formats(GstQuery* query) {
  static const std::string kUsual = names_of(
      [](const Format& format) { return std::ranges::count(usual_formats(), format) > 0; });
  GstCaps* answer = nullptr;
  gst_query_parse_caps_result(query, &answer);
  CapsPtr ordered(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(answer); ++i) {
    CapsPtr whole(gst_caps_copy_nth(answer, i));
    ordered.reset(gst_caps_merge(ordered.release(), in_formats(whole, kUsual).release()));
    ordered.reset(gst_caps_merge(ordered.release(), whole.release()));
  }
  gst_query_set_caps_result(query, ordered.get());
}

CapsPtr for_measurements(GstPadDirection direction, CapsPtr caps, const std::string& formats) {
  if (direction == GST_PAD_SRC) caps = in_formats(caps, formats);
  caps.reset(gst_caps_make_writable(caps.release()));
  for (guint i = 0; i < gst_caps_get_size(caps.get()); ++i) {
    remove_color_fields(gst_caps_get_structure(caps.get(), i));
  }
  return direction == GST_PAD_SINK ? in_formats(caps, formats) : std::move(caps);
}

CapsPtr first_in_preferred_memory(const GstCaps* candidates, GstPad* pad) {
  // Unfiltered, because an answer comes in the order of its filter.
  const CapsPtr accepted(gst_pad_peer_query_caps(pad, nullptr));
  CapsPtr ours(gst_caps_copy(candidates));
  const CapsPtr ordered(
      gst_caps_intersect_full(accepted.get(), ours.get(), GST_CAPS_INTERSECT_FIRST));
  const bool cuda_memory = gst_caps_get_size(ordered.get()) > 0 &&
                           names_cuda_memory(gst_caps_get_features(ordered.get(), 0));
  for (guint i = 0; i < gst_caps_get_size(candidates); ++i) {
    if (names_cuda_memory(gst_caps_get_features(candidates, i)) == cuda_memory) {
      return CapsPtr(gst_caps_copy_nth(candidates, i));
    }
  }
  return CapsPtr(gst_caps_truncate(ours.release()));
}

}  // namespace cudafilters
