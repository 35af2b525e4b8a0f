// A disc goes by Horner's rule, in work that follows its radius. A square takes its rows by van
// Herk's method, in work that does not.
#include "cpu/morph/extremum.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

// Highway compiles this file once for each instruction set, and the compiler vectorises the loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/morph/extremum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

/// A row or a pixel beyond the frame is taken as the nearest within, which the element covers too.
template <class Sample, Extremum Kind>
class RowFilter {
 public:
  explicit RowFilter(const ExtremumTask& task)
      : task_(task),
        width_(task.source.width),
        radius_(task.element.radius),
        room_(2 * static_cast<std::size_t>(width_ + 2 * radius_)),
        taken_(&room_[radius_]),
        spare_(taken_ + width_ + 2 * radius_) {}

  void disc(int begin, int end) {
    const Widenings widenings = widenings_of(task_.element);
    for (int y = begin; y < end; ++y) {
      const Sample* so_far = row(y);
      for (int distance = 0; distance <= radius_; ++distance) {
        pick(so_far, row(y - distance), row(y + distance), spare_);
        std::swap(taken_, spare_);
        widen(widenings[distance]);
        so_far = taken_;
      }
      store(y);
    }
  }

  /// The windows of up to 2 r + 1 neighbouring rows have a row in common. Each is the rest of the
  /// rows above that one and the start of those below.
  void square(int begin, int end) {
    const int side = 2 * radius_ + 1;
    const auto rows = static_cast<std::size_t>(std::min(side, end - begin));
    std::vector<Sample> room((rows + 2) * width_);
    const auto suffix = [&](std::size_t i) { return &room[i * width_]; };
    const auto passing = [&](int i) { return suffix(rows + i % 2); };
    for (int top = begin; top < end; top += side) {
      const int count = std::min(side, end - top);
      const Sample* above = row(top + radius_);
      for (int i = side - 1; i >= 0; --i) {
        Sample* const into = i < count ? suffix(i) : passing(i);
        pick(above, above, row(top - radius_ + i), into);
        above = into;
      }
      const Sample* below = row(top + radius_);
      for (int i = 0; i < count; ++i) {
        pick(below, below, row(top + radius_ + i), passing(i));
        below = passing(i);
        pick(below, below, suffix(i), taken_);
        widen(radius_);
        store(top + i);
      }
    }
  }

 private:
  [[nodiscard]] const Sample* row(int y) const {
    return task_.source.row<Sample>(std::clamp(y, 0, task_.source.height - 1));
  }

  void pick(const Sample* a, const Sample* b, const Sample* c, Sample* HWY_RESTRICT into) const {
    const int width = width_;
    for (int x = 0; x < width; ++x) {
      into[x] = Kind == Extremum::Minimum ? std::min(std::min(a[x], b[x]), c[x])
                                          : std::max(std::max(a[x], b[x]), c[x]);
    }
  }

  void widen(int pixels) {
    widen_in_steps(pixels, radius_, [&](int step) {
      std::fill_n(taken_ - step, step, taken_[0]);
      std::fill_n(taken_ + width_, step, taken_[width_ - 1]);
      pick(taken_ - step, taken_, taken_ + step, spare_);
      std::swap(taken_, spare_);
    });
  }

  void store(int y) const {
    Sample* const target = task_.target.row<Sample>(y);
    if (!task_.makes_mask) {
      std::copy_n(taken_, width_, target);
      return;
    }
    const Sample* const levels = taken_;
    const int width = width_;
    for (int x = 0; x < width; ++x) {
      target[x] = levels[x] != 0 ? std::numeric_limits<Sample>::max() : 0;
    }
  }

  const ExtremumTask& task_;
  int width_;
  int radius_;
  std::vector<Sample> room_;

  // Two rows in that room, with the radius free on each side.
  Sample* taken_;
  Sample* spare_;
};

template <class Sample, Extremum Kind>
void filter_as(const ExtremumTask& task, int begin, int end) {
  RowFilter<Sample, Kind> filter(task);
  if (task.element.shape == MorphShape::Square) {
    filter.square(begin, end);
  } else {
    filter.disc(begin, end);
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
