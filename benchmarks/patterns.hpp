// Black and white inputs.
#pragma once

#include <glib.h>

#include <functional>
#include <vector>

#include "core/image/image.hpp"

namespace cudafilters::test {

using Pattern = std::function<bool(int x, int y)>;

struct Scene {
  const char* name;
  Pattern is_white;
};

/// A circuit board, if there is test data, and then noise.
std::vector<Scene> usual_scenes();

/// As GRAY8.
std::vector<guint8> levels_of(const Pattern& is_white, Size size);

}  // namespace cudafilters::test
