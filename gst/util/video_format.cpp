#include "gst/util/video_format.hpp"

#include <algorithm>
#include <array>

#include "core/util/error.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/color_space.hpp"
#include "gst/util/colorimetry.hpp"

namespace cudafilters {

VideoFormat::VideoFormat(const GstCaps* caps)
    : in_cuda_memory_(names_cuda_memory(gst_caps_get_features(caps, 0))) {
  const std::optional<GstVideoInfo> info = completed_video_info(caps);
  if (!info) {
    throw Error(Error::Kind::Input,
                "The caps do not describe a video frame. Give format, width and height.");
  }
  info_ = *info;
  if (info_.interlace_mode == GST_VIDEO_INTERLACE_MODE_FIELDS ||
      info_.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE) {
    throw Error(Error::Kind::Input,
                "The fields of this video are stored apart. Add a deinterlace.");
  }
  stored_format_ = &format_named(GST_VIDEO_INFO_NAME(&info_));
  format_ = &stored_format_->unpacked();
  color_space_ = color_space_of(info_, caps);
}

VideoFormat VideoFormat::gray(Size size) {
  VideoFormat result;
  gst_video_info_set_format(&result.info_, GST_VIDEO_FORMAT_GRAY8, size.width, size.height);
  result.format_ = result.stored_format_ = &format_named("GRAY8");
  return result;
}

Layout VideoFormat::default_layout() const {
  Layout layout;
  std::copy_n(std::begin(info_.offset), stored_format_->plane_count, layout.offsets.begin());
  std::copy_n(std::begin(info_.stride), stored_format_->plane_count, layout.strides.begin());
  return layout;
}

double VideoFormat::pixel_aspect() const {
  return info_.par_n > 0 ? static_cast<double>(info_.par_n) / info_.par_d : 1;
}

VideoFormat VideoFormat::resized(Size size) const {
  VideoFormat result = *this;
  result.info_.width = size.width;
  result.info_.height = size.height;
  GstVideoAlignment none{};
  gst_video_info_align(&result.info_, &none);
  return result;
}

VideoFormat VideoFormat::with_depth(int depth) const {
  if (depth < 0 || depth == format_->sample.depth) return *this;
  if (format_->name != "GRAY16_LE" || depth <= kUint8Sample.depth) {
    throw Error(Error::Kind::Settings, "The bit-depth is ", depth, ", which ", stored_format_->name,
                " cannot have. Give 9 to 16 for GRAY16_LE or GRAY16_BE, and otherwise -1.");
  }
  VideoFormat result = *this;
  result.format_ = &gray_of_depth(depth);
  if (!stored_format_->packing) result.stored_format_ = result.format_;
  return result;
}

std::span<const Field> VideoFormat::fields_of(const GstBuffer* buffer) const {
  static constexpr std::array kProgressive{Field::Both};
  static constexpr std::array kInterlaced{Field::Top, Field::Bottom};
  const bool interlaced = info_.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED
                              ? GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)
                              : GST_VIDEO_INFO_IS_INTERLACED(&info_);
  if (interlaced) return kInterlaced;
  return kProgressive;
}

bool VideoFormat::has_top_field_first(const GstBuffer* buffer) const {
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&info_);
  return order == GST_VIDEO_FIELD_ORDER_UNKNOWN
             ? GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF)
             : order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
}

}  // namespace cudafilters
