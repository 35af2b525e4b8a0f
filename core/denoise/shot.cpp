#include "core/denoise/shot.hpp"

#include <algorithm>
#include <utility>

namespace cudafilters {

void Shot::add(const Tools& tools, Arrival arrival) {
  settle_noise();
  std::vector<Scale> scales{{std::move(arrival.noisy)}};
  while (scales.size() < plan_.scales) {
    const Colors finer = scales.back().noisy.view;
    scales.push_back({lease_planes<std::uint16_t>(tools.memory, finer.layout.halved())});
    tools.denoiser.halve(finer, scales.back().noisy.view);
  }
  frames_.push_back({std::move(scales), std::move(arrival.flow), arrival.amount, std::nullopt});
  unsettled_ = std::move(arrival.noise);
  // Until a change has been seen, the meter has too little to go on.
  if (arrived() <= 2) settle_noise();
}

void Shot::settle_noise() {
  if (unsettled_) meter_.add(unsettled_->get());
  unsettled_.reset();
}

bool Shot::has_result() const { return finished_ + (has_ended_ ? 0 : plan_.delay()) < arrived(); }

PerColor Shot::finish_frame(const Tools& tools, const Picture& source, const Picture& target) {
  if (has_ended_) settle_noise();
  const std::size_t pass = plan_.passes.size() - 1;
  const PassPlan& last = plan_.passes[pass];
  if (pass > 0) make_pilots_to(tools, finished_ + last.spread + last.later);
  complete(tools, pass, finished_);
  const bool has_neighbours =
      (last.earlier > 0 && finished_ > 0) || (last.later > 0 && arrived() > 1);
  Frame& own = frame(finished_++);
  const NoiseEstimate estimate = own.scales[0].estimates[pass].view;
  const auto steps = lease_planes<std::int16_t>(tools.memory, estimate.sums.layout);
  const Residual residual{steps.view, estimate.sigmas};
  tools.denoiser.make_residual(estimate, residual);
  for (Scale& scale : own.scales) scale.estimates[pass] = {};

  // What the other frames have taken from this one's picture is given back.
  SpeckFinders specks;
  if (has_neighbours) {
    const NoiseCurves noise = noise_of(own, 0);
    tools.denoiser.restore_detail(own.scales[0].noisy.view, noise[0], residual);
    for (int i = 0; i < kColors; ++i) specks[i] = SpeckFinder(noise[i]);
  }
  tools.denoiser.subtract(source, residual, specks, target);
  const PerColor measured = own.measured.value_or(MeasuredNoise{}).typical;

  for (; dropped_ < std::min(finished_, started_[pass] - last.earlier); ++dropped_) {
    frames_.pop_front();
  }
  return measured;
}

NoiseCurves Shot::noise_of(Frame& own, std::size_t scale) {
  if (!own.measured) own.measured = meter_.level();
  NoiseCurves curves = own.measured->curves;
  if (own.amount.sigma) curves.fill(curve_of_white(*own.amount.sigma));
  const PerColor& gains = own.scales[scale].noisy.view.layout.noise_gains;
  for (int i = 0; i < kColors; ++i) {
    // A halved frame has only the low frequencies.
    const float tint = scale > 0 ? std::exchange(curves[i].low_gain, 1.0F) : 1;
    for (float& sigma : curves[i].sigmas) sigma *= own.amount.strength * gains[i] * tint;
  }
  return curves;
}

// Filters all stacks that reach the frame, and hands each scale's estimate up to the next.
void Shot::complete(const Tools& tools, std::size_t pass, std::int64_t number) {
  const std::int64_t last = std::min(number + plan_.passes[pass].spread, arrived() - 1);
  for (std::int64_t& start = started_[pass]; start <= last; ++start) {
    for (std::size_t scale = 0; scale < plan_.scales; ++scale) filter(tools, pass, scale, start);
  }
  const std::vector<Scale>& scales = frame(number).scales;
  for (std::size_t i = scales.size() - 1; i > 0; --i) {
    tools.denoiser.adopt(scales[i].estimates[pass].view, scales[i - 1].estimates[pass].view);
  }
}

void Shot::make_pilots_to(const Tools& tools, std::int64_t number) {
  for (; piloted_ <= std::min(number, arrived() - 1); ++piloted_) {
    complete(tools, 0, piloted_);
    for (Scale& scale : frame(piloted_).scales) {
      scale.pilot = lease_planes<std::uint16_t>(tools.memory, scale.noisy.view.layout);
      tools.denoiser.make_pilot(scale.noisy.view, scale.estimates[0].view, scale.pilot.view);
      scale.estimates[0] = {};
    }
  }
}

void Shot::filter(const Tools& tools, std::size_t pass, std::size_t scale, std::int64_t start) {
  const PassPlan& plan = plan_.passes[pass];
  const std::int64_t first = std::max<std::int64_t>(start - plan.earlier, 0);
  const std::int64_t last = std::min(start + plan.later, arrived() - 1);
  StackPass stacks{.frames = {},
                   .start = static_cast<int>(start - first),
                   .scale = static_cast<int>(scale),
                   .grid = plan.grid(start),
                   .rule = plan.rule,
                   .tolerance = plan.tolerance,
                   .noise = noise_of(frame(start), scale)};
  for (std::int64_t number = first; number <= last; ++number) {
    Frame& own = frame(number);
    const bool gets_blocks = std::abs(number - start) <= plan.spread;
    stacks.frames.push_back(
        {.noisy = own.scales[scale].noisy.view,
         .pilot = own.scales[scale].pilot.view,
         .estimate = gets_blocks ? sums_of(tools, own, pass, scale) : NoiseEstimate{},
         .arrival = own.flow.view});
  }
  tools.denoiser.filter(stacks);
}

NoiseEstimate Shot::sums_of(const Tools& tools, Frame& own, std::size_t pass, std::size_t scale) {
  Leased<NoiseEstimate>& estimate = own.scales[scale].estimates[pass];
  if (!estimate.memory) {
    const auto sums = lease_planes<NoiseSum>(tools.memory, own.scales[scale].noisy.view.layout);
    estimate = {{sums.view, {}}, sums.memory};
    std::ranges::transform(noise_of(own, scale), estimate.view.sigmas.begin(),
                           &NoiseCurve::greatest);
    tools.denoiser.clear(estimate.view);
  }
  return estimate.view;
}

}  // namespace cudafilters
