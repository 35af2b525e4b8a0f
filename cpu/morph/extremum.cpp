// A disc goes by Horner's rule, in work that follows its radius. A larger square takes its rows by
// van Herk's method, in work that does not.
#include "cpu/morph/extremum.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <limits>
#include <new>
#include <span>
#include <vector>

// Highway compiles this file once for each instruction set, and the compiler vectorises the loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/morph/extremum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

/// One sweep along a row. It widens by `step`, and then takes in the rows `distance` above and
/// below. Either may be 0.
struct Sweep {
  int step;
  int distance;
};

std::vector<Sweep> sweeps_for(const Widenings& widenings, int rows, int width) {
  std::vector<Sweep> sweeps;
  for (int distance = 0; distance <= rows; ++distance) {
    if (distance > 0 && !sweeps.empty() && sweeps.back().distance == 0) {
      sweeps.back().distance = distance;
    } else if (distance > 0) {
      sweeps.push_back({0, distance});
    }
    widen_in_steps(width > 1 ? widenings[distance] : 0, width / 2,
                   [&](int step) { sweeps.push_back({step, 0}); });
  }
  if (sweeps.empty()) sweeps.push_back({0, 0});
  return sweeps;
}

/// A row or a pixel beyond the frame is taken as the nearest within, which the element covers too.
template <class Sample, Extremum Kind>
class RowFilter {
 public:
  RowFilter(const ExtremumTask& task, int spare_rows)
      : task_(task),
        width_(task.source.width),
        radius_(task.element.radius),
        stride_(round_up<std::size_t>(width_, HWY_ALIGNMENT)),
        room_(hwy::AllocateAligned<Sample>((kPassingRows + spare_rows) * stride_)) {
    if (!room_) throw std::bad_alloc();
  }

  void by_horner(int begin, int end) {
    const std::vector<Sweep> sweeps = sweeps_for(widenings_of(task_.element), radius_, width_);
    for (int y = begin; y < end; ++y) finish(row(y), sweeps, y);
  }

  /// The windows of up to 2 r + 1 neighbouring rows have a row in common. Each is the rest of the
  /// rows above that one and the start of those below.
  void by_van_herk(int begin, int end) {
    const std::vector<Sweep> sweeps = sweeps_for({static_cast<std::uint8_t>(radius_)}, 0, width_);
    const int side = 2 * radius_ + 1;
    const auto running = [&](int i) { return room(2 + i % 2); };
    const auto suffix = [&](int i) { return room(kPassingRows + i); };
    for (int top = begin; top < end; top += side) {
      const int count = std::min(side, end - top);
      const Sample* above = row(top + radius_);
      for (int i = side - 1; i >= 0; --i) {
        Sample* const into = i < count ? suffix(i) : running(i);
        pick(into, width_, above, row(top - radius_ + i));
        above = into;
      }
      const Sample* below = row(top + radius_);
      for (int i = 0; i < count; ++i) {
        pick(running(i), width_, below, row(top + radius_ + i));
        below = running(i);
        pick(room(1), width_, below, suffix(i));
        finish(room(1), sweeps, top + i);
      }
    }
  }

 private:
  /// Two for the sweeps and two for a running result.
  static constexpr int kPassingRows = 4;

  struct Constant {
    Sample operator[](int /*x*/) const { return level; }

    Sample level;
  };

  [[nodiscard]] Sample* room(int index) const { return &room_[index * stride_]; }
  [[nodiscard]] const Sample* row(int y) const {
    return task_.source.row<Sample>(std::clamp(y, 0, task_.source.height - 1));
  }

  template <class First, class... Others>
  static void pick(Sample* HWY_RESTRICT into, int count, First first, Others... others) {
    for (int x = 0; x < count; ++x) {
      Sample level = first[x];
      ((level = Kind == Extremum::Minimum ? std::min<Sample>(level, others[x])
                                          : std::max<Sample>(level, others[x])),
       ...);
      into[x] = level;
    }
  }

  template <class... Rows>
  void widen(Sample* into, const Sample* from, int step, Rows... rows) const {
    const int last = width_ - step;
    pick(into, step, Constant{from[0]}, from, from + step, rows...);
    pick(into + step, last - step, from, from + step, from + 2 * step, (rows + step)...);
    pick(into + last, step, from + last - step, from + last, Constant{from[width_ - 1]},
         (rows + last)...);
  }

  /// Makes row `y` of the target.
  void finish(const Sample* from, const std::vector<Sweep>& sweeps, int y) const {
    auto* const target = task_.target.row<Sample>(y);
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
      const auto [step, distance] = sweeps[i];
      Sample* const into = i + 1 < sweeps.size() ? room(i % 2) : target;
      if (distance == 0) {
        widen(into, from, step);
      } else if (step == 0) {
        pick(into, width_, from, row(y - distance), row(y + distance));
      } else {
        widen(into, from, step, row(y - distance), row(y + distance));
      }
      from = into;
    }
    if (!task_.makes_mask) return;
    for (Sample& level : std::span(target, width_)) {
      level = level != 0 ? std::numeric_limits<Sample>::max() : 0;
    }
  }

  const ExtremumTask& task_;
  int width_;
  int radius_;
  std::size_t stride_;
  decltype(hwy::AllocateAligned<Sample>(0)) room_;
};

template <class Sample, Extremum Kind>
void filter_as(const ExtremumTask& task, int begin, int end) {
  const auto [shape, radius] = task.element;
  if (shape == MorphShape::Square && radius > 3) {
    RowFilter<Sample, Kind>(task, std::min(2 * radius + 1, end - begin)).by_van_herk(begin, end);
  } else {
    RowFilter<Sample, Kind>(task, 0).by_horner(begin, end);
  }
}

void filter_rows(const ExtremumTask& task, int begin, int end) {
  with_level_type(task.source, [&]<class Sample>(Sample) {
    if (task.extremum == Extremum::Minimum) {
      filter_as<Sample, Extremum::Minimum>(task, begin, end);
    } else {
      filter_as<Sample, Extremum::Maximum>(task, begin, end);
    }
  });
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(filter_rows);

void filter_rows(const ExtremumTask& task, int begin, int end) {
  HWY_DYNAMIC_DISPATCH(filter_rows)(task, begin, end);
}

}  // namespace cudafilters::cpu
#endif
