#include "cpu/dct/strip.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/dct/strip.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/runtime/floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

// A row of a block is four words of two samples each.
using WordTag = hn::RebindToSigned<FloatTag>;
using Words = hn::Vec<WordTag>;

constexpr std::size_t kPixels = std::size_t{kLanes} * kDctSide;

Words low_halves(Words words) { return words & hn::Set(WordTag(), 0xFFFF); }

void load_row(const std::uint16_t* levels, DctRow<Floats>& row) {
  std::array<Words, 4> pairs;
  hn::LoadInterleaved4(WordTag(), reinterpret_cast<const std::int32_t*>(levels), pairs[0], pairs[1],
                       pairs[2], pairs[3]);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    row[2 * i].lanes = hn::ConvertTo(FloatTag(), low_halves(pairs[i]));
    row[2 * i + 1].lanes = hn::ConvertTo(FloatTag(), low_halves(hn::ShiftRight<16>(pairs[i])));
  }
}

Words truncated(const Floats& value, float low, float high) {
  return hn::ConvertTo(WordTag(), hn::Clamp(value.lanes, Floats(low).lanes, Floats(high).lanes));
}

void store_row(const DctRow<Floats>& row, float low, float high, std::uint16_t* levels) {
  std::array<Words, 4> pairs;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = low_halves(truncated(row[2 * i], low, high)) |
               hn::ShiftLeft<16>(truncated(row[2 * i + 1], low, high));
  }
  hn::StoreInterleaved4(pairs[0], pairs[1], pairs[2], pairs[3], WordTag(),
                        reinterpret_cast<std::int32_t*>(levels));
}

template <bool Decodes>
HWY_FLATTEN void convert(Strip& strip, const Quantizer& quantizer, float low, float high) {
  for (std::size_t x = 0; x < strip[0].size(); x += kPixels) {
    DctBlock<Floats> block;
    for (int y = 0; y < kDctSide; ++y) load_row(&strip[y][x], block[y]);
    if constexpr (Decodes) {
      quantizer.encode_and_decode(block);
    } else {
      quantizer.encode(block);
    }
    for (int y = 0; y < kDctSide; ++y) store_row(block[y], low, high, &strip[y][x]);
  }
}

void quantize_strip(Strip& strip, const Quantizer& quantizer, int max_level) {
  convert<true>(strip, quantizer, 0, static_cast<float>(max_level));
}

void encode_strip(Strip& strip, const Quantizer& quantizer) {
  convert<false>(strip, quantizer, INT16_MIN, INT16_MAX);
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(quantize_strip);
HWY_EXPORT(encode_strip);

void quantize_strip(Strip& strip, const Quantizer& quantizer, int max_level) {
  HWY_DYNAMIC_DISPATCH(quantize_strip)(strip, quantizer, max_level);
}

void encode_strip(Strip& strip, const Quantizer& quantizer) {
  HWY_DYNAMIC_DISPATCH(encode_strip)(strip, quantizer);
}

}  // namespace cudafilters::cpu
#endif
