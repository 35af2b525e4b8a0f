#pragma once

#include <cstdint>

#include "core/label/regions.hpp"
#include "cpu/label/runs.hpp"

namespace cudafilters::cpu {

inline constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

/// Adds each run to `sums[slots[link]]`, unless that slot is none. Areas are left as they are.
void measure_runs(const RunForest& forest, const Luma& picture, const std::uint32_t* slots,
                  RegionSums* sums);

}  // namespace cudafilters::cpu
