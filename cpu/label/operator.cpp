#include "core/label/operator.hpp"

#include <algorithm>

#include "cpu/label/labeller.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {
namespace {

struct Batch final : LabelState {
  std::vector<PictureLabeller> pictures;
};

class Labeller final : public LabelOperator {
 public:
  explicit Labeller(BlockPool& memory) : executor_(memory) {}

  std::unique_ptr<LabelState> create_state() override { return std::make_unique<Batch>(); }

  Future<std::vector<RegionCount>> find(std::span<const LabelTask> tasks,
                                        LabelState& state) override {
    std::vector<PictureLabeller>& pictures = dynamic_cast<Batch&>(state).pictures;
    pictures.resize(std::max(pictures.size(), tasks.size()));
    std::vector<RegionCount> counts(tasks.size());
    for_indices(static_cast<int>(tasks.size()),
                [&](int i) { counts[i] = pictures[i].find(tasks[i]); });
    return Future(std::move(counts));
  }

  Future<std::vector<Labelling>> measure(std::span<const RegionCount> counts,
                                         LabelState& state) override {
    std::vector<PictureLabeller>& pictures = dynamic_cast<Batch&>(state).pictures;
    std::vector<Labelling> results(counts.size());
    for_indices(static_cast<int>(counts.size()),
                [&](int i) { results[i] = pictures[i].measure(counts[i].count); });
    return Future(std::move(results));
  }

  void paint_labels(const LabelState& state, std::size_t task, const Plane& target) override {
    dynamic_cast<const Batch&>(state).pictures[task].paint(target);
  }

  void overlay(const LabelState& state, std::size_t task, const Picture& source,
               const Picture& target, const OverlayStyle& style,
               std::span<const Rect> boxes) override {
    draw_overlay(executor_, source, target, style, boxes,
                 [&](const Plane& labels) { paint_labels(state, task, labels); });
  }

 private:
  Executor executor_;
};

}  // namespace

template <>
std::unique_ptr<LabelOperator> create_operator(BlockPool& memory) {
  return std::make_unique<Labeller>(memory);
}

}  // namespace cudafilters::cpu
