// The sampled blur kernels and their derivatives.
#pragma once

#include <cstdint>
#include <vector>

namespace cudafilters {

enum class KernelKind : std::uint8_t { Gaussian, Deriche };

struct GaussKernel {
  KernelKind kind = KernelKind::Gaussian;
  double sigma = 0;
  int order = 0;

  bool operator==(const GaussKernel&) const = default;
};

/// Centred taps that give exactly 1 on x^order / order!, and 0 on lower powers.
/// The tails that are left out would hold at most `tail` of the taps' absolute sum.
std::vector<double> sample_kernel(const GaussKernel& kernel, double tail);

}  // namespace cudafilters
