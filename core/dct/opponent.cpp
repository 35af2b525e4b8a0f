#include "core/dct/opponent.hpp"

namespace cudafilters {

OpponentPlanes::OpponentPlanes(std::uint16_t* first, Size size) {
  for (Plane& plane : planes_) {
    plane = {.data = reinterpret_cast<std::byte*>(first),
             .width = size.width,
             .height = size.height,
             .sample = kUint16Sample};
    plane.stride = plane.row_bytes();
    first += size.area();
  }
}

}  // namespace cudafilters
