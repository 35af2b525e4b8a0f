#include "gst/meta/source.hpp"

#include <array>
#include <type_traits>

#include "core/util/error.hpp"
#include "gst/meta/change.hpp"
#include "gst/meta/custom.hpp"
#include "gst/util/caps.hpp"

namespace cudafilters {
namespace {

constexpr const char* kWatchMeta = "CudaFiltersSourceWatch";

/// Calls `visit(name, value)` for each field that is an int or a bool.
template <class Described, class Visit>
void for_each_number(Described& source, Visit visit) {
  auto& [from, orientation, area] = source.placement;
  visit("source-x", from.x);
  visit("source-y", from.y);
  visit("source-width", from.width);
  visit("source-height", from.height);
  visit("transposed", orientation.transposed);
  visit("reverses-x", orientation.reverses_x);
  visit("reverses-y", orientation.reverses_y);
  visit("area-x", area.x);
  visit("area-y", area.y);
  visit("area-width", area.width);
  visit("area-height", area.height);
  visit("width", source.resized.width);
  visit("height", source.resized.height);
  visit("rearranged", source.rearranged);
  visit("hidden", source.hidden);
}

template <class Number>
constexpr GType kTypeOf = std::is_same_v<Number, bool> ? G_TYPE_BOOLEAN : G_TYPE_INT;

bool is_sound(Rect rect) {
  return rect.x >= 0 && rect.y >= 0 && rect.width > 0 && rect.height > 0 &&
         rect.x <= kMaxFrameSide - rect.width && rect.y <= kMaxFrameSide - rect.height;
}

bool is_sound(const GstCaps* caps) {
  static const GstCaps* const kTaken = [] {
    GstCaps* taken = template_caps(any_format, Interlacing::ByField, true).release();
    GST_MINI_OBJECT_FLAG_SET(taken, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    return taken;
  }();
  return gst_caps_is_fixed(caps) != FALSE && gst_caps_is_subset(caps, kTaken) != FALSE;
}

// It goes through any transform, so that a change of size is reported as that and not as a loss.
gboolean transform_source(GstBuffer* to, GstCustomMeta* meta, GstBuffer* /*from*/, GQuark /*type*/,
                          gpointer /*data*/, gpointer /*user_data*/) {
  copy_fields(meta, to);
  return TRUE;
}

// Stock elements tell only tagged metas what they do to the picture. This one comes after the
// source, which is therefore on `to` already.
gboolean transform_watch(GstBuffer* to, GstCustomMeta* meta, GstBuffer* /*from*/, GQuark type,
                         gpointer data, gpointer /*user_data*/) {
  const std::optional<Change> change = change_of(type, data);
  if (!change) return FALSE;
  copy_fields(meta, to);
  if (change->rearranges) mark_source_rearranged(to);
  return TRUE;
}

void mark(GstBuffer* buffer, const char* field) {
  if (has_source(buffer)) {
    gst_structure_set(fields_of(buffer, kSourceMeta), field, G_TYPE_BOOLEAN, TRUE, nullptr);
  }
}

}  // namespace

void register_source_meta() {
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(kSourceMeta, no_tags.data(), transform_source, nullptr, nullptr);
  gst_meta_register_custom(kWatchMeta, position_tags().data(), transform_watch, nullptr, nullptr);
}

void attach_source(GstBuffer* buffer, const Source& source) {
  GstStructure* fields = fields_of(buffer, kSourceMeta);
  gst_structure_set(fields, "buffer", GST_TYPE_BUFFER, source.buffer.get(), "caps", GST_TYPE_CAPS,
                    source.caps.get(), "staged", GST_TYPE_BUFFER, source.staged.get(), nullptr);
  for_each_number(source, [&]<class Number>(const char* name, Number value) {
    gst_structure_set(fields, name, kTypeOf<Number>, int{value}, nullptr);
  });
  fields_of(buffer, kWatchMeta);
}

bool has_source(GstBuffer* buffer) { return custom_meta(buffer, kSourceMeta) != nullptr; }

void mark_source_rearranged(GstBuffer* buffer) { mark(buffer, "rearranged"); }
void mark_source_hidden(GstBuffer* buffer) { mark(buffer, "hidden"); }

Source source_of(GstBuffer* buffer) {
  GstCustomMeta* meta = custom_meta(buffer, kSourceMeta);
  if (meta == nullptr) {
    throw Error(
        Error::Kind::Input,
        "The frame carries no original. Put a cudaresize keep-source=true before this element, and "
        "nothing between them that drops metas.");
  }
  const GstStructure* fields = gst_custom_meta_get_structure(meta);
  const auto object = [&]<class Object>(const char* name, GType type,
                                        MiniObjectPtr<Object>& result) {
    Object* value = nullptr;
    gst_structure_get(fields, name, type, &value, nullptr);
    result.reset(value);
  };
  Source source;
  object("buffer", GST_TYPE_BUFFER, source.buffer);
  object("staged", GST_TYPE_BUFFER, source.staged);
  object("caps", GST_TYPE_CAPS, source.caps);
  bool whole = source.buffer && source.caps && is_sound(source.caps.get());
  for_each_number(source, [&]<class Number>(const char* name, Number& value) {
    int stored = 0;
    whole = gst_structure_get(fields, name, kTypeOf<Number>, &stored, nullptr) != FALSE && whole;
    value = static_cast<Number>(stored);
  });
  if (!whole || !is_sound(source.placement.source) || !is_sound(source.placement.area)) {
    throw Error(Error::Kind::Input, "The frame's ", kSourceMeta,
                " is incomplete. Correct the element that changed it.");
  }
  return source;
}

}  // namespace cudafilters
