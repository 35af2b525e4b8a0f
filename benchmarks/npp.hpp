// The same work in NPP, on frames of 8-bit samples.
#pragma once

#include <functional>
#include <optional>

#include "benchmarks/gpu.hpp"
#include "core/integral/tables.hpp"
#include "core/morph/morphology.hpp"
#include "core/resize/axis.hpp"

namespace cudafilters::test {

using Peer = std::function<void(const Plane& source, const Plane& next, const Plane& target)>;

/// RGBA by rows and then by columns, out to three sigma.
Peer npp_gauss(const Gpu& gpu, Size size, double sigma);

/// RGBA by `Bicubic`, `Lanczos` or `Area`. NPP does not antialias the first.
Peer npp_resize(const Gpu& gpu, ResizeMethod method);

Peer npp_transpose(const Gpu& gpu);

/// The planes of YUV follow each other. NPP repeats chroma, and averages it over two by two.
Peer npp_nv12_to_rgb(const Gpu& gpu);
Peer npp_rgb_to_i420(const Gpu& gpu);

/// Labels of equal levels in GRAY8, numbered without gaps, as 32 bits.
Peer npp_label(const Gpu& gpu, Size size, bool diagonal);

/// The minuend of GRAY8.
Peer npp_morphology(const Gpu& gpu, Size size, const Morphology& morphology);

/// From GRAY8 to 16 bits. NPP rounds down.
Peer npp_distance(const Gpu& gpu, Size size);

/// 255 where GRAY8 reaches `level`, or without one the next frame.
Peer npp_compare(const Gpu& gpu, std::optional<int> level);

/// One table after the other in the target's memory. NPP's squares are doubles.
Peer npp_integral(const Gpu& gpu, const Tables& layout);

/// Both tables, and from them the deviation as floats in memory of its own.
Peer npp_deviation(const Gpu& gpu, Size size, int side);

}  // namespace cudafilters::test
