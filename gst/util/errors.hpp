// The boundary between exceptions and GStreamer's callbacks.
#pragma once

#include <gst/gst.h>

#include <exception>
#include <string>

#include "gst/util/handles.hpp"

namespace cudafilters {

inline GstDebugCategory* debug_category = nullptr;
#define GST_CAT_DEFAULT ::cudafilters::debug_category

/// Ends the work on a frame with a flow return that is not ours to report, such as a flush.
class FlowStopped : public std::exception {
 public:
  explicit FlowStopped(GstFlowReturn flow) : flow_(flow) {}

  [[nodiscard]] GstFlowReturn flow() const { return flow_; }

 private:
  GstFlowReturn flow_;
};

void post_error(GstElement* element, const std::exception& error);
void post_warning(GstElement* element, GstResourceError code, const std::string& text);

/// The outermost bin round `element`, or else itself.
ObjectPtr<GstElement> pipeline_of(GstElement* element);

/// Runs `work`, and posts what it throws as the element's error.
template <class Work>
GstFlowReturn run_guarded(GstElement* element, const Work& work) {
  try {
    work();
    return GST_FLOW_OK;
  } catch (const FlowStopped& stop) {
    return stop.flow();
  } catch (const std::exception& error) {
    post_error(element, error);
    return GST_FLOW_ERROR;
  }
}

}  // namespace cudafilters
