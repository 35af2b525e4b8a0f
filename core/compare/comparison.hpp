// Luma against a reference, as both backends compute it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/image/luma.hpp"

namespace cudafilters {

enum class CompareOp : std::uint8_t {
  Less,
  LessEqual,
  Equal,
  GreaterEqual,
  Greater,
  Differs,
  Between
};

/// Every operation is the question whether luma minus the reference lies outside one range.
class DifferenceTest {
 public:
  /// `span` is the tolerance of `Differs`, and for `Between` the largest difference that holds.
  DifferenceTest(CompareOp op, int span);

  [[nodiscard]] CF_PORTABLE bool operator()(int difference) const {
    const auto above_low = static_cast<std::uint32_t>(difference - low_);
    return above_low > width_;
  }

  /// The ends of that range, both in it. If `low` is the larger, the range wraps round.
  [[nodiscard]] int low() const { return low_; }
  [[nodiscard]] int high() const { return low_ + static_cast<int>(width_); }

 private:
  int low_ = 0;
  std::uint32_t width_ = 0;
};

/// A reference that each comparison moves towards its frame.
struct RunningAverage {
  /// Of the plane that the caller keeps from frame to frame.
  static Plane layout(Size frame) { return aligned_plane(frame, kFloatSample); }

  Plane levels;
  float rate = 0;         ///< 0 keeps the first frame, and 1 the previous.
  bool restarts = false;  ///< Whether `levels` is to be ignored.

  /// Returns the level to compare with, and then learns `luma`.
  CF_PORTABLE int advance(float& stored, int luma) const {
    const auto level = static_cast<float>(luma);
    const float before = restarts ? level : stored;
    stored = before + rate * (level - before);
    return nearest_level(before, {DataType::Uint16, 16});
  }
};

/// The reference is the average or the image if there is one, and otherwise the threshold.
struct Comparison {
  DifferenceTest test;
  std::optional<int> threshold = 0;  ///< Without one, it is Otsu's for the picture.
  std::optional<Luma> image = std::nullopt;
  std::optional<RunningAverage> average = std::nullopt;

  /// Where the means of Otsu's two classes are closer, the comparison holds nowhere.
  int min_contrast = 0;
};

}  // namespace cudafilters
