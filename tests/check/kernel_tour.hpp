#pragma once

#include <vector>

#include "tests/check/fixture.hpp"

namespace cudafilters::test {

struct Visit {
  /// Makes a frame, and gives it or the element whatever else the subject needs.
  using Supply = BufferPtr (*)(const Fixture&, const Video&, int index);

  static BufferPtr plain(const Fixture& /*fixture*/, const Video& video, int index) {
    return make_frame(video, index);
  }

  Subject subject;
  Video video;
  Supply supply = plain;
  int frames = 3;
};

/// A supply in the element's own memory, which it reads where it is.
BufferPtr misaligned(const Fixture& fixture, const Video& video, int index);

/// Work that launches every kernel, and little enough of it for compute-sanitizer.
std::vector<Visit> kernel_tour();

}  // namespace cudafilters::test
