#include <algorithm>
#include <set>

#include "core/privacy/held_boxes.hpp"
#include "core/privacy/plan.hpp"
#include "tests/unit/suites.hpp"

namespace cudafilters::test {
namespace {

using Boxes = std::vector<Rect>;

RoiBlurPlan plan_of(Boxes boxes, int margin = 0) {
  RoiBlurParams params;
  params.boxes = std::move(boxes);
  params.least_sigma_x = params.least_sigma_y = 4;
  params.margin = margin;
  return plan_roi_blur(format_named("NV12"), {1920, 1080}, Field::Both, params);
}

TEST(the_tiles_are_those_that_a_box_and_its_margin_reach) {
  using Tiles = std::set<std::pair<int, int>>;
  const auto tiles_of = [](const RoiBlurPlan& plan) {
    Tiles tiles;
    for (const BoxTile& tile : plan.tiles) {
      tiles.emplace(tile.x / kBoxTileSide, tile.y / kBoxTileSide);
    }
    return tiles;
  };
  constexpr int kSide = kBoxTileSide;
  const Rect box{2 * kSide, kSide + 8, kSide, 8};
  expect(tiles_of(plan_of({box})) == Tiles{{2, 1}});
  expect(tiles_of(plan_of({box}, 1)) == Tiles{{1, 1}, {2, 1}, {3, 1}});
  expect(plan_of({{-90, 0, 90, 90}, {1920, 0, 90, 90}}).tiles.empty());
}

TEST(a_tile_lists_a_box_that_shows_beside_a_stronger_ellipse) {
  // The ellipse's edge cuts off just one corner of the tile at (128, 128), and a face lies there.
  const bool right = instance % 2 == 1;
  const bool below = instance / 2 == 1;
  const Rect face{right ? 188 : 128, below ? 188 : 128, 4, 4};
  RoiBlurParams params;
  params.boxes = {{right ? 30 : 110, below ? 30 : 110, 180, 180}, face};
  params.relative_sigma = 0.125;
  params.shape = Shape::Ellipse;
  const RoiBlurPlan plan = plan_roi_blur(format_named("GRAY8"), {1920, 1080}, Field::Both, params);
  const auto tile = std::ranges::find_if(
      plan.tiles, [](const BoxTile& at) { return at.x == 128 && at.y == 128; });
  expect(tile != plan.tiles.end() && tile->end - tile->begin == 2);
}

TEST(chroma_covers_every_sample_that_an_odd_box_touches) {
  const RoiBlurPlan plan = plan_of({{11, 21, 30, 40}});
  const BoxPlane& chroma = plan.boxes.at(0).planes[1];
  expect(chroma.x.begin == 5 && chroma.x.length == 16);
  expect(chroma.y.begin == 10 && chroma.y.length == 21);
}

TEST(too_many_boxes_hide_the_frame) {
  Boxes boxes;
  for (int i = 0; boxes.size() <= kMostBlurredBoxes; ++i) {
    boxes.push_back({i % 200 * 8, i / 200 * 8, 2, 2});
  }
  const RoiBlurPlan plan = plan_of(boxes);
  expect(plan.hides_frame() && plan.boxes.empty());
}

TEST(a_missed_box_grows_until_its_hold_is_over) {
  constexpr HeldBoxes::Rule kRule{.frames = 2, .growth = 0.25};
  HeldBoxes held;
  expect(held.with({{100, 100, 40, 20}}, false, kRule) == Boxes{{100, 100, 40, 20}});
  expect(held.with({}, false, kRule) == Boxes{{90, 90, 60, 40}});
  expect(held.with({}, false, kRule) == Boxes{{80, 80, 80, 60}});
  expect(held.with({}, false, kRule).empty());
}

}  // namespace

void add_privacy_plan_tests(TCase* tests) {
  tcase_add_test(tests, the_tiles_are_those_that_a_box_and_its_margin_reach);
  tcase_add_loop_test(tests, a_tile_lists_a_box_that_shows_beside_a_stronger_ellipse, 0, 4);
  tcase_add_test(tests, chroma_covers_every_sample_that_an_odd_box_touches);
  tcase_add_test(tests, too_many_boxes_hide_the_frame);
  tcase_add_test(tests, a_missed_box_grows_until_its_hold_is_over);
}

}  // namespace cudafilters::test
