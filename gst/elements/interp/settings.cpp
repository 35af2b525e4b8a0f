#include "gst/elements/interp/settings.hpp"

#include "gst/base/shared_properties.hpp"

namespace cudafilters {
namespace {

using Settings = InterpSettings;

Property<Settings> counter(guint64 Settings::* member, const char* name, const char* nick,
                           const char* description) {
  return {member, {name, nick, description, Changes::Never}, guint64{0}, guint64{G_MAXUINT64}};
}

}  // namespace

Properties<InterpSettings> interp_properties() {
  const Condition<Settings> uses_flow{
      "attach-plane, or mode=flow or warp",
      [](const Settings& now) { return now.attach_plane || now.follows_motion(); }};
  const Condition<Settings> estimates{"flow-source=estimate", [](const Settings& now) {
                                        return now.flow_source == FlowSource::Estimate;
                                      }};
  const Condition<Settings> compares{
      "attach-plane, or a mode other than repeat",
      [](const Settings& now) { return now.attach_plane || now.mode != InterpMode::Repeat; }};
  const Condition<Settings> warps{"mode=warp",
                                  [](const Settings& now) { return now.mode == InterpMode::Warp; }};
  const Condition<Settings> makes_frames{"drop-only=false",
                                         [](const Settings& now) { return !now.drop_only; }};
  return {
      {&Settings::mode,
       {"mode", "Mode", "How a frame between two others is made"},
       enum_type<InterpMode>("GstCudaFiltersInterpMode",
                             {{InterpMode::Flow, "flow", "Move both along the optical flow"},
                              {InterpMode::Blend, "blend", "Cross-fade"},
                              {InterpMode::Repeat, "repeat", "Repeat the earlier"},
                              {InterpMode::Warp, "warp", "Push the earlier along its flow"}})},
      {&Settings::preset,
       {"preset", "Preset", "Trades time for quality"},
       {estimates, uses_flow},
       enum_type<InterpPreset>(
           "GstCudaFiltersInterpPreset",
           {{InterpPreset::Fast, "fast", "Coarser flow"},
            {InterpPreset::Balanced, "balanced", "Balanced"},
            {InterpPreset::Best, "best", "Full resolution, and one frame more"}})},
      {&Settings::flow_source,
       {"flow-source", "Flow source", "Where the optical flow comes from"},
       {uses_flow},
       enum_type<FlowSource>(
           "GstCudaFiltersFlowSource",
           {{FlowSource::Estimate, "estimate", "From the pictures"},
            {FlowSource::Meta, "meta", "From planes on each pair's later frame"}})},
      {&Settings::footprint,
       {"footprint", "Footprint", "Where a pixel lands when it is pushed"},
       {warps},
       enum_type<Footprint>("GstCudaFiltersInterpFootprint",
                            {{Footprint::One, "1", "On the nearest pixel, unchanged"},
                             {Footprint::Two, "2", "Between two by two pixels"}})},
      {&Settings::alpha, kAlphaInfo, alpha_mode_type()},
      {&Settings::scene_threshold,
       {"scene-threshold", "Scene threshold", "A greater change is a cut (1: none is)"},
       {compares},
       0.0,
       1.0},
      {&Settings::attach_plane,
       {"attach-plane", "Attach plane", R"(Attach planes "flow-forward" and "flow-backward")"}},
      {&Settings::rate, {"rate", "Rate", "Factor of speed; below 1 is slow motion"}, 0.001, 1000.0},
      {&Settings::max_gap,
       {"max-gap", "Longest gap",
        "Input frames further apart than this are not joined (ns; -1: a second, or 1.5 frames if "
        "that is more)"},
       guint64{0},
       guint64{G_MAXUINT64}},
      {&Settings::fill_gaps,
       {"fill-gaps", "Fill gaps", "Repeat frames across gaps and from the segment's start"},
       {makes_frames}},
      {&Settings::cadence,
       {"cadence", "Cadence", "What becomes of frames that the input repeats", Changes::UpToReady},
       {makes_frames},
       enum_type<CadenceMode>(
           "GstCudaFiltersInterpCadence",
           {{CadenceMode::Keep, "keep", "They count as any other"},
            {CadenceMode::Auto, "auto", "Find them, and space the distinct ones evenly"}})},
      {&Settings::drop_only,
       {"drop-only", "Drop only", "Only drop frames, and pass the others on at once",
        Changes::WithCaps}},
      {&Settings::max_rate,
       {"max-rate", "Highest rate", "The most frames a second in the output", Changes::WithCaps},
       1,
       G_MAXINT},
      counter(&Settings::in, "in", "In", "Input frames"),
      counter(&Settings::out, "out", "Out", "Output frames"),
      counter(&Settings::drop, "drop", "Drop", "Inputs that no output needed, and late outputs"),
      counter(&Settings::duplicate, "duplicate", "Duplicate", "Outputs that repeat an input"),
      counter(&Settings::interpolated, "interpolated", "Interpolated", "Outputs that are new"),
  };
}

}  // namespace cudafilters
