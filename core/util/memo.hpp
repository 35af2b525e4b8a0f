#pragma once

#include <optional>
#include <tuple>

namespace cudafilters {

/// Remembers the last result of `Make`, so that a plan is computed only when its inputs change.
template <auto Make>
class Memo;

template <class Result, class... Inputs, Result (*Make)(Inputs...)>
class Memo<Make> {
 public:
  const Result& operator()(Inputs... inputs) {
    if (inputs_ != std::tie(inputs...)) {
      result_ = Make(inputs...);
      inputs_.emplace(inputs...);
    }
    return result_;
  }

 private:
  std::optional<std::tuple<std::remove_cvref_t<Inputs>...>> inputs_;
  Result result_;
};

}  // namespace cudafilters
