// What only some elements have to say, by who needs it. The defaults suit a plain filter.
#pragma once

#include <gst/gst.h>

#include <functional>

#include "gst/util/handles.hpp"

namespace cudafilters {

/// For an element whose output has other caps than its input. The first four are called from any
/// thread.
class CapsHooks {
 public:
  virtual ~CapsHooks() = default;

  /// Frees the fields that may differ between the two pads.
  virtual void widen_caps(GstStructure* /*caps*/) const {}

  /// Adds the formats that the other pad may have when the pad of `direction` has `caps`.
  [[nodiscard]] virtual CapsPtr add_formats(GstPadDirection /*direction*/, CapsPtr caps) const {
    return caps;
  }

  /// Whether upstream should, if it can, make what downstream asks for.
  [[nodiscard]] virtual bool prefers_equal_caps() const { return true; }

  /// A caps query calls those three several times. If their rules can change while playing, this
  /// keeps them as they are for the calling thread.
  virtual void with_steady_rules(const std::function<void()>& query) const { query(); }

  /// For the input `from`, these narrow the output's formats and then fix its free fields.
  [[nodiscard]] virtual CapsPtr choose_formats(const GstCaps* /*from*/, CapsPtr candidates) const {
    return candidates;
  }
  virtual void fixate_caps(const GstCaps* /*from*/, GstStructure* /*to*/) {}

  /// Null, unless the output is no video. Those two are then not called, it has no pool, and
  /// `output()` is the input's format.
  virtual CapsPtr fixate_data_caps(const GstCaps* /*from*/, const GstCaps* /*candidates*/) {
    return nullptr;
  }

  /// Whether only a frame can tell the output's caps. New caps then wait for it, as do later
  /// events.
  [[nodiscard]] virtual bool takes_caps_from_frames() const { return false; }

  /// Sees each buffer first, and says whether the output's caps must be fixed anew for it.
  virtual bool needs_new_caps(GstBuffer* /*buffer*/) { return false; }
};

/// For one that reads or changes events and queries. Those that go upstream come from any thread.
class EventHooks {
 public:
  virtual ~EventHooks() = default;

  /// These return the event to go on with. Null says that it has been dealt with. Downstream, only
  /// serialised events are shown.
  virtual EventPtr pass_downstream(EventPtr event) { return event; }
  virtual EventPtr pass_upstream(EventPtr event) { return event; }

  /// Whether its results would be wrong without some frames. Unless `qos` is set, upstream is then
  /// not told that frames are late, since it would drop them.
  [[nodiscard]] virtual bool needs_every_frame() const { return false; }

  /// Whether it works on the boxes of a frame, so that cudalabel should leave none out.
  [[nodiscard]] virtual bool uses_boxes() const { return false; }

  /// Whether it has answered a query from downstream.
  virtual bool answer_downstream(GstQuery* /*query*/) { return false; }
};

/// For one that holds frames back.
class HoldingHooks {
 public:
  virtual ~HoldingHooks() = default;

  /// The most inputs at a time, which upstream's pool has to cover.
  [[nodiscard]] virtual guint held_frames() const { return 0; }

  /// No later frame continues the earlier ones. What is left is then taken from `produce`.
  virtual void drain() {}

  /// Whether draining loses nothing, so that no event need overtake a frame that is held.
  [[nodiscard]] virtual bool drains_freely() const { return false; }
};

/// For one that does not always draw a new frame from a whole input.
class BufferHooks {
 public:
  virtual ~BufferHooks() = default;

  /// Whether input buffers go on as outputs, so that upstream's pool must cover downstream's needs.
  [[nodiscard]] virtual bool passes_frames_on() const { return false; }

  [[nodiscard]] virtual bool reads_crop_meta() const { return false; }
};

}  // namespace cudafilters
