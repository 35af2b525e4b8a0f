// Labelling, on a real image and on the patterns that are hardest for union-find.
#include <algorithm>
#include <format>
#include <memory>
#include <utility>

#include "benchmarks/patterns.hpp"
#include "benchmarks/work.hpp"
#include "core/distance/operator.hpp"
#include "core/label/operator.hpp"
#include "core/watershed/operator.hpp"

namespace cudafilters::test {
namespace {

/// Rings of one pixel, each opened at its top left and led into the next.
bool spiral(int x, int y) {
  const int ring = std::min({x, y, k4K.width - 1 - x, k4K.height - 1 - y});
  return (ring % 2 == 0) != (x == ring && y == ring + 1);
}

struct Batch {
  std::unique_ptr<LabelState> state;
  std::vector<Labelling> found;
};

/// `frames` pictures of `size`, one below the other, labelled `batch` at a time.
Work labelling(std::string name, const Pattern& is_white, const LabelRule& rule, Size size,
               int frames = 1, int batch = 1) {
  const Size all{size.width, size.height * frames};
  const auto last = std::make_shared<Batch>();
  const auto frame_of = [size](const Picture& picture, int index) {
    return crop(picture, {Rect{0, index * size.height, size.width, size.height}}).planes[0];
  };
  return {.name = std::move(name),
          .from = video("GRAY8", all),
          .to = video("RGBA", all),
          .run =
              [=](Backend& backend, const Picture& source, const Picture& /*next*/,
                  const Picture& target) {
                auto& labeller = backend.get<LabelOperator>();
                if (!last->state) last->state = labeller.create_state();
                LabelState& state = *last->state;
                for (int first = 0; first < frames; first += batch) {
                  std::vector<LabelTask> tasks;
                  for (int i = first; i < first + batch; ++i) {
                    tasks.push_back({Luma(frame_of(source, i)), Luma(frame_of(source, i)), rule});
                  }
                  last->found = labeller.measure(labeller.find(tasks, state).get(), state).get();
                  for (int i = 0; i < batch; ++i) {
                    labeller.paint_labels(state, i, as_one_channel(frame_of(target, first + i)));
                  }
                }
              },
          .make_input = [=] { return levels_of(is_white, all); },
          .finish =
              [last] {
                const Batch ended = std::exchange(*last, {});
                const auto [count, regions, shapes] = ended.found.back();
                return Measured{{regions.begin(), regions.end()}, {shapes.begin(), shapes.end()}};
              }};
}

Work after_splitting(Work work) {
  work.run = [label = work.run](Backend& backend, const Picture& source, const Picture& next,
                                const Picture& target) {
    const Leased<Plane> squares = backend.memory().lease(Relief::layout(source.size()));
    const Leased<Picture> links = backend.memory().lease(source);
    backend.get<DistanceOperator>().measure({Luma(source)}, {.squares = squares.view});
    backend.get<WatershedOperator>().split({squares.view, true, 1.5}, links.view.planes[0]);
    label(backend, links.view, next, target);
  };
  return work;
}

}  // namespace

std::vector<Work> label_work(const Gpu& gpu) {
  std::vector<Scene> scenes = usual_scenes();
  scenes.insert(scenes.end(), {{"spiral", spiral},
                               {"checkerboard", [](int x, int y) { return (x + y) % 2 == 0; }},
                               {"solid", [](int, int) { return true; }}});

  std::vector<Work> all;
  for (const auto& [name, is_white] : scenes) {
    for (const int mode : {0, 1, 2, 3}) {
      const LabelRule rule{
          .threshold = mode < 2 ? 128 : 0, .by_level = mode >= 2, .diagonal = mode % 2 == 1};
      all.push_back(
          labelling(std::format("Labels, 4K {}, {}, {}", name,
                                rule.by_level ? "equal" : "foreground", rule.diagonal ? 8 : 4),
                    is_white, rule, k4K));
      // The other patterns are held against NPP's time on the board.
      if (name == std::string_view("board") || name == std::string_view("noise")) {
        all.back().make_peer = [&gpu, rule] { return npp_label(gpu, k4K, rule.diagonal); };
      }
    }
  }
  for (const auto& [name, is_white] : usual_scenes()) {
    all.push_back(labelling(std::format("Labels, 4K {}, foreground, 8, with shapes", name),
                            is_white, {.measures_shape = true}, k4K));
    all.push_back(
        after_splitting(labelling(std::format("Labels, 4K {}, foreground, 8, split at 1.5", name),
                                  is_white, LabelRule().on_links(), k4K)));
  }
  for (const int batch : {1, 16}) {
    all.push_back(labelling(
        std::format("Labels, 16 frames of 640×480 {}, {} at a time", scenes[0].name, batch),
        scenes[0].is_white, {}, {640, 480}, 16, batch));
  }
  return all;
}

}  // namespace cudafilters::test
