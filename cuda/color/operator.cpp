#include "core/color/operator.hpp"

#include <algorithm>
#include <memory>

#include "core/exec/kernel_log.hpp"
#include "cuda/color/task.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/tap_cache.hpp"

namespace cudafilters::cuda {
namespace {

class Converter final : public ColorOperator {
 public:
  explicit Converter(Workspace& workspace) : workspace_(workspace), taps_(workspace) {}

  void convert(const Picture& source, const Picture& target,
               const Conversion& conversion) override {
    ConvertTask task{};
    std::ranges::transform(conversion.sources, task.sources.begin(),
                           [&](int plane) { return source.planes[plane]; });
    std::ranges::transform(conversion.targets, task.targets.begin(),
                           [&](int plane) { return target.planes[plane]; });
    task.channels = std::max(conversion.inputs, conversion.outputs);
    task.map = conversion.map;
    task.coding = conversion.coding;
    for (float& offset : (conversion.light ? task.coding : task.map).offsets) offset += 0.5F;
    task.dithers = conversion.dithers;

    const ChromaFilter* chroma = conversion.chroma ? &*conversion.chroma : nullptr;
    log_kernel(chroma != nullptr ? "conversion that resamples chroma" : "conversion of each pixel");
    if (chroma != nullptr) {
      task.edge_weights = taps_.find(chroma->x).view.weights;
      task.inner_weights = chroma->inner;
      task.vertical = taps_.find(chroma->y).view;
      task.chroma_step_y = target.format->coarsest_subsampling().y;
    }
    if (conversion.light) {
      task.light = on_device(*conversion.light);
      launch_conversion<true>(workspace_, task, chroma);
    } else {
      launch_conversion<false>(workspace_, task, chroma);
    }
  }

 private:
  LightMap on_device(const Light& light) {
    if (curves_ != light.curves) {
      device_curves_ = workspace_.upload<CurvePiece>(*light.curves);
      curves_ = light.curves;
    }
    LightMap map = light.map;
    map.curves = device_curves_.get();
    return map;
  }

  Workspace& workspace_;
  TapCache<DeviceTaps> taps_;
  std::shared_ptr<const std::vector<CurvePiece>> curves_;
  Lease<CurvePiece> device_curves_;
};

}  // namespace

template <>
std::unique_ptr<ColorOperator> create_operator(Workspace& workspace) {
  return std::make_unique<Converter>(workspace);
}

}  // namespace cudafilters::cuda
