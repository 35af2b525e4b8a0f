// `Sink::put` for the sums of the tensor-core kernel, in runs that fill 16 bytes of the target.
#pragma once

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

/// For `Stores::Uniform`.
template <class Sample>
struct UniformStore {
  using Target = Sample;

  const PlaneJob& job;
  float scale = job.blend.scale[0];
  float offset = job.blend.offset[0];

  __device__ void operator()(int sample, int y, const Run<Sample>& sums) const {
    const Plane& target = job.sink.target;
    Words<Sample, kRunSamples<Sample>> words;
#pragma unroll
    for (int i = 0; i < kRunSamples<Sample>; ++i) {
      words.set_level(i, fmaf(sums[i], scale, offset), target.sample);
    }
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
    Words<Sample, kRunSamples<Sample>> words;
#pragma unroll
    for (int i = 0; i < kRunSamples<Sample>; ++i) {
      const float base =
          fmaf(input.level(i, target.sample), blend.input_scale[i % 4], blend.offset[i % 4]);
      words.set_level(i, fmaf(sums[i], blend.scale[i % 4], base), target.sample);
    }
    if (job.stores == Stores::Words) {
      words.store_words(target.row<Sample>(y) + sample);
    } else {
      words.store_wide(target.row<Sample>(y) + sample);
    }
  }
};

}  // namespace cudafilters::cuda
