#pragma once

#include <array>
#include <optional>
#include <variant>

#include "core/separable/passes.hpp"
#include "cuda/runtime/tap_cache.hpp"
#include "cuda/separable/decimation.hpp"

namespace cudafilters::cuda {

/// Halves planes of bytes, or takes them down a pyramid, in about the time that reading takes.
class Decimator {
 public:
  explicit Decimator(Workspace& workspace) : workspace_(workspace), fits_(workspace) {}

  /// Removes the passes if it takes them, which is all or none: a second launch would cost more
  /// than this one saves.
  void run(Round& round);

 private:
  /// For each footprint.
  struct Fits : std::array<std::optional<Decimation>, kFootprints.size()> {
    Fits(const Taps& taps, std::monostate layout, Workspace& workspace);
  };

  /// `kind` counts the footprints. Null if the taps do not have that one.
  const Decimation* axis_of(const SharedTaps& taps, std::size_t kind);

  void launch(const Round& round, std::size_t kind);

  Workspace& workspace_;
  TapCache<Fits> fits_;
};

}  // namespace cudafilters::cuda
