// cudaresize keep-source and restore, with the test as the detector between them.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/image/image.hpp"
#include "core/util/error.hpp"
#include "include/gst/cudafilters/regions.h"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr const char* kSquare = "video/x-raw,format=RGB,width=640,height=640";

Video hd() { return {"NV12", 1920, 1080}; }

void add_box(GstBuffer* buffer, Rect box) {
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", box.x, box.y, box.width, box.height);
}

std::vector<Rect> boxes_on(const Output& output) {
  std::vector<Rect> boxes;
  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             output.buffer.get(), &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto* roi = reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta);
    boxes.push_back({static_cast<int>(roi->x), static_cast<int>(roi->y), static_cast<int>(roi->w),
                     static_cast<int>(roi->h)});
  }
  return boxes;
}

class Trip {
 public:
  explicit Trip(const std::string& properties = "fit=letterbox", const std::string& caps = kSquare)
      : keeper(on_backend("cudaresize keep-source=true " + properties), caps) {}

  /// `found` are the detector's boxes.
  Output there_and_back(const Video& video, BufferPtr frame, const std::vector<Rect>& found = {}) {
    keeper.set_input(video.caps());
    keeper.push(std::move(frame));
    Output resized = std::move(keeper.take_outputs().at(0));
    for (const Rect box : found) add_box(resized.buffer.get(), box);
    gst_harness_set_src_caps(restorer.harness(), gst_video_info_to_caps(&resized.info));
    restorer.push(std::move(resized.buffer));
    return std::move(restorer.take_outputs().at(0));
  }

  Fixture keeper;
  Fixture restorer{on_backend("cudaresize restore=true")};
};

TEST(the_original_comes_back_uncopied_with_its_caps) {
  Trip trip;
  for (const Video& video : {hd(), Video{"RGBA", 333, 201}, Video{"RGB", 640, 640}}) {
    const BufferPtr frame = make_frame(video, 3);
    const Output back = trip.there_and_back(video, share(frame.get()));
    expect(gst_buffer_peek_memory(back.buffer.get(), 0) == gst_buffer_peek_memory(frame.get(), 0));
    expect(back.buffer->pts == frame->pts && meta_of(back, "CudaFiltersSource") == nullptr);
    expect(trip.restorer.output_has(
        concat("format=", video.format, ",width=", video.width, ",height=", video.height)));
  }
}

TEST(the_resized_frames_may_change_while_the_original_stays) {
  Trip trip("", "video/x-raw");
  for (const char* crop : {"<0,0,32,24>", "<8,8,16,16>"}) {
    gst_util_set_object_arg(G_OBJECT(trip.keeper.element()), "crop", crop);
    expect(trip.there_and_back({}, make_frame({}, 0)).samples() ==
           samples_of(make_frame({}, 0).get(), Video().info()));
  }
}

// The picture fills rows 140 to 499.
TEST(boxes_are_mapped_back_and_clipped) {
  const Output back = Trip().there_and_back(hd(), make_frame(hd(), 0),
                                            {{100, 240, 200, 100},
                                             {10, 139, 20, 20},
                                             {10, 100, 20, 40},
                                             {600, 499, 90, 50},
                                             {0, 500, 640, 140}});
  expect(boxes_on(back) ==
         std::vector<Rect>{{300, 300, 600, 300}, {30, 0, 60, 57}, {1800, 1077, 120, 3}});
}

TEST(boxes_undo_a_crop_and_any_turn) {
  const Video video{"GRAY8", 100, 80};
  // Each is where the picture's top left corner of 10 by 4 goes.
  for (const auto& [direction, found] : {std::pair<const char*, Rect>{"90r", {36, 0, 4, 10}},
                                         {"90l", {0, 50, 4, 10}},
                                         {"180", {50, 36, 10, 4}},
                                         {"ur-ll", {36, 50, 4, 10}}}) {
    Trip trip(concat("crop=<20,30,60,40> video-direction=", direction), "video/x-raw");
    expect(boxes_on(trip.there_and_back(video, make_frame(video, 0), {found})) ==
               std::vector<Rect>{{20, 30, 10, 4}},
           direction);
  }
}

