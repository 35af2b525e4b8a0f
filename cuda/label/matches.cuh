// From the levels of a word to a bit for each pixel, several pixels to an instruction.
#pragma once

#include "core/label/links.hpp"
#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

template <class Sample>
__device__ Word equal_pixels(const WordLevels<Sample>& a, const WordLevels<Sample>& b) {
  return ~bits_of<Sample>([&](int i) { return flag_nonzero<Sample>(a.words[i] ^ b.words[i]); });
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
  /// `above` is `inside` of the word above. Pixels of other tiles match nothing.
  [[nodiscard]] __device__ Matches<Word> with(Word above) const {
    const Word d_b = inside & above & equal.d_b;
    return {d_c, d_b, inside & shifted(above) & equal.d_a, shifted(inside) & above & equal.c_b,
            shifted(d_b)};
  }

  Word inside;
  Word d_c;
  Matches<Word> equal;  ///< As far as the levels have a say.
};

/// For the thread's word.
template <class Sample, bool ByLevel>
__device__ WordMatches match_word(const Tile& tile) {
  const Plane plane = tile.task.levels;
  const LabelRule rule = tile.task.rule;
  const int x = tile.x() + own_column();
  const int y = tile.y() + own_row();
  const WordLevels<Sample> lower = read_word<Sample>(plane, x, y);

  const Word inside =
      first_bits(y < plane.height ? plane.width - x : 0) & selected_pixels(lower, rule);
  Matches<Word> equal{kAllLanes, kAllLanes, kAllLanes, kAllLanes, kAllLanes};
  if (ByLevel && sizeof(Sample) == 1 && rule.by_links) {
    equal = matches_of_links<Word>([&](int bit) {
      return bits_of<Sample>([&](int i) { return lower.words[i] << (7 - bit); });
    });
  } else if (ByLevel && rule.by_level) {
    const WordLevels<Sample> upper = read_word<Sample>(plane, x, y - 1);
    const WordLevels<Sample> lower_left = shifted(lower);
    equal.d_c = equal_pixels(lower, lower_left);
    equal.d_b = equal_pixels(lower, upper);
    equal.d_a = equal_pixels(lower, shifted(upper));
    equal.c_b = equal_pixels(lower_left, upper);
  }
  return {inside, inside & shifted(inside) & equal.d_c, equal};
}

}  // namespace cudafilters::cuda
