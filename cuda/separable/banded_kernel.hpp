// What the host tells the tensor-core kernel.
#pragma once

#include <array>
#include <cstddef>
#include <set>

#include "core/separable/passes.hpp"
#include "cuda/runtime/workspace.hpp"
#include "cuda/separable/band.hpp"

namespace cudafilters::cuda {

inline constexpr int kPatchWarps = 8;
inline constexpr int kPatchThreads = kPatchWarps * kWarpSize;

/// The samples of a row that one warp filters vertically at a time.
inline constexpr int kWarpColumns = 64;

/// A level of up to ten bits is read as the bits of a subnormal half, which is the level times
/// this.
inline constexpr double kByteScale = 0x1p-24;

/// A byte that counts by its alpha is multiplied by this at most, and by `kLeastOpacity` of it at
/// least, which just spans the normal halves.
inline constexpr float kOpaqueScale = 32;

/// Brings their sums back within the halves, and then the results to the scale of plain bytes.
inline constexpr float kPremultipliedHeadroom = 0x1p-13F;
inline constexpr float kPremultipliedToPlain = kByteScale / (kOpaqueScale * kPremultipliedHeadroom);

/// The cache takes a turn for every row that a load touches, so each load should get much of it.
CF_PORTABLE constexpr int pixels_per_load(int sample_bytes, int channels) {
  return channels == 3 ? kLaneInputs : clamp(16 / (sample_bytes * channels), 1, 8);
}

/// How the results may be written.
enum class Stores : std::uint8_t {
  Single,
  Words,
  Wide,     ///< 16 bytes at a time.
  Uniform,  ///< Likewise, with one scale and offset and no input: the usual case.
};

/// What comes before the stores, if the sink has a weight channel. In the units of the sums.
struct Division {
  Plane input;  ///< Empty unless it has a weight.
  float weight;
  float input_weight;
  float opaque;
};

/// One pass, cut into patches. A thread block makes one patch.
struct PlaneJob {
  Plane source;
  Sink sink;
  BandView horizontal;
  BandView vertical;

  int columns;      ///< The samples of a row that a patch has room for: a power of two.
  int patch_width;  ///< In tiles, as is the height, which is at most 32.
  int patch_height;
  int patches_per_row;
  int patches;

  float input_scale;   ///< Makes values fit a half.
  float output_scale;  ///< Undoes that, and the scales of the bands.
  Blend blend;         ///< With `output_scale` folded in, and the half level that rounds.
  Stores stores;
  int weight_channel;  ///< Of the source.
  Division division;
};

struct BandedLaunch {
  std::array<PlaneJob, kMaxPlanes> planes;

  /// Whether every number is the sum of two halves, which is nearly a float. Otherwise the inputs,
  /// the weights and the values between the two axes are each rounded to one half.
  bool split;

  /// Whether all sources pass `has_ten_bits`. The weights are then always split.
  bool ten_bits;

  std::size_t shared_bytes;
};

/// In one or two channels, and in rows that need only the widest loads.
bool has_ten_bits(const Plane& source);

/// A cell is four rows of a column. The padding puts the four lines of a block in different banks.
CF_PORTABLE int cells_per_line(int columns) { return columns + 2; }

/// For each row of blocks of a patch.
inline std::size_t shared_bytes_per_block(int columns, bool split) {
  return sizeof(uint2) * cells_per_line(columns) * (split ? 8 : 4);
}

using BandedFunction = void (*)(BandedLaunch);

/// The forms of the kernel. Those for shorts are always split.
struct BandedForms {
  std::array<BandedFunction, 2> regular_bytes;  ///< Plain, and then split.
  std::array<BandedFunction, 2> bytes;
  std::array<BandedFunction, 2> shorts;
  std::array<BandedFunction, 2> floats;
};

/// The second are for RGBA and its like, with a weight channel in the source or the sink.
BandedForms unweighted_forms();
BandedForms weighted_forms();
std::array<BandedFunction, 2> ten_bit_forms();

/// The kernel in the current context.
class BandedKernel {
 public:
  explicit BandedKernel(Workspace& workspace);

  [[nodiscard]] int multiprocessors() const { return workspace_.multiprocessors(); }
  [[nodiscard]] Tuning tuning() const { return workspace_.tuning(); }
  [[nodiscard]] std::size_t most_shared_bytes() const { return most_shared_bytes_; }

  void launch(const BandedLaunch& work);

 private:
  Workspace& workspace_;
  int most_shared_bytes_ = 0;
  std::set<BandedFunction> prepared_;  ///< Preparing a form loads it, and most go unused.
};

}  // namespace cudafilters::cuda
