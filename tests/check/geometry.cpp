// cudaresize among its neighbours: metas, events, and changes while playing.
#include <gst/video/navigation.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/image/image.hpp"
#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

Fixture resizer(const std::string& properties, const std::string& fields = "") {
  return Fixture(on_backend("cudaresize " + properties), "video/x-raw" + fields);
}

void set(const Fixture& fixture, const char* name, const std::string& value) {
  gst_util_set_object_arg(G_OBJECT(fixture.element()), name, value.c_str());
}

Output through(Fixture& fixture, BufferPtr frame) {
  fixture.push(std::move(frame));
  return std::move(fixture.take_outputs().at(0));
}

Samples first_frame(Fixture&& fixture, const Video& video = {}) {
  return fixture.run(video).at(0).samples;
}

BufferPtr with_crop(BufferPtr frame, Rect rect) {
  GstVideoCropMeta* meta = gst_buffer_add_video_crop_meta(frame.get());
  meta->x = rect.x;
  meta->y = rect.y;
  meta->width = rect.width;
  meta->height = rect.height;
  return frame;
}

/// Where a box of a 1080p frame ends up.
std::optional<Rect> moved(Rect box, const std::string& properties, const std::string& fields = "") {
  const Video video{"NV12", 1920, 1080};
  Fixture fixture = resizer(properties, fields);
  fixture.set_input(video.caps());
  BufferPtr frame = make_frame(video, 0);
  auto* roi = gst_buffer_add_video_region_of_interest_meta(frame.get(), "face", box.x, box.y,
                                                           box.width, box.height);
  roi->id = 7;
  roi->parent_id = 3;
  gst_video_region_of_interest_meta_add_param(roi, gst_structure_new_empty("detection"));

  const Output output = through(fixture, std::move(frame));
  roi = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), 7);
  if (roi == nullptr) return std::nullopt;
  expect(roi->parent_id == 3 &&
         gst_video_region_of_interest_meta_get_param(roi, "detection") != nullptr);
  return Rect(roi->x, roi->y, roi->w, roi->h);
}

TEST(boxes_follow_the_picture) {
  constexpr Rect kBox{300, 300, 600, 300};
  const std::string square = ",width=640,height=640";
  expect(moved(kBox, "fit=letterbox", square) == Rect{100, 240, 200, 100});
  expect(moved(kBox, "fit=letterbox align=top-left", square + ",format=RGB") ==
         Rect{100, 100, 200, 100});
  expect(moved(kBox, "fit=crop", ",width=540,height=540") == Rect{0, 150, 240, 150});
  expect(moved(kBox, "video-direction=90r") == Rect{480, 300, 300, 600});
  expect(moved(kBox, "video-direction=90l") == Rect{300, 1020, 300, 600});
  expect(moved(kBox, "video-direction=180") == Rect{1020, 480, 600, 300});
  expect(moved(kBox, "crop=<899,0,100,400>") == Rect{0, 300, 1, 100});
  expect(moved(kBox, "crop=<900,0,100,400>") == std::nullopt);
  expect(moved({1919, 0, 1, 1}, "", ",width=64,height=36") == Rect{63, 0, 1, 1});
  expect(moved({-30, 30, 60, -1}, "", ",width=64,height=36") == Rect{0, 1, 1, 35});
}

bool click_lands_at(const Fixture& fixture, std::array<double, 2> click,
                    std::array<double, 2> expected) {
  gst_harness_push_upstream_event(
      fixture.harness(), gst_navigation_event_new_mouse_button_press(1, click[0], click[1],
                                                                     GST_NAVIGATION_MODIFIER_NONE));
  while (const EventPtr event{gst_harness_try_pull_upstream_event(fixture.harness())}) {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_NAVIGATION) continue;
    gst_navigation_event_get_coordinates(event.get(), click.data(), &click[1]);
    return std::hypot(click[0] - expected[0], click[1] - expected[1]) < 1e-9;
  }
  return false;
}

TEST(clicks_are_mapped_back) {
  const Fixture boxed = resizer("fit=letterbox", ",width=32,height=32");
  boxed.set_input(Video().caps());
  expect(click_lands_at(boxed, {10, 9.5}, {20, 11}));
  expect(click_lands_at(boxed, {10, 1}, {20, 0}));

  const Fixture turned = resizer("crop=<8,4,40,20> video-direction=90r");
  turned.set_input(Video().caps());
  expect(click_lands_at(turned, {5, 30}, {38, 19}));
}

