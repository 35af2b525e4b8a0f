#include "gst/elements/compare/image_file.hpp"

#include "core/util/error.hpp"
#include "gst/elements/compare/exif.hpp"
#include "gst/util/direction.hpp"

namespace cudafilters {
namespace {

/// Far more than the largest frame takes.
constexpr int kMostSeconds = 60;

struct StopPipeline {
  void operator()(GstElement* pipeline) const {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
  }
};

Error unreadable(const std::string& path, const std::string& reason) {
  return Error(Error::Kind::ReadFile, "The reference image \"", path, "\" cannot be read: ", reason,
               " Set reference-location to an image that GStreamer decodes.");
}

ObjectPtr<GstElement> child_of(GstElement* pipeline, const char* name) {
  return ObjectPtr<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline), name));
}

constexpr const char* kNoPicture = "It holds no picture.";

/// Waits for the pipeline to pause or fail. Returns why it has no picture, should it have none.
std::string await_outcome(GstElement* pipeline) {
  while (const MiniObjectPtr<GstMessage> message{gst_bus_timed_pop_filtered(
      GST_ELEMENT_BUS(pipeline), kMostSeconds * GST_SECOND,
      combine(GST_MESSAGE_ASYNC_DONE, GST_MESSAGE_ERROR, GST_MESSAGE_WARNING))}) {
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ASYNC_DONE) return kNoPicture;
    g_autoptr(GError) error = nullptr;
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message.get(), &error, nullptr);
      return error->message;
    }
    // A file without video may bring nothing but this warning.
    gst_message_parse_warning(message.get(), &error, nullptr);
    if (g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK) != FALSE) {
      return kNoPicture;
    }
  }
  return concat("It took more than ", kMostSeconds, " seconds.");
}

std::optional<Orientation> orientation_tagged_at(GstElement* sink) {
  const ObjectPtr<GstPad> pad(gst_element_get_static_pad(sink, "sink"));
  // There is one list for each scope.
  for (guint i = 0; const EventPtr event{gst_pad_get_sticky_event(pad.get(), GST_EVENT_TAG, i)};
       ++i) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    if (const auto orientation = orientation_in(tags)) return orientation;
  }
  return std::nullopt;
}

}  // namespace

ImageFile decode_image(const std::string& path) {
  g_autoptr(GError) error = nullptr;
  GstElement* parsed =
      gst_parse_launch_full("filesrc name=file ! decodebin ! video/x-raw ! fakesink name=sink",
                            nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (parsed == nullptr) throw unreadable(path, concat(error->message, "."));
  const std::unique_ptr<GstElement, StopPipeline> pipeline(hold(parsed).release());
  g_object_set(child_of(parsed, "file").get(), "location", path.c_str(), nullptr);

  gst_element_set_state(parsed, GST_STATE_PAUSED);
  const std::string reason = await_outcome(parsed);

  // A decoder that fails after the first picture has still done what is needed.
  GstSample* sample = nullptr;
  const ObjectPtr<GstElement> sink = child_of(parsed, "sink");
  g_object_get(sink.get(), "last-sample", &sample, nullptr);
  if (sample == nullptr) throw unreadable(path, reason);

  // jpegdec reads no EXIF, and jpegparse, which does, is not on every machine.
  const MiniObjectPtr<GstTagList> exif = exif_of_jpeg(path);
  return {{sample, UnrefMiniObject()},
          exif ? orientation_in(exif.get()) : orientation_tagged_at(sink.get())};
}

}  // namespace cudafilters
