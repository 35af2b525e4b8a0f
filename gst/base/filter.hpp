#pragma once

#include <gst/base/gstbasetransform.h>

#include <functional>

#include "gst/base/backend_choice.hpp"
#include "gst/base/video_format.hpp"
#include "gst/memory/allocation.hpp"
#include "gst/memory/engine.hpp"

namespace cudafilters {

/// The behaviour of an element. Its methods report failure by throwing.
///
/// `widen_caps`, `fixate_caps` and `latency` are called from any thread; the rest one at a time.
class Filter : Immovable {
 public:
  explicit Filter(GstBaseTransform* transform)
      : transform_(transform), backend_choice_(GST_ELEMENT(transform)) {}
  virtual ~Filter() = default;

  /// Frees the fields that may differ between the two pads.
  virtual void widen_caps(GstStructure* /*caps*/) const {}

  /// Fixes those fields of `to`, for the other pad; `from` is on the pad of `direction`.
  virtual void fixate_caps(GstPadDirection /*direction*/, const GstCaps* /*from*/,
                           GstStructure* /*to*/) const {}

  virtual void start() {}
  virtual void stop() {}

  /// `input()` or `output()` has changed.
  virtual void configure() {}

  /// After each frame, `produce` is called until it returns null.
  virtual void accept(Frame frame) = 0;
  virtual BufferPtr produce() = 0;

  /// No later frame continues the earlier ones. What is left is then taken from `produce`.
  virtual void drain() {}

  /// Forgets the frames so far.
  virtual void flush() {}

  /// Whether input buffers go on as outputs, so that upstream's pool must cover downstream's needs.
  [[nodiscard]] virtual bool passes_frames_on() const { return false; }

  [[nodiscard]] virtual guint held_frames() const { return 0; }
  [[nodiscard]] virtual GstClockTime latency() const { return 0; }

  /// Pushes what `produce` has ready, where GstBaseTransform would not ask for it.
  void push_pending();

 protected:
  using Draw = std::function<void(Job&, const Picture& source, const Picture& target)>;

  [[nodiscard]] GstElement* element() const { return GST_ELEMENT(transform_); }
  [[nodiscard]] const GstSegment& segment() const { return transform_->segment; }
  [[nodiscard]] const VideoFormat& input() const { return input_; }
  [[nodiscard]] const VideoFormat& output() const { return output_; }
  [[nodiscard]] Engine& engine() const { return backend_choice_.engine(); }

  /// An output frame with nothing in it yet.
  [[nodiscard]] BufferPtr new_output() const { return downstream_.acquire(); }

  /// Draws a new frame from `frame`, with its times and metas. The picture lands in `area`.
  BufferPtr render(Frame& frame, Rect area, const Draw& draw);
  BufferPtr render(Frame& frame, const Draw& draw) { return render(frame, output_.whole(), draw); }

  /// `frame` as an output, copied only if downstream cannot take it as it is.
  BufferPtr pass_on(Frame frame);

  /// Posts `result` with the times of `buffer`.
  void post_result(const GstBuffer* buffer, StructurePtr result) const;

  void push_event(GstEvent* event) const { gst_pad_push_event(transform_->srcpad, event); }

 private:
  friend struct FilterCallbacks;

  BufferPtr next_output();

  GstBaseTransform* transform_;
  BackendChoice backend_choice_;
  VideoFormat input_;
  VideoFormat output_;
  Downstream downstream_;
};

/// A filter that makes one frame from each.
class FrameFilter : public Filter {
 public:
  using Filter::Filter;

  void accept(Frame frame) final { result_ = process(std::move(frame)); }
  BufferPtr produce() final { return std::move(result_); }
  void flush() override { result_.reset(); }

 private:
  virtual BufferPtr process(Frame frame) = 0;

  BufferPtr result_;
};

}  // namespace cudafilters
