#pragma once

#include <cstdint>
#include <vector>

#include "core/interp/operator.hpp"
#include "gst/memory/engine.hpp"
#include "gst/meta/findings.hpp"

namespace cudafilters {

enum class InterpMode : std::uint8_t { Flow, Blend, Repeat, Warp };
enum class InterpPreset : std::uint8_t { Fast, Balanced, Best };
enum class FlowSource : std::uint8_t { Estimate, Meta };

struct PictureSettings {
  InterpMode mode = InterpMode::Flow;
  InterpPreset preset = InterpPreset::Balanced;
  FlowSource flow_source = FlowSource::Estimate;
};

/// Forward and backward.
using FlowPlanes = Pair<OwnedPlane>;

void attach_flow(GstBuffer* buffer, const FlowPlanes& planes);

/// Two frames in a row, and what is found out about them: each thing once, when it is first needed.
/// The backend remembers some of it, so an engine serves one pair at a time.
class FramePair : Immovable {
 public:
  /// The frames outlive the pair.
  FramePair(Engine& engine, GstElement* element, Frame& earlier, Frame& later,
            const PictureSettings& settings)
      : engine_(engine),
        element_(element),
        frames_{&earlier, &later},
        findings_{Findings(earlier.buffer.get()), Findings(later.buffer.get())},
        settings_(settings) {}

  /// From 0 to 1. It comes before all else.
  double measure_scene_change();

  FlowPlanes export_flow();

  /// Gives an empty output the picture at `phase`, and its metas.
  void draw(float phase, GstBuffer* result, const VideoFormat& format);

 private:
  /// Where the content of a box lies in the other frame.
  struct Path {
    Rect followed;  ///< The part within the frame, if any.
    Corners end;
  };

  Pair<Picture> read(Job& job);
  void start(Job& job);
  void find_flow(Job& job);
  [[nodiscard]] std::vector<Path> follow_boxes(Job& job, int side) const;
  [[nodiscard]] Findings findings_at(int side, float phase) const;

  Engine& engine_;
  GstElement* element_;
  Pair<Frame*> frames_;
  Pair<Findings> findings_;
  PictureSettings settings_;
  bool started_ = false;
  bool has_flow_ = false;
  bool has_paths_ = false;
  Pair<std::vector<Path>> paths_;
  std::vector<Frame> given_flow_;
};

}  // namespace cudafilters
