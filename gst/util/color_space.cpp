#include "gst/util/color_space.hpp"

namespace cudafilters {
namespace {

/// Zero stands for an unknown value in both fields.
double peak_of(const GstCaps* caps) {
  constexpr double kMasteringUnit = 1e-4;
  GstVideoContentLightLevel content{};
  GstVideoMasteringDisplayInfo display{};
  if (gst_video_content_light_level_from_caps(&content, caps) != FALSE &&
      content.max_content_light_level > 0) {
    return content.max_content_light_level;
  }
  if (gst_video_mastering_display_info_from_caps(&display, caps) != FALSE &&
      display.max_display_mastering_luminance > 0) {
    return display.max_display_mastering_luminance * kMasteringUnit;
  }
  return ColorSpace().peak;
}

}  // namespace

Transfer transfer_of(GstVideoTransferFunction transfer) {
  switch (transfer) {
    case GST_VIDEO_TRANSFER_GAMMA10:
      return {Curve::Power, 1};
    case GST_VIDEO_TRANSFER_GAMMA18:
      return {Curve::Power, 1.8};
    case GST_VIDEO_TRANSFER_GAMMA20:
      return {Curve::Power, 2};
    case GST_VIDEO_TRANSFER_GAMMA22:
    case GST_VIDEO_TRANSFER_ADOBERGB:
      return {Curve::Power, 2.2};
    case GST_VIDEO_TRANSFER_GAMMA28:
      return {Curve::Power, 2.8};
    case GST_VIDEO_TRANSFER_LOG100:
      return {Curve::Log, 2};
    case GST_VIDEO_TRANSFER_LOG316:
      return {Curve::Log, 2.5};
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return {Curve::Pq};
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return {Curve::Hlg};
    default:
      // Players show BT.601, BT.709, BT.2020 and sRGB alike.
      return {};
  }
}

Primaries primaries_of(GstVideoColorPrimaries primaries) {
  switch (primaries) {
    // They also take those of SD for those of HD.
    case GST_VIDEO_COLOR_PRIMARIES_UNKNOWN:
    case GST_VIDEO_COLOR_PRIMARIES_BT709:
    case GST_VIDEO_COLOR_PRIMARIES_BT470M:
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE240M:
    case GST_VIDEO_COLOR_PRIMARIES_EBU3213:
      return {};
    default: {
      const GstVideoColorPrimariesInfo& xy = *gst_video_color_primaries_get_info(primaries);
      return {{xy.Rx, xy.Ry}, {xy.Gx, xy.Gy}, {xy.Bx, xy.By}, {xy.Wx, xy.Wy}};
    }
  }
}

ColorSpace color_space_of(const GstVideoInfo& completed, const GstCaps* caps) {
  const GstVideoColorimetry& color = completed.colorimetry;
  const GstVideoFormatInfo& format = *completed.finfo;
  const auto is_cosited = [&](GstVideoChromaSite flag, guint subsampling) {
    return subsampling > 0 && (completed.chroma_site & flag) != 0;
  };
  return {
      .matrix = static_cast<Matrix>(gst_video_color_matrix_to_iso(color.matrix)),
      .range = color.range == GST_VIDEO_COLOR_RANGE_0_255 ? ColorRange::Full : ColorRange::Limited,
      .primaries = primaries_of(color.primaries),
      .transfer = transfer_of(color.transfer),
      .site = {is_cosited(GST_VIDEO_CHROMA_SITE_H_COSITED, format.w_sub[GST_VIDEO_COMP_U]),
               is_cosited(GST_VIDEO_CHROMA_SITE_V_COSITED, format.h_sub[GST_VIDEO_COMP_U])},
      .peak = peak_of(caps)};
}

}  // namespace cudafilters
