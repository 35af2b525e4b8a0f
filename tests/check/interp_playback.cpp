// cudainterp in slow motion, in reverse, and when it is late.
#include <algorithm>

#include "core/util/error.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

TEST(looped_segments_in_slow_motion_follow_each_other) {
  Fixture fixture(on_backend("cudainterp rate=0.5"));
  fixture.set_input(Video().caps());
  for (guint64 loop = 0; loop < 2; ++loop) {
    send_segment(fixture, time_segment(kFrameTime, 3 * kFrameTime, loop * 2 * kFrameTime));
    for (const int index : {1, 2}) fixture.push(make_frame({}, index));
    fixture.send(gst_event_new_segment_done(GST_FORMAT_TIME, 3 * kFrameTime));
    expect(tile(fixture.take_shots(), 2 * kFrameTime, 6 * kFrameTime));
    const GstSegment found = output_segment(fixture);
    const GstSegment wanted = time_segment(2 * kFrameTime, 6 * kFrameTime, loop * 4 * kFrameTime);
    expect(gst_segment_is_equal(&found, &wanted) != FALSE);
  }
}

TEST(slow_motion_scales_gaps_and_the_rounding_of_times) {
  Fixture fixture(on_backend("cudainterp rate=0.25"));
  fixture.set_input(Video().caps());
  fixture.push(frame_at(0, 0));
  fixture.push(frame_at(1, kFrameTime - GST_MSECOND / 2));
  fixture.push(frame_at(2, 21 * kFrameTime));
  fixture.send(gst_event_new_gap(22 * kFrameTime, kFrameTime));
  const Shots shots = fixture.take_shots();
  expect(tile(shots, 0, 88 * kFrameTime) && shots[4].samples == picture(1));
  expect(gaps_of(fixture) == Gaps{{88 * kFrameTime, 4 * kFrameTime}});
}

TEST(the_rate_may_change_while_playing) {
  Fixture fixture(on_backend("cudainterp"));
  fixture.set_input(Video().caps());
  send_segment(fixture, time_segment(0, 4 * kFrameTime));
  for (int i = 0; i < 4; ++i) {
    if (i == 2) g_object_set(fixture.element(), "rate", 0.5, nullptr);
    fixture.push(make_frame({}, i));
  }
  const Shots shots = fixture.finish();
  expect(shots.size() == 7 && tile(shots, 0, 7 * kFrameTime) &&
         output_segment(fixture).stop == 7 * kFrameTime);
  const GstSegment segment = output_segment(fixture);
  expect(gst_segment_to_running_time(&segment, GST_FORMAT_TIME, shots[5].time) == 5 * kFrameTime);
  expect(gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, shots[5].time) == 6 * kFrameTime);
  expect(shots[1].samples == picture(1) && shots[3].samples == picture(2) &&
         shots[5].samples == picture(3));
}

TEST(seeks_position_and_duration_are_in_slowed_time) {
  const std::string description =
      concat("videotestsrc pattern=ball num-buffers=10 ! ", Video().caps(), " ! ",
             on_backend("cudainterp name=slow rate=0.25"));
  const Shots whole = Pipeline(description).play();
  expect(whole.size() == 40 && tile(whole, 0, 40 * kFrameTime));

  const Pipeline pipeline(description);
  pipeline.preroll();
  gint64 time = 0;
  gst_element_query_duration(pipeline.get(), GST_FORMAT_TIME, &time);
  expect(time == 40 * kFrameTime);
  expect(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                          GST_SEEK_TYPE_SET, 8 * kFrameTime, GST_SEEK_TYPE_SET,
                          20 * kFrameTime) != FALSE);
  const Shots part = pipeline.play();
  expect(tile(part, 8 * kFrameTime, 20 * kFrameTime) && part[5] == whole[13]);
  gint64 upstream = 0;
  const ObjectPtr<GstElement> slow = pipeline.element("slow");
  gst_pad_peer_query_position(GST_PAD(slow->sinkpads->data), GST_FORMAT_TIME, &upstream);
  gst_element_query_position(slow.get(), GST_FORMAT_TIME, &time);
  expect(upstream > 0 && time == 4 * upstream);
}

