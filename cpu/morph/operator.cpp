#include "core/morph/operator.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "cpu/morph/extremum.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/luma_row.hpp"
#include "cpu/runtime/parallel.hpp"

namespace cudafilters::cpu {
namespace {

/// `subtrahend` may be empty if the depth changes.
template <class Sample>
void write_difference(const Plane& minuend, const Plane& subtrahend, const Plane& target) {
  for_bands(target.height, target.width, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      const std::span levels(minuend.row<Sample>(y), target.width);
      if (minuend.sample == target.sample) {
        std::transform(levels.begin(), levels.end(), subtrahend.row<Sample>(y),
                       target.row<Sample>(y), std::minus<Sample>());
        continue;
      }
      for (int x = 0; x < target.width; ++x) {
        const int smaller = subtrahend.data != nullptr ? subtrahend.row<Sample>(y)[x] : 0;
        target.set_level(x, y, 0, rescaled(levels[x] - smaller, minuend.sample, target.sample));
      }
    }
  });
}

class Morpher final : public MorphOperator {
 public:
  explicit Morpher(BlockPool& memory) : memory_(memory) {}

  void filter(const Luma& source, const Morphology& morphology, const Plane& target) override {
    compose(levels_of(source).view, morphology, false, target);
  }

  // Which pixels are 0 does not depend on the levels of the others.
  void filter_mask(const Plane& mask, const Morphology& morphology, const Plane& target) override {
    compose(mask, morphology, true, target);
  }

 private:
  Leased<Plane> levels_of(const Luma& source);
  void compose(const Plane& source, const Morphology& morphology, bool makes_mask,
               const Plane& target);
  void run_chain(ExtremumTask task, MorphChain chain);

  Leased<Plane> scratch_like(const Plane& plane) {
    return memory_.lease(aligned_plane(plane.size(), plane.sample));
  }

  BlockPool& memory_;
};

Leased<Plane> Morpher::levels_of(const Luma& source) {
  const std::optional<Plane> stored = source.stored_plane();
  if (stored && stored->sample.depth == 8 * stored->sample.bytes()) return {*stored, nullptr};
  Leased<Plane> copy =
      memory_.lease(aligned_plane(source.size(), {source.sample().type, source.sample().depth}));
  const Plane& plane = copy.view;
  with_level_type(plane, [&]<class Sample>(Sample) {
    for_bands(plane.height, plane.width, [&](int begin, int end) {
      std::vector<std::uint16_t> levels(plane.width);
      for (int y = begin; y < end; ++y) {
        read_luma_row(source, y, levels.data());
        std::ranges::copy(levels, plane.row<Sample>(y));
      }
    });
  });
  return copy;
}

void Morpher::compose(const Plane& source, const Morphology& morphology, bool makes_mask,
                      const Plane& target) {
  const auto run = [&](MorphChain chain, const Plane& into) {
    run_chain({source, into, {}, morphology.element, makes_mask}, chain);
  };
  if (!morphology.subtrahend && source.sample == target.sample) {
    run(morphology.minuend, target);
    return;
  }
  const auto evaluate = [&](MorphChain chain) {
    if (chain.empty() && !makes_mask) return Leased<Plane>{source, nullptr};
    Leased<Plane> result = scratch_like(source);
    run(chain, result.view);
    return result;
  };
  const Leased<Plane> minuend = evaluate(morphology.minuend);
  const Leased<Plane> subtrahend =
      morphology.subtrahend ? evaluate(*morphology.subtrahend) : Leased<Plane>();
  with_level_type(source, [&]<class Sample>(Sample) {
    write_difference<Sample>(minuend.view, subtrahend.view, target);
  });
}

void Morpher::run_chain(ExtremumTask task, MorphChain chain) {
  if (chain.empty()) {
    task.element = {};
    chain = kDilation;
  }
  const Plane target = task.target;
  // A band of a square starts with as many rows as the square has.
  const int band_rows = std::max(128, 4 * task.element.radius);
  std::vector<Leased<Plane>> between;
  for (const Extremum& extremum : chain) {
    task.extremum = extremum;
    task.target =
        &extremum == &chain.back() ? target : between.emplace_back(scratch_like(target)).view;
    for_indices(ceil_div(target.height, band_rows), [&](int band) {
      filter_rows(task, band * band_rows, std::min((band + 1) * band_rows, target.height));
    });
    task.source = task.target;
  }
}

}  // namespace

template <>
std::unique_ptr<MorphOperator> create_operator(BlockPool& memory) {
  return std::make_unique<Morpher>(memory);
}

}  // namespace cudafilters::cpu
