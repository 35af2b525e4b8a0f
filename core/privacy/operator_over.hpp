#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/exec/executor.hpp"
#include "core/privacy/operator.hpp"
#include "core/privacy/steps.hpp"

namespace cudafilters {

/// Runs a `RoiBlurPlan` over either backend's executor.
template <StepExecutor Executor>
class RoiBlurOperatorOver final : public RoiBlurOperator {
 public:
  explicit RoiBlurOperatorOver(Executor executor) : executor_(executor) {}

  void blur(const Picture& source, const Picture& target, const RoiBlurPlan& plan) override {
    BoxTables tables{};
    const Lease<const std::byte> shared =
        share(std::tie(tables.boxes, tables.masses, tables.node_rows, tables.tiles, tables.listed,
                       tables.nodes),
              plan.boxes, plan.masses, plan.node_rows, plan.tiles, plan.listed, plan.fill_nodes);
    BlockPool& memory = executor_.memory();
    const Lease<float> scratch = memory.lease<float>(room_for(plan.scratch_floats));
    tables.scratch = scratch.get();
    if (plan.fill_nodes.empty()) tables.nodes = tables.scratch;

    const bool has_bytes = source.format->sample.bytes() == 1;
    if (plan.weight_channel == kNoChannel) {
      with_level_type(source.planes[0],
                      [&]<class Sample>(Sample) { run<Sample, 0>(source, target, plan, tables); });
    } else if (has_bytes) {
      run<std::uint8_t, kMaxChannels>(source, target, plan, tables);
    } else {
      run<std::uint16_t, 2>(source, target, plan, tables);  // See `with_paired_alpha`.
    }
  }

 private:
  /// Every row gets the cells of the longest, so one large box must not decide their number.
  static constexpr int kMostSamplesAtOnce = 1024;

  template <class Sample, int Weighted>
  void run(const Picture& source, const Picture& target, const RoiBlurPlan& plan,
           const BoxTables& tables) const {
    if (!plan.hides_frame()) blur_nodes_and_copy<Sample, Weighted>(source, target, plan, tables);
    const BlendBoxes<Sample, Executor::kRunPixels, Weighted> blend{
        tables,         source.planes,      target.planes, source.format->planes,
        plan.row_pitch, plan.hides_frame(), plan.invert,   plan.weight_channel};
    executor_.for_each({blend.cells_per_tile(), static_cast<int>(plan.tiles.size())}, blend);
  }

  template <class Sample, int Weighted>
  void blur_nodes_and_copy(const Picture& source, const Picture& target, const RoiBlurPlan& plan,
                           const BoxTables& tables) const {
    constexpr int kRun = std::max(Executor::kRunSamples, Weighted);
    constexpr int kTaps = Executor::kReadsAtOnce;
    constexpr int kColumnTaps = ceil_div(kTaps * Executor::kRunSamples, kRun);
    const auto rows = static_cast<int>(plan.node_rows.size());
    // Up to `kRun - 1` samples are left over, and each takes a cell.
    const int columns = std::min(plan.most_samples, kMostSamplesAtOnce) / kRun + kRun - 1;
    executor_.for_each_and_copy({columns, rows},
                                BlurColumns<Sample, kRun, kColumnTaps, Weighted>{
                                    tables, source.planes, columns, plan.weight_channel},
                                source, target);
    const int values = std::min(plan.most_values, kMostSamplesAtOnce / Executor::kRunSamples);
    executor_.for_each({values, rows}, BlurRows<kTaps>{tables, source.planes, values});
  }

  /// Boxes change with every frame; the room for them must not.
  static std::size_t room_for(std::size_t count) { return std::bit_ceil(count); }

  /// All in one transfer: each would take longer than a step does.
  template <class... T>
  Lease<const std::byte> share(std::tuple<const T*&...> places, const std::vector<T>&... tables) {
    static_assert(((alignof(T) == alignof(int)) && ...));
    packed_.clear();
    const auto pack = [this](std::span<const std::byte> bytes) {
      packed_.insert(packed_.end(), bytes.begin(), bytes.end());
    };
    (pack(std::as_bytes(std::span(tables))), ...);
    Lease<const std::byte> shared = executor_.share(std::span<const std::byte>(packed_));
    const std::byte* next = shared.get();
    places = std::tuple{
        reinterpret_cast<const T*>(std::exchange(next, next + tables.size() * sizeof(T)))...};
    return shared;
  }

  Executor executor_;
  std::vector<std::byte> packed_;
};

}  // namespace cudafilters
