#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/util/memo.hpp"
#include "gst/elements/resize/scaler_caps.hpp"
#include "gst/elements/resize/settings.hpp"
#include "gst/memory/job.hpp"
#include "gst/util/direction.hpp"

namespace cudafilters {

/// The part of cudaresize that crops, rotates, scales and converts. It serves the streaming thread.
class Scaler {
 public:
  /// For new caps. One reading of the settings serves a frame's negotiation and its pixels.
  void begin_caps(const ResizeSettings& settings);
  void fixate_caps(const GstCaps* from, GstStructure* to);

  /// Says whether the output's caps must be fixed anew for `buffer`.
  bool begin_frame(GstBuffer* buffer, const ResizeSettings& settings);

  EventPtr follow_tags(EventPtr event, GstVideoOrientationMethod setting) {
    return direction_.follow(std::move(event), setting);
  }
  std::vector<EventPtr> revised_tags() { return direction_.revised_tags(now_.direction); }

  /// The part of the frame that its crop meta names, if it has one.
  [[nodiscard]] const std::optional<Rect>& meta_crop() const { return meta_crop_; }

  [[nodiscard]] ResizeParams params_for(const VideoFormat& stored, const VideoFormat& output) const;
  [[nodiscard]] ResizeParams params_for(const Frame& frame, const VideoFormat& output) const;

  void draw(Job& job, const Picture& source, const Picture& target, std::span<const Field> fields,
            const ResizeParams& params);

 private:
  struct Negotiation {
    [[nodiscard]] StructurePtr outcome(const Framing& of) const;

    CapsPtr caps;
    VideoFormat input;
    StructurePtr allowed;
    Framing framing;
  };

  [[nodiscard]] bool swaps_fields(const Frame& frame, const VideoFormat& output) const;
  [[nodiscard]] Rect source_in(const VideoFormat& format) const;
  [[nodiscard]] Framing framing(const VideoFormat& format) const;

  ResizeSettings now_;
  std::optional<Rect> meta_crop_;
  Direction direction_;
  std::optional<Negotiation> negotiated_;
  bool size_is_rounded_ = false;
  std::map<Field, Memo<plan_resize>> plans_;
};

}  // namespace cudafilters
