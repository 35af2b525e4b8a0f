#include "cpu/color/rows.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/color/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/runtime/floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

using Vector = hn::Vec<FloatTag>;
constexpr FloatTag kTag;

/// For `LightMap`.
struct VectorMath {
  using Real = Floats;

  static Real fma(const Real& a, const Real& b, const Real& c) {
    return Real(hn::MulAdd(a.lanes, b.lanes, c.lanes));
  }
  static Real min(const Real& a, const Real& b) { return Real(hn::Min(a.lanes, b.lanes)); }
  static Real max(const Real& a, const Real& b) { return Real(hn::Max(a.lanes, b.lanes)); }
  static Real saturate(const Real& value) { return min(max(value, Real(0.0F)), Real(1.0F)); }
  static Real root(const Real& value) { return Real(hn::Sqrt(value.lanes)); }
  static Real reciprocal(const Real& value) { return Real(1.0F) / value; }

  static Real look_up(const CurvePiece* curve, const Real& at) {
    const auto index = hn::ShiftLeft<1>(
        hn::ConvertTo(hn::RebindToSigned<FloatTag>(), at.lanes * hn::Set(kTag, kCurvePieces)));
    return Real(hn::MulAdd(hn::GatherIndex(kTag, &curve->slope, index), at.lanes,
                           hn::GatherIndex(kTag, &curve->intercept, index)));
  }
};

// The compiler vectorises these two loops.
template <class Sample, int Channels>
void load_as(const Sample* HWY_RESTRICT samples, int width, int shift, float* const* rows) {
  std::array<float*, Channels> to;
  std::copy_n(rows, Channels, to.begin());
  CF_INDEPENDENT_ITERATIONS
  for (int x = 0; x < width; ++x) {
    for (int k = 0; k < Channels; ++k) {
      if constexpr (sizeof(Sample) == 2) {
        to[k][x] = static_cast<float>(samples[x * Channels + k] >> shift);
      } else {
        to[k][x] = samples[x * Channels + k];
      }
    }
  }
}

template <class Sample, int Channels>
void store_as(const float* const* rows, int width, SampleType type, Sample* HWY_RESTRICT samples) {
  if (sizeof(Sample) == 1) type = {};
  std::array<const float*, Channels> from;
  std::copy_n(rows, Channels, from.begin());
  CF_INDEPENDENT_ITERATIONS
  for (int x = 0; x < width; ++x) {
    for (int k = 0; k < Channels; ++k) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values saturate.
      const auto level = static_cast<int>(from[k][x] + 0.5F);
      samples[x * Channels + k] = clamp(level, 0, type.max_level()) << type.shift;
    }
  }
}

void load_channels(const Plane& plane, int y, float* const* rows) {
  with_sample_type(plane.sample, [&]<class Sample>(Sample) {
    with_channel_count(plane.channels, [&](auto channels) {
      load_as<Sample, channels>(plane.row<Sample>(y), plane.width, plane.sample.shift, rows);
    });
  });
}

void store_channels(const float* const* rows, const Plane& plane, int y) {
  with_level_type(plane, [&]<class Sample>(Sample) {
    with_channel_count(plane.channels, [&](auto channels) {
      if constexpr (channels * sizeof(Sample) <= 4) {
        store_as<Sample, channels>(rows, plane.width, plane.sample, plane.row<Sample>(y));
      }
    });
  });
}

// By value, so that no row can alias the weights.
template <int Count>
void map_affine(const Affine map, const ChannelRows rows, int width) {
  for (int x = 0; x < width; x += kLanes) {
    std::array<Vector, Count> inputs;
    for (int i = 0; i < Count; ++i) inputs[i] = hn::LoadU(kTag, rows[i] + x);
    for (int o = 0; o < Count; ++o) {
      Vector sum = hn::Set(kTag, map.offsets[o]);
      for (int i = 0; i < Count; ++i) {
        sum = hn::MulAdd(hn::Set(kTag, map.weights[o][i]), inputs[i], sum);
      }
      hn::StoreU(sum, kTag, rows[o] + x);
    }
  }
}

