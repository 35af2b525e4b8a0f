// A thread reads each row of its strip once, and adds it to the few output rows that are open. When
// one is complete, it sums its pixels for every output that they reach, and hands the neighbouring
// lanes their parts. The lanes at the ends of a warp only give.
#include "cuda/separable/decimator.hpp"

#include <algorithm>
#include <cstdint>

#include "core/exec/kernel_log.hpp"
#include "cuda/separable/row_queue.cuh"
#include "cuda/separable/strips.cuh"

namespace cudafilters::cuda {
namespace {

/// Levels are read as subnormal floats, 2^-149 each. The two axes' weights make up for that.
/// An opacity has a gain too, so that its product keeps all bits.
constexpr float kVerticalGain = 0x1p50F;
constexpr float kHorizontalGain = 0x1p99F;
constexpr float kOpacityGain = 0x1p45F;

CF_PORTABLE constexpr int lanes_before(Footprint footprint, int pixels) {
  return ceil_div(-footprint.first, pixels);
}

CF_PORTABLE constexpr int owning_lanes(Footprint footprint, int pixels) {
  const int beyond = std::max(footprint.first + footprint.taps - footprint.step, 0);
  return kWarpSize - lanes_before(footprint, pixels) - ceil_div(beyond, pixels);
}

struct DecimatedPlane {
  Plane source;
  StripSink sink;
  Decimation x;
  Decimation y;
  int weight_channel;
};

struct DecimatorLaunch {
  std::array<DecimatedPlane, kMaxPlanes> planes;
  int rows;  ///< Of the target, for each block.
};

template <int Kind, class Layout>
class StripDecimator {
 public:
  static constexpr Footprint kFootprint = kFootprints[Kind];
  static constexpr int kStep = kFootprint.step;

  __device__ explicit StripDecimator(const DecimatedPlane& job) : job_(job) {}

  /// See `run_strip`.
  __device__ int run(int top, int bottom, RowQueue<kStep>::Cells& cells) {
    constexpr int kOwners = owning_lanes(kFootprint, kPixels);
    constexpr int kBefore = lanes_before(kFootprint, kPixels);
    const Plane& source = job_.source;
    const int first_strip = static_cast<int>(blockIdx.x) * kOwners - kBefore;
    if ((first_strip + kBefore) * kOutputs >= job_.sink.target.width) return bottom;
    const int strip = first_strip + lane();
    const int strips = source.width / kPixels;
    const bool meets_edge = first_strip < 0 || first_strip + kWarpSize > strips;
    const bool stores = lane() >= kBefore && lane() < kBefore + kOwners &&
                        strip * kOutputs < job_.sink.target.width;

    const RowQueue<kStep> queue{.cells = cells,
                                .strip = source.row<uint4>(0) + clamp(strip, 0, strips - 1),
                                .stride = static_cast<int>(source.stride),
                                .last_row = source.height - 1,
                                .first_row = top * kStep + kFirst,
                                .groups = bottom - top + kOpen};
    queue.start();
#pragma unroll 1
    for (int group = 0; group < queue.groups; ++group) {
      const std::array rows = queue.template take<Row>(group);
      if (Layout::kIsOpaque && !are_opaque(rows)) {
        queue.abandon();
        return top + max(group - kOpen, 0);
      }
      Samples sums = add_rows(rows, queue.first_row + group * kStep);
      if (group < kOpen) continue;
      if (meets_edge) {
        if (strip < 0) extend<0>(sums);
        if (strip >= strips) extend<kPixels - 1>(sums);
        __syncwarp();  // It keeps this a branch, which most warps skip.
      }
      Results results = sum_across(sums);
      const int y = top + group - kOpen;
      const bool lacks_inputs =
          meets_edge || y < kEdgeOutputs || y >= job_.sink.target.height - kEdgeOutputs;
      if (!kDescends && kOpen > 0 && lacks_inputs) renormalize(results, strip * kOutputs, y);
      store(results, strip * kOutputs, y, stores);
    }
    return bottom;
  }

 private:
  static constexpr int kChannels = Layout::kChannels;
  static constexpr int kAlpha = Layout::kWeighingAlpha;
  static constexpr int kFirst = kFootprint.first;
  static constexpr int kTaps = kFootprint.taps;
  static constexpr bool kDescends = kFootprint.descends;
  static constexpr int kSamples = kStripBytes;
  static constexpr int kPixels = kSamples / kChannels;
  static constexpr int kOutputs = kPixels / kStep;

  /// The output rows that have had some of their inputs, but not all.
  static constexpr int kOpen = ceil_div(kTaps, kStep) - 1;

  using Row = Words<std::uint8_t, kSamples>;
  using Samples = std::array<float, kSamples>;
  using Results = std::array<float, std::size_t{kOutputs} * kChannels>;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }

