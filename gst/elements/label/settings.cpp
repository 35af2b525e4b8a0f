#include "gst/elements/label/settings.hpp"

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

/// Analytics metas grow with the square of their entries.
constexpr int kMaxBoxes = 4096;
constexpr int kUsualBoxes = 256;
constexpr int kBoxesForUsers = 2048;

constexpr int kMaxBatchSize = 128;

}  // namespace

Properties<LabelSettings> LabelSettings::properties() {
  using Settings = LabelSettings;
  const Condition<Settings> thresholds{
      "mode=foreground", [](const Settings& now) { return now.mode == Mode::Foreground; }};
  const Condition<Settings> has_background{
      "mode=foreground or mask", [](const Settings& now) { return now.mode != Mode::Equal; }};
  return {
      {&Settings::mode,
       {"mode", "Mode", "What makes a region"},
       enum_type<Mode>("GstCudaFiltersLabelMode",
                       {{Mode::Foreground, "foreground", "Luma from the threshold up"},
                        {Mode::Mask, "mask", "What is set in the frame's plane \"mask\""},
                        {Mode::Equal, "equal", "Equal luma, zero included"}})},
      {&Settings::threshold,
       {"threshold", "Threshold", "The lowest luma of the foreground (-1: half the range)"},
       {thresholds},
       -1,
       65535},
      {&Settings::invert, {"invert", "Invert", "Swap foreground and background"}, {has_background}},
      {&Settings::connectivity,
       {"connectivity", "Connectivity", "Which neighbours touch"},
       enum_type<Connectivity>(
           "GstCudaFiltersConnectivity",
           {{Connectivity::Four, "4", "Those that share a side"},
            {Connectivity::Eight, "8", "Those that share a side or a corner"}})},
      {&Settings::split,
       {"split", "Split",
        "Part things that touch, if their middles stand this many pixels above the waist (0: "
        "never)"},
       {has_background},
       0.0,
       double{kMaxFrameSide}},
      {&Settings::min_area,
       {"min-area", "Least area", "Drop regions of fewer pixels"},
       0,
       G_MAXINT},
      {&Settings::max_area,
       {"max-area", "Largest area", "Drop regions of more pixels (-1: no limit)"},
       -1,
       G_MAXINT},
      {&Settings::exclude_border,
       {"exclude-border", "Exclude border", "Drop regions that touch the frame's edge"}},
      {&Settings::measure,
       {"measure", "Measure", "What the rows say of each region", Changes::UpToReady},
       enum_type<Measure>(
           "GstCudaFiltersLabelMeasure",
           {{Measure::Basic, "basic", "Its box, area, centroid and mean"},
            {Measure::Shape, "shape", "Also its perimeter, its ellipse and its range of luma"}})},
      {&Settings::output,
       {"output", "Output", "The picture that goes on", Changes::UpToReady},
       enum_type<Output>(
           "GstCudaFiltersLabelOutput",
           {{Output::Passthrough, "passthrough", "The input, uncopied"},
            {Output::Overlay, "overlay", "The input with regions tinted and boxed"},
            {Output::Mask, "mask", "GRAY8 that is 255 in the regions"},
            {Output::Labels, "labels", "Each pixel's label: 32 bits in RGBA, or GRAY16_LE"}})},
      {&Settings::attach_plane,
       {"attach-plane", "Attach plane", "Attach every pixel's label as plane \"labels\""}},
      {&Settings::max_regions,
       {"max-regions", "Most regions", "How many regions of a frame the table lists"},
       0,
       G_MAXINT},
      {&Settings::max_boxes,
       {"max-boxes", "Most boxes",
        "How many of the largest regions get a box (-1: 256, or 2048 if a later element uses "
        "them)"},
       -1,
       kMaxBoxes},
      {&Settings::batch_size,
       {"batch-size", "Batch size", "How many frames are labelled at once", Changes::UpToReady},
       1,
       kMaxBatchSize},
      {&Settings::location,
       {"location", "Location",
        "File with a row for each region: CSV, or JSON Lines if *.jsonl or *.ndjson",
        Changes::UpToReady}},
      {&Settings::summary_location,
       {"summary-location", "Summary location", "File with a row for each frame, likewise",
        Changes::UpToReady}},
      {&Settings::post_messages,
       {"post-messages", "Post messages", "Post each frame's count on the bus"}},
  };
}

LabelRule LabelSettings::rule(const Format& format, bool has_box_user) const {
  if (max_area >= 0 && max_area < min_area) {
    throw Error(Error::Kind::Settings, "min-area is ", min_area, " and max-area is ", max_area,
                ", which no region can meet. Change one, or set max-area=-1 for no limit.");
  }
  int lowest = mode == Mode::Mask ? 1 : 0;
  if (mode == Mode::Foreground) lowest = luma_threshold("threshold", threshold, format);
  const int usual_boxes = has_box_user ? kBoxesForUsers : kUsualBoxes;
  return {.threshold = lowest,
          .invert = invert && mode != Mode::Equal,
          .by_level = mode == Mode::Equal,
          .diagonal = connectivity == Connectivity::Eight,
          .min_area = static_cast<std::uint32_t>(min_area),
          .max_area = static_cast<std::uint32_t>(max_area),
          .exclude_border = exclude_border,
          .max_regions = static_cast<std::uint32_t>(max_regions),
          .max_boxes = static_cast<std::uint32_t>(max_boxes < 0 ? usual_boxes : max_boxes),
          .measures_shape = measure == Measure::Shape};
}

}  // namespace cudafilters
