// What every element must do. Each test runs once for each of `subjects()`.
#include <algorithm>
#include <array>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

std::string name_of(const Subject& subject, const Video& video = {}) {
  return subject.element + " on " + video.caps();
}

/// The geometry suite checks where these modes put things.
bool rearranges(const Subject& subject) { return subject.sets({"fit=", "video-direction="}); }

bool remembers_frames(const Subject& subject) {
  return subject.sets({"cudadenoise", "cudainterp", "reference=average", "reference=background",
                       "reference=first", "reference=previous"});
}

/// As the manual says. The other subjects keep their input's format.
bool converts(const Subject& subject) {
  if (subject.sets({"cudacompare", "cudaintegral", "cudamorph"})) {
    return !subject.sets({"output=passthrough", "mode=tables"});
  }
  return subject.sets({"output=mask", "output=labels"}) ||
         subject.output_caps.find("format=") != std::string::npos;
}

/// The simulated device adds nothing that depends on the format or the size.
Sharing sharing() {
  const bool is_brief = kSanitized || (tested_backend() == "cuda" && !on_real_gpu());
  return is_brief ? Sharing{.small = 10, .large = 50} : Sharing{.small = 5, .large = 25};
}

TEST(every_format_and_size_gives_the_same_frames_twice) {
  const Subject& subject = subjects()[instance];
  for (const Video& video : share_of(every_format_and_size(), instance, sharing())) {
    const Shots shots = subject.run(video);
    expect(shots.size() >= 3 && shots.front().time == 0 &&
               shots.back().time + shots.back().duration == 3 * kFrameTime,
           name_of(subject, video));
    expect(shots == subject.run(video), name_of(subject, video));
  }
}

TEST(padding_is_never_read) {
  const Subject& subject = subjects()[instance];
  constexpr auto kPaddings = std::to_array<Padding>({{0, 0}, {256, 64}, {2, 6}, {1, 3}});
  int turn = instance;
  for (const Video& video : share_of(every_format_in(75, 37), instance, sharing())) {
    const Shots clean = subject.run(video);
    // Kernels for the GPU depend on the alignment. Those for the CPU do not.
    const std::size_t count = on_real_gpu() || video.format == "NV12" ? kPaddings.size() : 1;
    for (std::size_t i = 0; i < count; ++i) {
      const Padding padding = kPaddings[++turn % kPaddings.size()];
      const auto padded = [&](const Video& of, int index) {
        return make_padded_frame(of, index, padding);
      };
      expect(subject.fixture().run(video, padded) == clean, name_of(subject, video));
    }
  }
}

TEST(a_frame_may_be_split_over_memories) {
  const Subject& subject = subjects()[instance];
  const Video video;
  // Inside a plane, and between two.
  for (const int cut : {1001, video.width * video.height}) {
    const auto split = [&](const Video& of, int index) {
      const BufferPtr whole = make_frame(of, index);
      const auto flags = combine(GST_BUFFER_COPY_ALL, GST_BUFFER_COPY_DEEP);
      BufferPtr parts(gst_buffer_append(gst_buffer_copy_region(whole.get(), flags, 0, cut),
                                        gst_buffer_copy_region(whole.get(), flags, cut, -1)));
      parts->duration = whole->duration;
      return parts;
    };
    expect(subject.fixture().run(video, split) == subject.run(video), name_of(subject));
  }
}

TEST(caps_may_change) {
  const Subject& subject = subjects()[instance];
  Fixture fixture = subject.fixture();
  Shots expected;
  GstClockTime start = 0;
  for (const Video& video :
       {Video{"NV12", 64, 48}, {"NV12", 161, 99}, {"RGBA", 20, 30}, {"GRAY16_LE", 20, 30}}) {
    fixture.set_input(video.caps());
    for (int i = 0; i < 3; ++i) {
      BufferPtr frame = make_frame(video, i);
      frame->pts += start;
      fixture.push(std::move(frame));
    }
    for (Shot& shot : subject.run(video)) expected.emplace_back(std::move(shot)).time += start;
    start += 3 * kFrameTime;
  }
  expect(fixture.finish() == expected, name_of(subject));
}

