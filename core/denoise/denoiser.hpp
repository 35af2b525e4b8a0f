#pragma once

#include <deque>
#include <optional>

#include "core/denoise/shot.hpp"
#include "core/exec/backend.hpp"

namespace cudafilters {

/// The noise of one picture alone, in 8-bit levels. The host waits for it.
PerColor measure_noise(Backend& backend, const Picture& source);

/// Denoises a sequence of frames or fields of one format. The results come in the same order, each
/// after `DenoisePasses::delay` more pictures or at the end of its shot.
class Denoiser {
 public:
  /// Waits until it is known whether the picture follows a cut.
  void add(Backend& backend, const Picture& source, const DenoiseShape& shape,
           const DenoiseAmount& amount);

  /// No later picture continues the earlier ones.
  void end_shot();

  [[nodiscard]] bool has_result() const { return !shots_.empty() && shots_.front().has_result(); }

  /// `source` is the oldest picture that has had no result. Returns its noise in 8-bit levels.
  PerColor finish(Backend& backend, const Picture& source, const Picture& target);

 private:
  /// The last picture, while its shot goes on.
  struct Latest {
    DenoiseShape shape;
    Leased<Colors> colors;
    Leased<Pyramid> pyramid;
  };

  /// Without memory at a cut.
  Leased<FlowField> flow_between(Backend& backend, Latest& last, const Latest& next);

  std::deque<Shot> shots_;
  std::optional<Latest> latest_;
  int depth_ = 0;  ///< See `significant_depth`.
};

}  // namespace cudafilters
