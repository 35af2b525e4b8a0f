#include "core/compare/comparison.hpp"

#include <utility>

namespace cudafilters {
namespace {

/// The differences for which `op` does not hold. For `Equal` and `Between` the range wraps round.
std::pair<int, int> failing_range(CompareOp op, int span) {
  constexpr int kFar = 1 << 20;
  switch (op) {
    case CompareOp::Less:
      return {0, kFar};
    case CompareOp::LessEqual:
      return {1, kFar};
    case CompareOp::Equal:
      return {1, -1};
    case CompareOp::GreaterEqual:
      return {-kFar, -1};
    case CompareOp::Greater:
      return {-kFar, 0};
    case CompareOp::Between:
      return {span + 1, -1};
    default:
      return {-span, span};
  }
}

}  // namespace

DifferenceTest::DifferenceTest(CompareOp op, int span) {
  const auto [low, high] = failing_range(op, span);
  low_ = low;
  width_ = static_cast<std::uint32_t>(high - low);
}

}  // namespace cudafilters
