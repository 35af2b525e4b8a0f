// From a picture to its planes of colour, and back without the noise.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/dct/sliding.hpp"
#include "core/denoise/drift_steps.hpp"
#include "core/denoise/planes.hpp"
#include "core/denoise/speck.hpp"

namespace cudafilters {

/// Runs a step on `Count` neighbours in a row, whose reads then overlap.
template <class Step, int Count>
struct InRuns {
  Step step;
  int width;

  CF_PORTABLE void operator()(int run, int y) const {
    const int left = run * Count;
    if (left + Count > width) {
      for (int x = left; x < width; ++x) step.write(x, y, step.read(x, y));
      return;
    }
    std::array<decltype(step.read(0, 0)), Count> values;
    CF_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = step.read(left + i, y);
    CF_UNROLL
    for (int i = 0; i < Count; ++i) step.write(left + i, y, values[i]);
  }
};

/// One channel of a picture, in levels that fill 16 bits.
template <class Sample>
struct WideChannel {
  ChannelView view;

  [[nodiscard]] CF_PORTABLE int get(int x, int y) const {
    const SampleType type = sample();
    return std::min(view.stored<Sample>(x, y) >> type.shift, type.max_level()) << (16 - type.depth);
  }

  CF_PORTABLE void set(int x, int y, float value) const {
    const SampleType type = sample();
    const float scale = static_cast<float>(type.mid_level()) * 0x1p-15F;
    view.stored<Sample>(x, y) =
        static_cast<Sample>(nearest_level(value * scale, type) << type.shift);
  }

 private:
  [[nodiscard]] CF_PORTABLE SampleType sample() const {
    return sizeof(Sample) == 1 ? SampleType{} : view.plane.sample;
  }
};

/// The channels of `Count` planes of one size. Three are red, green and blue.
template <class Sample, std::size_t Count>
using WideChannels = std::array<WideChannel<Sample>, Count>;

/// RGB becomes brightness and two colour differences. Those are orthogonal, so white noise stays
/// so.
template <class Sample, std::size_t Count>
struct SeparateColors {
  WideChannels<Sample, Count> source;
  std::array<Bordered<std::uint16_t>, Count> target;

  [[nodiscard]] CF_PORTABLE std::array<int, Count> read(int x, int y) const {
    std::array<int, Count> levels;
    CF_UNROLL
    for (std::size_t i = 0; i < Count; ++i) levels[i] = source[i].get(x, y);
    if constexpr (Count == kColors) {
      constexpr int kWhite = 0xFFFF;
      const auto [red, green, blue] = levels;
      return {(red + green + blue + 1) / 3, (red - blue + kWhite + 1) / 2,
              (red - 2 * green + blue + 2 * kWhite + 2) / 4};
    } else {
      return levels;
    }
  }

  CF_PORTABLE void write(int x, int y, const std::array<int, Count>& levels) const {
    CF_UNROLL
    for (std::size_t i = 0; i < Count; ++i) target[i](x, y) = static_cast<std::uint16_t>(levels[i]);
  }
};

/// The noise is taken from the picture itself, so what has none stays exactly as it is.
template <class Sample, std::size_t Count>
struct SubtractFromPicture {
  WideChannels<Sample, Count> source;
  std::array<PlaneResidual, Count> residuals;
  std::array<SpeckFinder, Count> specks;
  std::array<Drift, Count> drifts;
  WideChannels<Sample, Count> target;

  [[nodiscard]] CF_PORTABLE std::array<float, Count> read(int x, int y) const {
    std::array<float, Count> values;
    CF_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      const Bordered<std::int16_t>& steps = residuals[i].steps;
      const float noise = static_cast<float>(steps(x, y)) - specks[i].at(steps, x, y);
      values[i] = noise * residuals[i].step() - drifts[i].at(x, y);
    }
    if constexpr (Count == kColors) {
      const auto [grey, warmth, tint] = values;
      const float purple = tint * (2.0F / 3);
      values = {grey + warmth + purple, grey - 2 * purple, grey - warmth + purple};
    }
    CF_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      values[i] = static_cast<float>(source[i].get(x, y)) - values[i];
    }
    return values;
  }

  CF_PORTABLE void write(int x, int y, const std::array<float, Count>& values) const {
    CF_UNROLL
    for (std::size_t i = 0; i < Count; ++i) target[i].set(x, y, values[i]);
  }
};

struct SubtractFromPlane {
  Bordered<std::uint16_t> noisy;
  PlaneEstimate noise;
  Bordered<std::uint16_t> target;

  [[nodiscard]] CF_PORTABLE float read(int x, int y) const {
    return static_cast<float>(noisy(x, y)) - noise(x, y);
  }
  CF_PORTABLE void write(int x, int y, float value) const {
    target(x, y) = static_cast<std::uint16_t>(nearest_level(value, {DataType::Uint16, 16}));
  }
};

/// Alpha or padding.
template <class Sample>
struct KeepChannel {
  ChannelView source;
  ChannelView target;

  [[nodiscard]] CF_PORTABLE Sample read(int x, int y) const { return source.stored<Sample>(x, y); }
  CF_PORTABLE void write(int x, int y, Sample value) const { target.stored<Sample>(x, y) = value; }
};

/// Each plane has `kRows` rows of cells: those of its border above and below, and as many again for
/// the columns of its border on the left and right.
struct FillBorders {
  static constexpr int kBorder = Bordered<std::uint16_t>::kBorder;
  static constexpr int kRows = 4 * kBorder;

  std::array<Bordered<std::uint16_t>, kColors> planes;
  std::array<Size, kColors> sizes;

  CF_PORTABLE void operator()(int place, int row) const {
    const Size size = sizes[row / kRows];
    const bool is_column = row % kRows >= 2 * kBorder;
    const int along = place - kBorder;
    if (along >= (is_column ? size.height : size.width) + kBorder) return;
    const int depth = row % (2 * kBorder) - kBorder;
    const int across = depth < 0 ? depth : depth + (is_column ? size.width : size.height);
    // The corners belong to the rows.
    if (is_column && (along < 0 || along >= size.height)) return;
    const int x = is_column ? across : along;
    const int y = is_column ? along : across;
    const Bordered<std::uint16_t>& plane = planes[row / kRows];
    plane(x, y) = plane(reflected(x, size.width), reflected(y, size.height));
  }
};

}  // namespace cudafilters
