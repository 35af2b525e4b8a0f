#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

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
  struct Arrival {
    Leased<Colors> noisy;
    Leased<FlowField> flow;  ///< Of the pair that ends here, unless this is the first frame.
    DenoiseAmount amount;
  };

  explicit Shot(const DenoiseShape& shape) : plan_(shape) {}

  void add(Arrival arrival, Future<FrameNoise> noise);

  /// Waits for the last frame's noise. Most are asked for only when the next frame comes, so that
  /// the host works that out while the GPU is busy.
  void settle_noise();

  void end() { has_ended_ = true; }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool is_spent() const { return has_ended_ && finished_ == arrived(); }
  [[nodiscard]] bool has_result() const;

  /// So far, in 8-bit levels.
  [[nodiscard]] PerColor noise() const { return meter_.level().typical; }

  /// Gives the result of the next frame, which is `source`. Returns the noise measured for it.
  PerColor finish_frame(DenoiseOperator& denoiser, BlockPool& memory, const Picture& source,
                        const Picture& target);

 private:
  enum Pass : std::uint8_t { kThreshold, kWiener };

  struct Frame : Arrival {
    std::optional<MeasuredNoise> measured = {};  ///< Fixed when the frame is first filtered.
    Leased<Colors> pilot = {};
    std::array<Leased<NoiseEstimate>, 2> estimates = {};  ///< For each `Pass`.
  };

  struct Tools {
    DenoiseOperator& denoiser;
    BlockPool& memory;
  };

  [[nodiscard]] std::int64_t arrived() const { return dropped_ + std::ssize(frames_); }
  Frame& frame(std::int64_t number) { return frames_[number - dropped_]; }

  [[nodiscard]] const PassPlan& plan_of(Pass pass) const {
    return pass == kWiener ? plan_.wiener : plan_.threshold;
  }

  NoiseCurves noise_of(Frame& frame);
  void make_pilots_to(const Tools& tools, std::int64_t number);
  Leased<NoiseEstimate> estimate(const Tools& tools, Pass pass, std::int64_t number);
  void filter(const Tools& tools, Pass pass, std::int64_t start);
  StackFrame stack_frame(const Tools& tools, Pass pass, std::int64_t number, bool gets_blocks);

  DenoisePasses plan_;
  NoiseMeter meter_;
  std::optional<Future<FrameNoise>> unsettled_;
  std::deque<Frame> frames_;
  bool has_ended_ = false;

  // Counts of frames from the first of the shot.
  std::int64_t dropped_ = 0;
  std::array<std::int64_t, 2> started_{};  ///< Those whose stacks each pass has filtered.
  std::int64_t piloted_ = 0;
  std::int64_t finished_ = 0;
};

}  // namespace cudafilters
