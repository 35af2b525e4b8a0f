#include "cpu/separable/interleaved.hpp"

#include <cstddef>

#include "core/image/image.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/separable/interleaved.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;

void interleave(const InterleavedRows& rows, float* interleaved, int count) {
  const auto [a, b, c, d] = rows;
  const Wide wide;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(wide));
  std::ptrdiff_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreInterleaved4(hn::LoadU(wide, a + i), hn::LoadU(wide, b + i), hn::LoadU(wide, c + i),
                          hn::LoadU(wide, d + i), wide, interleaved + kInterleavedRows * i);
  }
  for (; i < count; ++i) {
    for (int row = 0; row < kInterleavedRows; ++row) {
      interleaved[kInterleavedRows * i + row] = rows[row][i];
    }
  }
}

void deinterleave(const float* interleaved, const InterleavedRows& rows, int count) {
  const Wide wide;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(wide));
  std::ptrdiff_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::Vec<Wide> a;
    hn::Vec<Wide> b;
    hn::Vec<Wide> c;
    hn::Vec<Wide> d;
    hn::LoadInterleaved4(wide, interleaved + kInterleavedRows * i, a, b, c, d);
    hn::StoreU(a, wide, rows[0] + i);
    hn::StoreU(b, wide, rows[1] + i);
    hn::StoreU(c, wide, rows[2] + i);
    hn::StoreU(d, wide, rows[3] + i);
  }
  for (; i < count; ++i) {
    for (int row = 0; row < kInterleavedRows; ++row) {
      rows[row][i] = interleaved[kInterleavedRows * i + row];
    }
  }
}

template <int Channels>
void sum_windows_of(std::span<const Window> windows, int taps, float* target) {
  constexpr std::ptrdiff_t kPixel = std::ptrdiff_t{kInterleavedRows} * Channels;
  const hn::CappedTag<float, Channels == 3 ? kInterleavedRows : kPixel> tag;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
  for (std::size_t x = 0; x < windows.size(); x += kWindowsAtOnce) {
    const Window* four = &windows[x];
    for (std::ptrdiff_t i = 0; i < kPixel; i += lanes) {
      auto a = hn::Zero(tag);
      auto b = a;
      auto c = a;
      auto d = a;
      for (int k = 0; k < taps; ++k) {
        const std::ptrdiff_t at = k * kPixel + i;
        a = hn::MulAdd(hn::Set(tag, four[0].weights[k]), hn::LoadU(tag, four[0].pixels + at), a);
        b = hn::MulAdd(hn::Set(tag, four[1].weights[k]), hn::LoadU(tag, four[1].pixels + at), b);
        c = hn::MulAdd(hn::Set(tag, four[2].weights[k]), hn::LoadU(tag, four[2].pixels + at), c);
        d = hn::MulAdd(hn::Set(tag, four[3].weights[k]), hn::LoadU(tag, four[3].pixels + at), d);
      }
      hn::StoreU(a, tag, target + i);
      hn::StoreU(b, tag, target + i + kPixel);
      hn::StoreU(c, tag, target + i + 2 * kPixel);
      hn::StoreU(d, tag, target + i + 3 * kPixel);
    }
    target += kWindowsAtOnce * kPixel;
  }
}

void sum_windows(std::span<const Window> windows, int taps, int channels, float* target) {
  with_channel_count(channels, [&](auto count) { sum_windows_of<count>(windows, taps, target); });
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(interleave);
HWY_EXPORT(deinterleave);
HWY_EXPORT(sum_windows);

void interleave(const InterleavedRows& rows, float* interleaved, int count) {
  HWY_DYNAMIC_DISPATCH(interleave)(rows, interleaved, count);
}

void deinterleave(const float* interleaved, const InterleavedRows& rows, int count) {
  HWY_DYNAMIC_DISPATCH(deinterleave)(interleaved, rows, count);
}

void sum_windows(std::span<const Window> windows, int taps, int channels, float* target) {
  HWY_DYNAMIC_DISPATCH(sum_windows)(windows, taps, channels, target);
}

}  // namespace cudafilters::cpu
#endif
