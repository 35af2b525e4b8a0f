#pragma once

#include <cstdint>
#include <string>

#include "core/label/task.hpp"
#include "gst/base/properties.hpp"

namespace cudafilters {

struct LabelSettings {
  enum class Mode : std::uint8_t { Foreground, Mask, Equal };
  enum class Connectivity : std::uint8_t { Four = 4, Eight = 8 };
  enum class Measure : std::uint8_t { Basic, Shape };
  enum class Output : std::uint8_t { Passthrough, Overlay, Mask, Labels };

  static Properties<LabelSettings> properties();

  /// Throws if no region could meet it.
  [[nodiscard]] LabelRule rule(const Format& format, bool has_box_user) const;

  Mode mode = Mode::Foreground;
  int threshold = -1;
  bool invert = false;
  Connectivity connectivity = Connectivity::Eight;
  double split = 0;
  int min_area = 0;
  int max_area = -1;
  bool exclude_border = false;
  Measure measure = Measure::Basic;
  Output output = Output::Passthrough;
  bool attach_plane = false;
  int max_regions = 65536;
  int max_boxes = -1;
  int batch_size = 1;
  std::string location;
  std::string summary_location;
  bool post_messages = false;
};

}  // namespace cudafilters
