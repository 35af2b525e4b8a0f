#include "gst/memory/frame.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "core/util/error.hpp"
#include "cpu/runtime/copy.hpp"
#include "gst/meta/carry.hpp"

namespace cudafilters {
namespace {

void check_video_meta(const GstVideoMeta* meta, const GstVideoInfo& info) {
  if (meta == nullptr) return;
  if (meta->format != GST_VIDEO_INFO_FORMAT(&info) || meta->n_planes != info.finfo->n_planes ||
      std::cmp_less(meta->width, info.width) || std::cmp_less(meta->height, info.height)) {
    throw Error(Error::Kind::Input, "The buffer's video meta (", meta->width, "x", meta->height,
                ", ", meta->n_planes, " planes) disagrees with the caps (", info.width, "x",
                info.height, " ", info.finfo->name, "). Correct the element that made it.");
  }
}

std::ptrdiff_t row_bytes_of(const GstVideoInfo& info, guint component) {
  // GStreamer gives its components no step.
  if (GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_v210) {
    return picture_of(format_named("v210"), {info.width, 1}).planes[0].row_bytes();
  }
  return std::ptrdiff_t{GST_VIDEO_INFO_COMP_WIDTH(&info, component)} *
         GST_VIDEO_INFO_COMP_PSTRIDE(&info, component);
}

/// Throws if a plane leaves the buffer. Says whether each lies within one of its memories.
bool check_planes(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const gsize size = gst_buffer_get_size(buffer);
  bool whole = true;
  for (guint component = 0; component < info.finfo->n_components; ++component) {
    const guint plane = GST_VIDEO_INFO_COMP_PLANE(&info, component);
    const std::ptrdiff_t row_bytes = row_bytes_of(info, component);
    const std::ptrdiff_t stride = meta != nullptr ? meta->stride[plane] : info.stride[plane];
    const gsize start = meta != nullptr ? meta->offset[plane] : info.offset[plane];
    const auto offset = static_cast<std::ptrdiff_t>(std::min(start, size));
    const std::ptrdiff_t last_row =
        offset + stride * (GST_VIDEO_INFO_COMP_HEIGHT(&info, component) - 1);
    const std::ptrdiff_t begin = std::min(offset, last_row);
    const std::ptrdiff_t end = std::max(offset, last_row) + row_bytes;
    if (std::abs(stride) < row_bytes || begin < 0 || std::cmp_greater(end, size)) {
      throw Error(Error::Kind::Input, "The buffer has ", size, " bytes, too few for ", info.width,
                  "x", info.height, " ", info.finfo->name, " with plane ", plane, " at offset ",
                  start, " and stride ", stride,
                  ". Check that the caps and the video meta describe the data.");
    }
    guint index = 0;
    guint memories = 0;
    gsize skip = 0;
    gst_buffer_find_memory(buffer, begin, end - begin, &index, &memories, &skip);
    whole = whole && memories == 1;
  }
  return whole;
}

}  // namespace

BufferPtr whole_picture(BufferPtr buffer, const GstVideoInfo& info) {
  check_video_meta(gst_buffer_get_video_meta(buffer.get()), info);
  if (check_planes(buffer.get(), info)) return buffer;
  buffer = make_writable(std::move(buffer));
  GstMemory* merged = gst_buffer_get_all_memory(buffer.get());
  if (merged == nullptr) throw std::bad_alloc();
  gst_buffer_replace_all_memory(buffer.get(), merged);
  return buffer;
}

bool holds_whole_picture(GstBuffer* buffer, const GstVideoInfo& info) try {
  check_video_meta(gst_buffer_get_video_meta(buffer), info);
  return check_planes(buffer, info);
} catch (const Error& /*fault*/) {
  return false;
}

Frame::Frame(BufferPtr input, const VideoFormat& input_format)
    : buffer(whole_picture(std::move(input), input_format.info())), format(input_format) {}

Frame Frame::share() const {
  Frame other(cudafilters::share(buffer.get()), format);
  other.staged = cudafilters::share(staged.get());
  return other;
}

Layout layout_of(GstBuffer* buffer, const VideoFormat& format) {
  Layout layout = format.default_layout();
  if (const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer)) {
    std::copy_n(std::begin(meta->offset), format.stored_format().plane_count,
                layout.offsets.begin());
    std::copy_n(std::begin(meta->stride), format.stored_format().plane_count,
                layout.strides.begin());
  }
  return layout;
}

bool samples_aligned(const Picture& picture) {
  return std::ranges::all_of(
      picture.planes, [](const Plane& plane) { return plane.aligned_to(plane.sample.bytes()); });
}

BufferPtr allocate_buffer(GstAllocator* allocator, std::size_t bytes) {
  BufferPtr buffer(gst_buffer_new_allocate(allocator, bytes, nullptr));
  if (!buffer) throw std::bad_alloc();
  return buffer;
}

BufferPtr repack(GstBuffer* buffer, const VideoFormat& format, GstAllocator* allocator) {
  BufferPtr copy = allocate_buffer(allocator, format.info().size);
  cpu::copy_picture(MappedFrame(buffer, format, GST_MAP_READ).picture(),
                    MappedFrame(copy.get(), format, GST_MAP_WRITE).picture());
  return copy;
}

VideoMap::VideoMap(GstBuffer* buffer, GstVideoInfo info, GstMapFlags flags) {
  // Without a video meta GStreamer demands the padding after the last row as well.
  info.size = std::min(info.size, gst_buffer_get_size(buffer));
  if (gst_video_frame_map(&frame_, &info, buffer, flags) == FALSE) {
    throw Error(Error::Kind::NoMemory,
                "A frame cannot be mapped. Memory may have run out, or a GPU failed; "
                "GST_DEBUG=2 shows which.");
  }
}

MappedFrame::MappedFrame(GstBuffer* buffer, const VideoFormat& format, GstMapFlags flags)
    : map_(buffer, format.info(), flags),
      picture_(view_picture(format.stored_format(), format.size(),
                            static_cast<std::byte*>(map_.get()->data[0]), {})) {
  for (int i = 0; i < picture_.plane_count(); ++i) {
    picture_.planes[i].data = static_cast<std::byte*>(map_.get()->data[i]);
    picture_.planes[i].stride = map_.get()->info.stride[i];
  }
}

}  // namespace cudafilters
