#pragma once

#include "core/exec/executor.hpp"
#include "core/packing/operator.hpp"
#include "core/packing/steps.hpp"

namespace cudafilters {

template <StepExecutor Executor>
class PackingOperatorOver : public PackingOperator {
 public:
  explicit PackingOperatorOver(Executor executor) : executor_(executor) {}

  void unpack(const Picture& packed, const Picture& planar) override {
    for_each_group<UnpackGroup>(PackedGroups::of(packed, planar));
  }

  void pack(const Picture& planar, const Picture& packed) override {
    for_each_group<PackGroup>(PackedGroups::of(packed, planar));
  }

  void pair_alpha(const Picture& planar, const Picture& paired) final {
    const ChannelView alpha = channel_of(planar, Component::Alpha);
    for (int i = 0; i < paired.plane_count(); ++i) {
      executor_.for_each(
          paired.planes[i].size(),
          PairAlpha{
              planar.planes[i], {alpha, planar.format->planes[i].subsampling}, paired.planes[i]});
    }
  }

  void unpair_alpha(const Picture& paired, const Picture& planar) final {
    for (int i = 0; i < planar.plane_count(); ++i) {
      const ChannelView source = i < paired.plane_count() ? ChannelView{paired.planes[i], 0}
                                                          : ChannelView{paired.planes[0], 1};
      executor_.for_each(planar.planes[i].size(), CopyChannel{source, planar.planes[i]});
    }
  }

 private:
  template <template <class> class Step>
  void for_each_group(const PackedGroups& groups) const {
    with_word_type(groups.words, [&]<class Word>(Word) {
      executor_.for_each(groups.words.size(), Step<Word>{groups});
    });
  }

  Executor executor_;
};

}  // namespace cudafilters