TEST(a_flush_forgets_earlier_frames) {
  const Subject& subject = subjects()[instance];
  Fixture fixture = subject.fixture();
  fixture.set_input(Video().caps());
  for (const int index : {7, 8}) fixture.push(make_frame({}, index));
  fixture.take_outputs();
  fixture.send(gst_event_new_flush_start());
  expect(fixture.offer(make_frame({}, 9)) == GST_FLOW_FLUSHING);
  fixture.send(gst_event_new_flush_stop(TRUE));
  expect(fixture.run({}) == subject.run({}), name_of(subject));
}

TEST(a_pipeline_seeks_and_restarts) {
  const Subject& subject = subjects()[instance];
  const Pipeline pipeline(concat("videotestsrc pattern=ball ! ", Video().caps(), " ! ",
                                 on_backend(subject.element), " ! ", subject.output_caps));
  const auto play_from = [&](int first) {
    pipeline.preroll();
    expect(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                            GST_SEEK_TYPE_SET, static_cast<gint64>(first * kFrameTime),
                            GST_SEEK_TYPE_SET, 8 * kFrameTime) != FALSE);
    return pipeline.play();
  };
  const Shots whole = play_from(0);
  const auto middle = std::ranges::find(whole, 4 * kFrameTime, &Shot::time);
  expect(middle != whole.end(), name_of(subject));
  const Shots rest = play_from(4);
  if (remembers_frames(subject)) {
    // As if the stream began there.
    Fixture fixture = subject.fixture();
    fixture.set_input(Video().caps());
    const Pipeline source("videotestsrc pattern=ball num-buffers=8 ! " + Video().caps());
    source.set_state(GST_STATE_PLAYING);
    while (std::optional<Output> frame = source.pull()) {
      if (frame->buffer->pts >= middle->time) fixture.push(std::move(frame->buffer));
    }
    expect(rest == fixture.finish(), name_of(subject));
  } else {
    expect(rest == Shots(middle, whole.end()), name_of(subject));
  }
  for (const GstState state : {GST_STATE_READY, GST_STATE_NULL}) {
    pipeline.set_state(state);
    expect(play_from(0) == whole, name_of(subject));
  }
}

TEST(metas_are_kept_and_follow_the_picture) {
  const Subject& subject = subjects()[instance];
  const Video video{"I420", 111, 47};
  const CapsPtr clock(gst_caps_new_empty_simple("timestamp/x-test"));
  Fixture fixture = subject.fixture();
  fixture.set_input(video.caps());
  for (int i = 0; i < 2; ++i) {
    BufferPtr frame = make_frame(video, i);
    gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", 40, 20, 30, 5)->id = -7;
    gst_buffer_add_reference_timestamp_meta(frame.get(), clock.get(), 42, GST_CLOCK_TIME_NONE);
    fixture.push(std::move(frame));
  }
  if (subject.looks_ahead()) fixture.send(gst_event_new_eos());
  const std::vector<Output> outputs = fixture.take_outputs();
  expect(outputs.size() >= 2, name_of(subject));
  for (const Output& output : outputs) {
    const auto* time = gst_buffer_get_reference_timestamp_meta(output.buffer.get(), clock.get());
    expect(time != nullptr && time->timestamp == 42, name_of(subject));
    const auto* face = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), -7);
    expect(face != nullptr, name_of(subject));
    if (face == nullptr || rearranges(subject)) continue;
    // The motion suite checks by how much boxes grow between inputs.
    if (output.buffer->pts % kFrameTime != 0 && subject.estimates_flow()) {
      expect(face->x <= 40 && face->y <= 20 && face->x + face->w >= 70 && face->y + face->h >= 25,
             name_of(subject));
      continue;
    }
    const guint horizontal = output.info.width / video.width;
    const guint vertical = output.info.height / video.height;
    expect(std::array{face->x, face->y, face->w, face->h} ==
               std::array{40 * horizontal, 20 * vertical, 30 * horizontal, 5 * vertical},
           name_of(subject));
  }
}

