#include "core/flow/pyramid.hpp"

#include <algorithm>
#include <utility>

namespace cudafilters {
namespace {

constexpr int kCoarsestSide = 48;

Size shrunk(Size size, int shift) {
  return {ceil_div(size.width, 1 << shift), ceil_div(size.height, 1 << shift)};
}

}  // namespace

int pyramid_shift(Size frame, Size finest) {
  int shift = 0;
  while (shrunk(frame, shift).area() > finest.area()) ++shift;
  return shift;
}

Leased<Pyramid> lease_pyramid(BlockPool& memory, Size frame, int shift, int depth) {
  std::vector sizes{shrunk(frame, shift)};
  while (std::max(sizes.back().width, sizes.back().height) > kCoarsestSide) {
    sizes.push_back(shrunk(sizes.back(), 1));
  }
  std::size_t total = 0;
  for (const Size size : sizes) total += Level::with_border(size).area();

  const Lease<float> cells = memory.lease<float>(total);
  Pyramid pyramid{.levels = {}, .shift = shift, .depth = depth};
  float* next = cells.get();
  for (const Size size : sizes) {
    pyramid.levels.emplace_back(next, size);
    next += Level::with_border(size).area();
  }
  return {std::move(pyramid), cells};
}

}  // namespace cudafilters
