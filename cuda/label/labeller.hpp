#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/label/operator.hpp"
#include "cuda/label/forest.hpp"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {

/// Connected regions, numbered in raster order.
class Labeller final : public LabelOperator {
 public:
  explicit Labeller(cudaStream_t stream) : launcher_(stream), packer_(stream) {}

  /// Waits for the GPU twice: for the counts, which size the tables, and for the tables.
  std::span<const Labelling> label(std::span<const LabelTask> tasks) override;

  void paint_labels(std::size_t task, const Plane& target) override;
  void overlay(std::size_t task, const Picture& source, const Picture& target,
               const OverlayStyle& style, std::span<const Rect> boxes) override;

 private:
  void lay_out(std::span<const LabelTask> tasks);
  std::span<const Tally> count_regions();

  /// Returns how many regions are to be measured.
  std::uint32_t number_regions(std::span<const Tally> tallies);
  void choose_largest(const PlacedTask& task, const Tally& tally, Unlisted unlisted,
                      Unlisted spare);

  /// A block for each tile of the batch.
  [[nodiscard]] Launch over_tiles(int threads = kTileWords) const;

  Launcher launcher_;
  LumaPacker packer_;
  std::vector<PlacedTask> tasks_;
  Size most_tiles_;  ///< Covers every picture of the batch.
  std::uint32_t strips_ = 0;
  Forest forest_;
  std::vector<Labelling> results_;

  Scratch<PlacedTask> device_tasks_;
  Scratch<Runs> words_;
  Scratch<std::uint16_t> pieces_of_runs_;
  Scratch<std::uint32_t> pieces_;
  Scratch<std::uint32_t> kept_before_;
  Scratch<Piece> parents_;
  Scratch<std::uint32_t> values_;
  Scratch<std::uint32_t> unlisted_;
  Scratch<std::byte> cub_storage_;
  Scratch<RegionSums> sums_;
  Scratch<Tally, Side::Host> tallies_;
  Scratch<RegionSums, Side::Host> host_sums_;
  Scratch<std::uint32_t> overlay_labels_;
  Scratch<Rect> overlay_boxes_;
};

}  // namespace cudafilters::cuda