HWY_FLATTEN void map_light(const Light& light, const ChannelRows rows, int width) {
  LightMap map = light.map;
  map.curves = light.curves->data();
  for (int x = 0; x < width; x += kLanes) {
    const auto load = [&](int i) { return Floats(hn::LoadU(kTag, rows[i] + x)); };
    std::array rgb{load(0), load(1), load(2)};
    map.apply<VectorMath>(rgb, load(3));
    for (int i = 0; i < 3; ++i) hn::StoreU(rgb[i].lanes, kTag, rows[i] + x);
  }
}

void map_pixels(const Conversion& conversion, const ChannelRows& rows, int width) {
  if (conversion.light) {
    map_affine<kMaxChannels>(conversion.map, rows, width);
    map_light(*conversion.light, rows, width);
    map_affine<kMaxChannels>(conversion.coding, rows, width);
    return;
  }
  with_channel_count(std::max(conversion.inputs, conversion.outputs),
                     [&](auto count) { map_affine<count>(conversion.map, rows, width); });
}

/// Makes the outputs near both ends of the row anew, with their own weights.
void filter_edges(const TapTable& taps, int count, const float* source, int step, float* target) {
  const auto filter = [&](int output) {
    float sum = 0;
    for (int k = 0; k < taps.shape.count; ++k) {
      const std::ptrdiff_t input = taps.shape.source_index(taps.first[output] + k);
      sum += taps.weights_of(output)[k] * source[input * step];
    }
    target[output] = sum;
  };
  for (int i = 0; i < std::min(count, taps.shape.out_size); ++i) {
    filter(i);
    filter(taps.shape.out_size - 1 - i);
  }
}

template <int Step>
void upsample_inner(const std::array<float, 8> weights, const float* HWY_RESTRICT source, int pairs,
                    float* HWY_RESTRICT target) {
  using Window = ChromaWindow<ChromaStep::Upsample>;
  for (std::ptrdiff_t i = 0; i < pairs; ++i) {
    for (int odd = 0; odd < 2; ++odd) {
      const auto term = [&](int k) {
        return weights[odd * Window::kTaps + k] * source[(i + Window::first(odd) + k) * Step];
      };
      target[2 * i + odd] = term(0) + term(1) + (term(2) + term(3));
    }
  }
}

void upsample_row(const ChromaFilter& filter, const float* source, int step, float* target) {
  const auto inner = step == 1 ? upsample_inner<1> : upsample_inner<2>;
  inner(filter.inner, source, filter.x->shape.in_size, target);
  filter_edges(filter.x->table(), kChromaEdge, source, step, target);
}

void subsample_row(const ChromaFilter& filter, const float* source, float* target) {
  using Window = ChromaWindow<ChromaStep::Subsample>;
  const std::array<float, Window::kTaps> weights = filter.inner;
  const int width = filter.x->shape.out_size;
  for (int x = 0; x < width; x += kLanes) {
    Vector sum = hn::Zero(kTag);
    for (int k = 0; k < Window::kTaps; k += 2) {
      Vector even;
      Vector odd;
      hn::LoadInterleaved2(kTag, source + Window::first(x) + k, even, odd);
      sum = hn::MulAdd(hn::Set(kTag, weights[k]), even, sum);
      sum = hn::MulAdd(hn::Set(kTag, weights[k + 1]), odd, sum);
    }
    hn::StoreU(sum, kTag, target + x);
  }
  filter_edges(filter.x->table(), kChromaEdge / 2, source, 1, target);
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(load_channels);
HWY_EXPORT(store_channels);
HWY_EXPORT(map_pixels);
HWY_EXPORT(upsample_row);
HWY_EXPORT(subsample_row);

void load_channels(const Plane& plane, int y, float* const* rows) {
  HWY_DYNAMIC_DISPATCH(load_channels)(plane, y, rows);
}

void store_channels(const float* const* rows, const Plane& plane, int y) {
  HWY_DYNAMIC_DISPATCH(store_channels)(rows, plane, y);
}

void map_pixels(const Conversion& conversion, const ChannelRows& rows, int width) {
  HWY_DYNAMIC_DISPATCH(map_pixels)(conversion, rows, width);
}

void upsample_row(const ChromaFilter& filter, const float* source, int step, float* target) {
  HWY_DYNAMIC_DISPATCH(upsample_row)(filter, source, step, target);
}

void subsample_row(const ChromaFilter& filter, const float* source, float* target) {
  HWY_DYNAMIC_DISPATCH(subsample_row)(filter, source, target);
}

}  // namespace cudafilters::cpu
#endif
