#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/image/alpha.hpp"

namespace cudafilters {

/// One sample of each group: its bits in a word, and its place in a plane.
struct PackedSample {
  Plane plane;
  int per_group;  ///< The samples of that plane in a group.
  int index;      ///< Which of them it is.
  int word;
  int shift;
  std::uint32_t mask;

  /// The plane's levels for each of the field's: 1 unless it is shorter, as two bits of alpha are.
  std::uint32_t scale;

  [[nodiscard]] CF_PORTABLE std::uint32_t level_in(std::uint32_t bits) const {
    return (bits >> shift & mask) * scale;
  }
  [[nodiscard]] CF_PORTABLE std::uint32_t bits_of(std::uint32_t level) const {
    return ((scale == 1 ? level : (level + scale / 2) / scale) & mask) << shift;
  }
};

/// A packed picture bound to a planar one.
struct PackedGroups {
  static PackedGroups of(const Picture& packed, const Picture& planar);

  /// Only words of 16 bits are ever big-endian.
  template <class Word>
  [[nodiscard]] CF_PORTABLE Word in_order(Word word) const {
    return sizeof(Word) == 2 && swaps_bytes ? static_cast<Word>(word << 8 | word >> 8) : word;
  }

  Plane words;
  bool swaps_bytes;
  int count;
  std::array<PackedSample, 12> samples;  ///< In the order of their words.
};

template <class Word>
struct UnpackGroup {
  PackedGroups groups;

  CF_PORTABLE void operator()(int group, int y) const {
    const Word* words = groups.words.row<Word>(y) + group * groups.words.channels;
    for (int i = 0; i < groups.count; ++i) {
      const PackedSample& sample = groups.samples[i];
      const int x = group * sample.per_group + sample.index;
      if (x >= sample.plane.width) continue;
      sample.plane.set_level(x, y, 0, sample.level_in(groups.in_order(words[sample.word])));
    }
  }
};

/// The last group repeats the last pixel.
template <class Word>
struct PackGroup {
  PackedGroups groups;

  CF_PORTABLE void operator()(int group, int y) const {
    Word* words = groups.words.row<Word>(y) + group * groups.words.channels;
    Word word = 0;
    for (int i = 0; i < groups.count; ++i) {
      const PackedSample& sample = groups.samples[i];
      const int x = clamp(group * sample.per_group + sample.index, 0, sample.plane.width - 1);
      word |= sample.bits_of(sample.plane.level(x, y));
      if (i + 1 < groups.count && groups.samples[i + 1].word == sample.word) continue;
      words[sample.word] = groups.in_order(word);
      word = 0;
    }
  }
};

/// Calls `function` with a value of the type of the words.
template <class Function>
void with_word_type(const Plane& words, Function function) {
  if (words.sample.bytes() == 2) {
    function(std::uint16_t{});
  } else {
    function(std::uint32_t{});
  }
}

struct PairAlpha {
  Plane color;
  AlphaView alpha;
  Plane paired;

  CF_PORTABLE void operator()(int x, int y) const {
    paired.set_level(x, y, 0, color.level(x, y));
    // Upward, so that a sample under any visible pixel has weight.
    paired.set_level(x, y, 1, static_cast<int>(std::ceil(alpha.level(x, y))));
  }
};

struct CopyChannel {
  ChannelView source;
  Plane target;

  CF_PORTABLE void operator()(int x, int y) const { target.set_level(x, y, 0, source.level(x, y)); }
};

}  // namespace cudafilters
