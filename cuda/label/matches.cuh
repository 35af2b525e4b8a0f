// From the levels of a word to a bit for each pixel, several pixels to an instruction.
#pragma once

#include "core/label/contacts.hpp"
#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

/// Gathers the top bit of each sample of `flags(i)`, for all registers i of a word.
template <class Sample, class Flags>
__device__ Word bits_of(Flags flags) {
  constexpr std::uint32_t kTops = sizeof(Sample) == 1 ? 0x80808080 : 0x80008000;
  constexpr std::uint32_t kSideBySide = sizeof(Sample) == 1 ? 0x00204081 : 0x00008001;
  Word bits = 0;
#pragma unroll
  for (int i = WordLevels<Sample>::kSize - 1; i >= 0; --i) {
    bits = __funnelshift_l((flags(i) & kTops) * kSideBySide, bits, WordLevels<Sample>::kPerWord);
  }
  return bits;
}

template <class Sample>
__device__ Word equal_pixels(const WordLevels<Sample>& a, const WordLevels<Sample>& b) {
  constexpr std::uint32_t kBelowTops = sizeof(Sample) == 1 ? 0x7F7F7F7F : 0x7FFF7FFF;
  return ~bits_of<Sample>([&](int i) {
    const std::uint32_t unlike = a.words[i] ^ b.words[i];
    return ((unlike & kBelowTops) + kBelowTops) | unlike;
  });
}

/// What the word before has; nothing at the start of a strip.
__device__ inline std::uint32_t from_left(std::uint32_t own) {
  const std::uint32_t left = __shfl_up_sync(kAllLanes, own, 1);
  return own_lane() > 0 ? left : 0;
}

/// In both forms, each pixel gets what its left neighbour has.
__device__ inline Word shifted(Word bits) { return __funnelshift_l(from_left(bits), bits, 1); }

template <class Sample>
__device__ WordLevels<Sample> shifted(const WordLevels<Sample>& levels) {
  WordLevels<Sample> result;
#pragma unroll
  for (int i = 0; i < levels.kSize; ++i) {
    const std::uint32_t left = i > 0 ? levels.words[i - 1] : from_left(levels.words.back());
    result.words[i] = __funnelshift_l(left, levels.words[i], levels.kBits);
  }
  return result;
}

template <class Sample>
__device__ Word selected_pixels(const WordLevels<Sample>& levels, const LabelRule& rule) {
  const std::uint32_t threshold = WordLevels<Sample>::all(rule.threshold).words[0];
  const Word reaching = bits_of<Sample>([&](int i) {
    return sizeof(Sample) == 1 ? __vcmpgeu4(levels.words[i], threshold)
                               : __vcmpgeu2(levels.words[i], threshold);
  });
  return rule.invert ? ~reaching : reaching;
}

struct WordMatches {
  Word inside;
  Matches<Word> same;
};

/// For the thread's word. Pixels of other tiles match nothing.
template <class Sample>
__device__ WordMatches match_word(const Tile& tile) {
  const Plane plane = tile.task.levels;
  const LabelRule rule = tile.task.rule;
  const int x = tile.x() + own_column();
  const int y = tile.y() + own_row();
  const WordLevels<Sample> lower = read_word<Sample>(plane, x, y);
  const WordLevels<Sample> upper = read_word<Sample>(plane, x, own_row() > 0 ? y - 1 : -1);

  const int pixels = y < plane.height ? clamp(plane.width - x, 0, kWordBits) : 0;
  const Word in_picture = __funnelshift_lc(kAllLanes, 0, pixels);
  const Word d = in_picture & selected_pixels(lower, rule);
  const Word b = own_row() > 0 ? in_picture & selected_pixels(upper, rule) : 0;
  const Word c = shifted(d);
  const Word a = shifted(b);
  Matches<Word> same{d & c, d & b, d & a, c & b, {}};
  if (rule.by_level) {
    const WordLevels<Sample> lower_left = shifted(lower);
    same.d_c &= equal_pixels(lower, lower_left);
    same.d_b &= equal_pixels(lower, upper);
    same.d_a &= equal_pixels(lower, shifted(upper));
    same.c_b &= equal_pixels(lower_left, upper);
  }
  same.c_a = shifted(same.d_b);
  return {d, same};
}

}  // namespace cudafilters::cuda
