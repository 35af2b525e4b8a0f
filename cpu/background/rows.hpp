// The step that visits every pixel, in the processor's widest vectors.
#pragma once

#include <cstdint>

#include "core/background/update.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

template <class Sample>
using RowUpdate = UpdateBackground<Sample, Executor::kRunPixels>;

void update_row(const RowUpdate<std::uint8_t>& step, int cells, int y);
void update_row(const RowUpdate<std::uint16_t>& step, int cells, int y);

}  // namespace cudafilters::cpu
