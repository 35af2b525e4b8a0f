#include "gst/memory/attached_plane.hpp"

#include <array>
#include <utility>

#include "core/copy/operator.hpp"
#include "core/util/error.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

constexpr int kMaxPixelBytes = 16;

}  // namespace

Plane AttachedPlane::read(Job& job) {
  Picture stored = job.read(bytes);
  if (!stored.planes[0].aligned_to(layout.sample.bytes())) {
    const Picture aligned = job.borrow(stored);
    job.get<CopyOperator>().copy(stored, aligned);
    stored = aligned;
  }
  Plane plane = layout;
  plane.data = stored.planes[0].data;
  plane.stride = stored.planes[0].stride;
  return plane;
}

std::optional<AttachedPlane> find_plane(const Frame& frame, const char* name) {
  const GValue* field = plane_field(frame.buffer.get(), name);
  if (field == nullptr || G_VALUE_TYPE(field) != GST_TYPE_STRUCTURE) return std::nullopt;
  const GstStructure* fields = gst_value_get_structure(field);
  if (fields == nullptr) return std::nullopt;

  const std::optional<DataType> type = data_type_named(gst_structure_get_string(fields, "type"));
  Plane layout{.sample = {type.value_or(DataType::Uint8), 0}};
  std::array<int, GST_VIDEO_MAX_PLANES> strides{};
  g_autoptr(GstBuffer) values = nullptr;
  if (!type ||
      gst_structure_get(fields, "width", G_TYPE_INT, &layout.width, "height", G_TYPE_INT,
                        &layout.height, "channels", G_TYPE_INT, &layout.channels, "stride",
                        G_TYPE_INT, strides.data(), "buffer", GST_TYPE_BUFFER, &values,
                        nullptr) == FALSE ||
      layout.size() != frame.format.size() || layout.channels < 1 ||
      layout.channels > kMaxPixelBytes / layout.sample.bytes() || strides[0] < layout.row_bytes() ||
      values == nullptr ||
      std::cmp_less(gst_buffer_get_size(values),
                    gint64{strides[0]} * (layout.height - 1) + layout.row_bytes())) {
    return std::nullopt;
  }
  BufferPtr pixels(gst_buffer_copy_region(values, GST_BUFFER_COPY_MEMORY, 0, -1));
  if (!pixels) throw std::bad_alloc();
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  gst_buffer_add_video_meta_full(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8,
                                 layout.row_bytes(), layout.height, 1, offsets.data(),
                                 strides.data());
  return {{layout, {std::move(pixels), VideoFormat::gray({layout.row_bytes(), layout.height})}}};
}

AttachedPlane plane_of(const Frame& frame, const PlaneKind& kind, const char* advice) {
  if (plane_field(frame.buffer.get(), kind.name) == nullptr) {
    throw Error(Error::Kind::Input, "The frame carries no plane \"", kind.name, "\". ", advice);
  }
  std::optional<AttachedPlane> plane = find_plane(frame, kind.name);
  if (!plane || plane->layout.sample.type != kind.sample.type ||
      plane->layout.channels < kind.least_channels || plane->layout.channels > kind.most_channels) {
    const auto [width, height] = frame.format.size();
    throw Error(Error::Kind::Input, "The plane \"", kind.name, "\" does not hold ", width, "x",
                height, " values of type ", name_of(kind.sample.type),
                " with channels=", kind.least_channels,
                kind.most_channels > kind.least_channels ? concat(" to ", kind.most_channels) : "",
                ". Correct the element that attached it.");
  }
  return std::move(*plane);
}

Frame mask_of(const Frame& frame) {
  return plane_of(frame, {kMaskPlane, kUint8Sample, 1},
                  "Put a cudacompare or a cudaintegral mode=threshold with output=passthrough "
                  "before this element. Between them, scale, crop or flip only with cudaresize "
                  "method=nearest.")
      .bytes;
}

AttachedPlane floats_of(const Frame& frame, const std::string& name, int most_channels) {
  return plane_of(frame, {name.c_str(), kFloatSample, 1, most_channels},
                  "Attach it before this element, as cudagauss attach-plane=true does for "
                  "\"gauss\", or leave source-plane empty.");
}

}  // namespace cudafilters
