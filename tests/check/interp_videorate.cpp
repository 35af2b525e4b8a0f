// cudainterp in the place of videorate, which is the reference where the two should agree.
#include <gst/base/gstbasetransform.h>

#include <algorithm>

#include "core/util/error.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

constexpr const char* kSameRate = "video/x-raw,framerate=25/1";
constexpr GstClockTime kHour = 3600 * GST_SECOND;

std::string ours(const std::string& properties) {
  return on_backend("cudainterp mode=repeat " + properties);
}

std::string at_rate(const char* rate) { return concat(Video().caps(), ",framerate=", rate); }

/// Pictures 0, 1, ... at `times` in milliseconds.
Shots play(Fixture& fixture, const char* rate, const std::vector<int>& times) {
  fixture.set_input(at_rate(rate));
  int index = 0;
  for (const int time : times) fixture.push(frame_at(index++, time * GST_MSECOND));
  return fixture.finish();
}

std::vector<int> every(int milliseconds, int count) {
  std::vector<int> times(count);
  for (int i = 0; i < count; ++i) times[i] = i * milliseconds;
  return times;
}

/// Empty if it did not negotiate.
std::string rate_of(const Fixture& fixture) {
  const CapsPtr caps(gst_pad_get_current_caps(fixture.harness()->sinkpad));
  if (!caps) return {};
  g_autofree char* text = gst_value_serialize(
      gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), "framerate"));
  return text;
}

/// videorate may add a frame at the end, and ours may be cut short there.
bool agree(const Shots& found, const Shots& theirs) {
  return found.size() > 1 && found.size() <= theirs.size() && found.size() + 1 >= theirs.size() &&
         std::equal(found.begin(), found.end() - 1, theirs.begin()) &&
         found.back().time == theirs[found.size() - 1].time;
}

TEST(it_chooses_the_rate_that_videorate_does) {
  for (const char* properties :
       {"", "max-rate=10", "max-rate=30", "drop-only=true", "drop-only=true max-rate=10"}) {
    for (const char* from : {"25/1", "30000/1001", "60/1"}) {
      for (const char* to : {"", ",framerate=5/1", ",framerate=50/1", ",framerate={15/1,60/1}",
                             ",framerate=[20/1,40/1]"}) {
        const auto chosen_by = [&](const std::string& element) {
          const Fixture fixture(element, concat("video/x-raw", to));
          fixture.set_input(at_rate(from));
          return rate_of(fixture);
        };
        expect(chosen_by(ours(properties)) == chosen_by(concat("videorate ", properties)),
               concat(properties, " from ", from, to));
      }
    }
  }
}

TEST(a_limit_that_downstream_rules_out_is_named) {
  for (const auto& [setting, name] :
       {std::pair{"max-rate=30", "max-rate"}, {"drop-only=true", "drop-only"}}) {
    const Fixture fixture(ours(setting), kDoubleRate);
    fixture.set_input(Video().caps());
    expect(fixture.offer(make_frame({}, 0)) != GST_FLOW_OK && fixture.reports(name), name);
  }
}

TEST(drop_only_asks_upstream_for_enough_frames) {
  const Fixture fixture(ours("drop-only=true"), kSameRate);
  const CapsPtr taken(gst_pad_peer_query_caps(fixture.harness()->srcpad, nullptr));
  for (const auto& [rate, fits] :
       {std::pair{"24/1", false}, {"25/1", true}, {"60/1", true}, {"0/1", true}}) {
    const CapsPtr caps(gst_caps_from_string(at_rate(rate).c_str()));
    expect((gst_caps_can_intersect(caps.get(), taken.get()) != FALSE) == fits, rate);
  }
}

TEST(drop_only_keeps_the_frames_that_videorate_does_without_latency) {
  for (const char* from : {"25/1", "0/1"}) {
    for (const char* to : {"video/x-raw,framerate=10/1", "video/x-raw,framerate=20/1", kSameRate}) {
      Fixture theirs("videorate drop-only=true", to);
      // In GStreamer 1.22 it refuses 0/1 here.
      const Shots wanted = play(theirs, "25/1", every(40, 21));
      Fixture fixture(on_backend("cudainterp drop-only=true"), to);
      fixture.set_input(at_rate(from));
      for (int i = 0; i < 21; ++i) fixture.push(make_frame({}, i));
      expect(fixture.take_shots() == wanted, concat(from, " to ", to));
      expect(counts_of(fixture) == Counts{21, wanted.size(), 21 - wanted.size(), 0, 0});
      expect(gst_harness_query_latency(fixture.harness()) == 0);
    }
  }
}

