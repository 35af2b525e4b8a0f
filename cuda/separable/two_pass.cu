// One axis at a time with floats between them, a thread for each sample. Neighbouring threads read
// neighbouring memory, so the cache serves the overlap of their windows.
#include "cuda/executor.cuh"
#include "cuda/separable/two_pass.hpp"

namespace cudafilters::cuda {
namespace {

template <class Sample>
struct FilterSample {
  Plane source;
  TapTable taps;
  bool across;
  Sink sink;

  __device__ void operator()(int sample, int y) const {
    const int x = sample / source.channels;
    const int first = taps.first_input(across ? x : y);
    const float* weights = taps.weights_of(across ? x : y);
    float sum = 0;
    for (int k = 0; k < taps.shape.count; ++k) {
      int input = first + k;
      if (input < 0 || input >= taps.shape.in_size) input = taps.shape.source_index(input);
      sum = fmaf(weights[k],
                 across ? value(sample + (input - x) * source.channels, y) : value(sample, input),
                 sum);
    }
    sink.put(sample, y, sum);
  }

  [[nodiscard]] __device__ float value(int sample, int y) const {
    const Sample stored = source.row<Sample>(y)[sample];
    if constexpr (sizeof(Sample) == 2) return stored >> source.sample.shift;
    return stored;
  }
};

}  // namespace

void TwoPassFilter::run(const Pass& pass) {
  const auto filter = [&](bool across, const Plane& source, const Sink& sink) {
    const TapTable taps = tables_.find(across ? pass.stage.x : pass.stage.y).view;
    with_sample_type(source.sample, [&](auto type) {
      Executor(launcher_).for_each({sink.target.row_samples(), sink.target.height},
                                   FilterSample<decltype(type)>{source, taps, across, sink});
    });
  };
  const Size across_only{pass.sink.target.width, pass.source.height};
  const Size down_only{pass.source.width, pass.sink.target.height};
  const bool across_first = across_only.area() <= down_only.area();
  Sink between;
  between.target =
      wide_plane(between_passes_, across_first ? across_only : down_only, pass.source.channels);
  filter(across_first, pass.source, between);
  filter(!across_first, between.target, pass.sink);
}

}  // namespace cudafilters::cuda
