// `Sink::put` for the sums of the tensor-core kernel, in runs that fill 16 bytes of the target.
#pragma once

#include "core/util/rough.hpp"
#include "cuda/runtime/words.cuh"
#include "cuda/separable/banded_kernel.hpp"

namespace cudafilters::cuda {

template <class Sample>
inline constexpr int kRunSamples = 16 / sizeof(Sample);

template <class Sample>
using Run = std::array<float, kRunSamples<Sample>>;

/// Out of line, so that the sums stay in registers on the usual paths.
template <class Sample>
__device__ __noinline__ void store_singly(const PlaneJob& job, int sample, int count, int y,
                                          Run<Sample> sums) {
  for (int i = 0; i < count; ++i) job.sink.put(sample + i, y, sums[i] * job.output_scale);
}

__device__ inline std::array<float, 4> premultiplied_pixel(const Plane& plane, int sample, int y,
                                                           int alpha) {
  const auto* bytes = plane.row<std::uint8_t>(y) + min(sample, plane.row_samples() - 4);
  Words<std::uint8_t, 4> words;
  if (plane.aligned_to(4)) {
    words.load_words(bytes);
  } else {
#pragma unroll
    for (int k = 0; k < 4; ++k) words.set(k, bytes[k]);
  }
  std::array<float, 4> pixel;
#pragma unroll
  for (int k = 0; k < 4; ++k) pixel[k] = words.spliced_level(k, {});
  premultiply<4>(pixel.data(), alpha, {});
  return pixel;
}

/// Multiplies the sums of premultiplied pixels by `rescale`. For the last stage it also turns them
/// into those of straight pixels.
template <class Sample>
__device__ void unweigh(const PlaneJob& job, float rescale, int sample, int y, Run<Sample>& sums) {
  const Division& division = job.division;
  const int alpha = job.sink.weight_channel;
#pragma unroll
  for (float& sum : sums) sum *= rescale;
  if (alpha == kNoChannel) return;
  if (division.input.data != nullptr) {
#pragma unroll
    for (int i = 0; i < kRunSamples<Sample>; i += 4) {
      const auto input = premultiplied_pixel(division.input, sample + i, y, alpha);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        sums[i + k] = fmaf(division.weight, sums[i + k], division.input_weight * input[k]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kRunSamples<Sample>; i += 4) {
    // The addend keeps the factor finite.
    const float factor =
        division.opaque * rough_reciprocal((alpha == 0 ? sums[i] : sums[i + 3]) + 1e-12F);
    sums[i + 1] *= factor;
    sums[i + 2] *= factor;
    if (alpha == 0) sums[i + 3] *= factor;
    if (alpha != 0) sums[i] *= factor;
  }
}

/// For `Stores::Uniform`.
template <class Sample>
struct UniformStore {
  using Target = Sample;

  const PlaneJob& job;
  float scale = job.blend.scale[0];
  float offset = job.blend.offset[0];

  __device__ void operator()(int sample, int y, const Run<Sample>& sums) const {
    const Plane& target = job.sink.target;
    Run<Sample> levels;
#pragma unroll
    for (int i = 0; i < kRunSamples<Sample>; ++i) levels[i] = fmaf(sums[i], scale, offset);
    Words<Sample, kRunSamples<Sample>> words;
    words.set_levels(levels, target.sample);
    words.store_wide(target.row<Sample>(y) + sample);
  }
};

template <class Sample>
struct GeneralStore {
  using Target = Sample;

  const PlaneJob& job;

  __device__ void operator()(int sample, int y, const Run<Sample>& sums) const {
    if (job.stores == Stores::Single) {
      store_singly<Sample>(job, sample, kRunSamples<Sample>, y, sums);
      return;
    }
    const Plane& target = job.sink.target;
    const Blend& blend = job.blend;
    Words<Sample, kRunSamples<Sample>> input{};
    if (job.sink.input.data != nullptr) input.load_words(job.sink.input.row<Sample>(y) + sample);
    std::array<float, kRunSamples<Sample>> levels;
#pragma unroll
    for (int i = 0; i < kRunSamples<Sample>; ++i) {
      const float base =
          fmaf(input.level(i, target.sample), blend.input_scale[i % 4], blend.offset[i % 4]);
      levels[i] = fmaf(sums[i], blend.scale[i % 4], base);
    }
    Words<Sample, kRunSamples<Sample>> words;
    words.set_levels(levels, target.sample);
    if (job.stores == Stores::Words) {
      words.store_words(target.row<Sample>(y) + sample);
    } else {
      words.store_wide(target.row<Sample>(y) + sample);
    }
  }
};

}  // namespace cudafilters::cuda
