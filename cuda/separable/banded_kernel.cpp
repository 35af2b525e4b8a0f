#include "cuda/separable/banded_kernel.hpp"

#include <algorithm>
#include <numeric>

namespace cudafilters::cuda {
namespace {

bool is_regular(const Plane& source) {
  const int run = pixels_per_load(source.sample.bytes(), source.channels);
  return source.width % run == 0 && source.aligned_to(std::gcd(run * source.pixel_bytes(), 16));
}

BandedFunction kernel_for(const BandedLaunch& work) {
  const PlaneJob& first = work.planes[0];
  const bool weighted =
      first.weight_channel != kNoChannel || first.sink.weight_channel != kNoChannel;
  const BandedForms forms = weighted ? weighted_forms() : unweighted_forms();
  const int form = work.split ? 1 : 0;
  if (work.ten_bits) return ten_bit_forms()[form];
  if (first.source.sample.bytes() == 4) return forms.floats[form];
  if (first.source.sample.bytes() == 2) return forms.shorts[form];
  return (std::ranges::all_of(work.planes, is_regular, &PlaneJob::source) ? forms.regular_bytes
                                                                          : forms.bytes)[form];
}

}  // namespace

bool has_ten_bits(const Plane& source) {
  return source.sample.bytes() == 2 && source.sample.depth <= 10 && source.channels <= 2 &&
         is_regular(source);
}

BandedKernel::BandedKernel(Workspace& workspace) : workspace_(workspace) {
  constexpr const char* kAction = "set up a kernel";
  int device = 0;
  check(cudaGetDevice(&device), kAction);
  check(
      cudaDeviceGetAttribute(&most_shared_bytes_, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
      kAction);
  // Code for Turing keeps to Turing's limit on any GPU, so that a newer one can test it.
  if (workspace_.architecture() == 75) most_shared_bytes_ = std::min(most_shared_bytes_, 64 << 10);
}

void BandedKernel::launch(const BandedLaunch& work) {
  const BandedFunction kernel = kernel_for(work);
  if (!prepared_.contains(kernel)) {
    check(cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                               cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes_),
          "set up a kernel");
    prepared_.insert(kernel);
  }
  unsigned patches = 0;
  for (const PlaneJob& job : work.planes) patches += job.patches;
  workspace_.launch(kernel, {patches, kPatchThreads, Start::Dependent, work.shared_bytes}, work);
}

}  // namespace cudafilters::cuda
