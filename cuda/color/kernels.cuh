// Conversions in one pass: a warp takes a span of a row from the sources to the targets, with
// everything between in registers.
//
// To resample chroma horizontally, lanes lend each other the ends of their runs. The first and the
// last lane of the warp then only lend. Vertically, upsampling reads several rows of the source,
// and subsampling keeps the narrowed rows of a tile in shared memory.
#pragma once

#include <array>

#include "cuda/color/run_math.cuh"
#include "cuda/color/task.hpp"

namespace cudafilters::cuda {

inline constexpr int kConvertWarps = 8;
inline constexpr int kRowsPerWarp = 4;
inline constexpr int kHalfRun = kRunPixels / 2;
inline constexpr int kInnerLanes = kWarpSize - 2;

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

/// What a kernel is compiled for.
template <bool ThroughLight, class From = AnyPlanes<ThroughLight>, class To = AnyPlanes<false>>
struct Form {
  static constexpr bool kThroughLight = ThroughLight;
  using Sources = From;
  using Targets = To;
};

template <class Form>
__device__ void map_pixels(const ConvertTask& task, Runs<kRunPixels>& runs) {
  if constexpr (Form::kThroughLight) {
    map_affine<Form::Sources::kChannels, kMaxChannels>(task.map, runs);
    std::array rgb{RunOfFloats(runs[0]), RunOfFloats(runs[1]), RunOfFloats(runs[2])};
    task.light.apply<RunMath>(rgb, RunOfFloats(runs[3]));
    runs = {rgb[0].values, rgb[1].values, rgb[2].values, runs[3]};
    map_affine<kMaxChannels, Form::Targets::kChannels>(task.coding, runs);
  } else if (Form::Sources::kRegular || task.channels == kMaxChannels) {
    map_affine<Form::Sources::kChannels, Form::Targets::kChannels>(task.map, runs);
  } else if (task.channels == 3) {
    map_affine<3, 3>(task.map, runs);
  } else {
    map_affine<2, 2>(task.map, runs);
  }
}

template <class Planes>
__device__ Runs<kRunPixels> load_pixels(const ConvertTask& task, int x, int y) {
  Runs<kRunPixels> runs{};
  load_plane<Planes, 0>(task.sources[0], x, y, runs);
  load_plane<Planes, 1>(task.sources[1], x, y, runs);
  load_plane<Planes, 2>(task.sources[2], x, y, runs);
  load_plane<Planes, 3>(task.sources[3], x, y, runs);
  return runs;
}

using PixelStaging = Staging<kRunPixels * 4>;

template <class Planes>
__device__ void store_pixels(const ConvertTask& task, const Span& span, int y,
                             const Runs<kRunPixels>& runs, PixelStaging& staging) {
  staging.store<Planes, 0>(task.targets[0], span, y, task.dithers, runs);
  staging.store<Planes, 1>(task.targets[1], span, y, task.dithers, runs);
  staging.store<Planes, 2>(task.targets[2], span, y, task.dithers, runs);
  staging.store<Planes, 3>(task.targets[3], span, y, task.dithers, runs);
}

template <class Planes>
__device__ void prefetch_pixels(const ConvertTask& task, int left, int y) {
#pragma unroll
  for (int k = 0; k < Planes::kPlanes; ++k) {
    prefetch_rows(task.sources[k], left, kWarpSize * kRunPixels, y);
  }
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
      for (int k = 1; k < Window::kTaps; ++k) {
        to[o] = fmaf(weight(o * Window::kTaps + k), window[k], to[o]);
      }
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

template <class Form>
__global__ void __launch_bounds__(kWarpSize* kConvertWarps)
    convert_pixels(const __grid_constant__ ConvertTask task) {
  __shared__ std::array<PixelStaging, kConvertWarps> staging;
  const Span span{static_cast<int>(blockIdx.x) * kWarpSize * kRunPixels, kWarpSize,
                  static_cast<int>(threadIdx.x)};
  const int top = first_row_of_warp();
  await_previous_kernel();
  prefetch_pixels<typename Form::Sources>(task, span.left, top);
#pragma unroll 1
  for (int y = top; y < min(top + kRowsPerWarp, task.targets[0].height); ++y) {
    auto runs = load_pixels<typename Form::Sources>(task, span.left + span.own * kRunPixels, y);
    map_pixels<Form>(task, runs);
    store_pixels<typename Form::Targets>(task, span, y, runs, staging[threadIdx.y]);
  }
}

/// Gives plane `K` of the sources, filtered vertically, to the runs from `K` on, as `kChromaScale`
/// times their levels.
template <class Planes, int K, std::size_t Taps>
__device__ void sum_chroma_rows(const ConvertTask& task, int x, int y, Runs<kHalfRun>& sums) {
  constexpr float kFromTiny = kChromaScale / 0x1p-149;
  const Plane& plane = task.sources[K];
  std::array<int, Taps> rows;
  std::array<float, Taps> weights;
#pragma unroll
  for (int k = 0; k < int{Taps}; ++k) {
    rows[k] = min(__ldg(task.vertical.first + y) + k, plane.height - 1);
    weights[k] = __ldg(task.vertical.weights + y * Taps + k) * kFromTiny;
  }
  Planes::template with_layout<K>(plane, [&]<class Sample>(Sample, auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    const auto words = load_rows<Planes::kRegular, Sample, kHalfRun * kChannels>(
        plane, run_within<kHalfRun>(plane, x / 2) * kChannels, rows);
#pragma unroll
    for (int i = 0; i < kHalfRun * kChannels; ++i) {
      float sum = weights[0] * words[0].tiny_level(i, plane.sample);
#pragma unroll
      for (int k = 1; k < int{Taps}; ++k) {
        sum = fmaf(weights[k], words[k].tiny_level(i, plane.sample), sum);
      }
      sums[K + i % kChannels][i / kChannels] = sum;
    }
  });
}

template <class Form>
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
  for (int k = 1; k < Form::Sources::kPlanes; ++k) {
    prefetch_rows(task.sources[k], span.left / 2, kWarpSize * kHalfRun, first_chroma_row + 1);
  }
#pragma unroll 1
  for (int y = top; y < bottom; ++y) {
    Runs<kHalfRun> narrow{};
    if (task.vertical.shape.count == 1) {
      sum_chroma_rows<typename Form::Sources, 1, 1>(task, x, y, narrow);
      sum_chroma_rows<typename Form::Sources, 2, 1>(task, x, y, narrow);
    } else {
      sum_chroma_rows<typename Form::Sources, 1, kTaps>(task, x, y, narrow);
      sum_chroma_rows<typename Form::Sources, 2, kTaps>(task, x, y, narrow);
    }
    Runs<kRunPixels> runs{};
    load_plane<typename Form::Sources, 0>(task.sources[0], x, y, runs);
    resample_run<ChromaStep::Upsample>(task, x, narrow[1], runs[1]);
    resample_run<ChromaStep::Upsample>(task, x, narrow[2], runs[2]);
    map_pixels<Form>(task, runs);
    store_pixels<typename Form::Targets>(task, span, y, runs, staging[threadIdx.y]);
  }
}

/// Rows of chroma, and the most rows of pixels that their windows and their luma can span.
inline constexpr int kTileChromaRows = kTuning.subsampled_chroma_rows;
inline constexpr int kTileRows = 2 * kTileChromaRows + 12;

template <class Form>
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
    prefetch_pixels<typename Form::Sources>(task, span.left, y);
  }
