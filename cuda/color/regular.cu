// The conversions that most pipelines make, each compiled for its layouts.
#include "cuda/color/kernels.cuh"

namespace cudafilters::cuda {
namespace {

// The luma or the chroma of YUV, which are converted apart.
template <int... Channels>
using Bytes = RegularPlanes<std::uint8_t, Channels...>;
template <int... Channels>
using Shorts = RegularPlanes<std::uint16_t, Channels...>;

// What a resampling leaves of the common layouts.
using WideNv12 = RegularPlanes<std::uint16_t, 1, 2>;
using WideI420 = RegularPlanes<std::uint16_t, 1, 1, 1>;
using WideRgba = RegularPlanes<std::uint16_t, 4>;
using FloatNv12 = RegularPlanes<float, 1, 2>;

template <Kernel Which, class From, class To, bool ThroughLight = false>
struct Route {
  static bool try_launch(const Workspace& workspace, const ConvertTask& task, bool through_light,
                         Kernel kernel) {
    if (kernel != Which || through_light != ThroughLight || !From::describe(task.sources) ||
        !To::describe(task.targets)) {
      return false;
    }
    launch<Which, Form<ThroughLight, From, To>>(workspace, task);
    return true;
  }
};

template <class... Routes>
bool try_routes(const Workspace& workspace, const ConvertTask& task, bool through_light,
                Kernel kernel) {
  return (Routes::try_launch(workspace, task, through_light, kernel) || ...);
}

}  // namespace

bool launch_regular_conversion(const Workspace& workspace, const ConvertTask& task,
                               bool through_light, const ChromaFilter* chroma) {
  using enum Kernel;
  return try_routes<
      Route<Upsample, Nv12, Rgb>, Route<Upsample, Nv12, Rgba>, Route<Upsample, I420, Rgb>,
      Route<Upsample, I420, Rgba>, Route<Subsample, Rgb, Nv12>, Route<Subsample, Rgba, Nv12>,
      Route<Subsample, Rgb, I420>, Route<Subsample, Rgba, I420>, Route<Pixels, WideNv12, Rgb>,
      Route<Pixels, WideNv12, Rgba>, Route<Pixels, WideI420, Rgb>,
      Route<Pixels, Bytes<2>, Bytes<1, 1>>, Route<Pixels, Bytes<1, 1>, Bytes<2>>,
      Route<Pixels, Shorts<1>, Bytes<1>>, Route<Pixels, Shorts<2>, Bytes<2>>,
      Route<Subsample, WideRgba, Nv12>, Route<Subsample, FloatNv12, Nv12, true>>(
      workspace, task, through_light, kernel_for(chroma));
}

}  // namespace cudafilters::cuda