TEST(the_format_and_its_color_fields_pass_through_unless_it_converts) {
  const Subject& subject = subjects()[instance];
  const std::string color =
      "colorimetry=bt2100-pq,chroma-site=cosited,content-light-level=(string)1000:400";
  const Fixture fixture = subject.fixture();
  fixture.set_input(Video().caps() + "," + color);
  fixture.push(make_frame({}, 0));
  expect(fixture.output_has("format=I420") != converts(subject), name_of(subject));
  expect(fixture.output_has(color) != converts(subject), name_of(subject));
}

TEST(frames_flagged_as_gaps_are_processed) {
  const Subject& subject = subjects()[instance];
  const auto flagged = [](const Video& video, int index) {
    BufferPtr frame = make_frame(video, index);
    GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_GAP);
    return frame;
  };
  expect(subject.fixture().run({}, flagged) == subject.run({}), name_of(subject));
}

TEST(upstream_learns_how_many_of_its_buffers_downstream_holds) {
  Fixture fixture(on_backend(subjects()[instance].element));
  constexpr guint kHeld = 9;
  gst_pad_add_probe(
      fixture.harness()->sinkpad,
      combine(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, GST_PAD_PROBE_TYPE_PUSH),
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
        GstQuery* query = gst_pad_probe_info_get_query(info);
        if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
        gst_query_add_allocation_pool(query, nullptr, 0, kHeld, 0);
        return GST_PAD_PROBE_HANDLED;
      },
      nullptr, nullptr);
  fixture.set_input(Video().caps());
  const CapsPtr caps(gst_caps_from_string(Video().caps().c_str()));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  gst_pad_peer_query(fixture.harness()->srcpad, query.get());
  guint least = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &least, nullptr);

  const BufferPtr first = make_frame({}, 0);
  fixture.push(share(first.get()));
  fixture.push(make_frame({}, 1));
  if (subjects()[instance].looks_ahead()) fixture.send(gst_event_new_eos());
  const bool passed_on = gst_buffer_peek_memory(fixture.take_outputs().at(0).buffer.get(), 0) ==
                         gst_buffer_peek_memory(first.get(), 0);
  // That mode passes on the frames in which nothing was found.
  const bool may_pass_on = passed_on || subjects()[instance].element.ends_with("region=meta");
  expect((least >= kHeld) == may_pass_on, name_of(subjects()[instance]));
}

bool needs_whole_frames(const Subject& subject) {
  return subject.sets({"cudaintegral", "cudainterp", "cudalabel", "cudamorph", "cudatensor",
                       "video-direction=90", "video-direction=ul-lr", "video-direction=ur-ll"});
}

/// In caps, or with an error that says what to do.
bool refuses_fields(const Subject& subject, const Video& video) {
  const Fixture fixture = subject.fixture();
  if (!fixture.accepts(video)) return true;
  fixture.set_input(video.caps());
  return fixture.offer(make_frame(video, 0)) == GST_FLOW_ERROR &&
         fixture.reports("Add a deinterlace");
}

