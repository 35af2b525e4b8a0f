#include "core/color/transfer.hpp"

#include <algorithm>
#include <cmath>

#include "core/color/light.hpp"

namespace cudafilters {
namespace {

// SMPTE ST 2084
constexpr double kM1 = 2610.0 / 16384;
constexpr double kM2 = 2523.0 / 32;
constexpr double kC1 = 3424.0 / 4096;
constexpr double kC2 = 2413.0 / 128;
constexpr double kC3 = 2392.0 / 128;

// ITU-R BT.2100
constexpr double kA = 0.17883277;
constexpr double kB = 1 - 4 * kA;
constexpr double kC = 0.55991073;

}  // namespace

double decode(Transfer transfer, double signal) {
  switch (transfer.curve) {
    case Curve::Pq: {
      const double root = std::pow(signal, 1 / kM2);
      return std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
    }
    case Curve::Hlg:
      return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
    case Curve::Log:
      return std::pow(10, (signal - 1) * transfer.exponent);
    default:
      return std::pow(signal, transfer.exponent);
  }
}

double encode(Transfer transfer, double light) {
  switch (transfer.curve) {
    case Curve::Pq: {
      const double power = std::pow(light, kM1);
      return std::pow((kC1 + kC2 * power) / (1 + kC3 * power), kM2);
    }
    case Curve::Hlg:
      return light <= 1.0 / 12 ? std::sqrt(3 * light) : kA * std::log(12 * light - kB) + kC;
    case Curve::Log:
      return std::max(1 + std::log10(light) / transfer.exponent, 0.0);
    default:
      return std::pow(light, 1 / transfer.exponent);
  }
}

// Above the knee it is a Hermite spline, on the PQ signal as a share of the source peak's.
double bt2390_eetf(double light, double source_peak, double target_peak) {
  constexpr Transfer kPq{Curve::Pq};
  if (source_peak <= target_peak) return light;
  const double peak_signal = encode(kPq, source_peak / kPqPeak);
  const double top = encode(kPq, target_peak / kPqPeak) / peak_signal;
  const double knee = 1.5 * top - 0.5;
  const double signal = std::min(encode(kPq, light / kPqPeak) / peak_signal, 1.0);
  if (signal <= knee) return light;

  const double t = (signal - knee) / (1 - knee);
  const double rolled_off =
      knee + (top - knee) * t * t * (3 - 2 * t) + (1 - knee) * t * (1 - t) * (1 - t);
  return decode(kPq, rolled_off * peak_signal) * kPqPeak;
}

}  // namespace cudafilters
