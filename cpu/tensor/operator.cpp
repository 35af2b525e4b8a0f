#include "core/tensor/operator.hpp"

#include "core/tensor/tile.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/parallel.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tensor/operator.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/runtime/floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

/// A cell is a vector: of neighbours in a row for the vertical pass, and of rows for the other.
struct OneThread {
  static constexpr int kThreads = 1;
  static constexpr int kRunSamples = 16;
  static constexpr int kTapsAtOnce = 1;
  static constexpr int kStoredTaps = 256;
  static constexpr int kRowsPerCell = kTensorTileHeight;
  static constexpr bool kNeedsAlignment = false;
  static constexpr bool kInterleavesRows = true;
  static constexpr float kVerticalGain = 1;
  static constexpr float kHorizontalGain = 1;

  static float value_of(int level) { return static_cast<float>(level); }
  static unsigned index() { return 0; }
  static void sync() {}

  template <class Sample>
  static void add_run(const Sample* from, int shift, float weight,
                      std::array<float, kRunSamples>& sums) {
    const FloatTag floats;
    const hn::RebindToSigned<FloatTag> words;
    for (int i = 0; i < kRunSamples; i += kLanes) {
      const auto samples =
          hn::PromoteTo(words, hn::LoadU(hn::Rebind<Sample, FloatTag>(), from + i));
      const auto levels = hn::ConvertTo(floats, hn::ShiftRightSame(samples, shift));
      hn::StoreU(levels * hn::Set(floats, weight) + hn::LoadU(floats, &sums[i]), floats, &sums[i]);
    }
  }
};

HWY_FLATTEN void fill_row_of_tiles(const TensorTask& task, const TensorItem& item, int index,
                                   int row) {
  // Private copies cannot alias the values.
  const TensorTask own_task = task;
  const TensorItem own_item = item;
  const OneThread team;
  TileMemory<OneThread> memory;
  for (int column = 0; column < ceil_div(task.shape.size.width, kTensorTileWidth); ++column) {
    const TensorTile tile(team, memory, own_task, own_item, column, row);
    tile.weigh();
    tile.fill(index);
  }
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {
namespace {

HWY_EXPORT(fill_row_of_tiles);

class TensorFiller final : public TensorOperator {
 public:
  void fill(const Picture& source, std::byte* target, const TensorPlan& plan,
            std::span<const TensorItem> items) override {
    const std::optional<Light>& light = plan.conversion.light;
    const TensorTask task(source, target, plan, light ? light->curves->data() : nullptr);
    const int rows = ceil_div(plan.shape.size.height, kTensorTileHeight);
    for_indices(static_cast<int>(items.size()) * rows, [&](int i) {
      HWY_DYNAMIC_DISPATCH(fill_row_of_tiles)(task, items[i / rows], i / rows, i % rows);
    });
  }
};

}  // namespace

template <>
std::unique_ptr<TensorOperator> create_operator(BlockPool& /*memory*/) {
  return std::make_unique<TensorFiller>();
}

}  // namespace cudafilters::cpu
#endif