  /// The host has given `axis` its gain.
  __device__ static float weight(const Decimation& axis, int tap, float gain) {
    return kDescends ? weight_down(tap) * gain : axis.weights[tap];
  }

  /// In all lanes.
  __device__ static bool are_opaque(const std::array<Row, kStep>& rows) {
    std::uint32_t common = ~0U;
#pragma unroll
    for (const Row& row : rows) common &= row.words[0] & row.words[1] & row.words[2] & row.words[3];
    return __all_sync(~0U,
                      static_cast<int>((common >> 8 * max(Layout::kAlpha, 0) & 0xFF) == 0xFF)) != 0;
  }

  [[nodiscard]] __device__ float value_of(const Row& row, int sample) const {
    if constexpr (kAlpha == kNoChannel) {
      return row.tiny_level(sample, {});
    } else {
      constexpr float kPerLevel = kOpacityGain / 255;
      const float raised = row.spliced(sample / kChannels * kChannels + kAlpha, {}, 0x1p23F);
      const float opacity =
          fmaxf(fmaf(raised, kPerLevel, -0x1p23F * kPerLevel), kOpacityGain * kLeastOpacity);
      return (sample % kChannels == kAlpha ? 255 * 0x1p-149F : row.tiny_level(sample, {})) *
             opacity;
    }
  }

  /// Returns the output row that these complete.
  __device__ Samples add_rows(const std::array<Row, kStep>& rows, int first_row) {
    std::array<float, kTaps> weights;
#pragma unroll
    for (int k = 0; k < kTaps; ++k) {
      const int y = first_row + k % kStep;
      const bool counts = kDescends || kOpen == 0 || static_cast<unsigned>(y) < job_.source.height;
      weights[k] = counts ? weight(job_.y, k, kVerticalGain) : 0;
    }
#pragma unroll
    for (int sample = 0; sample < kSamples; ++sample) {
      if (Layout::is_full(sample)) continue;
#pragma unroll
      for (int age = kOpen; age >= 0; --age) {
        float sum = age > 0 ? open_[age - 1][sample] : 0;
#pragma unroll
        for (int k = age * kStep; k < min(age * kStep + kStep, kTaps); ++k) {
          sum = fmaf(value_of(rows[k % kStep], sample), weights[k], sum);
        }
        open_[age][sample] = sum;
      }
    }
    return open_[kOpen];
  }

  /// For a lane beyond the edge, which has read the strip at that edge.
  template <int Pixel>
  __device__ static void extend(Samples& sums) {
#pragma unroll
    for (int i = 0; i < kSamples; ++i) {
      sums[i] = kDescends ? sums[Pixel * kChannels + i % kChannels] : 0;
    }
  }

  /// What the lane's pixels add to an output, which may be that of another lane.
  [[nodiscard]] __device__ float part_of(const Samples& sums, int output, int channel,
                                         float part) const {
#pragma unroll
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      const int k = pixel - (output * kStep + kFirst);
      if (k < 0 || k >= kTaps) continue;
      part = fmaf(sums[pixel * kChannels + channel], weight(job_.x, k, kHorizontalGain), part);
    }
    return part;
  }

  [[nodiscard]] __device__ Results sum_across(const Samples& sums) const {
    constexpr int kMostLanes = ceil_div(kTaps, kPixels);
    Results results{};
#pragma unroll
    for (int i = 0; i < kOutputs * kChannels; ++i) {
      if (Layout::is_full(i)) continue;
      float given = -0.0F;  // Unlike 0, it takes no addition.
#pragma unroll
      for (int away = -kMostLanes; away <= kMostLanes; ++away) {
        const int output = i / kChannels + away * kOutputs;
        const int first = output * kStep + kFirst;
        if (away == 0 || first >= kPixels || first + kTaps <= 0) continue;
        given += __shfl_sync(~0U, part_of(sums, output, i % kChannels, 0), lane() - away);
      }
      results[i] = part_of(sums, i / kChannels, i % kChannels, given);
      if constexpr (kAlpha != kNoChannel) results[i] *= 1 / kOpacityGain;
    }
    return results;
  }

  __device__ void store(Results results, int x, int y, bool is_owner) const {
    const StripSink& sink = job_.sink;
#pragma unroll
    for (int i = 0; i < kOutputs * kChannels; ++i) {
      if (Layout::is_full(i)) results[i] = kUint8Sample.max_level();
    }
    if constexpr (kDescends) {
      sink.store<float>(x * kChannels, y, results, is_owner);
    } else if (sink.target.sample.bytes() == 1) {
      sink.store<std::uint8_t>(x * kChannels, y, sink.levels_of<kAlpha>(results), is_owner);
    } else {
      sink.store<std::uint16_t>(x * kChannels, y, sink.levels_of<kAlpha>(results), is_owner);
    }
  }

