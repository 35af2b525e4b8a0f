#include "core/denoise/shot.hpp"

#include <algorithm>
#include <utility>

namespace cudafilters {

void Shot::add(Arrival arrival, Future<FrameNoise> noise) {
  settle_noise();
  frames_.push_back({std::move(arrival)});
  unsettled_ = std::move(noise);
  // Until a change has been seen, the meter has too little to go on.
  if (arrived() <= 2) settle_noise();
}

void Shot::settle_noise() {
  if (unsettled_) meter_.add(std::exchange(unsettled_, std::nullopt)->get());
}

bool Shot::has_result() const { return finished_ + (has_ended_ ? 0 : plan_.delay()) < arrived(); }

PerColor Shot::finish_frame(DenoiseOperator& denoiser, BlockPool& memory, const Picture& source,
                            const Picture& target) {
  const Tools tools{denoiser, memory};
  // The first frame of a shot needs several of these, and each later one needs one more.
  make_pilots_to(tools, finished_ + plan_.wiener.spread + plan_.wiener.later);
  denoiser.subtract(source, estimate(tools, kWiener, finished_).view, target);
  const PerColor measured = frame(finished_++).measured.value_or(MeasuredNoise{}).typical;
  for (; dropped_ < std::min(finished_, started_[kWiener] - plan_.wiener.earlier); ++dropped_) {
    frames_.pop_front();
  }
  return measured;
}

NoiseCurves Shot::noise_of(Frame& frame) {
  if (!frame.measured) frame.measured = meter_.level();
  NoiseCurves curves = frame.measured->curves;
  // Too low a level costs far more than one that is as much too high.
  constexpr float kMargin = 1.05F;
  const float factor = frame.amount.strength * (frame.amount.sigma ? 1 : kMargin);
  if (frame.amount.sigma) curves.fill(NoiseCurve::flat(*frame.amount.sigma));
  for (int i = 0; i < kColors; ++i) {
    for (float& sigma : curves[i].sigmas) {
      sigma *= factor * frame.noisy.view.layout.noise_gains[i];
    }
  }
  return curves;
}

// Filters all stacks that reach the frame, and takes its sums from it.
Leased<NoiseEstimate> Shot::estimate(const Tools& tools, Pass pass, std::int64_t number) {
  const std::int64_t last = std::min(number + plan_of(pass).spread, arrived() - 1);
  while (started_[pass] <= last) filter(tools, pass, started_[pass]++);
  return std::exchange(frame(number).estimates[pass], {});
}

void Shot::make_pilots_to(const Tools& tools, std::int64_t number) {
  for (; piloted_ <= std::min(number, arrived() - 1); ++piloted_) {
    const Leased<NoiseEstimate> noise = estimate(tools, kThreshold, piloted_);
    Frame& own = frame(piloted_);
    own.pilot = lease_planes<std::uint16_t>(tools.memory, own.noisy.view.layout);
    tools.denoiser.make_pilot(own.noisy.view, noise.view, own.pilot.view);
  }
}

void Shot::filter(const Tools& tools, Pass pass, std::int64_t start) {
  const PassPlan& plan = plan_of(pass);
  const std::int64_t first = std::max<std::int64_t>(start - plan.earlier, 0);
  const std::int64_t last = std::min(start + plan.later, arrived() - 1);
  // With other blocks than made its pilot, the second pass evens out the first one's errors.
  constexpr std::int64_t kOtherGrid = 3;
  StackPass stacks{.frames = {},
                   .start = static_cast<int>(start - first),
                   .grid = plan.grid(pass == kWiener ? start + kOtherGrid : start),
                   .noise = noise_of(frame(start))};
  for (std::int64_t number = first; number <= last; ++number) {
    stacks.frames.push_back(
        stack_frame(tools, pass, number, std::abs(number - start) <= plan.spread));
  }
  tools.denoiser.filter(stacks);
}

StackFrame Shot::stack_frame(const Tools& tools, Pass pass, std::int64_t number, bool gets_blocks) {
  Frame& own = frame(number);
  Leased<NoiseEstimate>& noise = own.estimates[pass];
  if (gets_blocks && !noise.memory) {
    const auto sums = lease_planes<NoiseSum>(tools.memory, own.noisy.view.layout);
    noise = {{sums.view, {}}, sums.memory};
    std::ranges::transform(noise_of(own), noise.view.sigmas.begin(), &NoiseCurve::greatest);
    tools.denoiser.clear(noise.view);
  }
  return {.noisy = own.noisy.view,
          .pilot = pass == kWiener ? own.pilot.view : Colors{},
          .estimate = gets_blocks ? noise.view : NoiseEstimate{},
          .arrival = own.flow.view};
}

}  // namespace cudafilters
