#include "core/cadence/cadence.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/util/error.hpp"
#include "tests/unit/suites.hpp"

namespace cudafilters::test {
namespace {

/// The position of each picture, by its first frame.
using Positions = std::map<std::int64_t, double>;

/// A letter for each frame after the first. The figures are like those of H.264 at 640×360.
Positions positions_in(std::string_view frames) {
  const std::map<char, Difference> kinds{
      {'M', {60, 70, 4}},     // Motion
      {'C', {170, 175, 50}},  // A cut
      {'s', {2, 3, 0.2F}},    // Very slow motion
      {'=', {}},              // An exact copy
      {'.', {1, 2, 0.02F}},   // A coded copy
      {'k', {11, 16, 1.5F}},  // A coded copy that is a key frame
      {'n', {5, 9, 1}},       // Noise that the encoder renews
      {'t', {12, 12, 0}},     // A small thing that moves
      {'i', {0, 12, 0}},      // The same, within a square of 4×4
  };
  Cadence cadence(0);
  Positions positions;
  for (std::int64_t frame = 0; frame <= std::ssize(frames); ++frame) {
    while (cadence.last_frame() < std::min(frame + Cadence::kLookahead, std::ssize(frames))) {
      cadence.add(kinds.at(frames[cadence.last_frame()]));
    }
    cadence.settle(frame);
    for (const auto& picture : cadence.pictures()) positions[picture.frame] = picture.position;
  }
  return positions;
}

std::string times(int count, std::string_view frames) {
  std::string all;
  for (int i = 0; i < count; ++i) all += frames;
  return all;
}

/// Frames `first` + 1 to `last` of a conversion in which each shows the latest picture.
std::string pulled_down(int pictures, int frames, int first, int last) {
  std::string all;
  for (int i = first + 1; i <= last; ++i) {
    const bool is_new = i * pictures / frames > (i - 1) * pictures / frames;
    all += is_new ? 'M' : ".k."[i % 3];
  }
  return all;
}

/// Whether the pictures from frame `first` to `last` are `step` apart.
bool steps_evenly(const Positions& positions, int first, int last, double step) {
  const auto is_uneven = [&](const auto& earlier, const auto& later) {
    return std::abs(later.second - earlier.second - step) > 1e-9;
  };
  const auto end = positions.upper_bound(last);
  return std::distance(positions.lower_bound(first), end) > 1 &&
         std::adjacent_find(positions.lower_bound(first), end, is_uneven) == end;
}

bool is_unchanged(std::string_view frames) {
  const Positions positions = positions_in(frames);
  return positions.at(0) == 0 && positions.size() == frames.size() + 1 &&
         steps_evenly(positions, 0, static_cast<int>(frames.size()), 1);
}

TEST(a_cadence_gets_even_steps_from_any_phase) {
  for (const auto& [pictures, frames] : {std::pair{12, 24},
                                         {8, 24},
                                         {15, 60},
                                         {12, 60},
                                         {10, 60},
                                         {24, 30},
                                         {24, 60},
                                         {25, 30},
                                         {20, 30},
                                         {18, 24},
                                         {25, 60}}) {
    for (int phase = 0; phase < 12; ++phase) {
      const Positions positions = positions_in(pulled_down(pictures, frames, phase, phase + 80));
      const std::string subject = concat(pictures, " in ", frames, " from ", phase);
      // After part of a hold, the lookahead may end before the longest patterns show.
      const bool is_long = frames == 60 && (pictures == 10 || pictures == 25);
      const int first = is_long && phase > 0 ? Cadence::kLookahead : 0;
      expect(steps_evenly(positions, first, 72, static_cast<double>(frames) / pictures), subject);
      expect(phase > 0 || positions.at(0) == 0, subject);
      for (const auto& [frame, position] : positions) {
        expect(frame == 0 || std::abs(position - static_cast<double>(frame)) < 1, subject);
      }
    }
  }
}

TEST(the_first_picture_keeps_its_time_whichever_one_is_repeated) {
  for (const char* period : {".MMMM", "M.MMM", "MM.MM", "MMM.M"}) {
    const Positions positions = positions_in(times(8, period));
    expect(positions.at(0) == 0 && steps_evenly(positions, 0, 36, 1.25), period);
  }
}

TEST(a_cadence_may_break_at_a_cut) {
  for (int phase = 0; phase < 5; ++phase) {
    for (int cut = 30; cut < 35; ++cut) {
      const Positions positions =
          positions_in(pulled_down(4, 5, 0, cut - 1) + "C" + pulled_down(4, 5, phase, phase + 40));
      expect(steps_evenly(positions, 0, cut - 1, 1.25) &&
                 steps_evenly(positions, cut + 1, cut + 36, 1.25) &&
                 std::abs(positions.at(cut) - cut) < 1,
             concat("at ", cut, " to ", phase));
    }
  }
}

TEST(a_cadence_may_change_within_a_scene) {
  const Positions positions =
      positions_in(times(10, ".M") + times(7, "..M") + times(20, "M") + times(6, ".MMMM"));
  expect(steps_evenly(positions, 0, 20, 2) && steps_evenly(positions, 20, 41, 3) &&
         steps_evenly(positions, 41, 57, 1) && steps_evenly(positions, 61, 90, 1.25));
}

TEST(exact_copies_are_found_in_the_slowest_motion) {
  expect(steps_evenly(positions_in(times(20, "=s")), 0, 40, 2));
}

TEST(what_has_no_cadence_is_left_as_it_is) {
  const std::string motion = times(20, "M");
  for (const std::string& frames :
       {motion, times(40, "s"), times(40, "="), times(10, "...n"), times(4, ".........k"),
        times(20, "t"), times(10, "tiit"), times(20, "Mt"), "." + motion,
        concat(motion, ".", motion), concat(motion, "...", motion),
        concat(motion, "CsssC", motion)}) {
    expect(is_unchanged(frames), frames);
  }
}

TEST(motion_is_not_spread_over_a_pause) {
  for (const int pause : {4, 6, 7, 30}) {
    const Positions positions =
        positions_in(times(10, ".M") + times(pause - 1, ".") + "M" + times(10, ".M"));
    expect(steps_evenly(positions, 0, 20, 2) && steps_evenly(positions, 20, 20 + pause, 1) &&
               steps_evenly(positions, 20 + pause, 40 + pause, 2),
           concat(pause));
  }
}

}  // namespace

void add_cadence_tests(TCase* tests) {
  tcase_add_test(tests, a_cadence_gets_even_steps_from_any_phase);
  tcase_add_test(tests, the_first_picture_keeps_its_time_whichever_one_is_repeated);
  tcase_add_test(tests, a_cadence_may_break_at_a_cut);
  tcase_add_test(tests, a_cadence_may_change_within_a_scene);
  tcase_add_test(tests, exact_copies_are_found_in_the_slowest_motion);
  tcase_add_test(tests, what_has_no_cadence_is_left_as_it_is);
  tcase_add_test(tests, motion_is_not_spread_over_a_pause);
}

}  // namespace cudafilters::test