TEST(drop_only_has_no_burst_after_a_gap_and_loses_nothing_to_jitter) {
  const auto kept = [](const char* properties, const char* from, const std::vector<int>& times) {
    Fixture fixture(ours(concat("drop-only=true ", properties)));
    std::vector<GstClockTime> found;
    for (const Shot& shot : play(fixture, from, times)) found.push_back(shot.time / GST_MSECOND);
    return found;
  };
  using Times = std::vector<GstClockTime>;
  expect(kept("max-rate=10", "0/1", {0, 40, 900, 940, 980, 1020}) == Times{0, 900, 1020});
  expect(kept("", "25/1", {5, 35, 85, 115}) == Times{5, 35, 85, 115});
}

TEST(max_rate_and_drop_only_may_change_while_playing) {
  Fixture theirs("videorate");
  Fixture fixture(ours(""));
  for (const Fixture* each : {&theirs, &fixture}) each->set_input(Video().caps());
  int index = 0;
  for (const int limit : {100, 5, 25}) {
    for (const Fixture* each : {&theirs, &fixture}) {
      g_object_set(each->element(), "max-rate", limit, nullptr);
      for (int i = 0; i < 10; ++i) each->push(make_frame({}, index + i));
    }
    index += 10;
    expect(rate_of(fixture) == rate_of(theirs), concat(limit));
  }
  for (const bool drops : {true, false}) {
    g_object_set(fixture.element(), "drop-only", static_cast<gboolean>(drops), "fill-gaps", TRUE,
                 nullptr);
    for (int i = 0; i < 3; ++i) fixture.push(make_frame({}, index++));
  }
  const Shots shots = fixture.finish();
  expect(shots.size() == 10 + 2 + 10 + 6 && tile(shots, 0, 36 * kFrameTime));
}

TEST(a_variable_input_gets_the_rate_of_its_first_frames) {
  for (const int interval : {20, 33, 40}) {
    Fixture theirs("videorate");
    const Shots wanted = play(theirs, "0/1", every(interval, 6));
    Fixture fixture(ours(""));
    const Shots shots = play(fixture, "0/1", every(interval, 6));
    expect(rate_of(fixture) == rate_of(theirs), concat(interval));
    for (int i = 0; i < 6; ++i) {
      expect(shots.at(i).time == wanted.at(i).time && shots[i].samples == wanted[i].samples,
             concat(interval));
    }
  }
}

TEST(that_rate_stays_within_the_limits_and_needs_two_near_frames) {
  const auto chosen = [](const char* properties, const char* to, const std::vector<int>& times) {
    Fixture fixture(ours(properties), concat("video/x-raw", to));
    expect(play(fixture, "0/1", times).at(0).samples == picture(0));
    return rate_of(fixture);
  };
  expect(chosen("max-rate=10", "", {0, 40}) == "10/1");
  expect(chosen("cadence=auto", ",framerate=[1/1,100/1]", {0, 40}) == "25/1");
  expect(chosen("drop-only=true", "", {0, 40}) == "0/1");
  expect(chosen("", ",framerate=0/1", {0, 40}) == "0/1");
  expect(chosen("", "", {0}) == "0/1" && chosen("", "", {0, 5000}) == "0/1");
}

TEST(gaps_and_a_late_start_are_filled_at_the_times_of_videorate) {
  const std::vector times{200, 240, 3280, 3320};
  for (const char* from : {"25/1", "0/1"}) {
    Fixture theirs("videorate", kSameRate);
    Shots wanted = play(theirs, from, times);
    // It shows the nearer frame, where ours waits for that one's time.
    for (int i = 7; i < 82; ++i) wanted.at(i).samples = picture(1);
    Fixture fixture(on_backend("cudainterp fill-gaps=true"), kSameRate);
    const Shots shots = play(fixture, from, times);
    expect(agree(shots, wanted) && tile(shots, 0, 84 * kFrameTime) && gaps_of(fixture).empty(),
           from);
    expect(counts_of(fixture) == Counts{4, 84, 0, 5 + 75, 0}, from);
  }
}

TEST(a_gap_event_is_filled_as_it_comes) {
  Fixture fixture(ours("fill-gaps=true"), kSameRate);
  fixture.set_input(Video().caps());
  fixture.send(gst_event_new_gap(0, kFrameTime));
  fixture.push(make_frame({}, 1));
  for (const GstClockTime second : {0, 1}) {
    fixture.send(gst_event_new_gap(2 * kFrameTime + second * GST_SECOND, GST_SECOND));
  }
  Shots shots = fixture.take_shots();
  expect(tile(shots, 0, 52 * kFrameTime) && shots.back().samples == picture(1));
  fixture.push(make_frame({}, 77));
  shots = fixture.finish();
  expect(tile(shots, 52 * kFrameTime, 78 * kFrameTime) && gaps_of(fixture).empty());
  expect(shots[24].samples == picture(1) && shots[25].samples == picture(77));
}

