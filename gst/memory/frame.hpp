// Where the pixels of a buffer are.
#pragma once

#include "core/util/immovable.hpp"
#include "gst/util/handles.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {

/// `buffer` with each plane in one memory. Throws if a plane lies outside it.
BufferPtr whole_picture(BufferPtr buffer, const GstVideoInfo& info);

/// Whether it is so already.
bool holds_whole_picture(GstBuffer* buffer, const GstVideoInfo& info);

/// An input buffer that is known to hold a whole picture.
struct Frame {
  /// Throws if a plane lies outside the buffer.
  Frame(BufferPtr input, const VideoFormat& input_format);

  [[nodiscard]] Frame share() const;
  [[nodiscard]] std::span<const Field> fields() const { return format.fields_of(buffer.get()); }

  BufferPtr buffer;
  VideoFormat format;

  /// The same picture where the backend can read it, if it had to be copied there.
  BufferPtr staged;
};

/// From the buffer's GstVideoMeta, or else from the caps.
Layout layout_of(GstBuffer* buffer, const VideoFormat& format);

/// Whether all samples lie at multiples of their size, as kernels need.
bool samples_aligned(const Picture& picture);

BufferPtr allocate_buffer(GstAllocator* allocator, std::size_t bytes);

/// A copy of the picture in `allocator`'s memory with the default layout, made on the host.
BufferPtr repack(GstBuffer* buffer, const VideoFormat& format, GstAllocator* allocator);

class VideoMap : Immovable {
 public:
  VideoMap(GstBuffer* buffer, GstVideoInfo info, GstMapFlags flags);
  ~VideoMap() { gst_video_frame_unmap(&frame_); }

  GstVideoFrame* get() { return &frame_; }

 private:
  GstVideoFrame frame_{};
};

class MappedFrame {
 public:
  MappedFrame(GstBuffer* buffer, const VideoFormat& format, GstMapFlags flags);

  [[nodiscard]] const Picture& picture() const { return picture_; }

 private:
  VideoMap map_;
  Picture picture_;
};

}  // namespace cudafilters
