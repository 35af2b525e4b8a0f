#include "cpu/label/runs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/label/links.hpp"
#include "cpu/runtime/luma_row.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/label/runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Word = std::uint64_t;
using Levels = hn::CappedTag<std::uint16_t, kWordBits>;

template <class Mask>
HWY_INLINE Word bits_of(Mask mask) {
  std::array<std::uint8_t, sizeof(Word)> bytes{};
  hn::StoreMaskBits(Levels(), mask, bytes.data());
  return std::bit_cast<Word>(bytes);
}

HWY_INLINE Word bits_below(const std::uint16_t* levels, int threshold) {
  const Levels tag;
  const auto bound = hn::Set(tag, static_cast<std::uint16_t>(threshold));
  Word bits = 0;
  for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(tag)) {
    bits |= bits_of(hn::Lt(hn::LoadU(tag, levels + i), bound)) << i;
  }
  return bits;
}

HWY_INLINE Word bits_equal(const std::uint16_t* first, const std::uint16_t* second) {
  const Levels tag;
  Word bits = 0;
  for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(tag)) {
    bits |= bits_of(hn::Eq(hn::LoadU(tag, first + i), hn::LoadU(tag, second + i))) << i;
  }
  return bits;
}

HWY_INLINE Word bits_with(const std::uint16_t* levels, int bit) {
  const Levels tag;
  const auto flag = hn::Set(tag, static_cast<std::uint16_t>(1 << bit));
  Word bits = 0;
  for (std::size_t i = 0; i < kWordBits; i += hn::Lanes(tag)) {
    bits |= bits_of(hn::TestBit(hn::LoadU(tag, levels + i), flag)) << i;
  }
  return bits;
}

/// The levels of a row, and which are selected. Both start with a place left of the picture.
struct SelectedRow {
  explicit SelectedRow(int words) : levels(1 + words * kWordBits), selected(1 + words) {}

  void read(const LabelTask& task, int y) {
    read_luma_row(task.levels, y, &levels[1]);
    for (int i = 0; i + 1 < std::ssize(selected); ++i) {
      const Word below = bits_below(word(i), task.rule.threshold);
      selected[i + 1] = task.rule.invert ? below : ~below;
    }
    selected.back() &= (Word{1} << task.levels.size().width % kWordBits) - 1;
  }

  [[nodiscard]] const std::uint16_t* word(int i) const { return &levels[1 + i * kWordBits]; }
  [[nodiscard]] Word here(int i) const { return selected[i + 1]; }
  [[nodiscard]] Word left(int i) const { return here(i) << 1 | selected[i] >> (kWordBits - 1); }

  std::vector<std::uint16_t> levels;
  std::vector<Word> selected;
};

HWY_INLINE PixelWord describe(const SelectedRow& upper, const SelectedRow& lower, int i,
                              const LabelRule& rule) {
  const Word a = upper.left(i);
  const Word b = upper.here(i);
  const Word c = lower.left(i);
  const Word d = lower.here(i);
  Matches<Word> same{d & c, d & b, d & a, c & b, c & a};
  if (rule.by_links) {
    same = matches_of_links<Word>([&](int bit) { return bits_with(lower.word(i), bit); });
  } else if (rule.by_level) {
    same.d_c &= bits_equal(lower.word(i), lower.word(i) - 1);
    same.d_b &= bits_equal(lower.word(i), upper.word(i));
    same.d_a &= bits_equal(lower.word(i), upper.word(i) - 1);
    same.c_b &= bits_equal(lower.word(i) - 1, upper.word(i));
    same.c_a &= bits_equal(lower.word(i) - 1, upper.word(i) - 1);
  }
  return {d & ~same.d_c, c & ~same.d_c, contacts_of(same, rule.diagonal)};
}

void scan_rows(const LabelTask& task, const RunForest& forest, int begin, int end) {
  SelectedRow upper(forest.words_per_row);
  SelectedRow lower(forest.words_per_row);
  if (begin > 0) upper.read(task, begin - 1);
  for (int y = begin; y < end; ++y) {
    lower.read(task, y);
    std::uint32_t runs = 0;
    for (int i = 0; PixelWord& word : forest.row(y)) {
      word = describe(upper, lower, i++, task.rule);
      runs += std::popcount(word.begins);
    }
    forest.first_run[y + 1] = runs;
    std::swap(upper, lower);
  }
}

