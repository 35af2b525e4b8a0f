#include "core/dct/quantizer.hpp"

namespace cudafilters {

Quantizer::Quantizer(const QuantTable& table, SampleType sample)
    : mid_level_(static_cast<float>(sample.mid_level())) {
  // Exact ties are common and must round away from zero, so the reciprocal errs upward.
  constexpr double kTieBias = 1 + 0x1p-22;
  for (int y = 0; y < kDctSide; ++y) {
    for (int x = 0; x < kDctSide; ++x) {
      const double step = table[y][x] * (sample.mid_level() / 128.0);
      to_steps_[y][x] = static_cast<float>(orthonormal_scale(x, y) / step * kTieBias);
      from_steps_[y][x] = static_cast<float>(orthonormal_scale(x, y) * step);
    }
  }
}

QuantizePlan plan_quantize(const Format& format, const QuantTables& tables) {
  QuantizePlan plan;
  for (int i = 0; i < format.plane_count; ++i) {
    const PlaneFormat& plane = format.planes[i];
    plan[i].quantizer = {is_chroma(plane.components[0]) ? tables.chroma : tables.luma,
                         format.sample};
    for (int channel = 0; channel < plane.channels; ++channel) {
      if (!is_color(plane.components[channel])) plan[i].kept_channel = channel;
    }
  }
  return plan;
}

}  // namespace cudafilters
