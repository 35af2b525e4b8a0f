#pragma once

#include "core/background/model.hpp"
#include "core/background/pace.hpp"

namespace cudafilters {

struct BackgroundTask {
  ColorReader frame;  ///< Gives YUV.
  BackgroundModel model;
  BackgroundPace pace;
  float tolerance;  ///< No smaller difference counts, in that reader's levels.
};

}  // namespace cudafilters