TEST(earlier_boxes_stay_exact_and_single) {
  BufferPtr frame = make_frame(hd(), 0);
  add_box(frame.get(), {5, 5, 20, 20});
  add_box(frame.get(), {901, 502, 100, 101});
  const Output back = Trip("fit=crop").there_and_back(hd(), std::move(frame), {{0, 0, 640, 640}});
  expect(boxes_on(back) ==
         std::vector<Rect>{{901, 502, 100, 101}, {420, 0, 1080, 1080}, {5, 5, 20, 20}});
}

class BoundedPool : Immovable {
 public:
  explicit BoundedPool(guint most) {
    GstStructure* config = gst_buffer_pool_get_config(pool_.get());
    gst_buffer_pool_config_set_params(
        config, CapsPtr(gst_caps_from_string(Video().caps().c_str())).get(), info_.size, 0, most);
    gst_buffer_pool_set_config(pool_.get(), config);
    gst_buffer_pool_set_active(pool_.get(), TRUE);
  }
  ~BoundedPool() { gst_buffer_pool_set_active(pool_.get(), FALSE); }

  /// Fails where a source would wait.
  [[nodiscard]] BufferPtr frame(int index) const {
    GstBufferPoolAcquireParams at_once{};
    at_once.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT;
    GstBuffer* buffer = nullptr;
    expect(gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, &at_once) == GST_FLOW_OK);
    GstVideoFrame mapped{};
    gst_video_frame_map(&mapped, &info_, buffer, GST_MAP_WRITE);
    draw_frame(mapped, index);
    gst_video_frame_unmap(&mapped);
    return BufferPtr(buffer);
  }

 private:
  GstVideoInfo info_ = Video().info();
  PoolPtr pool_{gst_video_buffer_pool_new()};
};

// The two trips are the branches of a tee, at a moment when each holds other frames.
TEST(a_bounded_pool_never_runs_dry) {
  const Video video;
  const BoundedPool pool(instance);
  Trip first("", "video/x-raw,width=32,height=24");
  Trip second("", "video/x-raw,width=16,height=12");
  std::vector<Output> held;
  for (int i = 0; i < 8; ++i) {
    BufferPtr frame = pool.frame(i);
    add_box(frame.get(), {1, 2, 3, 4});
    held.push_back((i < 4 ? first : second).there_and_back(video, std::move(frame)));
  }
  for (int i = 0; i < 8; ++i) {
    expect(held[i].samples() == samples_of(make_frame(video, i).get(), video.info()));
    expect(boxes_on(held[i]) == std::vector<Rect>{{1, 2, 3, 4}});
  }
}

TEST(a_bounded_pool_with_room_is_not_copied_from) {
  const BoundedPool pool(2);
  Trip trip("", "video/x-raw,width=32,height=24");
  for (int i = 0; i < 4; ++i) {
    BufferPtr frame = pool.frame(i);
    const GstMemory* pooled = gst_buffer_peek_memory(frame.get(), 0);
    const Output back = trip.there_and_back({}, std::move(frame));
    expect(gst_buffer_peek_memory(back.buffer.get(), 0) == pooled);
  }
}

std::string source() {
  return concat("videotestsrc pattern=ball num-buffers=6 ! ", Video{"I420", 320, 240}.caps(),
                " ! ");
}

std::string trip_through(const std::string& between, const std::string& after = "") {
  return concat(source(), on_backend("cudaresize keep-source=true"),
                " ! video/x-raw,width=160,height=120 ! ", between, " ! ",
                on_backend("cudaresize restore=true"), after);
}

TEST(a_pipeline_sees_only_the_caps_of_the_original) {
  const Pipeline pipeline(trip_through(
      "queue ! videoconvert ! video/x-raw,format=RGB ! " + on_backend("cudalabel batch-size=4"),
      " ! identity name=after"));
  int caps_events = 0;
  gst_pad_add_probe(
      GST_PAD(pipeline.element("after")->sinkpads->data), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer count) {
        if (GST_EVENT_TYPE(gst_pad_probe_info_get_event(info)) == GST_EVENT_CAPS) {
          ++*static_cast<int*>(count);
        }
        return GST_PAD_PROBE_OK;
      },
      &caps_events, nullptr);
  expect(std::ranges::equal(pipeline.play(), Pipeline(source() + "identity").play(), {},
                            &Shot::samples, &Shot::samples));
  expect(caps_events == 1);
}

TEST(trips_nest) {
  const std::string inner =
      concat(on_backend("cudaresize keep-source=true"), " ! video/x-raw,width=40,height=40 ! ",
             on_backend("cudaresize restore=true"));
  expect(Pipeline(trip_through(inner)).play() == Pipeline(source() + "identity").play());
}

