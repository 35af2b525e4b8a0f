#pragma once

#include <algorithm>

#include "core/flow/level.hpp"
#include "core/image/alpha.hpp"
#include "core/image/luma.hpp"

namespace cudafilters {

/// The least and the greatest level among a share of every few pixels of a frame.
struct LevelRange {
  int low;
  int high;
};

struct FindRange {
  static constexpr int kStep = 3;

  Luma luma;
  Grid<LevelRange> parts;

  CF_PORTABLE void operator()(int column, int row) const {
    LevelRange range{luma.at(0, 0), luma.at(0, 0)};
    for (int y = row * kStep; y < luma.size().height; y += parts.size.height * kStep) {
      for (int x = column * kStep; x < luma.size().width; x += parts.size.width * kStep) {
        const int level = luma.at(x, y);
        range = {std::min(range.low, level), std::max(range.high, level)};
      }
    }
    parts(column, row) = range;
  }
};

/// The mean luma of a square of `factor` pixels a side.
struct ReadLuma {
  Luma luma;
  int factor;
  int depth;
  Level target;

  CF_PORTABLE void operator()(int column, int row) const {
    fill(column, row, [](int level, int /*x*/, int /*y*/) { return level; });
  }

  /// With the mean of `shown(level, x, y)`.
  template <class Shown>
  CF_PORTABLE void fill(int column, int row, const Shown& shown) const {
    target.fill(column, row, [&](int x, int y) {
      const Size frame = luma.size();
      decltype(shown(0, 0, 0)) sum = 0;
      luma.visit([&](auto luma_at) {
        for (int j = 0; j < factor; ++j) {
          const int v = std::min(y * factor + j, frame.height - 1);
          for (int i = 0; i < factor; ++i) {
            const int u = std::min(x * factor + i, frame.width - 1);
            sum += shown(luma_at(u, v), u, v);
          }
        }
      });
      return static_cast<float>(sum) / static_cast<float>(factor * factor << (depth - 8));
    });
  }
};

/// The same over a background that is darker than black, so that the outline of any colour shows.
struct ReadMattedLuma {
  ReadLuma plain;
  Matte matte;

  CF_PORTABLE void operator()(int column, int row) const {
    const SampleType sample = plain.luma.sample();
    const float background = -static_cast<float>(sample.mid_level()) / 2;
    plain.fill(column, row, [&](int level, int x, int y) {
      const float opacity = opacity_of(static_cast<float>(matte.view.alpha.level(x, y)), sample);
      return static_cast<float>(level) * (matte.premultiplied ? 1 : opacity) +
             background * (1 - opacity);
    });
  }
};

/// The next level, through the binomial filter 1 3 3 1.
struct Halve {
  Level source;
  Level target;

  CF_PORTABLE void operator()(int column, int row) const {
    target.fill(column, row, [&](int x, int y) {
      const auto horizontal = [&](int j) {
        const float* at = &source(2 * x, 2 * y + j);
        return at[-1] + 3 * (at[0] + at[1]) + at[2];
      };
      return (horizontal(-1) + 3 * (horizontal(0) + horizontal(1)) + horizontal(2)) / 64;
    });
  }
};

}  // namespace cudafilters
