#include "cuda/color/kernels.cuh"

namespace cudafilters::cuda {

template void launch_conversion<true>(const Workspace&, const ConvertTask&, const ChromaFilter*);

}  // namespace cudafilters::cuda
