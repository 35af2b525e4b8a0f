// The same work in NPP, on frames of 8-bit samples in one plane.
#pragma once

#include <functional>

#include "tests/benchmarks/gpu.hpp"

namespace cudafilters::test {

using Peer = std::function<void(const Plane& source, const Plane& target)>;

/// RGBA by rows and then by columns, out to three sigma.
Peer npp_gauss(const Gpu& gpu, Size size, double sigma);

/// RGBA by `Bicubic`, `Lanczos` or `Area`. NPP does not antialias the first.
Peer npp_resize(const Gpu& gpu, ResizeMethod method);

Peer npp_transpose(const Gpu& gpu);

/// Labels of equal levels in GRAY8, numbered without gaps, as 32 bits.
Peer npp_label(const Gpu& gpu, Size size, bool diagonal);

}  // namespace cudafilters::test
