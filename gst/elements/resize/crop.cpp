#include "gst/elements/resize/crop.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <utility>

#include "core/util/error.hpp"
#include "gst/meta/carry.hpp"

namespace cudafilters {
namespace {

Size stored_size(GstBuffer* buffer, const VideoFormat& format) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr) return format.size();
  if (std::max(meta->width, meta->height) > kMaxFrameSide) {
    throw Error(Error::Kind::Input, "The frame to be cropped is ", meta->width, "x", meta->height,
                ". No side may be longer than ", kMaxFrameSide, ".");
  }
  return {static_cast<int>(meta->width), static_cast<int>(meta->height)};
}

/// In doubles, which no sum of the numbers that can be given overflows.
std::optional<Rect> rect_within(Size size, double x, double y, double width, double height) {
  if (x < 0 || y < 0 || width < 1 || height < 1 || x + width > size.width ||
      y + height > size.height) {
    return std::nullopt;
  }
  return Rect{static_cast<int>(x), static_cast<int>(y), static_cast<int>(width),
              static_cast<int>(height)};
}

}  // namespace

std::optional<Rect> meta_crop(GstBuffer* buffer, const VideoFormat& format) {
  const GstVideoCropMeta* meta = gst_buffer_get_video_crop_meta(buffer);
  if (meta == nullptr) return std::nullopt;
  const Size stored = stored_size(buffer, format);
  if (const auto rect = rect_within(stored, meta->x, meta->y, meta->width, meta->height)) {
    return rect;
  }
  throw Error(Error::Kind::Input, "The buffer's crop meta (", meta->width, "x", meta->height,
              " at ", meta->x, ",", meta->y, ") is empty or reaches outside its frame of ",
              stored.width, "x", stored.height, ". Correct the element that made it.");
}

Frame uncropped(Frame frame) {
  BufferPtr buffer = make_writable(std::move(frame.buffer));
  while (GstVideoCropMeta* meta = gst_buffer_get_video_crop_meta(buffer.get())) {
    if (gst_buffer_remove_meta(buffer.get(), &meta->meta) == FALSE) break;
  }
  const Size stored = stored_size(buffer.get(), frame.format);
  return {std::move(buffer), frame.format.resized(stored)};
}

Rect part_of(Rect picture, std::span<const double> numbers) {
  if (numbers.empty()) return picture;
  const auto is_whole = [](double number) { return number == std::floor(number); };
  if (numbers.size() != 4 || !std::ranges::all_of(numbers, is_whole)) {
    throw Error(Error::Kind::Settings,
                "The crop must be four whole numbers, as in crop=\"<x,y,width,height>\".");
  }
  if (const auto rect =
          rect_within(picture.size(), numbers[0], numbers[1], numbers[2], numbers[3])) {
    return {picture.x + rect->x, picture.y + rect->y, rect->width, rect->height};
  }
  throw Error(Error::Kind::Settings, std::setprecision(15), "The crop (", numbers[2], "x",
              numbers[3], " at ", numbers[0], ",", numbers[1],
              ") is empty or reaches outside the frame of ", picture.width, "x", picture.height,
              ". Give a rectangle inside it.");
}

}  // namespace cudafilters
