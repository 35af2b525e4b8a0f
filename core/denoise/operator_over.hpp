#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/denoise/chroma_steps.hpp"
#include "core/denoise/detail_steps.hpp"
#include "core/denoise/noise_steps.hpp"
#include "core/denoise/operator.hpp"
#include "core/denoise/plane_steps.hpp"
#include "core/denoise/scale_steps.hpp"
#include "core/denoise/stack_filter.hpp"
#include "core/denoise/track_steps.hpp"
#include "core/exec/executor.hpp"

namespace cudafilters {

/// The order of the steps, on either backend. A `Stacker` runs those whose lanes share a block:
/// `follow(size, step)` and `filter(plane, has_pilot)`. It also has `clear(sums)`.
template <StepExecutor Executor, class Stacker>
class DenoiseOperatorOver final : public DenoiseOperator {
 public:
  DenoiseOperatorOver(Executor executor, Stacker stacker)
      : executor_(executor), stacker_(stacker) {}

  void separate(const Picture& source, const Colors& target) override {
    for_plane_groups(source, [&]<class Sample, std::size_t Count>(Sample, Group<Count> group) {
      in_runs(target.layout.sizes[group.first],
              SeparateColors<Sample, Count>{channels_of<Sample>(source, group), group.of(target)});
    });
    fill_borders(target);
  }

  void halve(const Colors& source, const Colors& target) override {
    for (int i = 0; i < target.layout.count; ++i) {
      in_runs(target.layout.sizes[i], HalvePlane{source[i], target[i]});
    }
    fill_borders(target);
  }

  Future<FrameNoise> measure_noise(const Colors& colors, const EarlierColors& earlier) override {
    const ColorLayout& layout = colors.layout;
    const bool has_changes = earlier.colors.cells != nullptr;
    const Size grid = sample_grid(layout.sizes[0]);
    const auto samples = executor_.memory().template lease<BlockSample>(grid.area() * kColors);
    std::size_t count = 0;
    for (int i = 0; i < layout.count; ++i) {
      const Grid<BlockSample> own{samples.get() + count, sample_grid(layout.sizes[i])};
      executor_.for_each(
          own.size,
          SampleBlock{colors[i], layout.sizes[i], colors[0], layout.subsampling[i], layout.bits,
                      has_changes ? earlier.colors[i] : Bordered<std::uint16_t>{}, earlier.flow,
                      static_cast<float>(1 << earlier.shift),
                      power_gains(layout.noise_gains[i] * layout.filled_share()), own});
      count += own.size.area();
    }
    if (count == 0) return Future(FrameNoise{});
    return executor_.fetch(std::span<const BlockSample>(samples.get(), count),
                           [layout, has_changes](std::span<const BlockSample> all) {
                             return noise_of(all, layout, has_changes);
                           });
  }

  void clear(const NoiseEstimate& estimate) override {
    stacker_.clear(std::span(estimate.sums.cells, estimate.sums.layout.cell_count()));
  }

  void filter(const StackPass& pass) override {
    const StackFrame& start = pass.frames[pass.start];
    const ColorLayout& layout = start.noisy.layout;
    const bool has_pilot = pass.rule == ShrinkRule::Wiener;
    const Leased<Stacks> of_luma = lease_stacks(pass, layout.sizes[0]);
    if (has_pilot) {
      follow<true>(pass, of_luma.view);
    } else {
      follow<false>(pass, of_luma.view);
    }
    Leased<Stacks> of_chroma;
    if (layout.count > 1) {
      of_chroma = lease_stacks(pass, layout.sizes[1]);
      match_chroma(pass, of_luma.view, of_chroma.view);
    }
    for (int i = 0; i < layout.count; ++i) {
      if (pass.noise[i].greatest() == 0) continue;
      stacker_.filter(plane_of(pass, i, (i == 0 ? of_luma : of_chroma).view), has_pilot);
    }
  }

  void adopt(const NoiseEstimate& coarse, const NoiseEstimate& fine) override {
    const ColorLayout& layout = coarse.sums.layout;
    for (int i = 0; i < layout.count; ++i) {
      if (fine.sigmas[i] == 0) continue;
      const auto excess = lease_grid<float>(executor_.memory(), layout.sizes[i]);
      executor_.for_each(layout.sizes[i],
                         CompareScales{fine[i], fine.sums.layout.sizes[i], coarse[i], excess.view});
      executor_.for_each(layout.sizes[i], AdoptExcess{excess.view, fine[i]});
    }
  }