void list_runs(const RunForest& forest, int y) {
  std::uint32_t begun = forest.first_run[y];
  std::uint32_t ended = begun;
  int left = 0;
  for (const PixelWord& word : forest.row(y)) {
    for (Word bits = word.begins; bits != 0; bits &= bits - 1, ++begun) {
      forest.runs[begun].begin = static_cast<std::uint16_t>(left + std::countr_zero(bits));
      forest.links[begun] = begun;
    }
    for (Word bits = word.ends; bits != 0; bits &= bits - 1, ++ended) {
      forest.runs[ended].end = static_cast<std::uint16_t>(left + std::countr_zero(bits));
    }
    left += kWordBits;
  }
}

/// Calls `visit(upper, lower)` with the runs of each contact between row `y` and the one above.
template <class Visit>
HWY_INLINE void for_each_contact(const RunForest& forest, int y, Visit visit) {
  // The last run that began before this word. It wraps round before the first.
  std::uint32_t upper = forest.first_run[y - 1] - 1;
  std::uint32_t lower = forest.first_run[y] - 1;
  const PixelWord* above = forest.row(y - 1).data();
  for (const PixelWord& word : forest.row(y)) {
    const Word upper_begins = above++->begins;
    const auto each = [&](Word contacts, Word to_upper, Word to_lower) {
      for (; contacts != 0; contacts &= contacts - 1) {
        const Word up_to = contacts ^ (contacts - 1);
        visit(upper + std::popcount(upper_begins & (up_to >> to_upper)),
              lower + std::popcount(word.begins & (up_to >> to_lower)));
      }
    };
    // The end of each loop is hard to predict, so the first takes all that it can: a step to the
    // left reaches another run only where one begins, and runs abut only if they go by level.
    const auto [d_b, d_a, c_b] = word.contacts;
    each(d_b | (d_a & ~upper_begins) | (c_b & ~word.begins), 0, 0);
    each(d_a & upper_begins, 1, 0);
    each(c_b & word.begins, 0, 1);
    upper += std::popcount(upper_begins);
    lower += std::popcount(word.begins);
  }
}

HWY_INLINE std::uint32_t root_of(std::uint32_t* links, std::uint32_t run) {
  // Most paths are short, and two steps cost less than a branch that is hard to predict.
  run = links[links[run]];
  while (links[run] != run) run = links[run] = links[links[run]];
  return run;
}

HWY_INLINE void join(std::uint32_t* links, std::uint32_t first, std::uint32_t second) {
  const std::uint32_t a = root_of(links, first);
  const std::uint32_t b = root_of(links, second);
  links[a] = links[b] = links[first] = links[second] = std::min(a, b);
}

// Nothing links to a new run yet, so it can take its neighbour's link without a search or a branch.
// Only a run with several neighbours leaves something to join.
void link_rows(const RunForest& forest, int begin, int end) {
  std::vector<std::array<std::uint32_t, 2>> joins(std::size_t{2} * forest.words_per_row *
                                                  kWordBits);
  std::uint32_t* const links = forest.links;
  for (int y = begin; y < end; ++y) {
    list_runs(forest, y);
    if (y == begin) continue;
    std::size_t count = 0;
    for_each_contact(forest, y, [&](std::uint32_t upper, std::uint32_t lower) {
      const std::uint32_t link = links[links[upper]];
      const std::uint32_t earlier = std::exchange(links[lower], link);
      joins[count] = {earlier, link};
      count +=
          static_cast<std::size_t>(earlier != lower) & static_cast<std::size_t>(earlier != link);
    });
    for (const auto [first, second] : std::span(joins).first(count)) join(links, first, second);
  }
}

void link_seam(const RunForest& forest, int y) {
  for_each_contact(forest, y, [&](std::uint32_t upper, std::uint32_t lower) {
    join(forest.links, upper, lower);
  });
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(scan_rows);
HWY_EXPORT(link_rows);
HWY_EXPORT(link_seam);

void scan_rows(const LabelTask& task, const RunForest& forest, int begin, int end) {
  HWY_DYNAMIC_DISPATCH(scan_rows)(task, forest, begin, end);
}

void link_rows(const RunForest& forest, int begin, int end) {
  HWY_DYNAMIC_DISPATCH(link_rows)(forest, begin, end);
}

void link_seam(const RunForest& forest, int y) { HWY_DYNAMIC_DISPATCH(link_seam)(forest, y); }

}  // namespace cudafilters::cpu
#endif
