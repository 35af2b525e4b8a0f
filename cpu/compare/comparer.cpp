#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "core/compare/operator.hpp"
#include "core/compare/otsu.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/luma_row.hpp"
#include "cpu/runtime/parallel.hpp"

namespace cudafilters::cpu {
namespace {

using Levels = std::span<const std::uint16_t>;

// These take their rules by value, so that no store can alias them and the loops vectorise.
void advance_row(RunningAverage average, Levels levels, float* stored, std::uint16_t* reference) {
  for (std::size_t x = 0; x < levels.size(); ++x) {
    reference[x] = static_cast<std::uint16_t>(average.advance(stored[x], levels[x]));
  }
}

std::uint32_t test_row(DifferenceTest test, Levels levels, Levels reference, std::uint8_t* mask) {
  std::uint32_t count = 0;
  for (std::size_t x = 0; x < levels.size(); ++x) {
    const bool holds = test(levels[x] - reference[x]);
    mask[x] = holds ? 255 : 0;
    count += holds ? 1 : 0;
  }
  return count;
}

std::vector<std::uint32_t> count_levels(const Luma& source) {
  std::vector<std::uint32_t> histogram(source.sample().max_level() + 1);
  tbb::enumerable_thread_specific<std::vector<std::uint32_t>> parts(histogram);
  for_bands(source.size().height, source.size().width, [&](int begin, int end) {
    std::vector<std::uint32_t>& counts = parts.local();
    std::vector<std::uint16_t> levels(source.size().width);
    for (int y = begin; y < end; ++y) {
      read_luma_row(source, y, levels.data());
      for (const int level : levels) ++counts[level];
    }
  });
  for (const auto& part : parts) {
    std::ranges::transform(histogram, part, histogram.begin(), std::plus());
  }
  return histogram;
}

Split otsu_split(const Luma& source, int min_contrast) {
  const std::vector<std::uint32_t> bins = count_levels(source);
  const auto levels = static_cast<int>(bins.size());
  return best_split(Split::none(levels, min_contrast), bins.data(), 0, levels, {},
                    LevelTotals::of(bins.data(), 0, levels), min_contrast);
}

MaskCount write_mask(const Luma& source, const Comparison& comparison, const Plane& mask) {
  const Split split = comparison.threshold ? Split{0, *comparison.threshold, false}
                                           : otsu_split(source, comparison.min_contrast);
  const int threshold = split.threshold;
  if (split.is_faint) {
    for (int y = 0; y < mask.height; ++y) std::fill_n(mask.row<std::uint8_t>(y), mask.width, 0);
    return {0, threshold};
  }
  std::atomic<std::uint32_t> count = 0;
  for_bands(mask.height, mask.width, [&](int begin, int end) {
    std::vector<std::uint16_t> levels(mask.width);
    std::vector<std::uint16_t> reference(mask.width, threshold);
    for (int y = begin; y < end; ++y) {
      read_luma_row(source, y, levels.data());
      if (comparison.average) {
        advance_row(*comparison.average, levels, comparison.average->levels.row<float>(y),
                    reference.data());
      } else if (comparison.image) {
        read_luma_row(*comparison.image, y, reference.data());
      }
      count += test_row(comparison.test, levels, reference, mask.row<std::uint8_t>(y));
    }
  });
  return {count, threshold};
}

class Comparer final : public CompareOperator {
 public:
  void compare(const Luma& source, const Comparison& comparison, const Plane& mask) override {
    write_mask(source, comparison, mask);
  }

  Future<MaskCount> compare_and_count(const Luma& source, const Comparison& comparison,
                                      const Plane& mask) override {
    return Future(write_mask(source, comparison, mask));
  }
};

}  // namespace

template <>
std::unique_ptr<CompareOperator> create_operator(BlockPool& /*memory*/) {
  return std::make_unique<Comparer>();
}

}  // namespace cudafilters::cpu
