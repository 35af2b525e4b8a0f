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
constexpr hn::RebindToSigned<FloatTag> kInts;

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
    const auto index =
        hn::ShiftLeft<1>(hn::ConvertTo(kInts, at.lanes * hn::Set(kTag, kCurvePieces)));
    return Real(hn::MulAdd(hn::GatherIndex(kTag, &curve->slope, index), at.lanes,
                           hn::GatherIndex(kTag, &curve->intercept, index)));
  }
};

/// Loads the whole vectors of a row of RGBA or its like, and returns how many pixels those are.
int load_bytes(const void* samples, int width, float* const* rows) {
  const std::array to{rows[0], rows[1], rows[2], rows[3]};
  int x = 0;
  for (; x + kLanes <= width; x += kLanes) {
    auto pixels = hn::LoadU(kInts, static_cast<const std::int32_t*>(samples) + x);
    for (float* const row : to) {
      hn::StoreU(hn::ConvertTo(kTag, pixels & hn::Set(kInts, 255)), kTag, row + x);
      pixels = hn::ShiftRight<8>(pixels);
    }
  }
  return x;
}

template <class Sample, int Channels>
void load_as(const Sample* HWY_RESTRICT samples, int width, int shift, float* const* rows) {
  std::array<float*, Channels> to;
  std::copy_n(rows, Channels, to.begin());
  const int done = Channels == 4 && sizeof(Sample) == 1 ? load_bytes(samples, width, rows) : 0;
  CF_INDEPENDENT_ITERATIONS
  for (int x = done; x < width; ++x) {
    for (int k = 0; k < Channels; ++k) {
      if constexpr (sizeof(Sample) == 2) {
        to[k][x] = static_cast<float>(samples[x * Channels + k] >> shift);
      } else {
        to[k][x] = samples[x * Channels + k];
      }
    }
  }
}

/// Stores the whole vectors of a row of three or four bytes a pixel, and returns how many pixels
/// those are.
template <int Channels>
int store_bytes(const float* const* rows, int width, void* samples) {
  std::array<const float*, Channels> from;
  std::copy_n(rows, Channels, from.begin());
  constexpr hn::Rebind<std::uint8_t, FloatTag> kBytes;
  std::ptrdiff_t x = 0;
  for (; x + kLanes <= width; x += kLanes) {
    const auto level = [&](int k) {
      const Vector value = hn::LoadU(kTag, from[k] + x) + hn::Set(kTag, 0.5F);
      return hn::ConvertTo(kInts, hn::Clamp(value, hn::Zero(kTag), hn::Set(kTag, 255)));
    };
    if constexpr (Channels == 4) {
      const auto pixels = level(0) | hn::ShiftLeft<8>(level(1)) | hn::ShiftLeft<16>(level(2)) |
                          hn::ShiftLeft<24>(level(3));
      hn::StoreU(pixels, kInts, static_cast<std::int32_t*>(samples) + x);
    } else {
      const auto bytes = [&](int k) { return hn::DemoteTo(kBytes, level(k)); };
      hn::StoreInterleaved3(bytes(0), bytes(1), bytes(2), kBytes,
                            static_cast<std::uint8_t*>(samples) + 3 * x);
    }
  }
  return static_cast<int>(x);
}

template <class Sample, int Channels>
void store_as(const float* const* rows, int width, SampleType type, Sample* HWY_RESTRICT samples) {
  if (sizeof(Sample) == 1) type = {};
  std::array<const float*, Channels> from;
  std::copy_n(rows, Channels, from.begin());
  const int done = Channels >= 3 ? store_bytes<std::max(Channels, 3)>(rows, width, samples) : 0;
  CF_INDEPENDENT_ITERATIONS
  for (int x = done; x < width; ++x) {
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

void deinterleave(const float* pixels, int channels, int width, float* const* rows) {
  with_channel_count(channels, [&](auto count) { load_as<float, count>(pixels, width, 0, rows); });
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
void filter_edges(const TapTable& taps, int count, const float* source, float* target) {
  const auto filter = [&](int output) {
    float sum = 0;
    for (int k = 0; k < taps.shape.count; ++k) {
      sum += taps.weights_of(output)[k] * source[taps.shape.source_index(taps.first[output] + k)];
    }
    target[output] = sum;
  };
  for (int i = 0; i < std::min(count, taps.shape.out_size); ++i) {
    filter(i);
    filter(taps.shape.out_size - 1 - i);
  }
}

void upsample_row(const ChromaFilter& filter, const float* source, float* target) {
  using Window = ChromaWindow<ChromaStep::Upsample>;
  const auto weights = filter.inner;
  const int width = filter.x->shape.in_size;
  for (std::ptrdiff_t x = 0; x < width; x += kLanes) {
    const auto outputs = [&](int phase) {
      Vector sum = hn::Zero(kTag);
      for (int k = 0; k < Window::kTaps; ++k) {
        const Vector input = hn::LoadU(kTag, source + x + Window::first(phase) + k);
        sum = hn::MulAdd(hn::Set(kTag, weights[phase * Window::kTaps + k]), input, sum);
      }
      return sum;
    };
    hn::StoreInterleaved2(outputs(0), outputs(1), kTag, target + 2 * x);
  }
  filter_edges(filter.x->table(), kChromaEdge, source, target);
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
  filter_edges(filter.x->table(), kChromaEdge / 2, source, target);
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(load_channels);
HWY_EXPORT(deinterleave);
HWY_EXPORT(store_channels);
HWY_EXPORT(map_pixels);
HWY_EXPORT(upsample_row);
HWY_EXPORT(subsample_row);

void load_channels(const Plane& plane, int y, float* const* rows) {
  HWY_DYNAMIC_DISPATCH(load_channels)(plane, y, rows);
}

void deinterleave(const float* pixels, int channels, int width, float* const* rows) {
  HWY_DYNAMIC_DISPATCH(deinterleave)(pixels, channels, width, rows);
}

void store_channels(const float* const* rows, const Plane& plane, int y) {
  HWY_DYNAMIC_DISPATCH(store_channels)(rows, plane, y);
}

void map_pixels(const Conversion& conversion, const ChannelRows& rows, int width) {
  HWY_DYNAMIC_DISPATCH(map_pixels)(conversion, rows, width);
}

void upsample_row(const ChromaFilter& filter, const float* source, float* target) {
  HWY_DYNAMIC_DISPATCH(upsample_row)(filter, source, target);
}

void subsample_row(const ChromaFilter& filter, const float* source, float* target) {
  HWY_DYNAMIC_DISPATCH(subsample_row)(filter, source, target);
}

}  // namespace cudafilters::cpu
#endif
