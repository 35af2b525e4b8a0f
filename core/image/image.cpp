#include "core/image/image.hpp"

#include <algorithm>

namespace cudafilters {

Rect intersection(Rect first, Rect second) {
  const auto end = [](int start, int length) { return std::int64_t{start} + length; };
  const int x = std::max(first.x, second.x);
  const int y = std::max(first.y, second.y);
  const std::int64_t width = std::min(end(first.x, first.width), end(second.x, second.width)) - x;
  const std::int64_t height =
      std::min(end(first.y, first.height), end(second.y, second.height)) - y;
  if (width <= 0 || height <= 0) return {};
  return {x, y, static_cast<int>(width), static_cast<int>(height)};
}
namespace {

int field_rows(int rows, Field field) {
  if (field == Field::Both) return rows;
  return field == Field::Top ? ceil_div(rows, 2) : std::max(rows / 2, 1);
}

}  // namespace

Size plane_size(const PlaneFormat& plane, Size frame, Field field) {
  return {ceil_div(frame.width, plane.subsampling.x),
          field_rows(ceil_div(frame.height, plane.subsampling.y), field)};
}

Picture picture_of(const Format& format, Size size) {
  Picture picture{.format = &format};
  for (int i = 0; i < format.plane_count; ++i) {
    const auto [width, height] = plane_size(format.planes[i], size);
    picture.planes[i] = {nullptr, 0, width, height, format.planes[i].channels, format.sample};
  }
  return picture;
}

Picture view_picture(const Format& format, Size size, std::byte* base, const Layout& layout) {
  Picture picture = picture_of(format, size);
  for (int i = 0; i < format.plane_count; ++i) {
    picture.planes[i].data = base + layout.offsets[i];
    picture.planes[i].stride = layout.strides[i];
  }
  return picture;
}

Plane field_of(Plane plane, Field field) {
  if (field == Field::Both || plane.data == nullptr) return plane;
  if (field == Field::Bottom && plane.height > 1) plane.data += plane.stride;
  plane.height = field_rows(plane.height, field);
  plane.stride *= 2;
  return plane;
}

Picture field_of(Picture frame, Field field) {
  for (Plane& plane : frame.planes) plane = field_of(plane, field);
  return frame;
}

Plane aligned_plane(Size size, SampleType sample, int channels) {
  return {.stride = std::ptrdiff_t{round_up(size.width * channels, 16)} * sample.bytes(),
          .width = size.width,
          .height = size.height,
          .channels = channels,
          .sample = sample};
}

Plane crop(Plane plane, Rect part) {
  plane.data += part.y * plane.stride + std::ptrdiff_t{part.x} * plane.pixel_bytes();
  plane.width = part.width;
  plane.height = part.height;
  return plane;
}

Picture crop(Picture picture, const std::array<Rect, kMaxPlanes>& parts) {
  for (int i = 0; i < picture.plane_count(); ++i) {
    picture.planes[i] = crop(picture.planes[i], parts[i]);
  }
  return picture;
}

}  // namespace cudafilters
