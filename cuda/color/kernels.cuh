// Conversions in one pass: a warp takes a span of a row from the sources to the targets, with
// everything between in registers.
//
// To resample chroma horizontally, lanes lend each other the ends of their runs. The first and the
// last lane of the warp then only lend. Vertically, upsampling reads several rows of the source,
// and subsampling keeps the narrowed rows of a tile in shared memory.
#pragma once

#include <array>

#include "core/util/rough.hpp"
#include "cuda/color/runs.cuh"
#include "cuda/color/task.hpp"

namespace cudafilters::cuda {

inline constexpr int kConvertWarps = 8;
inline constexpr int kRowsPerWarp = 4;
inline constexpr int kHalfRun = kRunPixels / 2;
inline constexpr int kInnerLanes = kWarpSize - 2;

/// For `LightMap`.
struct ScalarMath {
  using Real = float;

  __device__ static float fma(float a, float b, float c) { return fmaf(a, b, c); }
  __device__ static float min(float a, float b) { return fminf(a, b); }
  __device__ static float max(float a, float b) { return fmaxf(a, b); }
  __device__ static float saturate(float value) { return __saturatef(value); }
  __device__ static float root(float value) { return rough_root(value); }
  __device__ static float reciprocal(float value) { return rough_reciprocal(value); }

