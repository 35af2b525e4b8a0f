// A blur inside boxes, or outside them.
//
// Each box is blurred as if it were a frame of its own, with its own sigma. The Gaussian is taken
// only at nodes half a sigma apart, and a spline fills in between, so the cost follows the area.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/privacy/outline.hpp"
#include "core/separable/gauss.hpp"

namespace cudafilters {

/// With more, the whole frame is blurred.
inline constexpr std::size_t kMostBlurredBoxes = 1 << 14;

/// The side of the tiles for which boxes are listed, in luma samples.
inline constexpr int kBoxTileSide = 64;

/// So many masses may be read past the last one that is used.
inline constexpr int kSpareMasses = 32;

struct BoxBlurParams {
  std::vector<Rect> boxes;  ///< May overlap, and reach off the frame.
  double least_sigma_x = 0;
  double least_sigma_y = 0;
  double relative_sigma = 0;  ///< Times the longer side of a box, or else of the frame.
  int margin = 0;
  int feather = 0;
  Shape shape = Shape::Rectangle;
  bool invert = false;

  bool operator==(const BoxBlurParams&) const = default;
};

/// One axis of a box in one plane. Node j lies at sample (j - 1) * spacing of the box.
struct NodeAxis {
  int begin;
  int length;
  int spacing;
  float per_sample;  ///< Its reciprocal.
  int nodes;
  int radius;

  /// In `masses`: the share of a node's weights that lies on it or before it. The neighbouring
  /// entries, out to `radius`, have the same for the samples beside it.
  int mass;
};

/// One plane of a box. Its floats in scratch memory have a row for each row of nodes.
struct BoxPlane {
  NodeAxis x;
  NodeAxis y;
  int plane;
  int first_row;  ///< Among the rows of all.
  int columns;    ///< Where the values start that are blurred downward.
  int grid;       ///< And those at the nodes.
};

struct BlurredBox {
  Outline outline;
  std::array<BoxPlane, kMaxPlanes> planes;
};

/// A tile that has to be written, and its part of `listed`.
struct BoxTile {
  int x;
  int y;
  int begin;
  int end;
};

struct BoxBlurPlan {
  /// If there is one, the target first gets this blur, and boxes only say where it stays.
  /// Otherwise it first gets a copy.
  std::optional<GaussParams> frame_blur;
  bool invert = false;
  int row_pitch = 1;  ///< Rows of the frame from one of the picture to the next.

  std::vector<BlurredBox> boxes;  ///< The strongest first.
  std::vector<float> masses;
  std::vector<int> node_rows;  ///< For each: its box times `kMaxPlanes`, plus its plane.
  std::size_t scratch_floats = 0;
  int most_samples = 0;  ///< In a row of a box.
  int most_values = 0;   ///< In a row of nodes.

  std::vector<BoxTile> tiles;
  std::vector<int> listed;
};

BoxBlurPlan plan_box_blur(const Format& format, Size frame, Field field,
                          const BoxBlurParams& params);

}  // namespace cudafilters
