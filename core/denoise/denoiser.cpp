#include "core/denoise/denoiser.hpp"

#include <algorithm>
#include <utility>

#include "core/flow/depth.hpp"

namespace cudafilters {
namespace {

/// Blocks need no sharp edges of the flow, and are matched again within a pixel.
constexpr FlowSearch kSearch{.passes = 1, .votes = 0};

Leased<Pyramid> pyramid_of(Backend& backend, const Colors& colors, const DenoisePasses& plan,
                           int bits) {
  const Plane brightness = brightness_of(colors);
  const int shift =
      std::max(pyramid_shift(brightness.size(), plan.finest_flow), plan.least_flow_shift);
  Leased<Pyramid> pyramid = lease_pyramid(backend.memory(), brightness.size(), shift, bits);
  backend.get<FlowOperator>().build_pyramid(Luma(brightness), {}, pyramid.view);
  return pyramid;
}

}  // namespace

PerColor measure_noise(Backend& backend, const Picture& source) {
  auto& denoiser = backend.get<DenoiseOperator>();
  const ColorLayout layout(source, significant_depth(backend.get<FlowOperator>(), source));
  const Leased<Colors> colors = lease_planes<std::uint16_t>(backend.memory(), layout);
  denoiser.separate(source, colors.view);
  NoiseMeter meter;
  meter.add(denoiser.measure_noise(colors.view, {}).get());
  return meter.level().typical;
}

void Denoiser::add(Backend& backend, const Picture& source, const DenoiseShape& shape,
                   const DenoiseAmount& amount) {
  auto& denoiser = backend.get<DenoiseOperator>();
  if (latest_ && latest_->shape != shape) end_shot();
  // It never shrinks, so a fade does not end in a cut.
  depth_ = std::max(depth_, significant_depth(backend.get<FlowOperator>(), source));
  const ColorLayout layout(source, depth_);
  Latest next{shape, lease_planes<std::uint16_t>(backend.memory(), layout), {}};
  denoiser.separate(source, next.colors.view);
  next.pyramid = pyramid_of(backend, next.colors.view, DenoisePasses(shape), layout.bits);

  const Leased<FlowField> flow =
      latest_ ? flow_between(backend, *latest_, next) : Leased<FlowField>{};
  EarlierColors earlier;
  if (latest_ && flow.memory) {
    earlier = {latest_->colors.view, flow.view.motions[1], flow.view.shift};
  } else {
    end_shot();
    shots_.emplace_back(shape);
  }
  shots_.back().add({denoiser, backend.memory()},
                    {next.colors, flow, denoiser.measure_noise(next.colors.view, earlier), amount});
  latest_ = std::move(next);
}

Leased<FlowField> Denoiser::flow_between(Backend& backend, Latest& last, const Latest& next) {
  auto& estimator = backend.get<FlowOperator>();
  const DenoisePasses plan(next.shape);
  const ColorLayout& layout = next.colors.view.layout;
  if (last.pyramid.view.depth != layout.bits) {
    last.pyramid = pyramid_of(backend, last.colors.view, plan, layout.bits);
  }
  const Pair<Pyramid> pair{last.pyramid.view, next.pyramid.view};
  const Leased<CoarseFlow> coarse = lease_coarse_flow(backend.memory(), pair[1]);
  estimator.search_coarse(pair, kSearch, coarse.view);
  const float noise =
      shots_.back().noise()[0] * layout.noise_gains[0] / static_cast<float>(1 << (layout.bits - 8));
  const Future<double> change = estimator.measure_scene_change(pair, coarse.view, noise);

  // Few pairs are cuts, so the GPU goes on with this while the host waits for the score.
  const Leased<FlowField> flow = lease_flow_field(backend.memory(), pair[1]);
  estimator.refine(pair, kSearch, coarse.view, flow.view);
  shots_.back().settle_noise();
  return change.get() > kSceneChangeOfCut ? Leased<FlowField>{} : flow;
}

void Denoiser::end_shot() {
  if (!latest_) return;
  latest_.reset();
  shots_.back().end();
  if (shots_.back().is_spent()) shots_.pop_back();
}

PerColor Denoiser::finish(Backend& backend, const Picture& source, const Picture& target) {
  const PerColor noise = shots_.front().finish_frame(
      {backend.get<DenoiseOperator>(), backend.memory()}, source, target);
  if (shots_.front().is_spent()) shots_.pop_front();
  return noise;
}

}  // namespace cudafilters
