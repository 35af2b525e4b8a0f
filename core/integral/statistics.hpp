// What a window's totals come to.
//
// Floats give an estimate. Only where that is too close to call do integers decide, so the result
// is exact at nearly the cost of the floats.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/luma.hpp"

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
    return static_cast<Real>(sum) / static_cast<Real>(count);
  }

  template <class Real>
  [[nodiscard]] CF_PORTABLE Real deviation() const {
    const __uint128_t exact = spread();
    auto rounded = static_cast<Real>(static_cast<std::uint64_t>(exact));
    if constexpr (sizeof(Total) > 4) {
      rounded += static_cast<Real>(static_cast<std::uint64_t>(exact >> 64)) * Real{0x1p64F};
    }
    return std::sqrt(rounded) / static_cast<Real>(count);
  }

  Total sum;
  Total squares;
  std::uint32_t count;
};

struct WindowSettings {
  Statistic statistic = Statistic::Mean;
  Size window{15, 15};  ///< Odd.
  double offset = 0;
  double sauvola_k = 0.2;
};

/// The settings for one pair of sample types.
class WindowRule {
 public:
  WindowRule(const WindowSettings& settings, SampleType from, SampleType to);

  [[nodiscard]] CF_PORTABLE Size radius() const { return radius_; }
  [[nodiscard]] CF_PORTABLE bool needs_squares() const {
    return statistic_ == Statistic::Deviation || statistic_ == Statistic::AboveSauvola;
  }
  [[nodiscard]] CF_PORTABLE bool needs_luma() const { return statistic_ >= Statistic::AboveMean; }

  /// The level of a pixel of the target.
  template <class Total>
  [[nodiscard]] CF_PORTABLE int level(const Moments<Total>& window, int luma) const {
    if (!needs_luma()) return rounded(window);
    const bool above =
        statistic_ == Statistic::AboveMean ? above_mean(window, luma) : above_sauvola(window, luma);
    return above ? 255 : 0;
  }

  /// The deviation if that is the statistic, and otherwise the mean, in levels of the source.
  template <class Real, class Total>
  [[nodiscard]] CF_PORTABLE Real value(const Moments<Total>& window) const {
    return statistic_ == Statistic::Deviation ? window.template deviation<Real>()
                                              : window.template mean<Real>();
  }

 private:
  /// Twice the relative error that the few float operations of an estimate can have.
  static constexpr float kDoubt = 0x1p-20F;

  /// Rounds half up.
  template <class Total>
  [[nodiscard]] CF_PORTABLE int rounded(const Moments<Total>& window) const {
    const float estimate = limit(value<float>(window) * gain_, 0.0F, top_);
    const auto below = static_cast<int>(estimate);
    const float past_half = estimate - static_cast<float>(below) - 0.5F;
    if (std::abs(past_half) > estimate * kDoubt) return past_half > 0 ? below + 1 : below;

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

  /// Its level is irrational in general, so doubles decide.
  template <class Total>
  [[nodiscard]] CF_PORTABLE bool above_sauvola(const Moments<Total>& window, int luma) const {
    const float margin = static_cast<float>(luma) - sauvola(window, rough_k_, half_range_);
    if (std::abs(margin) > sauvola_doubt_) return margin > 0;
    return luma > sauvola<double>(window, k_, half_range_);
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
      : begin(limit(centre - radius, 0, length)), end(limit(centre + radius + 1, 0, length)) {}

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
