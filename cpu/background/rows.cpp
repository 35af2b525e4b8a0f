#include "cpu/background/rows.hpp"

// Highway compiles this file once for each instruction set, and the compiler vectorises the step.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/background/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

// Only what is inlined here gets those instructions. The copy of the step cannot alias the pixels.
HWY_FLATTEN void update_bytes(RowUpdate<std::uint8_t> step, int cells, int y) {
  for (int cell = 0; cell < cells; ++cell) step(cell, y);
}

HWY_FLATTEN void update_words(RowUpdate<std::uint16_t> step, int cells, int y) {
  for (int cell = 0; cell < cells; ++cell) step(cell, y);
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(update_bytes);
HWY_EXPORT(update_words);

void update_row(const RowUpdate<std::uint8_t>& step, int cells, int y) {
  HWY_DYNAMIC_DISPATCH(update_bytes)(step, cells, y);
}

void update_row(const RowUpdate<std::uint16_t>& step, int cells, int y) {
  HWY_DYNAMIC_DISPATCH(update_words)(step, cells, y);
}

}  // namespace cudafilters::cpu
#endif
