#pragma once

#include "core/separable/operator.hpp"
#include "core/separable/passes.hpp"
#include "cpu/runtime/parallel.hpp"

namespace cudafilters::cpu {

/// Runs separable plans.
class Separable final : public SeparableOperator {
 public:
  explicit Separable(BlockPool& memory) : memory_(&memory) {}

  void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
              const Plane& unrounded) override;

  void filter_floats(const Plane& source, const Plane& target, const PlanePlan& plan) override {
    run(pass_of_floats(source, target, plan));
  }

 private:
  void filter_plainly(const Picture& source, const Picture& target, const SeparablePlan& plan,
                      const Plane& unrounded);
  void run(const Pass& pass);

  BlockPool* memory_;
};

}  // namespace cudafilters::cpu