TEST(fields_are_kept_apart_or_refused) {
  const Subject& subject = subjects()[instance];
  const Video video{"GRAY8", 64, 48, "interleaved"};
  expect(refuses_fields(subject, video) == needs_whole_frames(subject), name_of(subject));
  if (needs_whole_frames(subject)) return;
  const Fixture apart = subject.fixture();
  gst_harness_push_event(
      apart.harness(),
      gst_event_new_caps(
          CapsPtr(gst_caps_from_string(Video{"GRAY8", 64, 48, "fields"}.caps().c_str())).get()));
  expect(apart.reports("stored apart"), name_of(subject));
  // Their level and their exposure come from both fields.
  if (subject.sets({"reference=otsu", "reference=background"})) return;

  const auto other_bottom_field = [](const Video& of, int index) {
    BufferPtr frame = make_frame(of, index);
    for (gsize y = 1; index == 2 && y < 48; y += 2) gst_buffer_memset(frame.get(), y * 64, 255, 64);
    return frame;
  };
  const auto result_in = [](const Shot& shot) {
    if (!shot.planes.contains("mask")) return shot.samples;
    const std::vector<guint8>& mask = shot.planes.at("mask").bytes;
    return Samples(mask.begin(), mask.end());
  };
  const Samples before = result_in(subject.run(video).back());
  const Samples after = result_in(subject.fixture().run(video, other_bottom_field).back());
  const bool resizes = subject.output_caps.find("width") != std::string::npos;
  const std::size_t width = resizes ? kResized.width : 64;
  const std::size_t height = resizes ? kResized.height : 48;
  std::array<bool, 2> field_changed{};
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] != after[i]) field_changed[i / width % height % 2] = true;
  }
  expect(field_changed[0] != field_changed[1] && (field_changed[1] || rearranges(subject)),
         name_of(subject));
}

// Converted to RGB, which reads the chroma row that interlacing adds at this height.
TEST(the_last_line_of_interlaced_video_keeps_its_color) {
  const Subject& subject = subjects()[instance];
  const Video video{"I420", 64, 54, "interleaved"};
  if (needs_whole_frames(subject) || converts(subject)) return;
  const bool resizes = subject.output_caps.find("width") != std::string::npos;
  Fixture fixture(on_backend(subject.element),
                  resizes ? "video/x-raw,width=36,height=30" : "video/x-raw");
  if (resizes) g_object_set(fixture.element(), "pad-color", 0xFF828282, nullptr);
  fixture.set_input(video.caps());
  BufferPtr grey = make_frame(video, 0);
  gst_buffer_memset(grey.get(), 0, 128, gst_buffer_get_size(grey.get()));
  fixture.push(std::move(grey));
  if (subject.looks_ahead()) fixture.send(gst_event_new_eos());

  Fixture converter("videoconvert", "video/x-raw,format=RGB");
  gst_harness_set_src_caps(converter.harness(),
                           gst_pad_get_current_caps(fixture.harness()->sinkpad));
  converter.push(std::move(fixture.take_outputs().at(0).buffer));
  const Samples rgb = converter.finish().at(0).samples;
  expect(std::ranges::max(rgb) - std::ranges::min(rgb) <= 3, name_of(subject));
}

}  // namespace

void add_conformance_tests(TCase* tests) {
  const auto count = static_cast<int>(subjects().size());
  tcase_add_loop_test(tests, every_format_and_size_gives_the_same_frames_twice, 0, count);
  tcase_add_loop_test(tests, padding_is_never_read, 0, count);
  tcase_add_loop_test(tests, a_frame_may_be_split_over_memories, 0, count);
  tcase_add_loop_test(tests, caps_may_change, 0, count);
  tcase_add_loop_test(tests, a_flush_forgets_earlier_frames, 0, count);
  tcase_add_loop_test(tests, a_pipeline_seeks_and_restarts, 0, count);
  tcase_add_loop_test(tests, metas_are_kept_and_follow_the_picture, 0, count);
  tcase_add_loop_test(tests, the_format_and_its_color_fields_pass_through_unless_it_converts, 0,
                      count);
  tcase_add_loop_test(tests, frames_flagged_as_gaps_are_processed, 0, count);
  tcase_add_loop_test(tests, upstream_learns_how_many_of_its_buffers_downstream_holds, 0, count);
  tcase_add_loop_test(tests, fields_are_kept_apart_or_refused, 0, count);
  tcase_add_loop_test(tests, the_last_line_of_interlaced_video_keeps_its_color, 0, count);
}

}  // namespace cudafilters::test