TEST(a_crop_meta_names_the_picture) {
  const Video stored{"NV12", 64, 48};
  const Samples expected = first_frame(resizer("crop=<11,7,40,30>"), stored);
  // The caps describe either all that is stored, or only the picture.
  for (const Video& announced : {stored, Video{"NV12", 40, 30}}) {
    Fixture fixture = resizer("");
    fixture.set_input(announced.caps());
    const auto frame = [&] {
      return with_crop(make_padded_frame(stored, 0, {0, 16}), {11, 7, 40, 30});
    };
    const Output output = through(fixture, frame());
    expect(output.samples() == expected);
    expect(gst_buffer_get_video_crop_meta(output.buffer.get()) == nullptr);
    expect(click_lands_at(fixture, {1, 2},
                          announced.width == 40 ? std::array{1.0, 2.0} : std::array{12.0, 9.0}));

    set(fixture, "crop", "<1,1,20,10>");
    expect(through(fixture, frame()).samples() ==
           first_frame(resizer("crop=<12,8,20,10>"), stored));
  }
}

TEST(videocrop_leaves_the_cropping_to_us) {
  const auto play = [](const std::string& elements) {
    return Pipeline(concat("videotestsrc num-buffers=2 ! ", Video().caps(), " ! ", elements,
                           " ! video/x-raw,width=20,height=20"))
        .play();
  };
  expect(play("videocrop left=10 top=4 right=14 bottom=2 ! " + on_backend("cudaresize")) ==
         play(on_backend("cudaresize crop=<10,4,40,42>")));

  const Fixture fixture = resizer("");
  fixture.set_input(Video().caps());
  const CapsPtr caps(gst_caps_from_string(Video().caps().c_str()));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  gst_pad_peer_query(fixture.harness()->srcpad, query.get());
  expect(gst_query_find_allocation_meta(query.get(), GST_VIDEO_CROP_META_API_TYPE, nullptr) !=
         FALSE);
}

TEST(a_crop_meta_outside_the_frame_is_an_error) {
  for (const Rect rect : {Rect{1, 0, 64, 48}, {0, 0, 0, 0}, {-1, 0, 2, 2}}) {
    const Fixture fixture = resizer("");
    fixture.set_input(Video().caps());
    expect(fixture.offer(with_crop(make_frame({}, 0), rect)) == GST_FLOW_ERROR);
    expect(fixture.reports("outside its frame of 64x48"));
  }
}

TEST(the_rows_below_1080_leave_no_green_line) {
  const GstVideoInfo stored = Video{"NV12", 1920, 1088}.info();
  for (const bool by_crop_meta : {false, true}) {
    BufferPtr frame(gst_buffer_new_wrapped(g_malloc0(stored.size), stored.size));
    gst_buffer_memset(frame.get(), 0, 128, gsize{1920} * 1080);
    gst_buffer_memset(frame.get(), stored.offset[1], 128, gsize{1920} * 540);
    GstVideoInfo layout = stored;
    gst_buffer_add_video_meta_full(frame.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_NV12,
                                   1920, by_crop_meta ? 1088 : 1080, 2, std::data(layout.offset),
                                   std::data(layout.stride));
    if (by_crop_meta) frame = with_crop(std::move(frame), {0, 0, 1920, 1080});
    Fixture fixture = resizer("method=lanczos", ",width=1280,height=720");
    fixture.set_input(Video{"NV12", 1920, 1080}.caps());
    expect(std::ranges::all_of(through(fixture, std::move(frame)).samples(),
                               [](int level) { return level == 128; }));
  }
}

TEST(a_frame_that_needs_no_work_is_passed_on) {
  Fixture fixture = resizer("fit=letterbox crop=<0,0,64,48> video-direction=auto");
  fixture.set_input(Video().caps());
  const BufferPtr frame = make_frame({}, 0);
  expect(through(fixture, share(frame.get())).buffer == frame);
}