TEST(the_rate_stays_constant_over_new_caps_streams_and_discontinuities) {
  Fixture fixture(on_backend("cudainterp fill-gaps=true"), kDoubleRate);
  fixture.set_input(Video().caps());
  fixture.push(make_frame({}, 0));
  BufferPtr frame = frame_at(1, 95 * GST_MSECOND);
  GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
  fixture.push(std::move(frame));
  const Video other{"GRAY8", 8, 8};
  fixture.send(gst_event_new_caps(CapsPtr(gst_caps_from_string(other.caps().c_str())).get()));
  fixture.push(make_frame(other, 50));
  fixture.send(gst_event_new_stream_start("next"));
  fixture.push(make_frame(other, 60));
  const Shots shots = fixture.finish();
  expect(shots.size() == 122 && tile(shots, 0, 61 * kFrameTime));
}

TEST(a_segment_is_filled_from_its_start_in_either_direction) {
  for (const double speed : {1.0, -1.0}) {
    Fixture fixture(ours("fill-gaps=true"), kSameRate);
    fixture.set_input(Video().caps());
    GstSegment segment = time_segment(10 * kFrameTime, 100 * kFrameTime);
    segment.rate = speed;
    send_segment(fixture, segment);
    for (const int index : speed > 0 ? std::array{15, 99} : std::array{90, 10}) {
      fixture.push(make_frame({}, index));
    }
    Shots shots = fixture.finish();
    if (speed < 0) std::ranges::reverse(shots);
    expect(shots.size() == 90 && tile(shots, segment.start, segment.stop), concat(speed));
    expect(shots[70].samples == picture(speed > 0 ? 15 : 10), concat(speed));
  }
}

TEST(a_jump_of_hours_is_not_filled) {
  Fixture fixture(ours("fill-gaps=true"), kSameRate);
  fixture.set_input(Video().caps());
  for (const int hour : {1, 2}) fixture.push(frame_at(hour, hour * kHour));
  expect(fixture.finish().size() == 2 &&
         gaps_of(fixture) == Gaps{{kHour + kFrameTime, kHour - kFrameTime}});
  expect(pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).value_or("").find("3599 s") !=
         std::string::npos);
}

TEST(a_flush_ends_the_filling) {
  for (const bool by_event : {false, true}) {
    Fixture fixture(ours("fill-gaps=true"), kSameRate);
    fixture.set_input(Video().caps());
    fixture.push(make_frame({}, 0));
    const GstPadProbeCallback flush_at_fifth = [](GstPad* /*pad*/, GstPadProbeInfo* info,
                                                  gpointer upstream) {
      if (GST_BUFFER_OFFSET(gst_pad_probe_info_get_buffer(info)) == 4) {
        gst_pad_push_event(GST_PAD(upstream), gst_event_new_flush_start());
      }
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_BASE_TRANSFORM_SRC_PAD(fixture.element()), GST_PAD_PROBE_TYPE_BUFFER,
                      flush_at_fifth, fixture.harness()->srcpad, nullptr);
    if (by_event) {
      fixture.send(gst_event_new_gap(kFrameTime, 500 * GST_SECOND));
    } else {
      expect(fixture.offer(frame_at(1, 500 * GST_SECOND)) == GST_FLOW_FLUSHING);
    }
    expect(counts_of(fixture)[1] == 5);
    fixture.take_shots();
    fixture.send(gst_event_new_flush_stop(TRUE));
    send_segment(fixture, time_segment(kHour, GST_CLOCK_TIME_NONE));
    fixture.push(frame_at(2, kHour + kFrameTime));
    expect(tile(fixture.finish(), kHour, kHour + 2 * kFrameTime));
  }
}

}  // namespace

void add_interp_videorate_tests(TCase* tests) {
  tcase_add_test(tests, it_chooses_the_rate_that_videorate_does);
  tcase_add_test(tests, a_limit_that_downstream_rules_out_is_named);
  tcase_add_test(tests, drop_only_asks_upstream_for_enough_frames);
  tcase_add_test(tests, drop_only_keeps_the_frames_that_videorate_does_without_latency);
  tcase_add_test(tests, drop_only_has_no_burst_after_a_gap_and_loses_nothing_to_jitter);
  tcase_add_test(tests, max_rate_and_drop_only_may_change_while_playing);
  tcase_add_test(tests, a_variable_input_gets_the_rate_of_its_first_frames);
  tcase_add_test(tests, that_rate_stays_within_the_limits_and_needs_two_near_frames);
  tcase_add_test(tests, gaps_and_a_late_start_are_filled_at_the_times_of_videorate);
  tcase_add_test(tests, a_gap_event_is_filled_as_it_comes);
  tcase_add_test(tests, the_rate_stays_constant_over_new_caps_streams_and_discontinuities);
  tcase_add_test(tests, a_segment_is_filled_from_its_start_in_either_direction);
  tcase_add_test(tests, a_jump_of_hours_is_not_filled);
  tcase_add_test(tests, a_flush_ends_the_filling);
}

}  // namespace cudafilters::test
