#include "gst/meta/carry.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <new>
#include <string_view>

#include "gst/meta/custom.hpp"
#include "gst/meta/source.hpp"

namespace cudafilters {
namespace {

bool has_any_tag(const GstMeta* meta, std::initializer_list<const char*> tags) {
  return std::ranges::any_of(tags, [&](const char* tag) {
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag)) != FALSE;
  });
}

void move(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  if (move_meta(meta, from, to, geometry)) return;
  const bool stale = has_any_tag(meta, {GST_META_TAG_VIDEO_SIZE_STR}) ||
                     (geometry.placement.orientation != Orientation{} &&
                      has_any_tag(meta, {GST_META_TAG_VIDEO_ORIENTATION_STR}));
  if (!stale) copy_meta(meta, from, to);
}

bool copies_itself(const GstMeta* meta) {
  return meta->info->transform_func != nullptr && !Findings::holds(meta);
}

}  // namespace

void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  Findings findings(from);
  findings.move(geometry);
  carry_metadata(from, to, geometry, findings);
}

void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry,
                    const Findings& findings) {
  gst_buffer_copy_into(to, from, combine(GST_BUFFER_COPY_FLAGS, GST_BUFFER_COPY_TIMESTAMPS), 0, -1);

  const bool converted = geometry.from.finfo != geometry.to.finfo;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    // Every frame has a video meta, and asking for its tags takes two locks that all streams share.
    if (meta->info->api == GST_VIDEO_META_API_TYPE || !copies_itself(meta) ||
        has_any_tag(meta, {GST_META_TAG_MEMORY_STR, GST_META_TAG_MEMORY_REFERENCE_STR}) ||
        (converted && has_any_tag(meta, {GST_META_TAG_VIDEO_COLORSPACE_STR}))) {
      continue;
    }
    if (geometry.moves_pixels()) {
      move(meta, from, to, geometry);
    } else {
      copy_meta(meta, from, to);
    }
  }
  findings.write_to(to);
  if (geometry.placement != Placement::stretching(geometry.from_size(), geometry.to_size())) {
    mark_source_rearranged(to);
  }
}

void carry_untagged_metadata(GstBuffer* from, GstBuffer* to) {
  gst_buffer_copy_into(to, from, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_SET(to, GST_BUFFER_FLAGS(from) & GST_BUFFER_FLAG_DISCONT);
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (copies_itself(meta) && gst_meta_api_type_get_tags(meta->info->api) == nullptr) {
      copy_meta(meta, from, to);
    }
  }
}

BufferPtr stand_in_for(GstBuffer* buffer) { return stand_in_for(buffer, Findings(buffer)); }

BufferPtr stand_in_for(GstBuffer* buffer, const Findings& findings) {
  BufferPtr result(gst_buffer_copy_region(
      buffer, combine(GST_BUFFER_COPY_FLAGS, GST_BUFFER_COPY_TIMESTAMPS, GST_BUFFER_COPY_MEMORY), 0,
      -1));
  if (!result) throw std::bad_alloc();
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(buffer, &state)) {
    if (copies_itself(meta)) copy_meta(meta, buffer, result.get());
  }
  findings.write_to(result.get());
  // A pool throws away a buffer that comes back while its memory is still shared.
  if (buffer->pool != nullptr) gst_buffer_add_parent_buffer_meta(result.get(), buffer);
  return result;
}

BufferPtr make_writable(BufferPtr buffer) {
  if (gst_buffer_is_writable(buffer.get()) != FALSE) return buffer;
  return stand_in_for(buffer.get());
}

BufferPtr with_findings_recorded(BufferPtr buffer) {
  const Findings findings(buffer.get());
  if (findings.empty()) return buffer;
  if (gst_buffer_is_writable(buffer.get()) == FALSE) return stand_in_for(buffer.get(), findings);
  findings.write_evidence_to(buffer.get());
  return buffer;
}

void replace_timed_metas(GstBuffer* from, GstBuffer* to) {
  constexpr guint kFlags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC;
  GST_BUFFER_FLAG_UNSET(to, kFlags);
  GST_BUFFER_FLAG_SET(to, GST_BUFFER_FLAGS(from) & kFlags);

  // A kept source has no tags either, but is a picture that has to match the boxes.
  const auto is_timed = [](const GstMeta* meta) {
    return copies_itself(meta) && gst_meta_api_type_get_tags(meta->info->api) == nullptr &&
           std::string_view(g_type_name(meta->info->type)) != kSourceMeta;
  };
  remove_metas(to, is_timed);
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (is_timed(meta)) copy_meta(meta, from, to);
  }
}

void remove_unrepeatable_metas(GstBuffer* buffer) {
  // By name, because not every GStreamer version has all of them.
  static constexpr std::array<std::string_view, 4> kApis{
      "GstVideoCaptionMetaAPI", "GstVideoTimeCodeMetaAPI", "GstAncillaryMetaAPI",
      "GstVideoSEIUserDataUnregisteredMetaAPI"};
  remove_metas(buffer, [](const GstMeta* meta) {
    return std::ranges::count(kApis, g_type_name(meta->info->api)) > 0;
  });
}

}  // namespace cudafilters
