// For the kernels in which each thread goes down a strip of 16 bytes, with no barrier.
#pragma once

#include <algorithm>
#include <array>

#include "core/separable/passes.hpp"
#include "core/util/rough.hpp"
#include "cuda/runtime/words.cuh"
#include "cuda/runtime/workspace.hpp"
#include "cuda/separable/aligned_copies.hpp"

namespace cudafilters::cuda {

inline constexpr int kStripBytes = 16;

/// A block is one warp, so that the compiler knows its loops and settings to be the same in all
/// lanes. So many on one multiprocessor leave 128 registers.
inline constexpr int kResidentWarps = 16;

/// Whether the plane's rows are whole strips of whole pixels, in a layout that the kernels have.
inline bool is_in_strips(const Plane& plane) {
  const bool has_layout = plane.sample.bytes() == 1
                              ? plane.channels != 3
                              : plane.sample.bytes() == 2 && plane.channels <= 2;
  return has_layout && plane.row_bytes() % kStripBytes == 0;
}

/// The blocks of a launch. Its depth counts the planes.
class StripGrid {
 public:
  /// In blocks across, and in rows.
  void add_plane(Size size) {
    ++planes_;
    all_rows_ += size.width * size.height;
    largest_ = {std::max(largest_.width, size.width), std::max(largest_.height, size.height)};
  }

  [[nodiscard]] int planes() const { return planes_; }

  /// The rows for each block, so that all run at once. Each pays for some rows of lead.
  [[nodiscard]] int rows_in_one_wave(const Workspace& workspace, int least) const {
    // A twentieth is left for the partial blocks at the bottom.
    const int blocks = workspace.multiprocessors() * kResidentWarps * 19 / 20;
    return std::max(ceil_div(all_rows_, blocks), least);
  }

  [[nodiscard]] Launch launch(int rows) const {
    return {dim3(largest_.width, ceil_div(largest_.height, rows), planes_), kWarpSize,
            Start::Dependent};
  }

 private:
  int planes_ = 0;
  int all_rows_ = 0;
  Size largest_;
};

/// Of a pixel, at compile time. The usual place for two channels is the second plane, and for
/// others the first.
template <int Channels, int Alpha = kNoChannel, bool IsOpaque = false, bool IsUsual = true>
struct PixelLayout {
  static constexpr int kChannels = Channels;
  static constexpr int kAlpha = Alpha;
  static constexpr bool kIsOpaque = IsOpaque;
  static constexpr int kWeighingAlpha = IsOpaque ? kNoChannel : Alpha;

  /// With a constant index, a plane's settings take no loads.
  __device__ static unsigned plane() { return IsUsual ? unsigned{Channels == 2} : blockIdx.z; }

  /// Whether it needs no filtering.
  __device__ static constexpr bool is_full(int sample) {
    return IsOpaque && sample % Channels == Alpha;
  }
};

/// `run(layout, top)` makes rows from `top` on, and returns where it stopped. With alpha it first
/// takes them for opaque, which costs two thirds, and stops where they are not.
template <class Sample, class Run>
__device__ void run_strip(int channels, int alpha, int top, int bottom, Run run) {
  const auto with_alpha = [&]<int Alpha> {
    top = run(PixelLayout<4, Alpha, true>(), top);
    if (top < bottom) run(PixelLayout<4, Alpha>(), top);
  };
  if (top >= bottom) return;
  if (channels == 1 && blockIdx.z == 0) run(PixelLayout<1>(), top);
  if (channels == 2 && blockIdx.z == 1) run(PixelLayout<2>(), top);
  if (channels == 1 && blockIdx.z != 0) run(PixelLayout<1, kNoChannel, false, false>(), top);
  if (channels == 2 && blockIdx.z != 1) run(PixelLayout<2, kNoChannel, false, false>(), top);
  if constexpr (sizeof(Sample) == 1) {
    if (channels == 4 && alpha == kNoChannel) run(PixelLayout<4>(), top);
    if (alpha == 0) with_alpha.template operator()<0>();
    if (alpha == 3) with_alpha.template operator()<3>();
  }
}

/// A `Sink` that reads nothing, and takes whole runs.
struct StripSink {
  static bool suits(const Sink& sink) {
    return sink.input.data == nullptr && sink.unrounded.data == nullptr;
  }

  static StripSink of(const Sink& sink, AlignedCopies& aligned) {
    const Blend blend = sink.blend();
    StripSink result{aligned.to_write(sink.target), blend.scale, blend.offset};
    for (float& offset : result.offset) offset += sink.target.sample == kFloatSample ? 0 : 0.5F;
    return result;
  }

  /// With an `Alpha`, the values are premultiplied and the results are not.
  template <int Alpha, std::size_t Count>
  [[nodiscard]] __device__ std::array<float, Count> levels_of(
      std::array<float, Count> values) const {
    if constexpr (Alpha != kNoChannel) {
#pragma unroll
      for (int i = 0; i < int{Count}; ++i) {
        if (i % 4 == Alpha) continue;
        values[i] *= kUint8Sample.max_level() * rough_reciprocal(values[i / 4 * 4 + Alpha]);
      }
    }
#pragma unroll
    for (int i = 0; i < int{Count}; ++i) values[i] = fmaf(values[i], scale[i % 4], offset[i % 4]);
    return values;
  }

  /// Lanes that do not want to store call it too, which keeps the warp together.
  template <class Target, std::size_t Count>
  __device__ void store(int sample, int y, const std::array<float, Count>& levels,
                        bool is_wanted) const {
    Words<Target, Count> words;
    words.set_levels(levels, target.sample);
    Target* const place =
        rows_below(target.row<Target>(0) + sample, y, static_cast<int>(target.stride));
    if (is_wanted) words.store_wide(place);
  }

  Plane target;
  std::array<float, kMaxChannels> scale;
  std::array<float, kMaxChannels> offset;
};

}  // namespace cudafilters::cuda
