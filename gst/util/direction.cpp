#include "gst/util/direction.hpp"

#include <utility>

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

/// One for each trip that is under way, the innermost first, and each with a comma after it.
constexpr const char* kKeptOrientations = "cudafilters-kept-orientations";

/// Empty for another event, or one without that tag.
std::string text_of(const EventPtr& event, const char* tag) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) return {};
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  const gchar* text = "";
  gst_tag_list_peek_string_index(tags, tag, 0, &text);
  return text;
}

/// An empty text removes the tag.
EventPtr with_tag(const EventPtr& event, const char* tag, const std::string& text) {
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  GstTagList* changed = gst_tag_list_copy(tags);
  gst_tag_list_remove_tag(changed, tag);
  if (!text.empty()) gst_tag_list_add(changed, GST_TAG_MERGE_REPLACE, tag, text.c_str(), nullptr);
  EventPtr replacement(gst_event_new_tag(changed));
  gst_event_set_seqnum(replacement.get(), gst_event_get_seqnum(event.get()));
  return replacement;
}

Orientation orientation_of(GstVideoOrientationMethod method) {
  switch (method) {
    case GST_VIDEO_ORIENTATION_IDENTITY:
      return {};
    case GST_VIDEO_ORIENTATION_HORIZ:
      return {.reverses_x = true};
    case GST_VIDEO_ORIENTATION_VERT:
      return {.reverses_y = true};
    case GST_VIDEO_ORIENTATION_180:
      return {.reverses_x = true, .reverses_y = true};
    case GST_VIDEO_ORIENTATION_UL_LR:
      return {.transposed = true};
    case GST_VIDEO_ORIENTATION_90R:
      return {.transposed = true, .reverses_x = true};
    case GST_VIDEO_ORIENTATION_90L:
      return {.transposed = true, .reverses_y = true};
    case GST_VIDEO_ORIENTATION_UR_LL:
      return {.transposed = true, .reverses_x = true, .reverses_y = true};
    default:
      throw Error(Error::Kind::Settings,
                  "There is no custom video-direction. Choose a rotation, a flip or auto.");
  }
}

}  // namespace

std::optional<Orientation> orientation_in(GstTagList* tags) {
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  if (gst_video_orientation_from_tag(tags, &method) == FALSE) return std::nullopt;
  return orientation_of(method);
}

EventPtr Direction::follow(EventPtr event, GstVideoOrientationMethod setting) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_STREAM_START) {
    const char* id = nullptr;
    gst_event_parse_stream_start(event.get(), &id);
    if (id != nullptr && stream_id_ != id) {
      *this = {};
      stream_id_ = id;
    }
  }
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) return event;

  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  const std::optional<Orientation> tagged = orientation_in(tags);
  std::optional<Tag>& tag =
      gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM ? stream_tag_ : global_tag_;
  // A list replaces all earlier tags of its scope.
  if (!tagged) {
    tag.reset();
    return event;
  }
  tag = {std::move(event), *tagged};
  return tag->to_pass_on(setting);
}

std::vector<EventPtr> Direction::revised_tags(GstVideoOrientationMethod setting) {
  std::vector<EventPtr> events;
  const auto revise = [&](Tag& tag) {
    if (tag.passed_upright != (setting == GST_VIDEO_ORIENTATION_AUTO)) {
      events.push_back(tag.to_pass_on(setting));
    }
  };
  if (global_tag_) revise(*global_tag_);
  if (stream_tag_) revise(*stream_tag_);
  return events;
}

EventPtr Direction::Tag::to_pass_on(GstVideoOrientationMethod setting) {
  passed_upright = setting == GST_VIDEO_ORIENTATION_AUTO;
  return passed_upright ? with_tag(event, GST_TAG_IMAGE_ORIENTATION, "rotate-0")
                        : EventPtr(gst_event_ref(event.get()));
}

Orientation Direction::orientation(GstVideoOrientationMethod setting) const {
  if (setting != GST_VIDEO_ORIENTATION_AUTO) return orientation_of(setting);
  const std::optional<Tag>& tag = stream_tag_ ? stream_tag_ : global_tag_;
  return tag ? tag->orientation : Orientation{};
}

void register_kept_orientation_tag() {
  gst_tag_register_static(kKeptOrientations, GST_TAG_FLAG_DECODED, G_TYPE_STRING,
                          "kept orientations", "Those of the originals that ride along", nullptr);
}

EventPtr keep_orientation(EventPtr event) {
  const std::string orientation = text_of(event, GST_TAG_IMAGE_ORIENTATION);
  if (orientation.empty()) return event;
  return with_tag(event, kKeptOrientations, orientation + "," + text_of(event, kKeptOrientations));
}

EventPtr restore_orientation(EventPtr event) {
  const std::string kept = text_of(event, kKeptOrientations);
  const std::size_t comma = kept.find(',');
  if (comma == std::string::npos) return event;
  return with_tag(with_tag(event, GST_TAG_IMAGE_ORIENTATION, kept.substr(0, comma)),
                  kKeptOrientations, kept.substr(comma + 1));
}

}  // namespace cudafilters