TEST(the_output_is_renegotiated_while_playing) {
  Fixture fixture = resizer("");
  fixture.set_input(Video().caps());
  const auto next_is = [&](const std::string& properties, const std::string& fields) {
    expect(
        through(fixture, make_frame({}, 0)).samples() == first_frame(resizer(properties, fields)),
        properties + fields);
  };
  next_is("", "");
  set(fixture, "video-direction", "90l");
  next_is("video-direction=90l", "");
  set(fixture, "video-direction", "identity");
  set(fixture, "crop", "<2,2,30,20>");
  next_is("crop=<2,2,30,20>", "");
  set(fixture, "crop", "<>");
  gst_harness_set_sink_caps_str(fixture.harness(), "video/x-raw,format=RGB,width=50,height=50");
  next_is("", ",format=RGB,width=50,height=50");
  set(fixture, "fit", "letterbox");
  next_is("fit=letterbox", ",format=RGB,width=50,height=50");
  expect(fixture.output_has("pixel-aspect-ratio=1/1"));
}

TEST(a_zoom_into_a_fixed_size_keeps_its_pool) {
  Fixture fixture = resizer("fit=stretch", ",width=32,height=32");
  fixture.set_input(Video().caps());
  const Output first = through(fixture, make_frame({}, 0));
  for (int side = 20; side < 24; ++side) {
    set(fixture, "crop", concat("<0,0,", side, ",20>"));
    expect(through(fixture, make_frame({}, 0)).buffer->pool == first.buffer->pool);
  }
}

/// What the last tag said that has arrived since the last call.
std::string orientation_downstream(const Fixture& fixture) {
  std::string arrived;
  while (const EventPtr event{gst_harness_try_pull_event(fixture.harness())}) {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) continue;
    GstTagList* tags = nullptr;
    const char* orientation = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation);
    arrived = orientation;
  }
  return arrived;
}

std::string send_orientation(const Fixture& fixture, const char* orientation,
                             GstTagScope scope = GST_TAG_SCOPE_STREAM) {
  GstTagList* tags = gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation, nullptr);
  gst_tag_list_set_scope(tags, scope);
  fixture.send(gst_event_new_tag(tags));
  return orientation_downstream(fixture);
}

TEST(auto_turns_as_videoflip_does_and_marks_the_picture_upright) {
  for (const char* tag : {"rotate-0", "rotate-90", "rotate-180", "rotate-270", "flip-rotate-0",
                          "flip-rotate-90", "flip-rotate-180", "flip-rotate-270"}) {
    Fixture ours = resizer("video-direction=auto");
    Fixture stock("videoflip video-direction=auto");
    expect(GST_IS_VIDEO_DIRECTION(ours.element()));
    ours.set_input(Video().caps());
    stock.set_input(Video().caps());
    expect(send_orientation(ours, tag) == "rotate-0", tag);
    send_orientation(stock, tag);
    expect(
        through(ours, make_frame({}, 0)).samples() == through(stock, make_frame({}, 0)).samples(),
        tag);
  }
}

TEST(a_tag_holds_for_its_stream_and_only_under_auto) {
  const Fixture fixture = resizer("");
  const auto next_has = [&](const char* fields) {
    fixture.push(make_frame({}, 0));
    return fixture.output_has(fields);
  };
  fixture.set_input(Video().caps());
  expect(send_orientation(fixture, "rotate-90") == "rotate-90" && next_has("width=64"));
  set(fixture, "video-direction", "auto");
  send_orientation(fixture, "rotate-180", GST_TAG_SCOPE_GLOBAL);
  expect(next_has("width=48"));
  fixture.send(gst_event_new_stream_start("another"));
  expect(next_has("width=64"));
}

TEST(fields_turned_upside_down_change_their_order) {
  const Video video{"I420", 64, 48, "interleaved"};
  const auto top_first = [](const Output& output) {
    return GST_BUFFER_FLAG_IS_SET(output.buffer.get(), GST_VIDEO_BUFFER_FLAG_TFF);
  };
  Fixture by_caps = resizer("video-direction=vert");
  by_caps.set_input(video.caps() + ",field-order=top-field-first");
  expect(!top_first(through(by_caps, make_frame(video, 0))) &&
         by_caps.output_has("field-order=bottom-field-first"));

  Fixture by_flag = resizer("video-direction=180");
  by_flag.set_input(video.caps());
  expect(top_first(through(by_flag, make_frame(video, 0))));

  const Video odd{"GRAY8", 64, 47, "interleaved"};
  Fixture same_parity = resizer("video-direction=vert");
  same_parity.set_input(odd.caps() + ",field-order=top-field-first");
  through(same_parity, make_frame(odd, 0));
  expect(same_parity.output_has("field-order=top-field-first"));
}

