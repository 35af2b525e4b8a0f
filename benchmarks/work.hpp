// One row of the table of kernels.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/npp.hpp"
#include "core/label/regions.hpp"

namespace cudafilters::test {

inline constexpr Size k4K{3840, 2160};
inline constexpr Size k1080p{1920, 1080};

inline Video video(const char* format, Size size) { return {format, size.width, size.height}; }

struct Measured {
  std::vector<RegionSums> regions;
  std::vector<ShapeSums> shapes;

  bool operator==(const Measured&) const = default;
};

struct Work {
  std::string name;
  Video from;
  Video to;
  std::function<void(Backend&, const Picture& source, const Picture& next, const Picture& target)>
      run;

  /// How far the result may be from the CPU backend's, which the reference tests tie to SciPy.
  int tolerance = 0;

  std::function<Peer()> make_peer = nullptr;

  /// Likewise for the peer; empty where it computes something else.
  std::optional<int> peer_tolerance = std::nullopt;

  /// Makes the one input, in place of a scene that pans.
  std::function<std::vector<guint8>()> make_input = nullptr;

  /// Ends the runs on one backend. What the last one measured must equal the CPU backend's too.
  std::function<Measured()> finish = nullptr;

  bool is_opaque = true;

  /// What it is measured against a copy of, if not the input.
  std::optional<Video> copied = std::nullopt;

  /// Whether each two 16-bit samples of the output are a float from 0 to 1.
  bool writes_floats = false;
};

/// On frames whose alpha varies, which no peer weighs by.
inline Work with_alpha(Work work) {
  work.name += ", translucent";
  work.is_opaque = false;
  work.make_peer = nullptr;
  return work;
}

std::vector<Work> resize_work(const Gpu& gpu);
std::vector<Work> label_work(const Gpu& gpu);
std::vector<Work> mask_work(const Gpu& gpu);
std::vector<Work> morph_work(const Gpu& gpu);
std::vector<Work> tensor_work();
Work background_work();

}  // namespace cudafilters::test
