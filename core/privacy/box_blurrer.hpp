#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/privacy/steps.hpp"

namespace cudafilters {

/// Runs a `BoxBlurPlan` over either backend's executor.
template <class Executor>
class BoxBlurrer {
 public:
  explicit BoxBlurrer(const Executor& executor) : executor_(executor) {}

  /// With a `frame_blur`, `target` holds it already.
  void run(const Picture& source, const Picture& target, const BoxBlurPlan& plan) {
    const BoxTables tables{share(plan.boxes, boxes_), share(plan.masses, masses_),
                           share(plan.node_rows, node_rows_),
                           scratch_.reserve(room_for(plan.scratch_floats))};
    const BoxTile* const tiles = share(plan.tiles, tiles_);
    const int* const listed = share(plan.listed, listed_);
    if (!plan.frame_blur) executor_.copy(source, target);

    const auto run_on = [&]<class Sample>(Sample) {
      const Size node_rows{kNodeRowCells, static_cast<int>(plan.node_rows.size())};
      executor_.for_each(node_rows,
                         BlurColumns<Sample, Executor::kRunSamples>{tables, source.planes});
      executor_.for_each(node_rows, BlurRows{tables, source.planes});
      executor_.for_each({kBoxTileSide, static_cast<int>(plan.tiles.size()) * kBoxTileSide},
                         BlendBoxes<Sample>{tables, tiles, listed, source.planes, target.planes,
                                            source.format->planes, plan.row_pitch,
                                            plan.frame_blur.has_value(), plan.invert});
    };
    if (source.format->sample.bytes == 1) {
      run_on(std::uint8_t{});
    } else {
      run_on(std::uint16_t{});
    }
  }

 private:
  template <class T>
  using Buffer = Executor::template Buffer<T>;

  /// Boxes change with every frame; the room for them must not.
  static std::size_t room_for(std::size_t count) { return std::bit_ceil(count); }

  template <class T>
  const T* share(const std::vector<T>& values, Buffer<T>& buffer) const {
    if (values.empty()) return nullptr;
    buffer.reserve(room_for(values.size()));
    return executor_.share(std::span(values), buffer).data();
  }

  const Executor& executor_;
  Buffer<BlurredBox> boxes_;
  Buffer<float> masses_;
  Buffer<int> node_rows_;
  Buffer<float> scratch_;
  Buffer<BoxTile> tiles_;
  Buffer<int> listed_;
};

}  // namespace cudafilters
