#include "benchmarks/npp.hpp"

#include <npp.h>

#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include "core/util/error.hpp"

namespace cudafilters::test {
namespace {

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error(concat("NPP failed with status ", status));
}

NppStreamContext context_of(const Gpu& gpu) {
  const cudaDeviceProp device = gpu.properties();
  NppStreamContext context{};
  context.hStream = gpu.stream();
  context.nCudaDeviceId = gpu.queues.device->ordinal();
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

template <class T>
std::shared_ptr<T> allocate(const Gpu& gpu, std::size_t count) {
  return std::reinterpret_pointer_cast<T>(
      std::shared_ptr<std::byte>(gpu.queues.device->allocate(Side::Device, count * sizeof(T))));
}

NppiSize size_of(const Plane& plane) { return {plane.width, plane.height}; }
NppiRect whole(const Plane& plane) { return {0, 0, plane.width, plane.height}; }
int step_of(const Plane& plane) { return static_cast<int>(plane.stride); }

}  // namespace

Peer npp_gauss(const Gpu& gpu, Size size, double sigma) {
  const auto radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<float> weights;
  for (int i = -radius; i <= radius; ++i) {
    weights.push_back(static_cast<float>(std::exp(-0.5 * i * i / (sigma * sigma))));
  }
  const float sum = std::reduce(weights.begin(), weights.end());
  for (float& weight : weights) weight /= sum;

  const auto taps = allocate<Npp32f>(gpu, weights.size());
  gpu.queues.compute->copy(reinterpret_cast<std::byte*>(taps.get()),
                           reinterpret_cast<const std::byte*>(weights.data()),
                           weights.size() * sizeof(float));
  const auto between = allocate<Npp8u>(gpu, 4 * size.area());
  return [=, context = context_of(gpu)](const Plane& source, const Plane& /*next*/,
                                        const Plane& target) {
    check(nppiFilterRowBorder32f_8u_C4R_Ctx(
        source.row<Npp8u>(0), step_of(source), size_of(source), {}, between.get(), 4 * size.width,
        size_of(source), taps.get(), 2 * radius + 1, radius, NPP_BORDER_REPLICATE, context));
    check(nppiFilterColumnBorder32f_8u_C4R_Ctx(
        between.get(), 4 * size.width, size_of(source), {}, target.row<Npp8u>(0), step_of(target),
        size_of(target), taps.get(), 2 * radius + 1, radius, NPP_BORDER_REPLICATE, context));
  };
}

Peer npp_resize(const Gpu& gpu, ResizeMethod method) {
  const int mode = std::map<ResizeMethod, int>{{ResizeMethod::Bicubic, NPPI_INTER_CUBIC},
                                               {ResizeMethod::Lanczos, NPPI_INTER_LANCZOS},
                                               {ResizeMethod::Area, NPPI_INTER_SUPER}}
                       .at(method);
  return [mode, context = context_of(gpu)](const Plane& source, const Plane& /*next*/,
                                           const Plane& target) {
    check(nppiResize_8u_C4R_Ctx(source.row<Npp8u>(0), step_of(source), size_of(source),
                                whole(source), target.row<Npp8u>(0), step_of(target),
                                size_of(target), whole(target), mode, context));
  };
}

Peer npp_nv12_to_rgb(const Gpu& gpu) {
  return
      [context = context_of(gpu)](const Plane& luma, const Plane& /*next*/, const Plane& target) {
        std::array<const Npp8u*, 2> planes{luma.row<Npp8u>(0), luma.row<Npp8u>(luma.height)};
        check(nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes.data(), step_of(luma), target.row<Npp8u>(0),
                                                step_of(target), size_of(target), context));
      };
}

Peer npp_rgb_to_i420(const Gpu& gpu) {
  return
      [context = context_of(gpu)](const Plane& source, const Plane& /*next*/, const Plane& luma) {
        std::array planes{luma.row<Npp8u>(0), luma.row<Npp8u>(luma.height),
                          luma.row<Npp8u>(luma.height * 5 / 4)};
        std::array steps{step_of(luma), step_of(luma) / 2, step_of(luma) / 2};
        check(nppiRGBToYCbCr420_8u_C3P3R_Ctx(source.row<Npp8u>(0), step_of(source), planes.data(),
                                             steps.data(), size_of(source), context));
      };
}

Peer npp_transpose(const Gpu& gpu) {
  return
      [context = context_of(gpu)](const Plane& source, const Plane& /*next*/, const Plane& target) {
        check(nppiTranspose_8u_C4R_Ctx(source.row<Npp8u>(0), step_of(source), target.row<Npp8u>(0),
                                       step_of(target), size_of(source), context));
      };
}

Peer npp_label(const Gpu& gpu, Size size, bool diagonal) {
  const auto pixels = static_cast<int>(size.area());
  int label_bytes = 0;
  int compress_bytes = 0;
  check(nppiLabelMarkersUFGetBufferSize_32u_C1R({size.width, size.height}, &label_bytes));
  check(nppiCompressMarkerLabelsGetBufferSize_32u_C1R(pixels, &compress_bytes));
  const auto scratch = allocate<Npp8u>(gpu, std::max(label_bytes, compress_bytes));
  return [=, context = context_of(gpu)](const Plane& source, const Plane& /*next*/,
                                        const Plane& target) {
    check(nppiLabelMarkersUF_8u32u_C1R_Ctx(
        source.row<Npp8u>(0), step_of(source), target.row<Npp32u>(0), step_of(target),
        size_of(source), diagonal ? nppiNormInf : nppiNormL1, scratch.get(), context));
    int count = 0;
    check(nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(target.row<Npp32u>(0), step_of(target),
                                                  size_of(target), pixels, &count, scratch.get(),
                                                  context));
  };
}

