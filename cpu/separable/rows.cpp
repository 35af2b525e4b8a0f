#include "cpu/separable/rows.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "core/image/image.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/separable/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;

template <class Tag, class Sample>
HWY_INLINE hn::Vec<Tag> load_levels(Tag tag, const Sample* samples, int shift) {
  if constexpr (std::is_same_v<Sample, float>) {
    return hn::LoadU(tag, samples);
  } else {
    const auto stored = hn::LoadU(hn::Rebind<Sample, Tag>(), samples);
    const auto levels = hn::PromoteTo(hn::RebindToSigned<Tag>(), stored);
    return hn::ConvertTo(tag, sizeof(Sample) == 1 ? levels : hn::ShiftRightSame(levels, shift));
  }
}

template <class Sample>
void sum_rows_of(const WeightedRows& source, float* target, int count) {
  const auto row = [&](int k) { return reinterpret_cast<const Sample*>(source.rows[k]); };
  const int shift = source.sample.shift;
  const Wide wide;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(wide));
  std::ptrdiff_t i = 0;
  // Four independent sums hide the latency of the multiply-add.
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    auto a = hn::Zero(wide);
    auto b = a;
    auto c = a;
    auto d = a;
    for (int k = 0; k < source.taps; ++k) {
      const auto weight = hn::Set(wide, source.weights[k]);
      const Sample* samples = row(k) + i;
      a = hn::MulAdd(weight, load_levels(wide, samples, shift), a);
      b = hn::MulAdd(weight, load_levels(wide, samples + lanes, shift), b);
      c = hn::MulAdd(weight, load_levels(wide, samples + 2 * lanes, shift), c);
      d = hn::MulAdd(weight, load_levels(wide, samples + 3 * lanes, shift), d);
    }
    hn::StoreU(a, wide, target + i);
    hn::StoreU(b, wide, target + i + lanes);
    hn::StoreU(c, wide, target + i + 2 * lanes);
    hn::StoreU(d, wide, target + i + 3 * lanes);
  }
  const Single single;
  for (; i < count; ++i) {
    auto sum = hn::Zero(single);
    for (int k = 0; k < source.taps; ++k) {
      const auto weight = hn::Set(single, source.weights[k]);
      sum = hn::MulAdd(weight, load_levels(single, row(k) + i, shift), sum);
    }
    hn::StoreU(sum, single, target + i);
  }
}

template <class Sample>
void store_row_of(const float* source, Sample* target, SampleType sample, int count) {
  const Wide wide;
  const hn::Rebind<Sample, Wide> narrow;
  const auto lanes = static_cast<int>(hn::Lanes(wide));
  const auto top = hn::Set(wide, static_cast<float>(sample.max_level()));
  int i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto raised = hn::Add(hn::LoadU(wide, source + i), hn::Set(wide, 0.5F));
    const auto levels =
        hn::ConvertTo(hn::RebindToSigned<Wide>(), hn::Min(hn::Max(raised, hn::Zero(wide)), top));
    hn::StoreU(hn::DemoteTo(narrow, hn::ShiftLeftSame(levels, sample.shift)), narrow, target + i);
  }
  for (; i < count; ++i) {
    target[i] = static_cast<Sample>(nearest_level(source[i], sample) << sample.shift);
  }
}

void sum_rows(const WeightedRows& source, float* target, int count) {
  with_sample_type(source.sample,
                   [&](auto type) { sum_rows_of<decltype(type)>(source, target, count); });
}

void store_row(const float* source, std::byte* target, SampleType sample, int count) {
  with_sample_type(sample, [&]<class Sample>(Sample) {
    if constexpr (std::is_same_v<Sample, float>) {
      std::copy_n(source, count, reinterpret_cast<float*>(target));
    } else {
      store_row_of(source, reinterpret_cast<Sample*>(target), sample, count);
    }
  });
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(sum_rows);
HWY_EXPORT(store_row);

void sum_rows(const WeightedRows& source, float* target, int count) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(source, target, count);
}

void store_row(const float* source, std::byte* target, SampleType sample, int count) {
  HWY_DYNAMIC_DISPATCH(store_row)(source, target, sample, count);
}

}  // namespace cudafilters::cpu
#endif
