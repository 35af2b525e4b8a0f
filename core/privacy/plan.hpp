// Hides what is inside boxes, or outside them.
//
// Each box is blurred with its own sigma, and from its own pixels alone. The Gaussian is taken only
// at nodes half a sigma apart, and a spline fills in between, so the cost follows the area. To
// pixelate, a node is the mean of a block; to fill, all boxes share nodes of one colour.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/color/color.hpp"
#include "core/privacy/outline.hpp"
#include "core/separable/gauss.hpp"

namespace cudafilters {

/// With more, the whole frame is blurred.
inline constexpr std::size_t kMostBlurredBoxes = 1 << 14;

/// The side of the tiles for which boxes are listed, in luma samples.
inline constexpr int kBoxTileSide = 64;

/// So many masses may be read past the last one that is used.
inline constexpr int kSpareMasses = 32;

enum class Style : std::uint8_t { Blur, Pixelate, Fill };

struct RoiBlurParams {
  std::vector<Rect> boxes;  ///< May overlap, and reach off the frame.
  std::vector<Rect> areas;  ///< Further ones, which are rectangles whatever the shape.
  double least_sigma_x = 0;
  double least_sigma_y = 0;
  double relative_sigma = 0;  ///< Times the longer side of a box, or else of the frame.
  int margin = 0;
  int feather = 0;
  Shape shape = Shape::Rectangle;
  bool invert = false;
  Style style = Style::Blur;
  Color fill{};
  AlphaMode alpha = AlphaMode::Straight;

  bool operator==(const RoiBlurParams&) const = default;
};

/// One axis of a box in one plane. Node j lies at sample (j - 1) * spacing of the box.
struct NodeAxis {
  /// The samples that a node weighs, and the one that its masses count from.
  struct Window {
    int first;
    int last;
    int centre;
  };

  [[nodiscard]] CF_PORTABLE Window window_of(int node) const {
    if (in_blocks) {
      // The last block takes the rest, since a narrow one would show its pixels.
      const int first = clamp(node - 1, 0, nodes - 3) * spacing;
      return {first, node >= nodes - 2 ? length - 1 : first + spacing - 1, first};
    }
    const int centre = (node - 1) * spacing;
    return {clamp(centre - radius, 0, length - 1), clamp(centre + radius, 0, length - 1), centre};
  }

  int begin;
  int length;
  int spacing;
  float per_sample;  ///< Its reciprocal.
  int nodes;
  int radius;

  /// In `masses`: the running sum of a node's weights, up to its centre. The neighbouring entries
  /// have the same for the samples beside it, from just before the window to its end.
  int mass;
  bool in_blocks = false;
};

/// One plane of a box. Its floats in scratch memory have a row for each row of nodes.
struct BoxPlane {
  NodeAxis x;
  NodeAxis y;
  int plane;
  int first_row;  ///< Among the rows of all.
  int columns;    ///< Where the values start that are blurred vertically.
  int grid;       ///< And those at the nodes.
  int totals;     ///< The sum of the weights for each column of nodes, and then for each row.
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

struct RoiBlurPlan {
  [[nodiscard]] bool hides_frame() const { return frame_blur || frame_box; }

  /// With one of these the target first gets all of the frame hidden, and boxes only say where that
  /// stays. Otherwise it first gets a copy.
  std::optional<GaussParams> frame_blur;
  std::optional<RoiBlurParams> frame_box;  ///< For the styles other than blur.
  bool invert = false;
  int weight_channel = kNoChannel;  ///< Of every plane. With one, nodes are premultiplied.
  int row_pitch = 1;                ///< Rows of the frame from one of the picture to the next.

  std::vector<BlurredBox> boxes;  ///< The strongest first.
  std::vector<float> masses;
  std::vector<float> fill_nodes;  ///< Where there are any, they stand in for scratch memory.
  std::vector<int> node_rows;     ///< For each: its box times `kMaxPlanes`, plus its plane.
  std::size_t scratch_floats = 0;
  int most_samples = 0;  ///< In a row of a box.
  int most_values = 0;   ///< In a row of nodes.

  std::vector<BoxTile> tiles;
  std::vector<int> listed;
};

/// Colours count by their alpha only if it lies in their own plane.
RoiBlurPlan plan_roi_blur(const Format& format, Size frame, Field field,
                          const RoiBlurParams& params);

}  // namespace cudafilters
