#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "core/denoise/noise_meter.hpp"
#include "core/denoise/operator.hpp"
#include "core/denoise/passes.hpp"

namespace cudafilters {

/// The settings that may differ from frame to frame.
struct DenoiseAmount {
  std::optional<float> sigma;  ///< In 8-bit levels. Without it the measured noise counts.
  float strength = 1;
};

/// The frames between two cuts, from their arrival to their results. Each pass runs only when a
/// result needs it, so that few frames hold sums at a time.
class Shot {
 public:
  struct Tools {
    DenoiseOperator& denoiser;
    BlockPool& memory;
  };

  struct Arrival {
    Leased<Colors> noisy;
    Leased<FlowField> flow;  ///< Of the pair that ends here, unless this is the first frame.
    Future<FrameNoise> noise;
    DenoiseAmount amount;
  };

  explicit Shot(const DenoiseShape& shape) : plan_(shape) {}

  void add(const Tools& tools, Arrival arrival);
  void end() { has_ended_ = true; }

  /// Waits for the last frame's noise. Most are asked for only when the next frame comes, so that
  /// the host works that out while the GPU is busy.
  void settle_noise();

  [[nodiscard]] bool is_spent() const { return has_ended_ && finished_ == arrived(); }
  [[nodiscard]] bool has_result() const;

  /// So far, in 8-bit levels.
  [[nodiscard]] PerColor noise() const { return meter_.level().typical; }

  /// Gives the result of the next frame, which is `source`. Returns the noise measured for it.
  PerColor finish_frame(const Tools& tools, const Picture& source, const Picture& target);

 private:
  /// A frame at one size.
  struct Scale {
    Leased<Colors> noisy;
    Leased<Colors> pilot = {};
    std::array<Leased<NoiseEstimate>, DenoisePasses::kMost> estimates = {};
  };

  struct Frame {
    std::vector<Scale> scales;  ///< Each half as large as the one before.
    Leased<FlowField> flow;
    DenoiseAmount amount;
    std::optional<MeasuredNoise> measured;  ///< Fixed when the frame is first filtered.
  };

  [[nodiscard]] std::int64_t arrived() const { return dropped_ + std::ssize(frames_); }
  Frame& frame(std::int64_t number) { return frames_[number - dropped_]; }

  NoiseCurves noise_of(Frame& own, std::size_t scale);
  void complete(const Tools& tools, std::size_t pass, std::int64_t number);
  void make_pilots_to(const Tools& tools, std::int64_t number);
  void filter(const Tools& tools, std::size_t pass, std::size_t scale, std::int64_t start);
  NoiseEstimate sums_of(const Tools& tools, Frame& own, std::size_t pass, std::size_t scale);

  DenoisePasses plan_;
  NoiseMeter meter_;
  std::optional<Future<FrameNoise>> unsettled_;
  std::deque<Frame> frames_;
  bool has_ended_ = false;

  // Counts of frames from the first of the shot.
  std::int64_t dropped_ = 0;
  std::array<std::int64_t, DenoisePasses::kMost> started_{};  ///< Whose stacks a pass has filtered.
  std::int64_t piloted_ = 0;
  std::int64_t finished_ = 0;
};

}  // namespace cudafilters
