#include "gst/util/errors.hpp"

#include <new>
#include <utility>

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

using Code = std::pair<GQuark, int>;

Code code_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::Settings:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
    case Error::Kind::Input:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT};
    case Error::Kind::NoDevice:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND};
    case Error::Kind::NoMemory:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT};
    case Error::Kind::ReadFile:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ};
    case Error::Kind::OpenFile:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_WRITE};
    case Error::Kind::WriteFile:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE};
    case Error::Kind::Device:
      break;
  }
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED};
}

// The text may hold a file name, which need not be UTF-8.
void post(GstElement* element, GstMessageType type, Code code, const char* text) {
  gst_element_message_full(element, type, code.first, code.second, g_utf8_make_valid(text, -1),
                           nullptr, __FILE__, GST_FUNCTION, __LINE__);
}

}  // namespace

void post_error(GstElement* element, const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) {
    post(element, GST_MESSAGE_ERROR, code_of(ours->kind()), error.what());
  } else if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    post(element, GST_MESSAGE_ERROR, code_of(Error::Kind::NoMemory),
         "There is too little memory for this frame. Free some, or use smaller frames.");
  } else {
    post(element, GST_MESSAGE_ERROR, {GST_CORE_ERROR, GST_CORE_ERROR_FAILED}, error.what());
  }
}

void post_warning(GstElement* element, GstResourceError code, const std::string& text) {
  post(element, GST_MESSAGE_WARNING, {GST_RESOURCE_ERROR, code}, text.c_str());
}

ObjectPtr<GstElement> pipeline_of(GstElement* element) {
  ObjectPtr<GstElement> outermost(GST_ELEMENT(gst_object_ref(element)));
  while (GstObject* parent = gst_element_get_parent(outermost.get())) {
    outermost.reset(GST_ELEMENT(parent));
  }
  return outermost;
}

}  // namespace cudafilters
