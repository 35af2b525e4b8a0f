#include "core/privacy/plan.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <utility>

#include "core/privacy/tile_lister.hpp"

namespace cudafilters {
namespace {

/// The side of a block, when pixelating.
constexpr double kBlockSigmas = 2;

/// Luma pixels from `low` up to `high`.
struct Span {
  std::int64_t low;
  std::int64_t high;

  [[nodiscard]] std::int64_t length() const { return high - low; }
  [[nodiscard]] Span grown(std::int64_t by) const { return {low - by, high + by}; }

  /// `unit` is a power of two.
  [[nodiscard]] Span rounded_out(int unit) const {
    return {low & -unit, (high + unit - 1) & -unit};
  }
  [[nodiscard]] Span rounded_in(int unit) const { return {(low + unit - 1) & -unit, high & -unit}; }

  [[nodiscard]] Span within(std::int64_t least, std::int64_t most) const {
    return {std::clamp(low, least, most), std::clamp(high, least, most)};
  }

  /// The samples that it touches, of `count` that lie `step` apart.
  [[nodiscard]] std::pair<int, int> samples(int step, int count) const {
    const Span touched = rounded_out(step).within(0, std::int64_t{step} * count);
    return {static_cast<int>(touched.low / step), static_cast<int>(touched.length() / step)};
  }

  auto operator<=>(const Span&) const = default;
};

struct PlacedBox {
  std::int64_t side;  ///< The longer one, as it was given.
  Span x;
  Span y;
  Shape shape;

  auto operator<=>(const PlacedBox&) const = default;
};

/// A table in `RoiBlurPlan::masses`.
struct PlacedKernel {
  double sigma;
  int radius;
  int centre;
};

class Planner {
 public:
  Planner(const Format& format, Size frame, Field field, const RoiBlurParams& params)
      : format_(format), frame_(frame), field_(field), params_(params) {
    plan_.invert = params.invert;
    plan_.weight_channel = weight_channel_of(format.planes[0], params.alpha);
    plan_.row_pitch = field == Field::Both ? 1 : 2;
  }

  RoiBlurPlan finish() && {
    const int frame_side = std::max(frame_.width, frame_.height);
    if (params_.boxes.size() + params_.areas.size() > kMostBlurredBoxes) {
      hide_frame(frame_side);
      return std::move(plan_);
    }
    const std::vector<PlacedBox> boxes = place_boxes();
    plan_.boxes.reserve(boxes.size());
    for (const PlacedBox& box : boxes) plan_.boxes.push_back({outline_of(box), {}});
    if (params_.invert) {
      hide_frame(frame_side);
    } else if (params_.style == Style::Fill) {
      add_fill();
    } else if (!add_nodes(boxes)) {
      hide_frame(boxes.front().side);
    }
    list_tiles(boxes);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] GaussParams blur_for(std::int64_t side) const {
    const double relative = std::min(params_.relative_sigma * static_cast<double>(side), kMaxSigma);
    return {.x = {.sigma = std::max(params_.least_sigma_x, relative)},
            .y = {.sigma = std::max(params_.least_sigma_y, relative)}};
  }

  /// As strongly as a box whose longer side is `side`.
  void hide_frame(std::int64_t side) {
    if (params_.style == Style::Blur) {
      plan_.frame_blur = blur_for(side);
      plan_.frame_blur->alpha = params_.alpha;
      return;
    }
    const GaussParams blur = blur_for(side);
    // With at most 256 blocks to a side, this box never exceeds the limit of scratch memory.
    const double least = std::max(frame_.width, frame_.height) / (256 * kBlockSigmas);
    plan_.frame_box = {.boxes = {whole(frame_)},
                       .areas = {},
                       .least_sigma_x = std::max(blur.x.sigma, least),
                       .least_sigma_y = std::max(blur.y.sigma, least),
                       .style = params_.style,
                       .fill = params_.fill,
                       .alpha = params_.alpha};
  }

  /// `unit` is what one chroma sample covers.
  [[nodiscard]] Span solid_part(std::int64_t start, int length, int unit) const {
    // Floats still tell half pixels apart there.
    constexpr int kFarthest = 1 << 20;
    const Span given = Span{start, start + std::max(length, 0)}.within(-kFarthest, kFarthest);
    return params_.invert ? given.grown(-params_.margin).rounded_in(unit).grown(-params_.feather)
                          : given.grown(params_.margin).rounded_out(unit);
  }

