#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/compare/comparison.hpp"
#include "core/mask/operator.hpp"
#include "gst/base/luma_filter.hpp"

namespace cudafilters {

enum class Reference : std::uint8_t {
  Value,
  Otsu,
  Previous,
  First,
  Average,
  File,
  Sample,
  Background,
  Hsv
};

struct CompareSettings {
  static Properties<CompareSettings> properties();

  /// These throw if the settings contradict each other or the format. The first is for a reference
  /// of luma, and lacks its image or average.
  [[nodiscard]] Comparison comparison(const Format& format) const;
  [[nodiscard]] HsvRange colors() const;

  /// Empty unless the reference is a mean of earlier frames' luma.
  [[nodiscard]] std::optional<float> averaging_rate() const;

  CompareOp op = CompareOp::GreaterEqual;
  int tolerance = 0;
  Reference reference = Reference::Value;
  int value = -1;
  int upper_value = -1;
  int min_contrast = 0;
  double learning_rate = 0.05;
  guint64 absorb_time = 60 * GST_SECOND;
  std::vector<double> hsv_range{0, 360, 0, 1, 0, 1};
  std::string reference_location;
  SharedSample reference_sample;
  Combination combine = Combination::Replace;
  LumaOutput output = LumaOutput::Result;
  bool post_messages = false;
};

}  // namespace cudafilters