  void make_pilot(const Colors& source, const NoiseEstimate& noise, const Colors& target) override {
    for (int i = 0; i < source.layout.count; ++i) {
      in_runs(source.layout.sizes[i], SubtractFromPlane{source[i], noise[i], target[i]});
    }
    fill_borders(target);
  }

  void make_residual(const NoiseEstimate& noise, const Residual& target) override {
    const ColorLayout& layout = noise.sums.layout;
    for (int i = 0; i < layout.count; ++i) {
      const Size all = layout.with_border(i);
      executor_.for_each({all.width / kDctSide, all.height},
                         DivideSums{noise.sums[i], layout.sizes[i], target.steps[i]});
    }
  }

  void restore_detail(const Colors& noisy, const NoiseCurve& level,
                      const Residual& residual) override {
    if (residual.sigmas[0] == 0) return;
    const ResidualBlocks blocks{noisy[0], residual[0], noisy.layout.bits, level};
    const Size size = noisy.layout.sizes[0];
    const Size grid{ceil_div(size.width, kDctSide), ceil_div(size.height, kDctSide)};
    DctBlock<float> to_steps = noise_powers(level.low_gain);
    DctBlock<float> from_steps = inverse_gains();
    for (int u = 0; u < kDctSide; ++u) {
      for (int v = 0; v < kDctSide; ++v) {
        to_steps[u][v] = Spectrum::kStepsPerSigma / std::sqrt(to_steps[u][v]);
        from_steps[u][v] /= to_steps[u][v];
      }
    }
    const auto details = lease_grid<BlockDetail>(executor_.memory(), grid);
    const auto lost = lease_grid<Spectrum>(executor_.memory(), grid);
    executor_.for_each(grid, MeasureDetail{blocks, to_steps, details.view});
    executor_.for_each({grid.width * kDctSide, grid.height},
                       WeighDetail{details.view, level.weakness, lost.view});
    executor_.for_each(grid, RestoreDetail{blocks, details.view, lost.view, from_steps, size});
  }

  void subtract(const Picture& source, const Residual& residual, const SpeckFinders& specks,
                const Picture& target) override {
    const ColorLayout& layout = residual.steps.layout;
    std::array<Drift, kColors> drifts;
    std::array<Lease<const void>, kColors> drift_memory;
    for (int i = 0; i < layout.count; ++i) {
      const Size size = layout.sizes[i];
      const auto cells = lease_grid<float>(executor_.memory(), Drift::cells_of(size));
      const auto columns =
          lease_grid<float>(executor_.memory(), {size.width, cells.view.size.height});
      drifts[i] = Drift(cells.view, residual.sigmas[i]);
      drift_memory[i] = cells.memory;
      executor_.for_each(columns.view.size,
                         SumDriftColumns{residual[i], size.height, columns.view});
      executor_.for_each(cells.view.size, SumDriftCells{columns.view, drifts[i]});
    }
    for_plane_groups(source, [&]<class Sample, std::size_t Count>(Sample, Group<Count> group) {
      in_runs(layout.sizes[group.first],
              SubtractFromPicture<Sample, Count>{
                  channels_of<Sample>(source, group), group.of(residual), group.of(specks),
                  group.of(drifts), channels_of<Sample>(target, group)});
    });
    const ChannelView alpha = rgb_channels(source).back();
    if (!alpha.exists()) return;
    with_level_type(alpha.plane, [&]<class Sample>(Sample) {
      in_runs(alpha.plane.size(), KeepChannel<Sample>{alpha, rgb_channels(target).back()});
    });
  }

 private:
  /// Planes that one step takes: luma, both of chroma, or all of RGB.
  template <std::size_t Count>
  struct Group {
    int first;

    template <class Planes>
    [[nodiscard]] auto of(const Planes& planes) const {
      std::array<std::remove_cvref_t<decltype(planes[0])>, Count> own;
      for (std::size_t i = 0; i < Count; ++i) own[i] = planes[first + static_cast<int>(i)];
      return own;
    }
  };

  template <class Function>
  static void for_plane_groups(const Picture& picture, const Function& function) {
    with_level_type(picture.planes[0], [&](auto sample) {
      const ColorModel model = picture.format->model;
      if (model == ColorModel::Rgb) function(sample, Group<3>{0});
      if (model != ColorModel::Rgb) function(sample, Group<1>{0});
      if (model == ColorModel::Yuv) function(sample, Group<2>{1});
    });
  }

  template <class Sample, std::size_t Count>
  static WideChannels<Sample, Count> channels_of(const Picture& picture, Group<Count> group) {
    using enum Component;
    using Three = std::array<Component, kColors>;
    const auto components = group.of(Count == kColors ? Three{R, G, B} : Three{Y, U, V});
    WideChannels<Sample, Count> channels;
    for (std::size_t i = 0; i < Count; ++i) channels[i] = {channel_of(picture, components[i])};
    return channels;
  }