  /// Those that show, each once.
  [[nodiscard]] std::vector<PlacedBox> place_boxes() const {
    const Subsampling coarsest = format_.coarsest_subsampling();
    const auto shows = [&](Span span, int length) {
      return span.length() > 0 && span.grown(params_.feather).within(0, length).length() > 0;
    };
    std::vector<PlacedBox> boxes;
    boxes.reserve(params_.boxes.size() + params_.areas.size());
    const auto place = [&](Rect given, Shape shape) {
      const auto [x, y, width, height] = given;
      const PlacedBox box{std::max(width, height), solid_part(x, width, coarsest.x),
                          solid_part(y, height, coarsest.y * plan_.row_pitch), shape};
      if (shows(box.x, frame_.width) && shows(box.y, frame_.height)) boxes.push_back(box);
    };
    for (const Rect box : params_.boxes) place(box, params_.shape);
    for (const Rect area : params_.areas) place(area, Shape::Rectangle);
    std::ranges::sort(boxes, std::greater());
    boxes.erase(std::ranges::unique(boxes).begin(), boxes.end());
    return boxes;
  }

  [[nodiscard]] Outline outline_of(const PlacedBox& box) const {
    const auto half = [](std::int64_t value) { return static_cast<float>(value) / 2; };
    return {half(box.x.low + box.x.high), half(box.y.low + box.y.high),        half(box.x.length()),
            half(box.y.length()),         static_cast<float>(params_.feather), box.shape};
  }

  void add_fill() {
    constexpr int kNodes = 3;
    plan_.fill_nodes.assign(2UL * kNodes, 1);
    for (int index = 0; index < format_.plane_count; ++index) {
      const NodeAxis one_block{0, kMaxFrameSide, kMaxFrameSide, 0, kNodes, 0, 0, true};
      const BoxPlane plane{
          one_block, one_block, index, 0, 0, static_cast<int>(plan_.fill_nodes.size()), 0};
      const int channels = format_.planes[index].channels;
      std::array<float, kMaxChannels> levels{};
      std::ranges::copy(params_.fill[index], levels.begin());
      if (plan_.weight_channel != kNoChannel) {
        const auto weigh = channels == 2 ? premultiply<2> : premultiply<kMaxChannels>;
        weigh(levels.data(), plan_.weight_channel, format_.sample);
      }
      for (int node = 0; node < kNodes * kNodes; ++node) {
        std::copy_n(levels.begin(), channels, std::back_inserter(plan_.fill_nodes));
      }
      for (BlurredBox& box : plan_.boxes) box.planes[index] = plane;
    }
  }

  /// Returns false, and adds none, if the boxes would cost far more than the whole frame.
  bool add_nodes(const std::vector<PlacedBox>& boxes) {
    const std::size_t most_floats = frame_.area() + (std::size_t{1} << 22);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      for (int plane = 0; plane < format_.plane_count; ++plane) {
        const BoxPlane& added = plan_.boxes[i].planes[plane] = add_plane(boxes[i], plane);
        plan_.node_rows.insert(plan_.node_rows.end(), added.y.nodes,
                               static_cast<int>(i) * kMaxPlanes + plane);
        if (plan_.scratch_floats + plan_.masses.size() <= most_floats) continue;
        plan_.node_rows.clear();
        plan_.masses.clear();
        plan_.scratch_floats = 0;
        return false;
      }
    }
    plan_.masses.resize(plan_.masses.size() + kSpareMasses);
    return true;
  }

  BoxPlane add_plane(const PlacedBox& box, int index) {
    const PlaneFormat& plane = format_.planes[index];
    const Size size = plane_size(plane, frame_, field_);
    const GaussParams blur = blur_for(box.side);
    const NodeAxis x = add_axis(box.x, plane.subsampling.x, size.width, blur.x.sigma);
    const NodeAxis y =
        add_axis(box.y, plane.subsampling.y * plan_.row_pitch, size.height, blur.y.sigma);
    plan_.most_samples = std::max(plan_.most_samples, x.length * plane.channels);
    plan_.most_values = std::max(plan_.most_values, x.nodes * plane.channels);
    const auto reserve = [&](std::size_t floats) {
      return static_cast<int>(std::exchange(plan_.scratch_floats, plan_.scratch_floats + floats));
    };
    return {x,
            y,
            index,
            static_cast<int>(plan_.node_rows.size()),
            reserve(Size{x.length * plane.channels, y.nodes}.area()),
            reserve(Size{x.nodes * plane.channels, y.nodes}.area()),
            reserve(x.nodes + y.nodes)};
  }

