#pragma once

#include <cstdint>

#include "core/label/shape.hpp"
#include "cpu/label/runs.hpp"

namespace cudafilters::cpu {

/// As `measure_runs`, for the sums of shapes.
void measure_shapes(const RunForest& forest, const Luma& picture, const std::uint32_t* slots,
                    ShapeSums* sums);

}  // namespace cudafilters::cpu
