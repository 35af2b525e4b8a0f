// Meijster's two phases: distances within each column, and then in each row the lower envelope of a
// parabola for each column.
#include "core/distance/operator.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/luma_row.hpp"
#include "cpu/runtime/parallel.hpp"

namespace cudafilters::cpu {
namespace {

using Height = std::uint16_t;

void mark_foreground(const Foreground& foreground, const Plane& heights) {
  for_bands(heights.height, heights.width, [&](int begin, int end) {
    const auto threshold = static_cast<Height>(foreground.threshold);
    const bool invert = foreground.invert;
    for (int y = begin; y < end; ++y) {
      const std::span row(heights.row<Height>(y), heights.width);
      read_luma_row(foreground.levels, y, row.data());
      for (Height& level : row) level = (level >= threshold) != invert ? kFarDistance : 0;
    }
  });
}

void measure_columns(const Plane& heights) {
  constexpr int kStripWidth = 1024;
  for_indices(ceil_div(heights.width, kStripWidth), [&](int strip) {
    const int left = strip * kStripWidth;
    const int width = std::min(kStripWidth, heights.width - left);
    const auto follow = [&](int y, int before) {
      Height* const row = heights.row<Height>(y) + left;
      const Height* const neighbors = heights.row<Height>(before) + left;
      for (int x = 0; x < width; ++x) row[x] = std::min<Height>(row[x], neighbors[x] + 1);
    };
    for (int y = 1; y < heights.height; ++y) follow(y, y - 1);
    for (int y = heights.height - 2; y >= 0; --y) follow(y, y + 1);
  });
}

class RowEnvelope {
 public:
  explicit RowEnvelope(int width) : parabolas_(width), squares_(width) {}

  /// No parabola matters beyond a pixel of the background, so each run is solved alone.
  std::span<const int> squares_of(std::span<const Height> heights) {
    std::ranges::fill(squares_, 0);
    const auto width = static_cast<int>(heights.size());
    for (int x = 0; x < width; ++x) {
      if (heights[x] == 0) continue;
      const int first = std::max(x - 1, 0);
      while (x + 1 < width && heights[x] != 0) ++x;
      solve(heights, first, x);
    }
    return squares_;
  }

 private:
  struct Parabola {
    int column;
    std::int64_t lifted;  ///< The squares of its height and its column.
  };

  /// The envelope's parabolas are the lower convex hull of their columns and `lifted`.
  void solve(std::span<const Height> heights, int first, int last) {
    std::size_t count = 0;
    for (int x = first; x <= last; ++x) {
      const Parabola next{x, heights[x] * heights[x] + x * x};
      for (; count > 1; --count) {
        const Parabola& a = parabolas_[count - 2];
        const Parabola& b = parabolas_[count - 1];
        if ((b.lifted - a.lifted) * (x - b.column) <
            (next.lifted - b.lifted) * (b.column - a.column)) {
          break;
        }
      }
      parabolas_[count++] = next;
    }
    std::size_t lowest = 0;
    for (int x = first; x <= last; ++x) {
      const auto value = [&](std::size_t i) {
        return parabolas_[i].lifted + std::int64_t{x} * (x - 2 * parabolas_[i].column);
      };
      while (lowest + 1 < count && value(lowest + 1) <= value(lowest)) ++lowest;
      squares_[x] = static_cast<int>(value(lowest));
    }
  }

  std::vector<Parabola> parabolas_;
  std::vector<int> squares_;
};

class DistanceFinder final : public DistanceOperator {
 public:
  explicit DistanceFinder(BlockPool& memory) : memory_(memory) {}

  void measure(const Foreground& foreground, const DistancePlanes& planes) override {
    const Leased<Plane> scratch =
        memory_.lease(aligned_plane(foreground.levels.size(), kUint16Sample));
    const Plane& heights = scratch.view;
    mark_foreground(foreground, heights);
    measure_columns(heights);
    for_bands(heights.height, heights.width, [&](int begin, int end) {
      const DistancePlanes targets = planes;
      RowEnvelope envelope(heights.width);
      for (int y = begin; y < end; ++y) {
        const std::span squares =
            envelope.squares_of(std::span(heights.row<Height>(y), heights.width));
        for (int x = 0; const int square : squares) targets.write(x++, y, square);
      }
    });
  }

 private:
  BlockPool& memory_;
};

}  // namespace

template <>
std::unique_ptr<DistanceOperator> create_operator(BlockPool& memory) {
  return std::make_unique<DistanceFinder>(memory);
}

}  // namespace cudafilters::cpu
