#include "core/track/box_index.hpp"

#include <algorithm>
#include <functional>
#include <random>

#include "core/util/error.hpp"
#include "tests/unit/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr double kLeast = 0.1;

std::vector<Candidate> search_all(const std::vector<RealBox>& boxes, const RealBox& box) {
  std::vector<Candidate> found;
  for (int i = 0; i < std::ssize(boxes); ++i) {
    if (box.overlap(boxes[i]) >= kLeast) found.push_back({i, box.overlap(boxes[i])});
  }
  std::ranges::stable_sort(found, std::greater(), &Candidate::gain);
  return found;
}

TEST(the_index_finds_what_a_full_search_finds) {
  std::mt19937 random(instance);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto any_box = [&] {
    // Few places and sizes, so that there are ties, and some long boxes.
    const auto side = [&] { return 1 + below(below(8) == 0 ? 60 : 6); };
    return RealBox::of({below(40), below(40), side(), side()});
  };
  std::size_t matches = 0;
  for (const int count : {0, 1, 2, 17, 400}) {
    std::vector<RealBox> boxes(count);
    std::ranges::generate(boxes, any_box);
    const BoxIndex index(boxes);
    for (int turn = 0; turn < 300; ++turn) {
      const RealBox box = any_box();
      const std::vector<Candidate> found = index.overlapping(box, kLeast);
      expect(std::ranges::equal(found, search_all(boxes, box), {}, &Candidate::column,
                                &Candidate::column),
             concat(count, " boxes, turn ", turn));
      matches += found.size();
    }
  }
  expect(matches > 300);
}

}  // namespace

void add_box_index_tests(TCase* tests) {
  tcase_add_loop_test(tests, the_index_finds_what_a_full_search_finds, 0, 4);
}

}  // namespace cudafilters::test