  template <class Step>
  void in_runs(Size size, const Step& step) const {
    executor_.for_each({ceil_div(size.width, Executor::kRunPixels), size.height},
                       InRuns<Step, Executor::kRunPixels>{step, size.width});
  }

  void fill_borders(const Colors& colors) const {
    const ColorLayout& layout = colors.layout;
    FillBorders step{.planes = {}, .sizes = layout.sizes};
    for (int i = 0; i < layout.count; ++i) step.planes[i] = colors[i];
    const Size size = layout.with_border(0);
    executor_.for_each({std::max(size.width, size.height), layout.count * FillBorders::kRows},
                       step);
  }

  [[nodiscard]] Leased<Stacks> lease_stacks(const StackPass& pass, Size plane) const {
    const auto filled = lease_grid<Stacks::Filled>(executor_.memory(), pass.grid.cover(plane));
    const auto frames = static_cast<int>(pass.frames.size());
    const Size blocks = filled.view.size;
    const auto members =
        lease_grid<Member>(executor_.memory(), {blocks.width * frames, blocks.height});
    return {{filled.view, members.view.cells, frames}, joined(filled, members)};
  }

  void match_chroma(const StackPass& pass, const Stacks& of_luma, const Stacks& stacks) const {
    const ColorLayout& layout = pass.frames[pass.start].noisy.layout;
    MatchChroma step{.guides = {},
                     .noise = {pass.noise[1], pass.noise[2]},
                     .has_pilot = pass.rule == ShrinkRule::Wiener,
                     .start = pass.start,
                     .size = layout.sizes[1],
                     .subsampling = layout.subsampling[1],
                     .grid = pass.grid,
                     .of_luma = of_luma,
                     .stacks = stacks};
    for (std::size_t i = 0; const StackFrame& frame : pass.frames) {
      const Colors& guide = step.has_pilot ? frame.pilot : frame.noisy;
      step.guides[i++] = {guide[1], guide[2]};
    }
    stacker_.follow(stacks.filled.size, step);
  }

  template <bool HasPilot>
  void follow(const StackPass& pass, const Stacks& stacks) const {
    const StackFrame& start = pass.frames[pass.start];
    FollowBlock<HasPilot> step{.frames = {},
                               .start = pass.start,
                               .size = start.noisy.layout.sizes[0],
                               .cell = static_cast<float>(1 << pass.frames.back().arrival.shift) /
                                       static_cast<float>(1 << pass.scale),
                               .noise = pass.noise[0],
                               .tolerance = pass.tolerance,
                               .bits = start.noisy.layout.bits,
                               .grid = pass.grid,
                               .stacks = stacks};
    for (std::size_t i = 0; i < pass.frames.size(); ++i) {
      const StackFrame& frame = pass.frames[i];
      step.frames[i] = {frame.noisy[0],
                        (HasPilot ? frame.pilot : frame.noisy)[0],
                        {frame.arrival.motions[1], {}}};
      if (i > 0) step.frames[i - 1].flows[1] = frame.arrival.motions[0];
    }
    stacker_.follow(stacks.filled.size, step);
  }

  static StackPlane plane_of(const StackPass& pass, int index, const Stacks& stacks) {
    const StackFrame& start = pass.frames[pass.start];
    const bool has_pilot = pass.rule == ShrinkRule::Wiener;
    StackPlane plane{.frames = {},
                     .stride = start.noisy[index].stride,
                     .grid = pass.grid,
                     .stacks = stacks,
                     .noise = pass.noise[index],
                     .shrinkage = plan_shrinkage(pass.rule, pass.noise[index])};
    for (std::size_t i = 0; i < pass.frames.size(); ++i) {
      const StackFrame& frame = pass.frames[i];
      StackPlane::Frame& own = plane.frames[i];
      own.noisy = frame.noisy[index].origin;
      if (has_pilot) own.pilot = frame.pilot[index].origin;
      // A frame with far less noise would have its sums overflow.
      constexpr float kMostRatio = 8;
      const float sigma = frame.estimate.sigmas[index];
      if (frame.estimate.sums.cells == nullptr || sigma * kMostRatio < plane.noise.greatest()) {
        continue;
      }
      own.sums = frame.estimate.sums[index].origin;
      own.to_steps = NoiseSum::kStepsPerSigma / sigma;
    }
    return plane;
  }

  Executor executor_;
  Stacker stacker_;
};

}  // namespace cudafilters
