// Morphology and distances, on 4K GRAY8.
#include <format>

#include "benchmarks/patterns.hpp"
#include "benchmarks/work.hpp"
#include "core/distance/operator.hpp"
#include "core/morph/operator.hpp"

namespace cudafilters::test {
namespace {

/// NPP's time follows the element's area, and beyond this would be most of the run.
constexpr int kLargestPeerRadius = 15;

/// Of a mask if there is one, and otherwise of grey levels.
Work filtering(const Gpu& gpu, const char* name, const Morphology& morphology, const Scene* mask) {
  const auto [shape, radius] = morphology.element;
  Work work{.name = std::format("Morphology, 4K {}, {}, {} of radius {}",
                                mask != nullptr ? "mask" : "GRAY8", name,
                                shape == MorphShape::Disc ? "disc" : "square", radius),
            .from = video("GRAY8", k4K),
            .to = video("GRAY8", k4K),
            .run = [morphology, is_mask = mask != nullptr](Backend& backend, const Picture& source,
                                                           const Picture& /*next*/,
                                                           const Picture& target) {
              auto& morpher = backend.get<MorphOperator>();
              if (is_mask) {
                morpher.filter_mask(source.planes[0], morphology, target.planes[0]);
              } else {
                morpher.filter(Luma(source), morphology, target.planes[0]);
              }
            }};
  if (mask != nullptr) {
    work.make_input = [is_white = mask->is_white] { return levels_of(is_white, k4K); };
  }
  if (radius <= kLargestPeerRadius && !morphology.subtrahend) {
    work.make_peer = [&gpu, morphology] { return npp_morphology(gpu, k4K, morphology); };
    work.peer_tolerance = 0;
  }
  return work;
}

Work measuring(const Gpu& gpu, const Scene& scene) {
  return {.name = std::format("Distance, 4K {}", scene.name),
          .from = video("GRAY8", k4K),
          .to = video("GRAY16_LE", k4K),
          .run =
              [](Backend& backend, const Picture& source, const Picture& /*next*/,
                 const Picture& target) {
                backend.get<DistanceOperator>().measure({Luma(source)},
                                                        {.rounded = target.planes[0]});
              },
          .make_peer = [&gpu] { return npp_distance(gpu, k4K); },
          .make_input = [is_white = scene.is_white] { return levels_of(is_white, k4K); }};
}

}  // namespace

std::vector<Work> morph_work(const Gpu& gpu) {
  using enum MorphShape;
  std::vector<Scene> scenes = usual_scenes();
  std::vector<Work> all;
  for (const int radius : {2, 15, 64, kMaxMorphRadius}) {
    all.push_back(filtering(gpu, "close", {{Disc, radius}, kClosing}, scenes.data()));
  }
  all.push_back(filtering(gpu, "open", {{Disc, 15}, kOpening}, scenes.data()));
  all.push_back(filtering(gpu, "close", {{Square, kMaxMorphRadius}, kClosing}, scenes.data()));
  for (const int radius : {1, 2, 7, 14, 25, 100, kMaxMorphRadius}) {
    all.push_back(filtering(gpu, "dilate", {{Square, radius}, kDilation}, nullptr));
  }
  all.push_back(filtering(gpu, "top-hat", {{Square, 25}, {}, kOpening}, nullptr));
  for (const int radius : {1, 15, kMaxMorphRadius}) {
    all.push_back(filtering(gpu, "erode", {{Disc, radius}, kErosion}, nullptr));
  }
  // Each row then has a long stretch of columns to search.
  scenes.push_back({"with two points", [](int x, int y) { return y != 1000 || x % 3830 != 3; }});
  for (const Scene& scene : scenes) all.push_back(measuring(gpu, scene));
  return all;
}

}  // namespace cudafilters::test
