#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/compare/operator.hpp"
#include "core/compare/stored_background.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

class Comparer final : public CompareOperator {
 public:
  std::span<const std::uint32_t> histogram(const Luma& source) override;
  std::uint32_t compare(const Luma& source, Comparison comparison, const Plane& mask) override;

 private:
  std::vector<std::uint32_t> histogram_;
  StoredBackground<Scratch<float>> background_;
};

}  // namespace cudafilters::cpu
