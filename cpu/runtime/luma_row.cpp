#include "cpu/runtime/luma_row.hpp"

// Highway compiles this file once for each instruction set, and the compiler vectorises the loop.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/runtime/luma_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

template <class Reader>
void read_row(Reader level_at, int y, int width, std::uint16_t* HWY_RESTRICT levels) {
  for (int x = 0; x < width; ++x) levels[x] = static_cast<std::uint16_t>(level_at(x, y));
}

void read_luma_row(const Luma& luma, int y, std::uint16_t* levels) {
  luma.visit([&](auto level_at) { read_row(level_at, y, luma.size().width, levels); });
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(read_luma_row);

void read_luma_row(const Luma& luma, int y, std::uint16_t* levels) {
  HWY_DYNAMIC_DISPATCH(read_luma_row)(luma, y, levels);
}

}  // namespace cudafilters::cpu
#endif
