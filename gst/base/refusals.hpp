#pragma once

#include <gst/gst.h>

#include <mutex>
#include <string>

#include "core/util/immovable.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// What a sink pad's template has besides the frames that the element takes.
inline constexpr const char* kRefusedCaps = "video/x-raw;video/x-bayer";

/// Caps refuse some video, and GStreamer's error for that names no cause. This posts one that names
/// the element to put in front, when such frames really come. A query alone may be a harmless
/// question.
class Refusals : Immovable {
 public:
  /// Watches the caps that are sent to the element, which outlives all use of this. The template
  /// of its source pad says what it takes.
  Refusals(GstPad* sink, GstPad* source);

  /// For any query that the sink pad has answered, from any thread.
  void review_answer(GstQuery* query);

  /// The same for the source pad, so that a refused input does not make the next link fail.
  void review_offer(GstQuery* query) const;

  /// For a stop. Most elements ask before they send caps, and give up on our answer. That has
  /// happened if we refused a stream in the pipeline, and no caps have come since.
  void explain_failure();

  /// Empty unless all that `fields` allow is refused for a known cause.
  [[nodiscard]] std::string cause_in(const GstStructure* fields) const;

 private:
  [[nodiscard]] std::string cause_in(const GstCaps* caps) const;
  [[nodiscard]] std::string cause_upstream() const;
  [[nodiscard]] bool is_in_pipeline(const std::string& cause) const;
  void let_link(GstQuery* query) const;
  void note_refusal(const std::string& cause);
  void explain(const std::string& cause);

  GstPad* sink_;
  CapsPtr taken_;
  std::mutex mutex_;
  std::string refused_;
  std::string explained_;
};

}  // namespace cudafilters
