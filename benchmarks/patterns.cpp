#include "benchmarks/patterns.hpp"

#include <iostream>
#include <memory>
#include <random>

#include "tests/support/data.hpp"

namespace cudafilters::test {

std::vector<Scene> usual_scenes() {
  const auto random = std::make_shared<std::mt19937>();
  const Scene noise{"noise", [random](int, int) { return (*random)() % 2 == 0; }};
  if (!data_folder()) {
    std::cerr << "The board image is skipped: set CUDAFILTERS_TEST_DATA.\n";
    return {noise};
  }
  const GrayImage image = read_data_image("nvidia/labels/PCB_1280x720.png");
  const auto board = [image](int x, int y) {
    return image.levels[y % image.size.height * image.size.width + x % image.size.width] >= 128;
  };
  return {{"board", board}, noise};
}

std::vector<guint8> levels_of(const Pattern& is_white, Size size) {
  std::vector<guint8> levels(size.area());
  for (int i = 0; i < std::ssize(levels); ++i) {
    levels[i] = is_white(i % size.width, i / size.width) ? 255 : 0;
  }
  return levels;
}

}  // namespace cudafilters::test
