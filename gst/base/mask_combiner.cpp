#include "gst/base/mask_combiner.hpp"

#include "gst/memory/attached_plane.hpp"

namespace cudafilters {

GType combination_type() {
  return enum_type<Combination>("GstCudaFiltersCombine",
                                {{Combination::Replace, "replace", "The new mask alone"},
                                 {Combination::And, "and", "Set where both masks are"},
                                 {Combination::Or, "or", "Set where either mask is"}});
}

MaskCombiner::MaskCombiner(const Frame& frame, Combination how) : how_(how) {
  if (how != Combination::Replace) earlier_ = mask_of(frame);
}

void MaskCombiner::apply(Job& job, const Plane& mask) {
  if (earlier_) job.get<MaskOperator>().combine(job.read(*earlier_).planes[0], how_, mask);
}

}  // namespace cudafilters