TEST(reverse_playback_gives_the_same_frames_backwards) {
  for (const char* element : {"cudainterp mode=blend", "cudainterp mode=blend rate=0.5"}) {
    Shots forward = Fixture(on_backend(element), kDoubleRate).run({});
    Fixture fixture(on_backend(element), kDoubleRate);
    fixture.set_input(Video().caps());
    GstSegment segment = time_segment(0, 3 * kFrameTime);
    segment.rate = -1;
    send_segment(fixture, segment);
    for (const int index : {2, 1, 0}) {
      BufferPtr frame = make_frame({}, index);
      GST_BUFFER_FLAG_SET(frame.get(), index == 1 ? GST_BUFFER_FLAG_DISCONT : 0);
      fixture.push(std::move(frame));
    }
    std::ranges::reverse(forward);
    expect(fixture.finish() == forward, element);
  }
}

TEST(a_gap_in_reverse_is_not_filled) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  GstSegment segment = time_segment(0, 101 * kFrameTime);
  segment.rate = -1;
  send_segment(fixture, segment);
  for (const int index : {100, 1}) fixture.push(make_frame({}, index));
  expect(half_frames(fixture.finish()) == std::vector<GstClockTime>{201, 200, 3, 2});
  expect(gaps_of(fixture) == Gaps{{2 * kFrameTime, 98 * kFrameTime}});
}

TEST(late_outputs_are_left_out_and_their_inputs_kept) {
  // A cross-fade does not depend on the pairs before, as curved paths do.
  const std::string element = "cudainterp mode=blend";
  const Shots all = Fixture(on_backend(element), kDoubleRate).run({});
  for (const bool qos : {true, false}) {
    Fixture fixture(on_backend(qos ? element : element + " qos=false"), kDoubleRate);
    fixture.set_input(Video().caps());
    fixture.push(make_frame({}, 0));
    gst_harness_push_upstream_event(
        fixture.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 50 * GST_MSECOND, 0));
    for (const int index : {1, 2}) fixture.push(make_frame({}, index));
    expect(fixture.finish() == Shots(all.begin() + (qos ? 3 : 0), all.end()));
    expect(counts_of(fixture) == (qos ? Counts{3, 3, 3, 1, 1} : Counts{3, 6, 0, 1, 2}));
    expect((MiniObjectPtr<GstMessage>(gst_bus_pop_filtered(fixture.bus(), GST_MESSAGE_QOS)) !=
            nullptr) == qos);
  }
}

TEST(upstream_hears_only_of_great_lateness_and_in_its_own_time) {
  const Fixture fixture(on_backend("cudainterp rate=0.25"));
  fixture.set_input(Video().caps());
  for (const GstClockTimeDiff late : {4 * GST_SECOND, GST_SECOND / 10}) {
    gst_harness_push_upstream_event(fixture.harness(),
                                    gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, late, 8000));
  }
  GstClockTimeDiff lateness = 0;
  GstClockTime time = 0;
  while (const EventPtr event{gst_harness_try_pull_upstream_event(fixture.harness())}) {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_QOS) {
      gst_event_parse_qos(event.get(), nullptr, nullptr, &lateness, &time);
    }
  }
  expect(lateness == GST_SECOND && time == 2000);
}

}  // namespace

void add_interp_playback_tests(TCase* tests) {
  tcase_add_test(tests, looped_segments_in_slow_motion_follow_each_other);
  tcase_add_test(tests, slow_motion_scales_gaps_and_the_rounding_of_times);
  tcase_add_test(tests, the_rate_may_change_while_playing);
  tcase_add_test(tests, seeks_position_and_duration_are_in_slowed_time);
  tcase_add_test(tests, reverse_playback_gives_the_same_frames_backwards);
  tcase_add_test(tests, a_gap_in_reverse_is_not_filled);
  tcase_add_test(tests, late_outputs_are_left_out_and_their_inputs_kept);
  tcase_add_test(tests, upstream_hears_only_of_great_lateness_and_in_its_own_time);
}

}  // namespace cudafilters::test
