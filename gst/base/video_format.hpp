#pragma once

#include <gst/video/video.h>

#include <span>

#include "core/color.hpp"
#include "core/image.hpp"
#include "core/resize/plan.hpp"

namespace cudafilters {

/// Fixed caps, in the terms of `core/`.
class VideoFormat {
 public:
  VideoFormat() = default;
  explicit VideoFormat(const GstCaps* caps);

  [[nodiscard]] const GstVideoInfo& info() const { return info_; }
  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] Size size() const { return {info_.width, info_.height}; }
  [[nodiscard]] Rect whole() const { return {0, 0, info_.width, info_.height}; }
  [[nodiscard]] bool in_cuda_memory() const { return in_cuda_memory_; }

  [[nodiscard]] Layout default_layout() const;
  [[nodiscard]] Colorimetry colorimetry() const;
  [[nodiscard]] ChromaSite chroma_site() const;

  /// The parts of `buffer` whose rows may be mixed: the whole frame, or each field.
  [[nodiscard]] std::span<const Field> fields_of(const GstBuffer* buffer) const;

 private:
  GstVideoInfo info_{};
  const Format* format_ = nullptr;
  bool in_cuda_memory_ = false;
};

}  // namespace cudafilters
