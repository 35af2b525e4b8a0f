#include "core/tensor/plan.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "core/color/color.hpp"
#include "core/resize/spans.hpp"
#include "core/util/error.hpp"

namespace cudafilters {
namespace {

/// Its planes are the tensor's channels.
const Format& format_of(TensorChannels channels) {
  if (channels == TensorChannels::Gray) return format_named("GRAY8");
  return format_named(channels == TensorChannels::Rgb ? "RGBP" : "BGRP");
}

double number_for(int channel, const std::vector<double>& numbers, double otherwise) {
  return numbers.empty() ? otherwise : numbers[numbers.size() > 1 ? channel : 0];
}

void check_count(const char* name, const std::vector<double>& numbers, int channels) {
  if (numbers.size() <= 1 || std::ssize(numbers) == channels) return;
  throw Error(Error::Kind::Settings, "The ", name, " has ", numbers.size(),
              " numbers. Give one for all channels", channels > 1 ? ", or three" : "", ", as in ",
              name, channels > 1 ? "=\"<0.5,0.4,0.3>\"." : "=\"<0.5>\".");
}

Normalization normalization_of(const TensorParams& params, const Color& pad) {
  constexpr double kTop = kUint8Sample.max_level();
  constexpr double kLargestHalf = 65504;
  const TensorShape& shape = params.shape;
  const bool has_levels = shape.type == TensorType::Uint8;
  const double largest =
      shape.type == TensorType::Float16 ? kLargestHalf : std::numeric_limits<float>::max() / 2;

  Normalization result;
  if (!has_levels) {
    check_count("mean", params.mean, shape.channel_count());
    check_count("std", params.deviation, shape.channel_count());
  }
  for (int channel = 0; channel < shape.channel_count(); ++channel) {
    result.pad[channel] = static_cast<float>(pad[channel][0] / kTop);
    if (has_levels) {
      result.gain[channel] = kTop;
      result.offset[channel] = 0.5F;
      continue;
    }
    const double mean = number_for(channel, params.mean, 0);
    const double deviation = number_for(channel, params.deviation, 1);
    const bool fits = (std::abs(mean - 0.5) + 0.5) / deviation <= largest;
    if (!std::isfinite(deviation) || deviation <= 0 || !fits) {
      throw Error(Error::Kind::Settings, "A mean of ", mean, " and a std of ", deviation,
                  " give values that the type cannot hold. They apply to colours from 0 to 1, "
                  "and std must be above 0.");
    }
    result.gain[channel] = static_cast<float>(1 / deviation);
    result.offset[channel] = static_cast<float>(-mean / deviation);
  }
  return result;
}

}  // namespace

TensorPlan plan_tensor(const TensorParams& params) {
  // Networks are trained on sRGB pictures, which is the default space.
  const FrameCoding to{&format_of(params.shape.channels), params.shape.size, {}};
  std::vector<int> planes(params.shape.channel_count());
  std::iota(planes.begin(), planes.end(), 0);
  return {params.from, params.shape, params.resampling,
          plan_conversion(params.from, to, planes, ToneMap::Bt2390),
          normalization_of(params, encode_color(params.pad_color, *to.format, to.space))};
}

TensorItem plan_item(const TensorPlan& plan, const Placement& placement) {
  TensorItem item{.area = placement.area, .x = {}, .y = {}};
  const Format& format = *plan.from.format;
  const int grids = format.coarsest_subsampling() == Subsampling{} ? 1 : kSampleGrids;
  // Where chroma is subsampled, the second plane has some.
  for (int grid = 0; grid < grids; ++grid) {
    const auto [x, y] = spans_of(plan.from, grid, Field::Both, placement.source);
    item.x[grid] = TapRule(x, placement.area.width, plan.resampling);
    item.y[grid] = TapRule(y, placement.area.height, plan.resampling);
  }
  return item;
}

}  // namespace cudafilters
