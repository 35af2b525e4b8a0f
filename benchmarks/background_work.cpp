// The background model, on a noisy scene in which eight squares stand.
#include <memory>

#include "benchmarks/work.hpp"
#include "core/background/operator.hpp"

namespace cudafilters::test {
namespace {

/// The empty scene above the one with the squares, as NV12.
std::vector<guint8> draw_scenes() {
  const std::unique_ptr<GRand, decltype(&g_rand_free)> random(g_rand_new_with_seed(0), g_rand_free);
  std::vector<guint8> levels(3 * k4K.area(), 128);
  for (int y = 0; y < 2 * k4K.height; ++y) {
    for (int x = 0; x < k4K.width; ++x) {
      const int row = y - k4K.height;
      const bool is_square = row >= 0 && row / 270 == x / 480 && x % 480 < 270;
      const int scene = 40 + (x / 37 + y % k4K.height / 23) % 5 * 20;
      levels[y * k4K.width + x] = (is_square ? 220 : scene) + g_rand_int_range(random.get(), 0, 5);
    }
  }
  return levels;
}

ColorReader scene_of(const Picture& both, int index) {
  const auto half = [&](int i) {
    const auto [width, height] = both.planes[i].size();
    return Rect{0, index * height / 2, width, height / 2};
  };
  return ColorReader::yuv(crop(both, {half(0), half(1)}), {.range = ColorRange::Limited}, false);
}

struct State {
  Leased<Plane> model;
  BackgroundClock clock;
};

}  // namespace

Work background_work() {
  const auto state = std::make_shared<State>();
  const auto frame_and_state =
      static_cast<int>((k4K.area() * 3 / 2 + BackgroundModel::layout(k4K).bytes()) / k4K.width);
  return {.name = "Background, 4K NV12, against a copy of the frame and the model",
          .from = video("NV12", {k4K.width, 2 * k4K.height}),
          .to = video("GRAY8", k4K),
          .run =
              [state](Backend& backend, const Picture& source, const Picture& /*next*/,
                      const Picture& target) {
                const auto subtract = [&](int scene) {
                  const BackgroundPace pace =
                      state->clock.advance(std::chrono::milliseconds(33), kLongestAbsorbTime);
                  backend.get<BackgroundOperator>().subtract(
                      {scene_of(source, scene), {state->model.view}, pace, 0}, target.planes[0]);
                };
                if (!state->model.memory) {
                  state->model = backend.memory().lease(BackgroundModel::layout(k4K));
                  subtract(0);
                }
                subtract(1);
              },
          .make_input = draw_scenes,
          .finish =
              [state] {
                *state = {};
                return Measured();
              },
          .copied = video("GRAY8", {k4K.width, frame_and_state})};
}

}  // namespace cudafilters::test