TEST(a_stream_without_frames_ends) {
  expect(Pipeline(trip_through("identity drop-probability=1")).play().empty());
}

bool fails_with(const std::string& description, const char* words) {
  try {
    static_cast<void>(Pipeline(description).play());
  } catch (const std::runtime_error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

TEST(a_lost_original_or_a_new_size_is_an_error) {
  expect(fails_with(source() + on_backend("cudaresize restore=true"), "carries no original"));
  expect(fails_with(trip_through("videoscale ! video/x-raw,width=80,height=60"),
                    "has come back as 80x60"));
  expect(fails_with(trip_through("identity", " ! video/x-raw,format=RGB"),
                    "does not take the original"));
  expect(fails_with(source() + on_backend("cudaresize restore=true keep-source=true"), "Use two"));
}

TEST(a_picture_that_was_rearranged_on_the_way_is_an_error) {
  std::vector<std::string> elements{
      on_backend("cudaresize video-direction=horiz"),
      on_backend("cudaresize crop=<8,8,80,60>") + " ! video/x-raw,width=160,height=120"};
  // Before, stock elements do not say what they do.
  if (GST_CHECK_VERSION(1, 28, 0)) elements.emplace_back("videoflip method=vertical-flip");
  for (const std::string& between : elements) {
    expect(fails_with(trip_through(between), "flipped or rotated"), between);
  }
  const std::string smaller_and_back =
      "videoscale add-borders=false ! video/x-raw,width=53,height=41"
      " ! videoscale add-borders=false ! video/x-raw,width=160,height=120";
  const std::string stretch = on_backend("cudaresize fit=stretch");
  const std::string stretched_and_back =
      concat(stretch, " ! video/x-raw,width=60,height=90,pixel-aspect-ratio=1/1 ! ", stretch,
             " ! video/x-raw,width=160,height=120,pixel-aspect-ratio=1/1");
  for (const std::string& between : {smaller_and_back, stretched_and_back}) {
    expect(Pipeline(trip_through(between)).play() == Pipeline(source() + "identity").play());
  }
}

TEST(a_privacy_blur_on_the_way_is_an_error_but_a_plain_one_is_not) {
  for (const char* hiding :
       {"region=meta", "region=meta on-missing-meta=pass", "region=rects rects=<<1,2,30,40>>"}) {
    const std::string blur = on_backend(concat("cudagauss ", hiding));
    expect(fails_with(trip_through(blur + " ! videoconvert ! video/x-raw,format=RGB"),
                      "would come out sharp"),
           hiding);
  }
  expect(Pipeline(trip_through(on_backend("cudagauss"))).play().size() == 6);
}

TEST(what_the_detector_never_saw_is_hidden) {
  const Video video{"GRAY8", 160, 80};
  for (const char* keeping : {"fit=crop", "crop=<40,0,80,80>", "fit=letterbox"}) {
    Trip trip(keeping, "video/x-raw,width=40,height=40");
    BufferPtr white = make_frame(video, 0);
    gst_buffer_memset(white.get(), 0, 255, video.info().size);
    Output back = trip.there_and_back(video, std::move(white), {{10, 10, 5, 5}});
    Fixture blur(on_backend("cudagauss region=meta style=fill"));
    blur.set_input(video.caps());
    blur.push(std::move(back.buffer));
    const Samples samples = blur.finish().at(0).samples;
    const bool saw_all = std::string_view(keeping) == "fit=letterbox";
    for (int x = 0; x < video.width; ++x) {
      expect((samples.at(70 * video.width + x) == 255) == (saw_all || (x >= 40 && x < 120)),
             keeping);
    }
  }
}

TEST(the_rows_of_a_table_come_back_as_its_boxes_do) {
  const Video video{"GRAY8", 160, 80};
  BufferPtr frame = make_frame(video, 0);
  gst_buffer_memset(frame.get(), 0, 0, video.info().size);
  for (gsize y = 0; y < 20; ++y) gst_buffer_memset(frame.get(), y * 160 + 40, 200, 32);
  // The borders are a region each.
  Trip trip("fit=letterbox method=area pad-color=0xff646464", "video/x-raw,width=40,height=40");
  Fixture label(on_backend("cudalabel mode=equal min-area=20 max-area=500"));
  trip.keeper.set_input(video.caps());
  trip.keeper.push(std::move(frame));
  label.set_input(Video{"GRAY8", 40, 40}.caps());
  label.push(std::move(trip.keeper.take_outputs().at(0).buffer));
  trip.restorer.set_input(Video{"GRAY8", 40, 40}.caps());
  trip.restorer.push(std::move(label.take_outputs().at(0).buffer));
  const Output back = std::move(trip.restorer.take_outputs().at(0));

  GstCudaFiltersRegionTable table{};
  GstCudaFiltersRegion row{};
  gst_cuda_filters_region_table_from_buffer(&table, back.buffer.get());
  expect(table.count == 1 && table.n_rows == 1 && table.frame_width == 160 &&
         table.frame_height == 80);
  gst_cuda_filters_region_table_get_row(&table, 0, &row);
  expect(std::array{row.label, row.x, row.y, row.width, row.height, row.area, row.touches_border} ==
         std::array<guint32, 7>{2, 40, 0, 32, 20, 640, 1});
  expect(std::array{row.cx, row.cy, row.mean} == std::array{55.5, 9.5, 200.0});
  expect(boxes_on(back) == std::vector<Rect>{{40, 0, 32, 20}});
}

TEST(the_original_is_what_upstream_makes_unasked) {
  for (const char* upstream :
       {"videocrop left=64 ! ", "videoscale ! ", "taginject tags=image-orientation=rotate-90 ! "}) {
    const std::string keep = on_backend("cudaresize keep-source=true video-direction=auto");
    const std::string restore = on_backend("cudaresize restore=true") + " ! ";
    const std::string show = on_backend("cudaresize video-direction=auto");
    const std::string small = keep + " ! video/x-raw,width=64,height=48 ! ";
    const Shots unasked =
        Pipeline(concat(source(), upstream, "identity drop-allocation=true ! ", show)).play();
    for (const std::string& trip : {small + restore, concat(small, small, restore, restore)}) {
      expect(Pipeline(concat(source(), upstream, trip, show)).play() == unasked, upstream + trip);
    }
  }
}

TEST(a_box_of_another_type_in_the_same_place_is_another_box) {
  Trip trip("", "video/x-raw,width=32,height=24");
  BufferPtr frame = make_frame({}, 0);
  add_box(frame.get(), {8, 8, 16, 16});
  trip.keeper.set_input(Video().caps());
  trip.keeper.push(std::move(frame));
  BufferPtr resized = std::move(trip.keeper.take_outputs().at(0).buffer);
  gst_buffer_get_video_region_of_interest_meta_id(resized.get(), 0)->roi_type =
      g_quark_from_static_string("person");
  trip.restorer.set_input(Video{"I420", 32, 24}.caps());
  trip.restorer.push(std::move(resized));
  expect(boxes_on(trip.restorer.take_outputs().at(0)) == std::vector<Rect>(2, {8, 8, 16, 16}));
}

}  // namespace

void add_round_trip_tests(TCase* tests) {
  tcase_add_test(tests, the_original_comes_back_uncopied_with_its_caps);
  tcase_add_test(tests, the_resized_frames_may_change_while_the_original_stays);
  tcase_add_test(tests, boxes_are_mapped_back_and_clipped);
  tcase_add_test(tests, boxes_undo_a_crop_and_any_turn);
  tcase_add_test(tests, earlier_boxes_stay_exact_and_single);
  tcase_add_loop_test(tests, a_bounded_pool_never_runs_dry, 1, 4);
  tcase_add_test(tests, a_bounded_pool_with_room_is_not_copied_from);
  tcase_add_test(tests, a_pipeline_sees_only_the_caps_of_the_original);
  tcase_add_test(tests, trips_nest);
  tcase_add_test(tests, a_stream_without_frames_ends);
  tcase_add_test(tests, a_lost_original_or_a_new_size_is_an_error);
  tcase_add_test(tests, a_picture_that_was_rearranged_on_the_way_is_an_error);
  tcase_add_test(tests, a_privacy_blur_on_the_way_is_an_error_but_a_plain_one_is_not);
  tcase_add_test(tests, what_the_detector_never_saw_is_hidden);
  tcase_add_test(tests, the_rows_of_a_table_come_back_as_its_boxes_do);
  tcase_add_test(tests, the_original_is_what_upstream_makes_unasked);
  tcase_add_test(tests, a_box_of_another_type_in_the_same_place_is_another_box);
}

}  // namespace cudafilters::test
