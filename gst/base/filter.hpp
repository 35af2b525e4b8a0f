#pragma once

#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "gst/base/backend_choice.hpp"
#include "gst/base/branch_room.hpp"
#include "gst/base/hooks.hpp"
#include "gst/base/refusals.hpp"
#include "gst/base/shared_properties.hpp"
#include "gst/memory/allocation.hpp"
#include "gst/memory/job.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {

/// The behaviour of an element. Its methods report failure by throwing, and are called one at a
/// time unless they say otherwise.
class Filter : public CapsHooks,
               public EventHooks,
               public HoldingHooks,
               public BufferHooks,
               Immovable {
 public:
  explicit Filter(GstBaseTransform* transform)
      : transform_(transform),
        backend_choice_(GST_ELEMENT(transform)),
        refusals_(transform->sinkpad, transform->srcpad) {}

  virtual void start() {}

  /// The engine still works, and `flush` follows.
  virtual void stop() {}

  /// `input()` or `output()` has changed.
  virtual void configure() {}

  /// After each frame, `produce` is called until it returns null.
  virtual void accept(Frame frame) = 0;
  virtual BufferPtr produce() = 0;

  /// The stream has ended, and has been drained.
  virtual void finish() {}

  /// Forgets the frames so far.
  virtual void flush() {}

  /// Drops what it keeps in the backend's memory: before `configure`, at a stop, and when frames
  /// move to another context.
  virtual void drop_leases() {}

  /// Pushes what `produce` has ready, where GstBaseTransform would not ask for it.
  void push_pending();

 protected:
  using Draw = std::function<void(Job&, const Picture& source, const Picture& target)>;

  [[nodiscard]] GstElement* element() const { return GST_ELEMENT(transform_); }
  [[nodiscard]] GstBaseTransform* transform() const { return transform_; }

  /// The output's.
  [[nodiscard]] const GstSegment& segment() const { return transform_->segment; }
  [[nodiscard]] const VideoFormat& input() const { return input_; }
  [[nodiscard]] const VideoFormat& output() const { return output_; }
  [[nodiscard]] int bit_depth() const { return input_depth_.settings().bit_depth; }
  [[nodiscard]] Engine& engine() const { return backend_choice_.engine(); }

  /// An output frame with nothing in it yet.
  [[nodiscard]] BufferPtr new_output() { return downstream_.acquire(engine()); }

  /// Draws a new frame from `frame`, with its times, and its metas moved as `placement` says.
  BufferPtr render(Frame& frame, const Placement& placement, const Draw& draw);
  BufferPtr render(Frame& frame, const Draw& draw) { return render(frame, unmoved(), draw); }

  [[nodiscard]] Placement unmoved() const {
    return Placement::stretching(output_.size(), output_.size());
  }

  /// `frame` as an output, copied only if downstream cannot take it as it is.
  BufferPtr pass_on(Frame frame);

  /// Passes `frame` on after `read` has seen it. The result's metas may be changed.
  BufferPtr inspect(Frame frame, const std::function<void(Job&, const Picture& source)>& read);

  /// Posts `result` with the times of an output.
  void post_result(GstClockTime time, GstClockTime duration, StructurePtr result) const;
  void post_result(const GstBuffer* buffer, StructurePtr result) const {
    post_result(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer), std::move(result));
  }

  /// Tells the pipeline if that is a change.
  void set_latency(GstClockTime latency);
  void set_latency_of_held_frames();

  void push_event(GstEvent* event) const { gst_pad_push_event(transform_->srcpad, event); }

  /// For when `passes_frames_on` has become true.
  void renew_upstream_allocation() const { gst_base_transform_reconfigure_sink(transform_); }

 private:
  friend struct FilterCallbacks;

  BufferPtr next_output();
  void make_room_in_branches();

  GstBaseTransform* transform_;
  BackendChoice backend_choice_;
  InputDepth input_depth_;
  Refusals refusals_;
  VideoFormat input_;
  VideoFormat output_;
  GstSegment input_segment_{};
  std::vector<EventPtr> waiting_events_;
  Downstream downstream_;
  std::atomic<GstClockTime> latency_ = 0;
  std::unique_ptr<BranchRoom> branch_room_;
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