Peer npp_morphology(const Gpu& gpu, Size size, const Morphology& morphology) {
  const int radius = morphology.element.radius;
  const int side = 2 * radius + 1;
  std::vector<Npp8u> covered;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      covered.push_back(static_cast<Npp8u>(morphology.element.shape == MorphShape::Square ||
                                           x * x + y * y <= radius * radius));
    }
  }
  const auto element = allocate<Npp8u>(gpu, covered.size());
  cudaMemcpyAsync(element.get(), covered.data(), covered.size(), cudaMemcpyHostToDevice,
                  gpu.stream());
  const auto between = allocate<Npp8u>(gpu, size.area());
  return [=, chain = morphology.minuend, context = context_of(gpu)](
             const Plane& source, const Plane& /*next*/, const Plane& target) {
    const Npp8u* from = source.row<Npp8u>(0);
    for (const Extremum& extremum : chain) {
      Npp8u* const to = &extremum == &chain.back() ? target.row<Npp8u>(0) : between.get();
      const auto filter =
          extremum == Extremum::Minimum ? nppiErodeBorder_8u_C1R_Ctx : nppiDilateBorder_8u_C1R_Ctx;
      check(filter(from, size.width, size_of(source), {0, 0}, to, size.width, size_of(source),
                   element.get(), {side, side}, {radius, radius}, NPP_BORDER_REPLICATE, context));
      from = to;
    }
  };
}

Peer npp_distance(const Gpu& gpu, Size size) {
  std::size_t bytes = 0;
  check(nppiDistanceTransformPBAGetBufferSize({size.width, size.height}, &bytes));
  return [scratch = allocate<Npp8u>(gpu, bytes), context = context_of(gpu)](
             const Plane& source, const Plane& /*next*/, const Plane& target) {
    check(nppiDistanceTransformPBA_8u16u_C1R_Ctx(
        source.row<Npp8u>(0), step_of(source), 0, 0, nullptr, 0, nullptr, 0, nullptr, 0,
        target.row<Npp16u>(0), step_of(target), size_of(source), scratch.get(), context));
  };
}

Peer npp_compare(const Gpu& gpu, std::optional<int> level) {
  return [level, context = context_of(gpu)](const Plane& source, const Plane& next,
                                            const Plane& target) {
    check(level ? nppiCompareC_8u_C1R_Ctx(source.row<Npp8u>(0), step_of(source), *level,
                                          target.row<Npp8u>(0), step_of(target), size_of(source),
                                          NPP_CMP_GREATER_EQ, context)
                : nppiCompare_8u_C1R_Ctx(source.row<Npp8u>(0), step_of(source), next.row<Npp8u>(0),
                                         step_of(next), target.row<Npp8u>(0), step_of(target),
                                         size_of(source), NPP_CMP_GREATER_EQ, context));
  };
}

Peer npp_integral(const Gpu& gpu, const Tables& layout) {
  return [layout, context = context_of(gpu)](const Plane& source, const Plane& /*next*/,
                                             const Plane& target) {
    auto* const sums = target.row<Npp32s>(0);
    auto* const squares = reinterpret_cast<Npp64f*>(target.data + layout.sums.bytes());
    check(layout.squares.height == 0
              ? nppiIntegral_8u32s_C1R_Ctx(source.row<Npp8u>(0), step_of(source), sums,
                                           step_of(layout.sums), size_of(source), 0, context)
              : nppiSqrIntegral_8u32s64f_C1R_Ctx(
                    source.row<Npp8u>(0), step_of(source), sums, step_of(layout.sums), squares,
                    step_of(layout.squares), size_of(source), 0, 0, context));
  };
}

Peer npp_deviation(const Gpu& gpu, Size size, int side) {
  const int columns = round_up(size.width + 1, 32);
  const std::size_t cells = Size{columns, size.height + 1}.area();
  const auto sums = allocate<Npp32f>(gpu, cells);
  const auto squares = allocate<Npp64f>(gpu, cells);
  const auto deviations = allocate<Npp32f>(gpu, cells);
  return [=, context = context_of(gpu)](const Plane& source, const Plane& /*next*/,
                                        const Plane& /*target*/) {
    check(nppiSqrIntegral_8u32f64f_C1R_Ctx(source.row<Npp8u>(0), step_of(source), sums.get(),
                                           4 * columns, squares.get(), 8 * columns, size_of(source),
                                           0, 0, context));
    check(nppiRectStdDev_32f_C1R_Ctx(
        sums.get(), 4 * columns, squares.get(), 8 * columns, deviations.get(), 4 * columns,
        {size.width - side + 1, size.height - side + 1}, {0, 0, side, side}, context));
  };
}

}  // namespace cudafilters::test