#pragma unroll 1
  for (int y = top + warp; y < bottom; y += kConvertWarps) {
    auto runs = load_pixels<typename Form::Sources>(task, x, y);
    map_pixels<Form>(task, runs);
    if (y >= begin * step && y < luma_end) {
      staging[warp].template store<typename Form::Targets, 0>(task.targets[0], span, y,
                                                              task.dithers, runs);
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
      const float weight = __ldg(&taps.weights[row * taps.shape.count + k]);
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const float4 run =
            narrow[min(first + k, bottom - 1) - top][i][clamp(span.own, 0, kInnerLanes - 1)];
        std::array<float, kHalfRun>& sum = sums[1 + i];
        sum = {fmaf(weight, run.x, sum[0]), fmaf(weight, run.y, sum[1]),
               fmaf(weight, run.z, sum[2]), fmaf(weight, run.w, sum[3])};
      }
    }
    staging[warp].template store<typename Form::Targets, 1>(task.targets[1], chroma_span, row,
                                                            task.dithers, sums);
    staging[warp].template store<typename Form::Targets, 2>(task.targets[2], chroma_span, row,
                                                            task.dithers, sums);
  }
}

enum class Kernel : std::uint8_t { Pixels, Upsample, Subsample };

inline Kernel kernel_for(const ChromaFilter* chroma) {
  if (chroma == nullptr) return Kernel::Pixels;
  return chroma->step == ChromaStep::Upsample ? Kernel::Upsample : Kernel::Subsample;
}

template <Kernel Which, class Form>
void launch(const Workspace& workspace, const ConvertTask& task) {
  const auto start = [&](auto kernel, int lanes, int rows) {
    const dim3 blocks(ceil_div(task.targets[0].width, lanes * kRunPixels), rows);
    // A few long blocks that start early would crowd onto the multiprocessors that are free first.
    // The curves of light need the cache that the kernel before may have had as shared memory.
    const bool are_few = Which == Kernel::Subsample && blocks.x * blocks.y < 512;
    const Start when = are_few || Form::kThroughLight ? Start::AfterPrevious : Start::Dependent;
    workspace.launch(kernel, {blocks, dim3(kWarpSize, kConvertWarps), when}, task);
  };
  const int bands = ceil_div(task.targets[0].height, kConvertWarps * kRowsPerWarp);
  if constexpr (Which == Kernel::Pixels) {
    start(convert_pixels<Form>, kWarpSize, bands);
  } else if constexpr (Which == Kernel::Upsample) {
    start(upsample_and_convert<Form>, kInnerLanes, bands);
  } else {
    start(convert_and_subsample<Form>, kInnerLanes,
          ceil_div(task.targets[1].height, workspace.tuning().subsampled_chroma_rows));
  }
}

template <bool ThroughLight>
void launch_conversion(const Workspace& workspace, const ConvertTask& task,
                       const ChromaFilter* chroma) {
  switch (kernel_for(chroma)) {
    case Kernel::Pixels:
      return launch<Kernel::Pixels, Form<ThroughLight>>(workspace, task);
    case Kernel::Upsample:
      return launch<Kernel::Upsample, Form<ThroughLight, SeparatePlanes>>(workspace, task);
    case Kernel::Subsample:
      return launch<Kernel::Subsample, Form<ThroughLight>>(workspace, task);
  }
}

}  // namespace cudafilters::cuda
