#include "core/color/conversion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "core/color/coding.hpp"

namespace cudafilters {
namespace {

using Components = std::vector<Component>;

Components channels_in(const Format& format, std::span<const int> planes) {
  Components all;
  for (const int i : planes) {
    const PlaneFormat& plane = format.planes[i];
    all.insert(all.end(), plane.components.begin(), plane.components.begin() + plane.channels);
  }
  return all;
}

/// An affine function is described by its values at zero and at each unit level.
template <class Function>
Affine affine_of(const Components& inputs, const Components& outputs, const Function& function) {
  // Terms that cancel leave a trace of rounding.
  const auto cleaned = [](double value) {
    return std::abs(value) < 1e-9 ? 0 : static_cast<float>(value);
  };
  Affine map;
  Levels at_zero = function(Levels{});
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    map.offsets[o] = cleaned(at_zero[outputs[o]]);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      Levels unit;
      unit[inputs[i]] = 1;
      map.weights[o][i] = cleaned(function(unit)[outputs[o]] - at_zero[outputs[o]]);
    }
  }
  return map;
}

int count_terms(const std::array<float, kMaxChannels>& weights) {
  return kMaxChannels - static_cast<int>(std::ranges::count(weights, 0.0F));
}

int count_readers(const Affine& map, int input) {
  return static_cast<int>(
      std::ranges::count_if(map.weights, [&](const auto& weights) { return weights[input] != 0; }));
}

/// Sets the sources, the inputs and the map.
template <class Function>
void read_from(const Format& from, const Components& outputs, const Function& function,
               Conversion& conversion) {
  for (int plane = 0; plane < from.plane_count; ++plane) {
    const Affine alone = affine_of(channels_in(from, {&plane, 1}), outputs, function);
    if (std::ranges::any_of(alone.weights, count_terms)) conversion.sources.push_back(plane);
  }
  const Components inputs = channels_in(from, conversion.sources);
  conversion.inputs = static_cast<int>(inputs.size());
  conversion.map = affine_of(inputs, outputs, function);
}

}  // namespace

bool Conversion::reads(int plane) const { return std::ranges::count(sources, plane) > 0; }

bool Conversion::is_diagonal() const {
  for (int i = 0; i < kMaxChannels; ++i) {
    if (count_terms(map.weights[i]) > 1 || count_readers(map, i) > 1) return false;
  }
  return !light;
}

bool Conversion::only_reorders() const {
  for (int o = 0; o < outputs; ++o) {
    const int terms = count_terms(map.weights[o]);
    const bool copies = terms == 1 && map.offsets[o] == 0 && std::ranges::max(map.weights[o]) == 1;
    if (terms > 0 && !copies) return false;
  }
  return !light;
}

double Conversion::gain() const {
  double largest = 0;
  for (const auto& weights : map.weights) {
    largest =
        std::max(largest, std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(),
                                                [](float weight) { return std::abs(weight); }));
  }
  return largest;
}

void Conversion::expect_scaled(int plane, float scale, float offset) {
  if (!reads(plane)) return;
  const auto first = static_cast<int>(std::ranges::find(sources, plane) - sources.begin());
  for (int i = first; i < (plane == sources.back() ? inputs : first + 1); ++i) {
    for (int o = 0; o < kMaxChannels; ++o) {
      map.weights[o][i] /= scale;
      map.offsets[o] -= map.weights[o][i] * offset;
    }
  }
}

bool needs_light(const FrameCoding& from, const FrameCoding& to) {
  const bool has_colors =
      from.format->model != ColorModel::Gray && to.format->model != ColorModel::Gray;
  return from.space.transfer != to.space.transfer ||
         (has_colors && from.space.primaries != to.space.primaries);
}

Conversion plan_conversion(const FrameCoding& from, const FrameCoding& to, std::vector<int> targets,
                           ToneMap tone_map) {
  using enum Component;
  ColorSpace to_space = to.space;
  if (to.format->model == ColorModel::Gray) {
    to_space.matrix = from.space.matrix;
    to_space.primaries = from.space.primaries;
  }
  const Coding source(*from.format, from.space);
  const Coding target(*to.format, to_space);
  const Components outputs = channels_in(*to.format, targets);

  Conversion conversion;
  conversion.targets = std::move(targets);
  conversion.outputs = static_cast<int>(outputs.size());
  if (!needs_light(from, to)) {
    const auto recode = [&](const Levels& levels) { return target.encode(source.decode(levels)); };
    read_from(*from.format, outputs, recode, conversion);
    return conversion;
  }

  const Components signals{R, G, B, Alpha};
  const auto decode = [&](const Levels& levels) {
    const auto [red, green, blue, alpha] = source.decode(levels);
    return Levels{{0, 0, 0, red, green, blue, to.format->has(Alpha) ? alpha : 1, 0}};
  };
  read_from(*from.format, signals, decode, conversion);
  conversion.light = plan_light(from.space, to_space, tone_map);
  conversion.coding = affine_of(signals, outputs, [&](Levels signal) {
    return target.encode({signal[R], signal[G], signal[B], signal[Alpha]});
  });
  return conversion;
}

}  // namespace cudafilters
