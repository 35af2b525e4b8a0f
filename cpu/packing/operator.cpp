// A loop along the row for each sample of the group, where the GPU has a thread for each group.
#include <algorithm>
#include <span>
#include <type_traits>

#include "core/packing/operator_over.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {
namespace {

/// Calls `loop(level, words, per_group)` with a value of the plane's type, and both strides. Those
/// of the common packings are constants, which lets the compiler vectorise the loop.
template <class Loop>
void with_strides(const Plane& words, const PackedSample& sample, const Loop& loop) {
  constexpr std::integral_constant<int, 1> kOne;
  with_level_type(sample.plane, [&](auto level) {
    if (words.channels == 1 && sample.per_group == 1) {
      loop(level, kOne, kOne);
    } else if (words.channels == 1 && sample.per_group == 2) {
      loop(level, kOne, std::integral_constant<int, 2>());
    } else {
      loop(level, words.channels, sample.per_group);
    }
  });
}

/// The two bytes of luma of YUY2 and its like. A loop that leaves no gaps becomes vector code.
template <class Word>
void unpack_pairs(const PackedGroups groups, const PackedSample first, int count, int y) {
  const PackedSample second = *std::ranges::find_if(groups.samples, [&](const PackedSample& other) {
    return other.plane.data == first.plane.data && other.index == 1;
  });
  const Word* from = groups.words.row<Word>(y);
  auto* to = first.plane.row<std::uint8_t>(y);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const Word word = groups.in_order(from[i]);
    to[2 * i] = first.level_in(word);
    to[2 * i + 1] = second.level_in(word);
  }
}

// By value, so that no pixel can alias `groups` or `sample`.
template <class Word>
void unpack_row(const PackedGroups groups, int count, int y) {
  for (const PackedSample sample : std::span(groups.samples).first(groups.count)) {
    if (groups.words.channels == 1 && sample.per_group == 2 && sample.plane.sample.bytes() == 1) {
      if (sample.index == 0) unpack_pairs<Word>(groups, sample, count, y);
      continue;
    }
    with_strides(groups.words, sample, [&]<class Sample>(Sample, auto words, auto per_group) {
      const Word* from = groups.words.row<Word>(y) + sample.word;
      Sample* to = sample.plane.row<Sample>(y) + sample.index;
      const PackedSample field = sample;
      const int end = count;
      for (int i = 0; i < end; ++i) {
        to[i * per_group] = field.level_in(groups.in_order(from[i * words]));
      }
    });
  }
}

template <class Word>
void pack_row(const PackedGroups groups, int count, int y) {
  std::fill_n(groups.words.row<Word>(y), count * groups.words.channels, 0);
  for (const PackedSample sample : std::span(groups.samples).first(groups.count)) {
    with_strides(groups.words, sample, [&]<class Sample>(Sample, auto words, auto per_group) {
      const Sample* from = sample.plane.row<Sample>(y) + sample.index;
      Word* to = groups.words.row<Word>(y) + sample.word;
      const PackedSample field = sample;
      const int end = count;
      for (int i = 0; i < end; ++i) {
        to[i * words] |= groups.in_order<Word>(field.bits_of(from[i * per_group]));
      }
    });
  }
}

class Packer final : public PackingOperatorOver<Executor> {
 public:
  using PackingOperatorOver::PackingOperatorOver;

  void unpack(const Picture& packed, const Picture& planar) override {
    with_word_type(packed.planes[0], [&]<class Word>(Word) {
      for_each_row(UnpackGroup<Word>{PackedGroups::of(packed, planar)}, unpack_row<Word>);
    });
  }

  void pack(const Picture& planar, const Picture& packed) override {
    with_word_type(packed.planes[0], [&]<class Word>(Word) {
      for_each_row(PackGroup<Word>{PackedGroups::of(packed, planar)}, pack_row<Word>);
    });
  }

 private:
  /// The last group may be partly empty, and is left to the step.
  template <class Step>
  static void for_each_row(const Step& step, void (*row)(PackedGroups, int, int)) {
    const Plane& words = step.groups.words;
    for_bands(words.height, words.row_bytes(), [&](int begin, int end) {
      for (int y = begin; y < end; ++y) {
        row(step.groups, words.width - 1, y);
        step(words.width - 1, y);
      }
    });
  }
};

}  // namespace

template <>
std::unique_ptr<PackingOperator> create_operator(BlockPool& memory) {
  return std::make_unique<Packer>(Executor(memory));
}

}  // namespace cudafilters::cpu
