#include "core/morph/operator.hpp"

#include <functional>

#include "core/exec/kernel_log.hpp"
#include "cuda/morph/levels.hpp"
#include "cuda/morph/masks.hpp"
#include "cuda/runtime/chunks.cuh"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {
namespace {

bool has_whole_chunks(const Plane& plane) {
  return plane.width % kChunkPixels == 0 && plane.aligned_to(kChunkPixels);
}

/// A cell is a chunk. The target may have any depth and alignment.
template <class Sample>
struct WriteDifference {
  Plane minuend;
  Plane subtrahend;  ///< May be empty.
  Plane target;
  bool is_alike;  ///< Whether the target lies as the other two do.

  __device__ void operator()(int column, int y) const {
    const int x = column * kChunkPixels;
    Chunk<Sample> levels = read_chunk<Sample>(minuend, x, y);
    if (subtrahend.data != nullptr) {
      const Chunk<Sample> smaller = read_chunk<Sample>(subtrahend, x, y);
      // No sample within the frame borrows from the next.
#pragma unroll
      for (int i = 0; i < levels.kSize; ++i) levels.words[i] -= smaller.words[i];
    }
    if (is_alike) {
      levels.store_wide(target.row<Sample>(y) + x);
      return;
    }
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      if (x + i >= target.width) break;
      target.set_level(x + i, y, 0, rescaled(levels.sample(i), minuend.sample, target.sample));
    }
  }
};

}  // namespace

template <>
inline constexpr int kResidentStepBlocks<WriteDifference<std::uint16_t>> =
    kTuning.resident_deep_differences;

namespace {

class Morpher final : public MorphOperator {
 public:
  explicit Morpher(Workspace& workspace) : workspace_(workspace) {}

  void filter(const Luma& source, const Morphology& morphology, const Plane& target) override;
  void filter_mask(const Plane& mask, const Morphology& morphology, const Plane& target) override;

 private:
  /// Gives a chain's result as whole chunks.
  using Evaluate = std::function<Leased<Plane>(MorphChain)>;

  void write_difference(const Morphology& morphology, const Evaluate& evaluate,
                        const Plane& target);
  void run_chain(const Plane& packed, MorphChain chain, StructuringElement element,
                 const Plane& target);

  Leased<Plane> scratch_like(const Plane& plane) {
    return workspace_.memory().lease(aligned_plane(plane.size(), plane.sample));
  }

  Workspace& workspace_;
};

void Morpher::filter(const Luma& source, const Morphology& morphology, const Plane& target) {
  log_kernel(morphology.element.shape == MorphShape::Disc ? "grey disc" : "grey square");
  const Leased<Plane> packed = pack_luma(workspace_, source);
  if (!morphology.subtrahend && !morphology.minuend.empty() && has_whole_chunks(target) &&
      target.sample == packed.view.sample) {
    run_chain(packed.view, morphology.minuend, morphology.element, target);
    return;
  }
  const auto evaluate = [&](MorphChain chain) {
    Leased<Plane> result = chain.empty() ? packed : scratch_like(packed.view);
    run_chain(packed.view, chain, morphology.element, result.view);
    return result;
  };
  write_difference(morphology, evaluate, target);
}

void Morpher::filter_mask(const Plane& mask, const Morphology& morphology, const Plane& target) {
  log_kernel("mask of bits");
  const Leased<Plane> packed = pack_luma(workspace_, Luma(mask));
  const auto run = [&](MorphChain chain, const Plane& into) {
    // Even the source itself has to become 0 and 255.
    run_mask_chain(workspace_, packed.view, chain.empty() ? MorphChain(kDilation) : chain,
                   chain.empty() ? StructuringElement() : morphology.element, into);
  };
  if (!morphology.subtrahend) {
    run(morphology.minuend, target);
    return;
  }
  const auto evaluate = [&](MorphChain chain) {
    Leased<Plane> result = scratch_like(packed.view);
    Plane whole_chunks = result.view;
    whole_chunks.width = round_up(whole_chunks.width, kChunkPixels);
    run(chain, whole_chunks);
    return result;
  };
  write_difference(morphology, evaluate, target);
}

void Morpher::write_difference(const Morphology& morphology, const Evaluate& evaluate,
                               const Plane& target) {
  const Leased<Plane> minuend = evaluate(morphology.minuend);
  const Leased<Plane> subtrahend =
      morphology.subtrahend ? evaluate(*morphology.subtrahend) : Leased<Plane>();
  const bool is_alike = has_whole_chunks(target) && target.sample == minuend.view.sample;
  with_level_type(minuend.view, [&]<class Sample>(Sample) {
    Executor(workspace_)
        .for_each({ceil_div(target.width, kChunkPixels), target.height},
                  WriteDifference<Sample>{minuend.view, subtrahend.view, target, is_alike});
  });
}

void Morpher::run_chain(const Plane& packed, MorphChain chain, StructuringElement element,
                        const Plane& target) {
  const auto filter_by = element.shape == MorphShape::Disc ? filter_by_disc : filter_by_square;
  Leased<Plane> source{packed, nullptr};
  for (const Extremum& extremum : chain) {
    const Leased<Plane> result =
        &extremum == &chain.back() ? Leased<Plane>{target, nullptr} : scratch_like(packed);
    filter_by(workspace_, {source.view, result.view, extremum == Extremum::Minimum ? ~0U : 0},
              element.radius);
    source = result;
  }
}

}  // namespace

template <>
std::unique_ptr<MorphOperator> create_operator(Workspace& workspace) {
  return std::make_unique<Morpher>(workspace);
}

}  // namespace cudafilters::cuda
