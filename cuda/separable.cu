// Any taps in two passes with floats between them. A thread makes one packet of samples, and
// neighbouring threads read neighbouring memory, so the cache serves the overlap of their windows.
#include "cuda/executor.cuh"
#include "cuda/packet.cuh"
#include "cuda/separable.hpp"

namespace cudafilters::cuda {
namespace {

enum class Direction : std::uint8_t { Across, Down };

template <Direction Along, class In, class Out, int Count>
struct Pass {
  Plane source;
  Plane target;
  TapTable taps;
  bool source_aligned = source.aligned_to(alignof(Packet<In, Count>));
  bool target_aligned = target.aligned_to(alignof(Packet<Out, Count>));

  __device__ void operator()(int x, int y) const {
    constexpr bool kAcross = Along == Direction::Across;
    const int first = taps.first_input(kAcross ? x : y);
    const float* weights = taps.weights_of(kAcross ? x : y);
    Levels<Count> sums{};
#pragma unroll 4
    for (int k = 0; k < taps.shape.count; ++k) {
      const int input = taps.shape.source_index(first + k);
      const Levels<Count> levels =
          load_levels<In, Count>(source, kAcross ? input : x, kAcross ? y : input, source_aligned);
      for (int i = 0; i < Count; ++i) sums[i] = fmaf(weights[k], levels[i], sums[i]);
    }
    store_levels<Out, Count>(target, x, y, target_aligned, sums);
  }
};

template <class In, class Out>
void run_pass(const Executor& executor, Direction along, const TapTable& taps, const Plane& source,
              const Plane& target) {
  if (along == Direction::Across) {
    with_channel_count(target.channels, [&](auto channels) {
      executor.for_each(target.size(),
                        Pass<Direction::Across, In, Out, channels()>{source, target, taps});
    });
  } else if (const int samples = target.row_samples(); samples % 4 == 0) {
    executor.for_each({samples / 4, target.height},
                      Pass<Direction::Down, In, Out, 4>{source, target, taps});
  } else {
    executor.for_each({samples, target.height},
                      Pass<Direction::Down, In, Out, 1>{source, target, taps});
  }
}

}  // namespace

void Separable::run(const PlanePlan& plan, const Plane& source, const Plane& target) {
  run_stages(plan, source, target, between_stages_,
             [this](const Stage& stage, const Plane& from, const Plane& to) {
               run_stage(stage, from, to);
             });
}

void Separable::run_stage(const Stage& stage, const Plane& source, const Plane& target) {
  const Executor executor(stream_);
  const bool down_first = stage.vertical_first();
  const Size size =
      down_first ? Size{source.width, target.height} : Size{target.width, source.height};
  const Plane between = wide_plane(between_passes_, size, source.channels);
  with_sample_type(source.sample, [&](auto type) {
    run_pass<decltype(type), float>(executor, down_first ? Direction::Down : Direction::Across,
                                    taps_.on_device(down_first ? stage.y : stage.x), source,
                                    between);
  });
  with_sample_type(target.sample, [&](auto type) {
    run_pass<float, decltype(type)>(executor, down_first ? Direction::Across : Direction::Down,
                                    taps_.on_device(down_first ? stage.x : stage.y), between,
                                    target);
  });
}

}  // namespace cudafilters::cuda