  __device__ void renormalize(Results& results, int x, int y) const {
    const Plane& target = job_.sink.target;
    const float of_row = job_.y.factor_at(y, target.height);
#pragma unroll
    for (int i = 0; i < kOutputs * kChannels; ++i) {
      const int output = i / kChannels;
      const int in_tail = output - (kOutputs - kEdgeOutputs);
      float factor = of_row;
      if (output < kEdgeOutputs) factor *= x == 0 ? job_.x.head[output] : 1;
      if (in_tail >= 0) factor *= x + kOutputs == target.width ? job_.x.tail[in_tail] : 1;
      results[i] *= factor;
    }
  }

  const DecimatedPlane& job_;
  std::array<Samples, kOpen + 1> open_{};  ///< By the groups of rows since their first.
};

template <int Kind>
__global__ void __launch_bounds__(kWarpSize, kResidentWarps)
    decimate_strips(const __grid_constant__ DecimatorLaunch work) {
  __shared__ typename RowQueue<kFootprints[Kind].step>::Cells cells;
  const DecimatedPlane& job = work.planes[blockIdx.z];
  await_previous_kernel();
  const int top = static_cast<int>(blockIdx.y) * work.rows;
  const int bottom = min(top + work.rows, job.sink.target.height);
  run_strip<std::uint8_t>(
      job.source.channels, job.weight_channel, top, bottom, [&]<class Layout>(Layout, int from) {
        return StripDecimator<Kind, Layout>(work.planes[Layout::plane()]).run(from, bottom, cells);
      });
}

constexpr std::array kKernels{decimate_strips<0>, decimate_strips<1>, decimate_strips<2>};

Decimation times(Decimation axis, float gain) {
  for (float& weight : axis.weights) weight *= gain;
  return axis;
}

// A pyramid's floats have padded rows, so a last run may end beyond them. They stay premultiplied.
bool has_layout_for(const Pass& pass, Footprint footprint) {
  const Sink& sink = pass.sink;
  return sink.target.width < pass.source.width && pass.source.sample.bytes() == 1 &&
         (sink.target.sample == kFloatSample) == footprint.descends &&
         sink.weight_channel == (footprint.descends ? kNoChannel : pass.weight_channel) &&
         is_in_strips(pass.source) && StripSink::suits(sink);
}

}  // namespace

Decimator::Fits::Fits(const Taps& taps, std::monostate /*layout*/, Workspace& /*workspace*/) {
  std::ranges::transform(kFootprints, begin(),
                         [&](Footprint footprint) { return Decimation::of(taps, footprint); });
}

const Decimation* Decimator::axis_of(const SharedTaps& taps, std::size_t kind) {
  const std::optional<Decimation>& axis = fits_.find(taps)[kind];
  return axis ? &*axis : nullptr;
}

void Decimator::run(Round& round) {
  for (std::size_t kind = 0; kind < kFootprints.size() && !round.empty(); ++kind) {
    const auto fits = [&](const Pass& pass) {
      return has_layout_for(pass, kFootprints[kind]) && axis_of(pass.stage.x, kind) != nullptr &&
             axis_of(pass.stage.y, kind) != nullptr;
    };
    if (!std::ranges::all_of(round, fits)) continue;
    launch(round, kind);
    round.clear();
  }
}

void Decimator::launch(const Round& round, std::size_t kind) {
  const Footprint footprint = kFootprints[kind];
  DecimatorLaunch work{};
  StripGrid grid;
  AlignedCopies aligned(workspace_, kStripBytes);
  for (const Pass& pass : round) {
    work.planes[grid.planes()] = {aligned.to_read(pass.source), StripSink::of(pass.sink, aligned),
                                  times(*axis_of(pass.stage.x, kind), kHorizontalGain),
                                  times(*axis_of(pass.stage.y, kind), kVerticalGain),
                                  pass.weight_channel};
    const int pixels = kStripBytes / pass.source.channels;
    grid.add_plane({ceil_div(pass.sink.target.width * footprint.step,
                             owning_lanes(footprint, pixels) * pixels),
                    pass.sink.target.height});
  }
  // Without rows of lead, short blocks cost nothing and spread more evenly.
  constexpr int kShortBlock = 6;
  work.rows = footprint.taps == footprint.step ? kShortBlock : grid.rows_in_one_wave(workspace_, 4);
  log_kernel("decimating filter, in floats");
  workspace_.launch(kKernels[kind], grid.launch(work.rows), work);
  aligned.write_back();
}

}  // namespace cudafilters::cuda