  NodeAxis add_axis(Span solid, int step, int count, double sigma) {
    const auto [begin, length] = solid.grown(params_.feather).samples(step, count);
    // A field can end before a box in the frame's last rows begins.
    if (length == 0) return {begin, 0, 1, 1, 0, 0, 0};
    if (params_.style == Style::Pixelate) return add_blocks(begin, length, step, sigma);
    sigma /= step;
    const int spacing = std::clamp(static_cast<int>(sigma / 2), 1, length);
    // The spline blurs too.
    if (spacing > 1) sigma = std::sqrt(sigma * sigma - spacing * spacing / 4.0);
    const int radius = std::clamp(static_cast<int>(std::ceil(4 * sigma)), 1, length + 2 * spacing);
    return {begin,
            length,
            spacing,
            1 / static_cast<float>(spacing),
            (length - 1 + spacing / 2) / spacing + 3,
            radius,
            add_masses(sigma, radius, last_kernels_[step > 1 ? 1 : 0])};
  }

  NodeAxis add_blocks(int begin, int length, int step, double sigma) {
    // Whole samples of chroma, in either field, so that the blocks of all planes coincide.
    const int unit = 2 * plan_.row_pitch;
    const int side = unit * std::max(static_cast<int>(std::lround(kBlockSigmas * sigma / unit)), 1);
    const int spacing = std::min(side / step, length);
    // Equal weights add up to a line, and so all axes share one table.
    while (std::ssize(plan_.masses) <= 2L * spacing) {
      plan_.masses.push_back(static_cast<float>(plan_.masses.size()));
    }
    return {begin, length, spacing, 1 / static_cast<float>(spacing), length / spacing + 2,
            0,     1,      true};
  }

  int add_masses(double sigma, int radius, PlacedKernel& last) {
    // Axes in a row mostly have the same. A table serves every smaller radius too.
    if (sigma == last.sigma && radius <= last.radius) return last.centre;
    const int centre = static_cast<int>(plan_.masses.size()) + radius + 1;
    last = {sigma, radius, centre};

    // Only differences count. Sums that start from the middle keep the most digits.
    plan_.masses.resize(centre + radius + 1);
    double mass = 0.5;
    double weight = 1;
    double ratio = sigma > 0 ? std::exp(-1 / (2 * sigma * sigma)) : 0;
    const double ratio_step = ratio * ratio;
    for (int i = 0; i <= radius; ++i) {
      plan_.masses[centre + i] = static_cast<float>(mass);
      plan_.masses[centre - 1 - i] = static_cast<float>(-mass);
      weight *= std::exchange(ratio, ratio * ratio_step);
      mass += weight;
    }
    return centre;
  }

  void list_tiles(const std::vector<PlacedBox>& boxes) {
    const Size tile{kBoxTileSide, kBoxTileSide * plan_.row_pitch};
    const Size tiles{ceil_div(frame_.width, tile.width), ceil_div(frame_.height, tile.height)};
    TileLister lister(tiles, plan_);
    // Outside its boxes, the hiding of the whole frame has to be undone.
    if (plan_.hides_frame() && !plan_.invert) lister.add_all_tiles();
    for (int i = 0; i < std::ssize(boxes); ++i) {
      const auto [left, columns] =
          boxes[i].x.grown(params_.feather).samples(tile.width, tiles.width);
      const auto [top, rows] = boxes[i].y.grown(params_.feather).samples(tile.height, tiles.height);
      lister.add_box(i, {left, top, columns, rows});
    }
    lister.finish();
  }

  const Format& format_;
  Size frame_;
  Field field_;
  const RoiBlurParams& params_;
  RoiBlurPlan plan_;
  std::array<PlacedKernel, 2>
      last_kernels_{};  ///< For axes with all samples, and for those with fewer.
};

}  // namespace

RoiBlurPlan plan_roi_blur(const Format& format, Size frame, Field field,
                          const RoiBlurParams& params) {
  return Planner(format, frame, field, params).finish();
}

}  // namespace cudafilters
