#pragma once

#include <glib.h>

#include <initializer_list>
#include <iterator>
#include <random>

namespace cudafilters::test {

/// The random choices of one case of a test. CUDAFILTERS_SEED=N gives every case other ones.
class Dice {
 public:
  explicit Dice(int test_case) : engine_(engine_for(test_case)) {}

  int below(int count) { return static_cast<int>(engine_() % count); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Choices>
  auto pick(const Choices& choices) {
    return std::data(choices)[below(static_cast<int>(std::size(choices)))];
  }
  template <class Choice>
  Choice pick(std::initializer_list<Choice> choices) {
    return pick<std::initializer_list<Choice>>(choices);
  }

 private:
  static std::mt19937 engine_for(int test_case) {
    const char* text = g_getenv("CUDAFILTERS_SEED");
    std::seed_seq seeds{text != nullptr ? g_str_hash(text) : 0, static_cast<guint>(test_case)};
    return std::mt19937(seeds);
  }

  std::mt19937 engine_;
};

}  // namespace cudafilters::test