// The top field is white, and comes first.
TEST(flipped_fields_keep_the_order_that_downstream_demands) {
  const Video video{"GRAY8", 4, 4, "interleaved"};
  for (const char* stated : {"", ",field-order=top-field-first"}) {
    Fixture fixture(on_backend("cudaresize video-direction=vert"),
                    "video/x-raw,field-order=top-field-first");
    fixture.set_input(video.caps() + stated);
    BufferPtr frame = make_frame(video, 0);
    for (gsize y = 0; y < 4; ++y) gst_buffer_memset(frame.get(), 4 * y, y % 2 == 0 ? 255 : 0, 4);
    GST_BUFFER_FLAG_SET(frame.get(), GST_VIDEO_BUFFER_FLAG_TFF);
    const Output output = through(fixture, std::move(frame));
    expect(output.samples()[0] == 255 && output.samples()[4] == 0 &&
               GST_BUFFER_FLAG_IS_SET(output.buffer.get(), GST_VIDEO_BUFFER_FLAG_TFF),
           stated);
  }
}

// Caps of this size that name no colorimetry mean BT.709.
TEST(yuv_is_never_relabelled) {
  const Video video{"I420", 1280, 720};
  const std::string small = "video/x-raw,format=I420,width=32,height=18,colorimetry=";
  Fixture with_choice(on_backend("cudaresize"), small + "{bt601,bt709}");
  with_choice.set_input(video.caps());
  with_choice.push(make_frame(video, 0));
  expect(with_choice.output_has("colorimetry=bt709"));

  Fixture without(on_backend("cudaresize"), small + "bt601");
  without.set_input(video.caps());
  without.push(make_frame(video, 0));
  expect(largest_difference(without.finish(), with_choice.finish()) > 10);
}

TEST(what_the_size_implied_is_named_when_it_changes) {
  struct Case {
    int from;
    int to;
    const char* given;
    const char* named;
  };
  for (const auto& [from, to, given, named] :
       {Case{720, 360, "", "bt709,chroma-site=mpeg2"},
        {360, 720, "", "bt601,chroma-site=jpeg"},
        {720, 1080, "", "bt709"},
        {720, 360, ",colorimetry=2:0:0:0", "bt709,chroma-site=mpeg2"},
        {577, 576, ",colorimetry=2:0:0:0", "bt709"},
        {576, 577, ",colorimetry=2:0:0:0", "bt601"},
        {720, 360, ",colorimetry=1:0:0:0", "1:3:5:1"},
        {720, 360, ",colorimetry=0:4:0:0", "bt601"},
        {720, 360, ",colorimetry=2:4:0:0", "2:4:0:0"},
        {720, 360, ",colorimetry=1:0:14:7", "1:3:14:7"}}) {
    const Video video{"I420", 64, from};
    // Downstream leaves the choice to us, or asks for what is true.
    for (const std::string& asked : {std::string(), concat(",colorimetry=", named)}) {
      const Fixture fixture(on_backend("cudaresize"),
                            concat("video/x-raw,width=64,height=", to, asked));
      const CapsPtr input(gst_caps_from_string((video.caps() + given).c_str()));
      const CapsPtr possible(gst_pad_peer_query_caps(fixture.harness()->srcpad, input.get()));
      expect(gst_caps_is_empty(possible.get()) == FALSE, given + asked);
      fixture.set_input(video.caps() + given);
      fixture.push(make_frame(video, 0));
      expect(fixture.output_has(concat("colorimetry=", named)), given + asked);
    }
  }
}

