// What a window's totals come to.
//
// Floats give an estimate. Only where that is too close to call do integers decide, so the result
// is exact at nearly the cost of the floats.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/image/luma.hpp"
#include "core/util/rough.hpp"

namespace cudafilters {

inline constexpr int kMaxWindowSide = 4095;

enum class Statistic : std::uint8_t { Mean, Deviation, AboveMean, AboveSauvola };

/// `Total` is 32 bits if that holds both totals.
template <class Total>
struct Moments {
  using Product = std::conditional_t<sizeof(Total) == 4, std::uint64_t, __uint128_t>;

  /// The variance times the count squared, which is never negative.
  [[nodiscard]] CF_PORTABLE Product spread() const {
    return Product{squares} * count - Product{sum} * sum;
  }

  template <class Real>
  [[nodiscard]] CF_PORTABLE Real mean() const {
    return per_pixel(static_cast<Real>(sum));
  }

  template <class Real>
  [[nodiscard]] CF_PORTABLE Real deviation() const {
    const __uint128_t exact = spread();
    auto rounded = static_cast<Real>(static_cast<std::uint64_t>(exact));
    if constexpr (sizeof(Total) > 4) {
      rounded += static_cast<Real>(static_cast<std::uint64_t>(exact >> 64)) * Real{0x1p64F};
    }
    return per_pixel(root(rounded));
  }

  Total sum;
  Total squares;
  std::uint32_t count;

 private:
  [[nodiscard]] CF_PORTABLE double per_pixel(double total) const { return total / count; }
  [[nodiscard]] CF_PORTABLE float per_pixel(float total) const {
    return total * rough_reciprocal(static_cast<float>(count));
  }
  CF_PORTABLE static double root(double value) { return std::sqrt(value); }
  CF_PORTABLE static float root(float value) { return rough_root(value); }
};

struct WindowSettings {
  Statistic statistic = Statistic::Mean;
  Size window{15, 15};  ///< Odd.
  double offset = 0;
  double sauvola_k = 0.2;
};

struct Estimate {
  int level;
  bool sure;
};

/// The settings for one pair of sample types.
class WindowRule {
 public:
  WindowRule(const WindowSettings& settings, SampleType from, SampleType to);

  [[nodiscard]] Statistic statistic() const { return statistic_; }
  [[nodiscard]] CF_PORTABLE Size radius() const { return radius_; }
  [[nodiscard]] CF_PORTABLE bool needs_squares() const {
    return statistic_ == Statistic::Deviation || statistic_ == Statistic::AboveSauvola;
  }
  [[nodiscard]] CF_PORTABLE bool needs_luma() const { return statistic_ >= Statistic::AboveMean; }

  /// The level of a pixel of the target.
  template <class Total>
  [[nodiscard]] CF_PORTABLE int level(const Moments<Total>& window, int luma) const {
    const Estimate guess = estimate(statistic_, window, luma);
    if (guess.sure) return guess.level;
    if (statistic_ != Statistic::AboveSauvola) return rounded_exactly(window);
    // That threshold is irrational in general, so doubles decide.
    return luma > sauvola<double>(window, k_, half_range_) ? 255 : 0;
  }

  /// Takes the rule's own statistic, and has no branch if that is a constant.
  template <class Total>
  [[nodiscard]] CF_PORTABLE Estimate estimate(Statistic statistic, const Moments<Total>& window,
                                              int luma) const {
    if (statistic == Statistic::Mean) return rounded(window.template mean<float>());
    if (statistic == Statistic::Deviation) return rounded(window.template deviation<float>());
    if (statistic == Statistic::AboveMean) return {above_mean(window, luma) ? 255 : 0, true};
    const float margin = static_cast<float>(luma) - sauvola(window, rough_k_, half_range_);
    return {margin > 0 ? 255 : 0, std::abs(margin) > sauvola_doubt_};
  }

  /// The deviation if that is the statistic, and otherwise the mean, in levels of the source.
  template <class Real, class Total>
  [[nodiscard]] CF_PORTABLE Real value(const Moments<Total>& window) const {
    return statistic_ == Statistic::Deviation ? window.template deviation<Real>()
                                              : window.template mean<Real>();
  }

 private:
  /// Over twice the relative error that the few float operations of an estimate can have.
  static constexpr float kDoubt = 0x1p-19F;

  [[nodiscard]] CF_PORTABLE float scaled(float value) const { return lesser(value * gain_, top_); }

  [[nodiscard]] CF_PORTABLE Estimate rounded(float value) const {
    // The low bits of this sum are the nearest whole number.
    constexpr float kFirstWithoutFraction = 0x1p23F;
    const float level = scaled(value);
    const float sum = level + kFirstWithoutFraction;
    return {
        std::bit_cast<int>(sum) & 0xFFFF,
        rough_multiply_add(level, kDoubt, std::abs(level - (sum - kFirstWithoutFraction))) < 0.5F};
  }

  /// For a value that is close to a half. Rounds half up.
  template <class Total>
  [[nodiscard]] CF_PORTABLE int rounded_exactly(const Moments<Total>& window) const {
    const auto below = static_cast<int>(scaled(value<float>(window)));
    const std::uint64_t half = (2 * below + 1) * std::uint64_t{window.count} * gain_divisor_;
    const std::uint64_t twice_gain = std::uint64_t{2} * gain_factor_;
    const bool reaches =
        statistic_ == Statistic::Mean
            ? window.sum * twice_gain >= half
            : __uint128_t{window.spread()} * twice_gain * twice_gain >= __uint128_t{half} * half;
    return reaches ? below + 1 : below;
  }

  template <class Total>
  [[nodiscard]] CF_PORTABLE bool above_mean(const Moments<Total>& window, int luma) const {
    const auto shortfall =
        static_cast<std::int64_t>(window.sum) - std::int64_t{luma} * window.count;
    return static_cast<double>(shortfall) < offset_ * window.count;
  }

  template <class Real, class Total>
  [[nodiscard]] CF_PORTABLE static Real sauvola(const Moments<Total>& window, Real k, Real range) {
    return window.template mean<Real>() * (1 + k * (window.template deviation<Real>() / range - 1));
  }

  Statistic statistic_;
  Size radius_;

  // From levels of the source to those of the target.
  std::uint32_t gain_factor_;
  std::uint32_t gain_divisor_;
  float gain_;
  float top_;

  double offset_;
  double k_;
  float rough_k_;
  float half_range_;
  float sauvola_doubt_;
};

/// The pixels from `begin` up to `end` that a window covers on one axis.
struct Reach {
  CF_PORTABLE Reach(int centre, int radius, int length)
      : begin(clamp(centre - radius, 0, length)), end(clamp(centre + radius + 1, 0, length)) {}

  [[nodiscard]] CF_PORTABLE std::uint32_t length() const { return end - begin; }

  int begin;
  int end;
};

struct WindowTask {
  Luma source;
  WindowRule rule;
  Plane target;
  Plane unrounded;  ///< May be empty.
};

}  // namespace cudafilters
