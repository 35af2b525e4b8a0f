#include "core/integral/statistics.hpp"

#include <numeric>

namespace cudafilters {

WindowRule::WindowRule(const WindowSettings& settings, SampleType from, SampleType to)
    : statistic_(settings.statistic),
      radius_{settings.window.width / 2, settings.window.height / 2},
      gain_factor_(to.max_level() / std::gcd(from.max_level(), to.max_level())),
      gain_divisor_(from.max_level() / std::gcd(from.max_level(), to.max_level())),
      gain_(static_cast<float>(gain_factor_) / static_cast<float>(gain_divisor_)),
      top_(static_cast<float>(to.max_level())),
      offset_(settings.offset),
      k_(settings.sauvola_k),
      rough_k_(static_cast<float>(k_)),
      half_range_(static_cast<float>(from.max_level()) / 2),
      sauvola_doubt_(2 * half_range_ * (1 + 2 * std::abs(rough_k_)) * kDoubt) {}

}  // namespace cudafilters
