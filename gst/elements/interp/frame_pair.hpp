#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/interp/motion.hpp"
#include "gst/memory/attached_plane.hpp"
#include "gst/meta/findings.hpp"

namespace cudafilters {

enum class InterpMode : std::uint8_t { Flow, Blend, Repeat, Warp };
enum class InterpPreset : std::uint8_t { Fast, Balanced, Best };
enum class FlowSource : std::uint8_t { Estimate, Meta };

struct PictureSettings {
  InterpMode mode = InterpMode::Flow;
  InterpPreset preset = InterpPreset::Balanced;
  FlowSource flow_source = FlowSource::Estimate;
  Footprint footprint = Footprint::Two;
  AlphaMode alpha = AlphaMode::Straight;

  [[nodiscard]] bool follows_motion() const {
    return mode == InterpMode::Flow || mode == InterpMode::Warp;
  }

  /// Whether new frames also depend on the frame after their pair.
  [[nodiscard]] bool looks_ahead() const {
    return preset == InterpPreset::Best && mode == InterpMode::Flow &&
           flow_source == FlowSource::Estimate;
  }
};

/// Forward and backward.
using FlowPlanes = Pair<OwnedPlane>;

void attach_flow(GstBuffer* buffer, const FlowPlanes& planes);

/// A frame, with what both of its pairs share.
struct PairedFrame {
  void drop_leases() {
    pyramid = {};
    rearranged = {};
    arrival = {};
  }

  Frame frame;
  Leased<Pyramid> pyramid = {};
  Leased<Picture> rearranged = {};  ///< Without memory if the warp reads the frame as it is.
  int depth = 0;  ///< Of its levels, and of those before it; 0 until that is needed.

  /// The motion of the pair that ends here, if it was estimated, and that pair's interval.
  PairMotion arrival = {};
  double arrival_interval = 0;
};

/// Two frames in a row, and what is found out about them: each thing once, when it is first needed.
class FramePair : Immovable {
 public:
  /// The frames outlive the pair. Only the ratios of the intervals of pairs count.
  FramePair(Engine& engine, GstElement* element, PairedFrame& earlier, PairedFrame& later,
            double interval, const PictureSettings& settings)
      : engine_(engine),
        element_(element),
        frames_{&earlier, &later},
        findings_{Findings(earlier.frame.buffer.get()), Findings(later.frame.buffer.get())},
        interval_(interval),
        settings_(settings) {}

  /// From 0 to 1.
  double measure_scene_change();

  FlowPlanes export_flow();

  /// Before the first `draw`, lets the paths lead into those of the pair that follows.
  void look_ahead(FramePair& next);

  /// Gives an empty output the picture at `phase`, and its metas.
  void draw(float phase, GstBuffer* result, const VideoFormat& format);

 private:
  /// Where the content of each box of a frame lies in the other.
  struct Paths {
    std::vector<Rect> followed;  ///< The part within the frame, if any.
    Future<std::vector<Corners>> ends;
  };

  int depth(Job& job);
  Pair<Pyramid> pyramids(Job& job);
  const CoarseFlow& coarse_flow(Job& job);
  const std::vector<Scale>& motion(Job& job);
  void estimate_flow(Job& job, const std::vector<Scale>& scales);
  void import_flow(Job& job, const FlowField& flow);
  Paths follow_boxes(Job& job, int side);
  [[nodiscard]] Findings findings_at(int side, const Paths& paths, float phase) const;

  Engine& engine_;
  GstElement* element_;
  Pair<PairedFrame*> frames_;
  Pair<Findings> findings_;
  double interval_;
  PictureSettings settings_;
  Pair<Leased<Pyramid>> pyramids_;  ///< The next pair may build the later frame's anew.
  Leased<CoarseFlow> coarse_flow_;
  PairMotion motion_;
  std::optional<float> ratio_to_past_;  ///< If the motion continues that of the pair before.
  std::optional<Pair<Paths>> paths_;
  std::vector<AttachedPlane> given_flow_;
};

}  // namespace cudafilters
