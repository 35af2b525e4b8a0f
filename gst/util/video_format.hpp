#pragma once

#include <gst/video/video.h>

#include <span>

#include "core/color/color.hpp"
#include "core/image/image.hpp"
#include "core/resize/plan.hpp"

namespace cudafilters {

/// For video that states no frame rate, as encoders assume.
inline constexpr int kAssumedFrameRate = 25;

/// Fixed caps, in the terms of `core/`, with nothing about their colours left unknown.
class VideoFormat {
 public:
  VideoFormat() = default;
  explicit VideoFormat(const GstCaps* caps);

  /// Progressive GRAY8.
  static VideoFormat gray(Size size);

  [[nodiscard]] const GstVideoInfo& info() const { return info_; }

  /// As operators see a frame, and as it lies in its buffer. They differ if it is packed.
  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] const Format& stored_format() const { return *stored_format_; }

  [[nodiscard]] Size size() const { return {info_.width, info_.height}; }
  [[nodiscard]] bool in_cuda_memory() const { return in_cuda_memory_; }

  [[nodiscard]] Layout default_layout() const;
  [[nodiscard]] const ColorSpace& color_space() const { return color_space_; }
  [[nodiscard]] FrameCoding coding() const { return {format_, size(), color_space_}; }

  /// A pixel's width over its height.
  [[nodiscard]] double pixel_aspect() const;

  /// The same but for the size, and the layout that follows from it.
  [[nodiscard]] VideoFormat resized(Size size) const;

  /// The same with levels of `depth` bits, or as it is for -1. Throws if it cannot have them.
  [[nodiscard]] VideoFormat with_depth(int depth) const;

  /// The parts of `buffer` whose rows may be mixed: the whole frame, or each field.
  [[nodiscard]] std::span<const Field> fields_of(const GstBuffer* buffer) const;
  [[nodiscard]] bool has_top_field_first(const GstBuffer* buffer) const;

 private:
  GstVideoInfo info_{};
  const Format* format_ = nullptr;
  const Format* stored_format_ = nullptr;
  ColorSpace color_space_;
  bool in_cuda_memory_ = false;
};

}  // namespace cudafilters
