#include "core/privacy/tile_lister.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace cudafilters {
namespace {

constexpr int kNone = -1;

/// In place of the latest box, once that is known to leave nothing for later ones.
constexpr int kFilled = -2;

}  // namespace

TileLister::TileLister(Size tiles, RoiBlurPlan& plan)
    : tiles_(tiles), plan_(plan), places_(tiles.area(), kNone) {
  plan_.tiles.reserve(tiles.area());
  latest_boxes_.reserve(tiles.area());
  entries_.reserve(tiles.area());
}

void TileLister::add_all_tiles() {
  for (int y = 0; y < tiles_.height; ++y) {
    for (int x = 0; x < tiles_.width; ++x) place_of(x, y);
  }
}

void TileLister::add_box(int box, Rect reach) {
  for (int y = reach.y; y < reach.y + reach.height; ++y) {
    for (int x = reach.x; x < reach.x + reach.width; ++x) {
      const int place = place_of(x, y);
      int& latest = latest_boxes_[place];
      if (latest >= 0 && fills(latest, plan_.tiles[place])) latest = kFilled;
      if (latest == kFilled) continue;
      latest = box;
      entries_.push_back({place, box});
      ++plan_.tiles[place].end;
    }
  }
}

void TileLister::finish() {
  int listed = 0;
  for (BoxTile& tile : plan_.tiles) {
    tile.begin = listed;
    listed += std::exchange(tile.end, tile.begin);
  }
  plan_.listed.resize(listed);
  for (const auto [tile, box] : entries_) plan_.listed[plan_.tiles[tile].end++] = box;
}

int TileLister::place_of(int x, int y) {
  int& place = places_[y * tiles_.width + x];
  if (place == kNone) {
    place = static_cast<int>(plan_.tiles.size());
    plan_.tiles.push_back({x * kBoxTileSide, y * kBoxTileSide, 0, 0});
    latest_boxes_.push_back(kNone);
  }
  return place;
}

// Both shapes are convex.
bool TileLister::fills(int box, const BoxTile& tile) const {
  return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int corner) {
    const int x = tile.x + corner % 2 * kBoxTileSide;
    const int y = (tile.y + corner / 2 * kBoxTileSide) * plan_.row_pitch;
    return plan_.boxes[box].outline.claim(static_cast<float>(x), static_cast<float>(y)) == 1;
  });
}

}  // namespace cudafilters
