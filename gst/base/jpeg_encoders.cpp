#include "gst/base/jpeg_encoders.hpp"

#include <string_view>

#include "gst/util/errors.hpp"
#include "gst/util/pads.hpp"

namespace cudafilters {
namespace {

using ElementTest = bool (*)(GstElement*);

bool is_classed_as(GstElement* element, std::string_view kind) {
  const char* kinds = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
  return kinds != nullptr && std::string_view(kinds).find(kind) != std::string_view::npos;
}

bool is_converter(GstElement* element) { return is_classed_as(element, "Converter"); }
bool is_analyzer(GstElement* element) { return is_classed_as(element, "Analyzer"); }

bool is_jpeg_encoder(GstElement* element) {
  const ObjectPtr<GstPad> source(gst_element_get_static_pad(element, "src"));
  const CapsPtr jpeg(gst_caps_new_empty_simple("image/jpeg"));
  return source && gst_caps_is_subset(CapsPtr(gst_pad_get_pad_template_caps(source.get())).get(),
                                      jpeg.get()) != FALSE;
}

bool is_ours(GstElement* element) {
  return std::string_view(G_OBJECT_TYPE_NAME(element)).starts_with("GstCudaFilters");
}

/// On any branch.
bool leads_to(GstPad* source, ElementTest is_goal, ElementTest is_barrier) {
  const ObjectPtr<GstPad> peer(gst_pad_get_peer(source));
  if (!peer) return false;
  if (const ObjectPtr<GstElement> next(gst_pad_get_parent_element(peer.get()));
      next && !GST_IS_BIN(next.get())) {
    if (is_barrier(next.get())) return false;
    if (is_goal(next.get())) return true;
  }
  bool found = false;
  for_each_pad_across(peer.get(),
                      [&](GstPad* pad) { found = found || leads_to(pad, is_goal, is_barrier); });
  return found;
}

}  // namespace

bool serves_only_jpeg_levels(GstPad* source) {
  return leads_to(source, is_jpeg_encoder, is_converter) &&
         !leads_to(source, is_analyzer,
                   [](GstElement* next) { return is_converter(next) || is_jpeg_encoder(next); });
}

void warn_of_misreading_encoder(GstPad* source, const VideoFormat& video) {
  const GstVideoColorimetry& color = video.info().colorimetry;
  if (video.format().model != ColorModel::Yuv ||
      (color.range == GST_VIDEO_COLOR_RANGE_0_255 &&
       color.matrix == GST_VIDEO_COLOR_MATRIX_BT601) ||
      !leads_to(source, is_jpeg_encoder,
                [](GstElement* next) { return is_converter(next) || is_ours(next); })) {
    return;
  }
  post_warning(GST_PAD_PARENT(source), GST_RESOURCE_ERROR_SETTINGS,
               "A JPEG encoder takes this video for full-range BT.601, which changes its colours. "
               "Put a cudaresize right before the encoder.");
}

}  // namespace cudafilters