// A muxer would refuse the change of name when such a stream goes from SD to HD.
TEST(partial_colorimetry_that_is_read_right_keeps_its_name) {
  for (const char* element : {"cudaresize", "cudagauss"}) {
    const Fixture fixture(on_backend(element));
    for (const Video& video : {Video{"I420", 64, 360}, Video{"I420", 64, 720}}) {
      fixture.set_input(video.caps() + ",colorimetry=2:0:0:0");
      fixture.push(make_frame(video, 0));
      expect(fixture.output_has("colorimetry=2:0:0:0"), element);
    }
  }
}

// So a videoconvert before the element still converts.
TEST(partial_colorimetry_does_not_pass_for_another) {
  const Fixture fixture(on_backend("cudagauss"), "video/x-raw,format=I420,colorimetry=bt709");
  for (const char* other : {"height=576,colorimetry=2:0:0:0", "height=720,colorimetry=1:0:0:0"}) {
    const CapsPtr input(gst_caps_from_string(concat("video/x-raw,", other).c_str()));
    const CapsPtr possible(gst_pad_peer_query_caps(fixture.harness()->srcpad, input.get()));
    expect(gst_caps_is_empty(possible.get()) != FALSE, other);
  }
}

TEST(a_withdrawn_tag_gives_way_to_the_global_one_and_then_to_none) {
  Fixture fixture = resizer("video-direction=auto");
  const auto turns = [&](const char* direction) {
    return through(fixture, make_frame({}, 0)).samples() ==
           resizer(concat("video-direction=", direction)).run({}).front().samples;
  };
  const auto withdraw = [&](GstTagScope scope) {
    GstTagList* tags = gst_tag_list_new(GST_TAG_TITLE, "other", nullptr);
    gst_tag_list_set_scope(tags, scope);
    fixture.send(gst_event_new_tag(tags));
  };
  fixture.set_input(Video().caps());
  send_orientation(fixture, "rotate-180", GST_TAG_SCOPE_GLOBAL);
  send_orientation(fixture, "rotate-90");
  expect(turns("90r"));
  withdraw(GST_TAG_SCOPE_STREAM);
  expect(turns("180"));
  withdraw(GST_TAG_SCOPE_GLOBAL);
  expect(turns("identity"));
}

TEST(the_tag_follows_a_change_of_the_direction) {
  const Fixture fixture = resizer("");
  fixture.set_input(Video().caps());
  send_orientation(fixture, "rotate-90");
  for (const auto& [direction, tag] : {std::pair{"auto", "rotate-0"}, {"identity", "rotate-90"}}) {
    set(fixture, "video-direction", direction);
    fixture.push(make_frame({}, 0));
    expect(orientation_downstream(fixture) == tag, direction);
  }
}

}  // namespace

void add_geometry_tests(TCase* tests) {
  tcase_add_test(tests, boxes_follow_the_picture);
  tcase_add_test(tests, clicks_are_mapped_back);
  tcase_add_test(tests, a_crop_meta_names_the_picture);
  tcase_add_test(tests, videocrop_leaves_the_cropping_to_us);
  tcase_add_test(tests, a_crop_meta_outside_the_frame_is_an_error);
  tcase_add_test(tests, the_rows_below_1080_leave_no_green_line);
  tcase_add_test(tests, a_frame_that_needs_no_work_is_passed_on);
  tcase_add_test(tests, the_output_is_renegotiated_while_playing);
  tcase_add_test(tests, a_zoom_into_a_fixed_size_keeps_its_pool);
  tcase_add_test(tests, auto_turns_as_videoflip_does_and_marks_the_picture_upright);
  tcase_add_test(tests, a_tag_holds_for_its_stream_and_only_under_auto);
  tcase_add_test(tests, fields_turned_upside_down_change_their_order);
  tcase_add_test(tests, flipped_fields_keep_the_order_that_downstream_demands);
  tcase_add_test(tests, yuv_is_never_relabelled);
  tcase_add_test(tests, what_the_size_implied_is_named_when_it_changes);
  tcase_add_test(tests, partial_colorimetry_that_is_read_right_keeps_its_name);
  tcase_add_test(tests, partial_colorimetry_does_not_pass_for_another);
  tcase_add_test(tests, a_withdrawn_tag_gives_way_to_the_global_one_and_then_to_none);
  tcase_add_test(tests, the_tag_follows_a_change_of_the_direction);
}

}  // namespace cudafilters::test
