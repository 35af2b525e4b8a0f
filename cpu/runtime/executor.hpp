#pragma once

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "core/image/image.hpp"
#include "cpu/runtime/copy.hpp"

namespace cudafilters::cpu {

/// Scratch memory that only grows.
template <class T>
class Scratch {
 public:
  T* reserve(std::size_t count) {
    if (count > cells_.size()) cells_ = std::vector<T>(count);
    return cells_.data();
  }

 private:
  std::vector<T> cells_;
};

/// Calls `work(begin, end)` on bands of rows in parallel; small planes stay on the caller's thread.
template <class Work>
void for_bands(int rows, int row_cost, const Work& work) {
  constexpr int kLeastBandCost = 1 << 15;
  const int least_rows = kLeastBandCost / (row_cost + 1) + 1;
  tbb::parallel_for(tbb::blocked_range<int>(0, rows, least_rows),
                    [&](const tbb::blocked_range<int>& band) { work(band.begin(), band.end()); });
}

/// Runs the per-pixel steps of `core/` on all cores.
struct Executor {
  template <class T>
  using Buffer = Scratch<T>;
  template <class T>
  using HostBuffer = std::monostate;

  /// The neighbours that a cell should take, to vectorise them and to share its set-up.
  static constexpr int kRunSamples = 16;
  static constexpr int kRunPixels = 32;

  /// The processor reads ahead by itself.
  static constexpr int kReadsAtOnce = 1;

  template <class Step>
  void for_each(Size size, const Step& step) const {
    tbb::parallel_for(0, size.height, [&](int y) {
      // A private copy cannot alias the pixels, so its fields stay in registers.
      const Step local = step;
      for (int x = 0; x < size.width; ++x) {
        if constexpr (requires { local.look_up(x, y); }) {
          local(x, y, local.look_up(x, y));
        } else {
          local(x, y);
        }
      }
    });
  }

  static void copy(const Picture& source, const Picture& target) { copy_picture(source, target); }

  template <class Step>
  void for_each_and_copy(Size size, const Step& step, const Picture& source,
                         const Picture& target) const {
    for_each(size, step);
    copy(source, target);
  }

  template <class T>
  std::span<const T> share(std::span<const T> values, Buffer<T>& /*unused*/) const {
    return values;
  }

  template <class T>
  std::span<const T> fetch(const T* values, std::size_t count, HostBuffer<T>& /*unused*/) const {
    return {values, count};
  }
};

}  // namespace cudafilters::cpu