  // Rounded down on top of 2^23, the piece's number is the low bits.
  __device__ static float look_up(const CurvePiece* curve, float at) {
    const unsigned index = __float_as_uint(__fmaf_rd(at, kCurvePieces, 0x1p23F)) & 0xFFFFU;
    const float2 piece = __ldg(reinterpret_cast<const float2*>(curve) + index);
    return fmaf(piece.y, at, piece.x);
  }
};

template <int Inputs, int Outputs>
__device__ void map_affine(const Affine& map, Runs<kRunPixels>& runs) {
#pragma unroll
  for (int x = 0; x < kRunPixels; ++x) {
    std::array<float, Outputs> sums;
#pragma unroll
    for (int o = 0; o < Outputs; ++o) {
      sums[o] = map.offsets[o];
#pragma unroll
      for (int i = 0; i < Inputs; ++i) sums[o] = fmaf(map.weights[o][i], runs[i][x], sums[o]);
    }
#pragma unroll
    for (int o = 0; o < Outputs; ++o) runs[o][x] = sums[o];
  }
}

/// There are at most that many inputs and outputs.
template <bool ThroughLight, int Inputs, int Outputs>
__device__ void map_pixels(const ConvertTask& task, Runs<kRunPixels>& runs) {
  if constexpr (ThroughLight) {
    map_affine<Inputs, kMaxChannels>(task.map, runs);
#pragma unroll
    for (int x = 0; x < kRunPixels; ++x) {
      std::array rgb{runs[0][x], runs[1][x], runs[2][x]};
      task.light.apply<ScalarMath>(rgb, runs[3][x]);
#pragma unroll
      for (int i = 0; i < 3; ++i) runs[i][x] = rgb[i];
    }
    map_affine<kMaxChannels, Outputs>(task.coding, runs);
  } else if (Inputs == Outputs && task.channels <= 2) {
    map_affine<2, 2>(task.map, runs);
  } else if (task.channels <= 3) {
    map_affine<3, 3>(task.map, runs);
  } else {
    map_affine<Inputs, Outputs>(task.map, runs);
  }
}

template <bool Floats>
__device__ Runs<kRunPixels> load_pixels(const ConvertTask& task, int x, int y) {
  Runs<kRunPixels> runs{};
  load_plane<0, Floats>(task.sources[0], x, y, runs);
  load_plane<1, Floats>(task.sources[1], x, y, runs);
  load_plane<2, Floats>(task.sources[2], x, y, runs);
  load_plane<3, Floats>(task.sources[3], x, y, runs);
  return runs;
}

using PixelStaging = Staging<kRunPixels * 4>;

__device__ inline void store_pixels(const ConvertTask& task, const Span& span, int y,
                                    const Runs<kRunPixels>& runs, PixelStaging& staging) {
  staging.store<0>(task.targets[0], span, y, task.dithers, runs);
  staging.store<1>(task.targets[1], span, y, task.dithers, runs);
  staging.store<2>(task.targets[2], span, y, task.dithers, runs);
  staging.store<3>(task.targets[3], span, y, task.dithers, runs);
}

__device__ inline int first_row_of_warp() {
  return static_cast<int>(blockIdx.y * kConvertWarps + threadIdx.y) * kRowsPerWarp;
}

/// The span of a warp whose outer lanes only lend.
__device__ inline Span inner_span(int run_pixels) {
  return {static_cast<int>(blockIdx.x) * kInnerLanes * run_pixels, kInnerLanes,
          static_cast<int>(threadIdx.x) - 1};
}

/// Resamples the lane's run of one channel. `x` is that of the run's first pixel in the frame.
template <ChromaStep Step, std::size_t From, std::size_t To>
__device__ void resample_run(const ConvertTask& task, int x, const std::array<float, From>& from,
                             std::array<float, To>& to) {
  using Window = ChromaWindow<Step>;
  constexpr int kLent = -Window::first(0);
  std::array<float, From + 2 * std::size_t{kLent}> samples;
#pragma unroll
  for (int i = 0; i < kLent; ++i) {
    samples[i] = __shfl_up_sync(~0U, from[From - kLent + i], 1);
    samples[kLent + From + i] = __shfl_down_sync(~0U, from[i], 1);
  }
#pragma unroll
  for (int i = 0; i < int{From}; ++i) samples[kLent + i] = from[i];

  const auto filter = [&](const auto& weight) {
#pragma unroll
    for (int o = 0; o < int{To}; ++o) {
      const float* window = &samples[kLent + Window::first(o)];
      to[o] = weight(o * Window::kTaps) * window[0];
#pragma unroll
      for (int k = 1; k < Window::kTaps; ++k)
        to[o] = fmaf(weight(o * Window::kTaps + k), window[k], to[o]);
    }
  };
  const int width = task.targets[0].width;
  if (x == 0 || (x < width && x + kRunPixels > width - kChromaEdge && x > 0)) {
    const float* weights = task.edge_weights + x / kRunPixels * int{To} * Window::kTaps;
    filter([&](int i) { return __ldg(weights + i); });
  } else {
    filter([&](int i) { return task.inner_weights[i % task.inner_weights.size()]; });
  }
}

template <bool ThroughLight>
__global__ void __launch_bounds__(kWarpSize* kConvertWarps)
    convert_pixels(const __grid_constant__ ConvertTask task) {
  __shared__ std::array<PixelStaging, kConvertWarps> staging;
  const Span span{static_cast<int>(blockIdx.x) * kWarpSize * kRunPixels, kWarpSize,
                  static_cast<int>(threadIdx.x)};
  const int top = first_row_of_warp();
  await_previous_kernel();
#pragma unroll
  for (const Plane& plane : task.sources)
    prefetch_rows(plane, span.left, kWarpSize * kRunPixels, top);
#pragma unroll 1
  for (int y = top; y < min(top + kRowsPerWarp, task.targets[0].height); ++y) {
    auto runs = load_pixels<ThroughLight>(task, span.left + span.own * kRunPixels, y);
    map_pixels<ThroughLight, kMaxChannels, kMaxChannels>(task, runs);
    store_pixels(task, span, y, runs, staging[threadIdx.y]);
  }
}

/// Gives plane `K` of the sources, filtered vertically, to the runs from `K` on.
template <int K, std::size_t Taps>
__device__ void sum_chroma_rows(const ConvertTask& task, int x, int y, Runs<kHalfRun>& sums) {
  const Plane& plane = task.sources[K];
  std::array<int, Taps> rows;
  std::array<float, Taps> weights;
#pragma unroll
  for (int k = 0; k < int{Taps}; ++k) {
    rows[k] = min(__ldg(task.vertical.first + y) + k, plane.height - 1);
    weights[k] = __ldg(task.vertical.weights + y * Taps + k);
  }
  with_layout<K, false>(plane, [&]<class Sample>(Sample, auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    const auto words = load_rows<Sample, kHalfRun * kChannels>(
        plane, run_within<kHalfRun>(plane, x / 2) * kChannels, rows);
#pragma unroll
    for (int i = 0; i < kHalfRun * kChannels; ++i) {
      float sum = weights[0] * words[0].spliced_level(i, plane.sample);
#pragma unroll
      for (int k = 1; k < int{Taps}; ++k)
        sum = fmaf(weights[k], words[k].spliced_level(i, plane.sample), sum);
      sums[K + i % kChannels][i / kChannels] = sum;
    }
  });
}

template <bool ThroughLight>
__global__ void __launch_bounds__(kWarpSize* kConvertWarps)
    upsample_and_convert(const __grid_constant__ ConvertTask task) {
  constexpr std::size_t kTaps = ChromaWindow<ChromaStep::Upsample>::kTaps;
  __shared__ std::array<PixelStaging, kConvertWarps> staging;
  const Span span = inner_span(kRunPixels);
  const int x = span.left + span.own * kRunPixels;
  const int top = first_row_of_warp();
  const int bottom = min(top + kRowsPerWarp, task.targets[0].height);
  await_previous_kernel();
  const int first_chroma_row = __ldg(task.vertical.first + min(top, bottom - 1));
  prefetch_rows(task.sources[0], span.left, kWarpSize * kRunPixels, top);
  for (int k = 1; k < 3; ++k) {
    prefetch_rows(task.sources[k], span.left / 2, kWarpSize * kHalfRun, first_chroma_row + 1);
  }
#pragma unroll 1
  for (int y = top; y < bottom; ++y) {
    Runs<kHalfRun> narrow{};
    if (task.vertical.shape.count == 1) {
      sum_chroma_rows<1, 1>(task, x, y, narrow);
      sum_chroma_rows<2, 1>(task, x, y, narrow);
    } else {
      sum_chroma_rows<1, kTaps>(task, x, y, narrow);
      sum_chroma_rows<2, kTaps>(task, x, y, narrow);
    }
    Runs<kRunPixels> runs{};
    // As the last of a list, it has one channel.
    load_plane<kMaxPlanes - 1, false>(task.sources[0], x, y, runs);
    runs[0] = runs[kMaxPlanes - 1];
    resample_run<ChromaStep::Upsample>(task, x, narrow[1], runs[1]);
    resample_run<ChromaStep::Upsample>(task, x, narrow[2], runs[2]);
    map_pixels<ThroughLight, 3, kMaxChannels>(task, runs);
    store_pixels(task, span, y, runs, staging[threadIdx.y]);
  }
}

/// Rows of chroma, and the most rows of pixels that their windows and their luma can span.
inline constexpr int kTileChromaRows = 16;
inline constexpr int kTileRows = 44;

template <bool ThroughLight>
__global__ void __launch_bounds__(kWarpSize* kConvertWarps)
    convert_and_subsample(const __grid_constant__ ConvertTask task) {
  __shared__ std::array<std::array<std::array<float4, kInnerLanes>, 2>, kTileRows> narrow;
  __shared__ std::array<Staging<2 * kRunPixels>, kConvertWarps> staging;
  const auto warp = static_cast<int>(threadIdx.y);
  const Span span = inner_span(kRunPixels);
  const int x = span.left + span.own * kRunPixels;
  const TapTable& taps = task.vertical;
  const int height = taps.shape.in_size;
  const int step = task.chroma_step_y;
  const int begin = static_cast<int>(blockIdx.y) * kTileChromaRows;
  const int end = min(begin + kTileChromaRows, taps.shape.out_size);
  await_previous_kernel();
  const int top = min(begin * step, __ldg(taps.first + begin));
  // A field can have a last row of luma without chroma.
  const int luma_end = end == taps.shape.out_size ? height : end * step;
  const int bottom = min(max(luma_end, __ldg(taps.first + end - 1) + taps.shape.count), height);
  for (int y = top + 4 * warp; y < bottom; y += 4 * kConvertWarps) {
#pragma unroll
    for (const Plane& plane : task.sources)
      prefetch_rows(plane, span.left, kWarpSize * kRunPixels, y);
  }
#pragma unroll 1
  for (int y = top + warp; y < bottom; y += kConvertWarps) {
    auto runs = load_pixels<ThroughLight>(task, x, y);
    map_pixels<ThroughLight, kMaxChannels, 3>(task, runs);
    if (y >= begin * step && y < luma_end) {
      staging[warp].template store<0>(task.targets[0], span, y, task.dithers, runs);
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      std::array<float, kHalfRun> run;
      resample_run<ChromaStep::Subsample>(task, x, runs[1 + i], run);
      if (span.own >= 0 && span.own < kInnerLanes) {
        narrow[y - top][i][span.own] = {run[0], run[1], run[2], run[3]};
      }
    }
  }
  __syncthreads();

  const Span chroma_span = inner_span(kHalfRun);
#pragma unroll 1
  for (int row = begin + warp; row < end; row += kConvertWarps) {
    const int first = __ldg(taps.first + row);
    Runs<kHalfRun> sums{};
#pragma unroll 4
    for (int k = 0; k < taps.shape.count; ++k) {
      const float weight = __ldg(taps.weights + row * taps.shape.count + k);
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const float4 run =
            narrow[min(first + k, bottom - 1) - top][i][clamp(span.own, 0, kInnerLanes - 1)];
        std::array<float, kHalfRun>& sum = sums[1 + i];
        sum = {fmaf(weight, run.x, sum[0]), fmaf(weight, run.y, sum[1]),
               fmaf(weight, run.z, sum[2]), fmaf(weight, run.w, sum[3])};
      }
    }
    staging[warp].template store<1>(task.targets[1], chroma_span, row, task.dithers, sums);
    staging[warp].template store<2>(task.targets[2], chroma_span, row, task.dithers, sums);
  }
}

template <bool ThroughLight>
void launch_conversion(const Workspace& workspace, const ConvertTask& task,
                       const ChromaFilter* chroma) {
  const auto launch = [&](auto kernel, int lanes, int rows) {
    const dim3 blocks(ceil_div(task.targets[0].width, lanes * kRunPixels), rows);
    workspace.launch(kernel, {blocks, dim3(kWarpSize, kConvertWarps), Start::Dependent}, task);
  };
  const int bands = ceil_div(task.targets[0].height, kConvertWarps * kRowsPerWarp);
  if (chroma == nullptr) {
    launch(convert_pixels<ThroughLight>, kWarpSize, bands);
  } else if (chroma->step == ChromaStep::Upsample) {
    launch(upsample_and_convert<ThroughLight>, kInnerLanes, bands);
  } else {
    launch(convert_and_subsample<ThroughLight>, kInnerLanes,
           ceil_div(task.targets[1].height, kTileChromaRows));
  }
}

}  // namespace cudafilters::cuda
