#pragma once

#include <vector>

#include "core/privacy/plan.hpp"

namespace cudafilters {

/// Fills the `tiles` and `listed` of a plan. It runs for every frame and a GPU waits for it, so it
/// counts where it could sort.
class TileLister {
 public:
  /// `plan` has its boxes and its row pitch.
  TileLister(Size tiles, RoiBlurPlan& plan);

  /// Also those that no box reaches.
  void add_all_tiles();

  /// `reach` is in tiles. A tile lists its boxes in this order, up to the first that fills it.
  void add_box(int box, Rect reach);

  void finish();

 private:
  struct Entry {
    int tile;  ///< In the plan.
    int box;
  };

  /// The tile's place in the plan, which it gets when it is first asked for.
  int place_of(int x, int y);

  [[nodiscard]] bool fills(int box, const BoxTile& tile) const;

  Size tiles_;
  RoiBlurPlan& plan_;
  std::vector<int> places_;
  std::vector<int> latest_boxes_;  ///< For each place.
  std::vector<Entry> entries_;
};

}  // namespace cudafilters
