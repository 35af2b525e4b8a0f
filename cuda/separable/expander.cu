// A thread widens each row of floats to its strip of the target, and keeps the last few in
// registers. Each new one completes four rows.
#include "cuda/separable/expander.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/exec/kernel_log.hpp"
#include "core/separable/pyramid.hpp"
#include "cuda/separable/strips.cuh"

namespace cudafilters::cuda {
namespace {

struct ExpandedPlane {
  Plane source;
  StripSink sink;
  int weight_channel;
};

struct ExpanderLaunch {
  std::array<ExpandedPlane, kMaxPlanes> planes;
  int rows;  ///< Of the source, for each block.
};

template <class Target, class Layout>
class StripExpander {
 public:
  __device__ explicit StripExpander(const ExpandedPlane& job) : job_(job) {}

  /// See `run_strip`. These are rows of the source.
  [[nodiscard]] __device__ int run(int top, int bottom) const {
    const Plane& target = job_.sink.target;
    if (static_cast<int>(blockIdx.x) * kWarpSize * kSamples >= target.row_samples()) return bottom;
    const int wanted = static_cast<int>(blockIdx.x * kWarpSize + threadIdx.x) * kSamples;
    const int sample = min(wanted, target.row_samples() - kSamples);

    Shares next = read(sample, top);
    std::array<Samples, kTapsUp> window;
#pragma unroll 1
    for (int first = top; first < bottom + kLead; first += kTapsUp) {
#pragma unroll
      for (int turn = 0; turn < kTapsUp; ++turn) {
        const int y = first + turn - kLead;
        if (y >= bottom) return bottom;
        if (Layout::kIsOpaque && !are_opaque(next)) return max(y, top);
        window[turn] = widened(next);
        // The weights add up to 1, so gain and offset may come first, at a quarter of the cost.
        if (!kWeighs) window[turn] = job_.sink.levels_of<kNoChannel>(window[turn]);
        next = read(sample, min(y + 1, bottom - 1) + kLead);
        if (y < top) continue;
        store_rows(y, sample, sample == wanted,
                   [&](int k, int i) { return window[(turn + 1 + k) % kTapsUp][i]; });
      }
    }
    return bottom;
  }

 private:
  static constexpr int kChannels = Layout::kChannels;
  static constexpr bool kWeighs = Layout::kWeighingAlpha != kNoChannel;
  static constexpr int kLead = kTapsUp - 1;
  static constexpr int kSamples = kStripBytes / sizeof(Target);
  static constexpr int kShare = kSamples / kLevelStep;

  using Samples = std::array<float, kSamples>;

  /// Of a row of the source: the thread's own, and those of its neighbours that it reaches.
  using Shares = std::array<Words<float, kShare>, 1 + ceil_div((kLead * kChannels), kShare)>;

  template <class Input>
  __device__ static float sum_up(int phase, Input input) {
    float sum = input(kLead) * weight_up(phase, kLead);
#pragma unroll
    for (int k = 0; k < kLead; ++k) {
      if (weight_up(phase, k) != 0) sum = fmaf(input(k), weight_up(phase, k), sum);
    }
    return sum;
  }

  /// Those that start at row `y` of the source. `window(k, i)` is sample i of row `y + k`.
  template <class Window>
  __device__ void store_rows(int y, int sample, bool is_wanted, Window window) const {
#pragma unroll
    for (int phase = 0; phase < kLevelStep; ++phase) {
      Samples sums;
#pragma unroll
      for (int i = 0; i < kSamples; ++i) {
        const auto input = [&](int k) { return window(k, i); };
        sums[i] = Layout::is_full(i) ? input(kLead) : sum_up(phase, input);
      }
      if (kWeighs) sums = job_.sink.levels_of<Layout::kWeighingAlpha>(sums);
      const int row = y * kLevelStep + phase;
      job_.sink.store<Target>(sample, row, sums, is_wanted && row < job_.sink.target.height);
    }
  }

  [[nodiscard]] __device__ Shares read(int sample, int y) const {
    const float* const first = rows_below(job_.source.row<float>(0) + sample / kLevelStep, y,
                                          static_cast<int>(job_.source.stride));
    Shares shares;
#pragma unroll
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i].load_wide(first + i * kShare);
    return shares;
  }

  /// In all lanes, but for the rounding of floats.
  __device__ static bool are_opaque(const Shares& pixels) {
    float least = kUint8Sample.max_level();
#pragma unroll
    for (const auto& pixel : pixels) least = fminf(least, pixel.level(max(Layout::kAlpha, 0), {}));
    return __all_sync(~0U, static_cast<int>(least > kUint8Sample.max_level() - 0x1p-8F)) != 0;
  }

  __device__ static Samples widened(const Shares& shares) {
    Samples samples;
#pragma unroll
    for (int i = 0; i < kSamples; ++i) {
      const int pixel = i / kChannels;
      const auto input = [&](int k) {
        const int index = (pixel / kLevelStep + k) * kChannels + i % kChannels;
        return shares[index / kShare].level(index % kShare, {});
      };
      samples[i] =
          Layout::is_full(i) ? kUint8Sample.max_level() : sum_up(pixel % kLevelStep, input);
    }
    return samples;
  }

  const ExpandedPlane& job_;
};

template <class Target>
__global__ void __launch_bounds__(kWarpSize, kResidentWarps)
    expand_strips(const __grid_constant__ ExpanderLaunch work) {
  const ExpandedPlane& job = work.planes[blockIdx.z];
  await_previous_kernel();
  const int top = static_cast<int>(blockIdx.y) * work.rows;
  const int bottom = min(top + work.rows, ceil_div(job.sink.target.height, kLevelStep));
  run_strip<Target>(
      job.source.channels, job.weight_channel, top, bottom, [&]<class Layout>(Layout, int from) {
        return StripExpander<Target, Layout>(work.planes[Layout::plane()]).run(from, bottom);
      });
}

}  // namespace

void expand_to_levels(Workspace& workspace, Round& round) {
  ExpanderLaunch work{};
  StripGrid grid;
  AlignedCopies aligned(workspace, kStripBytes);
  std::erase_if(round, [&](const Pass& pass) {
    const Plane& target = pass.sink.target;
    if (!goes_up(*pass.stage.x) || !goes_up(*pass.stage.y) || !is_in_strips(target) ||
        !StripSink::suits(pass.sink)) {
      return false;
    }
    work.planes[grid.planes()] = {pass.source, StripSink::of(pass.sink, aligned),
                                  pass.sink.weight_channel};
    grid.add_plane({ceil_div(target.row_bytes(), kWarpSize * kStripBytes),
                    ceil_div(target.height, kLevelStep)});
    return true;
  });
  if (grid.planes() == 0) return;
  work.rows = grid.rows_in_one_wave(workspace, 2);
  log_kernel("expanding filter, in floats");
  const bool has_bytes = work.planes[0].sink.target.sample.bytes() == 1;
  workspace.launch(has_bytes ? expand_strips<std::uint8_t> : expand_strips<std::uint16_t>,
                   grid.launch(work.rows), work);
  aligned.write_back();
}

}  // namespace cudafilters::cuda
