// Analytics metas on their way through the elements, and those that cudalabel adds.
#include <gst/analytics/analytics.h>

#include <cmath>
#include <cstring>
#include <functional>

#include "core/image/image.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

using Meta = GstAnalyticsRelationMeta;

Rect box_in(Meta* meta, guint id) {
  GstAnalyticsODMtd entry{};
  Rect found;
  expect(gst_analytics_relation_meta_get_od_mtd(meta, id, &entry) != FALSE);
  gst_analytics_od_mtd_get_location(&entry, &found.x, &found.y, &found.width, &found.height,
                                    nullptr);
  return found;
}

/// A 1080p frame with what `describe` adds, after `properties`.
class Moved {
 public:
  Moved(const std::string& properties, const std::string& caps,
        const std::function<void(Meta*)>& describe)
      : rig_(on_backend("cudaresize " + properties), "video/x-raw" + caps) {
    const Video video{"GRAY8", 1920, 1080};
    rig_.set_input(video.caps());
    BufferPtr frame = make_frame(video, 0);
    describe(gst_buffer_add_analytics_relation_meta(frame.get()));
    rig_.push(std::move(frame));
    buffer_ = std::move(rig_.take_outputs().at(0).buffer);
    expect(meta() != nullptr);
  }

  [[nodiscard]] Meta* meta() const { return gst_buffer_get_analytics_relation_meta(buffer_.get()); }
  [[nodiscard]] gsize length() const { return gst_analytics_relation_get_length(meta()); }

  [[nodiscard]] Rect box(guint id) const { return box_in(meta(), id); }

 private:
  Fixture rig_;
  BufferPtr buffer_;
};

guint detect(Meta* meta, Rect box) {
  GstAnalyticsODMtd entry{};
  gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_static_string("face"), box.x, box.y,
                                         box.width, box.height, 0.5, &entry);
  return entry.id;
}

guint track(Meta* meta, guint64 number) {
  GstAnalyticsTrackingMtd entry{};
  gst_analytics_relation_meta_add_tracking_mtd(meta, number, 0, &entry);
  return entry.id;
}

TEST(detections_follow_a_letterbox_and_a_turn) {
  const auto describe = [](Meta* meta) { detect(meta, {300, 300, 600, 300}); };
  expect(Moved("fit=letterbox", ",width=640,height=640", describe).box(0) ==
         Rect{100, 240, 200, 100});
  expect(Moved("video-direction=90r", "", describe).box(0) == Rect{480, 300, 300, 600});
}

TEST(detections_come_back_with_the_original_and_are_hidden) {
  const Video video{"GRAY8", 1920, 1080};
  Fixture keeper(on_backend("cudaresize keep-source=true fit=letterbox"),
                 "video/x-raw,width=640,height=640");
  keeper.set_input(video.caps());
  keeper.push(make_frame(video, 0));
  BufferPtr resized = std::move(keeper.take_outputs().at(0).buffer);
  Meta* found = gst_buffer_add_analytics_relation_meta(resized.get());
  detect(found, {0, 0, 640, 140});
  const guint face = detect(found, {100, 240, 200, 100});
  gst_analytics_relation_meta_set_relation(found, GST_ANALYTICS_REL_TYPE_RELATE_TO, face,
                                           track(found, 7));

  Fixture restorer(on_backend("cudaresize restore=true"));
  restorer.set_input(Video{"GRAY8", 640, 640}.caps());
  restorer.push(std::move(resized));
  const Output back = std::move(restorer.take_outputs().at(0));
  Meta* meta = gst_buffer_get_analytics_relation_meta(back.buffer.get());
  expect(gst_analytics_relation_get_length(meta) == 2 &&
         box_in(meta, 0) == Rect{300, 300, 600, 300});
  expect(gst_analytics_relation_meta_get_relation(meta, 0, 1) == GST_ANALYTICS_REL_TYPE_RELATE_TO);

  const auto blurred = [&](const std::string& properties) {
    Fixture fixture(on_backend("cudagauss " + properties));
    fixture.set_input(video.caps());
    fixture.push(share(back.buffer.get()));
    return fixture.finish().at(0).samples;
  };
  expect(blurred("region=meta region-types=face min-confidence=0.5") ==
         blurred("region=rects rects=<<300,300,600,300>>"));
  expect(blurred("region=meta min-confidence=0.6") == back.samples());
}

// The copy that videorate makes has lost them in GStreamer 1.28.0 to 1.28.2.
TEST(detections_are_hidden_even_if_a_copy_loses_them) {
  const Video video{"GRAY8", 64, 48};
  const BufferPtr frame = make_frame(video, 0);
  detect(gst_buffer_add_analytics_relation_meta(frame.get()), {8, 8, 32, 32});
  for (const char* between : {"cudagauss sigma=0", "cudadct", "cudalabel max-boxes=0"}) {
    Fixture first(on_backend(between));
    first.set_input(video.caps());
    first.push(BufferPtr(gst_buffer_copy(frame.get())));
    const Output sharp = std::move(first.take_outputs().at(0));

    Fixture blur(on_backend("cudagauss region=meta"));
    blur.set_input(video.caps());
    blur.push(share(sharp.buffer.get()));
    expect(blur.finish().at(0).samples != sharp.samples(), between);
  }
}

TEST(analytics_without_a_detection_are_no_evidence) {
  for (const bool classified : {false, true}) {
    const Fixture fixture(on_backend("cudagauss region=meta on-missing-meta=error"));
    fixture.set_input(Video().caps());
    BufferPtr frame = make_frame({}, 0);
    Meta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
    GstAnalyticsClsMtd entry{};
    if (classified) {
      gst_analytics_relation_meta_add_one_cls_mtd(meta, 1, g_quark_from_static_string("face"),
                                                  &entry);
    }
    expect(fixture.offer(std::move(frame)) == GST_FLOW_ERROR &&
           fixture.reports("no detection meta"));
  }
}

TEST(each_detection_gets_a_tracking_entry_that_is_lost_while_it_is_predicted) {
  for (const int faces : {1, 300}) {
    Fixture fixture(on_backend("boxtracker"));
    fixture.set_input(Video().caps());
    for (int i = 0; i < 3; ++i) {
      BufferPtr frame = make_frame({}, i);
      Meta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
      for (int k = 0; i < 2 && k < faces; ++k) detect(meta, {3 * (k % 20), 3 * (k / 20), 2, 2});
      fixture.push(std::move(frame));

      const Output output = std::move(fixture.take_outputs().at(0));
      meta = gst_buffer_get_analytics_relation_meta(output.buffer.get());
      expect(std::cmp_equal(gst_analytics_relation_get_length(meta), 2 * faces));
      gpointer state = nullptr;
      GstAnalyticsMtd detection{};
      guint64 expected = 0;
      while (gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(),
                                                 &detection) != FALSE) {
        GstAnalyticsMtd track{};
        expect(gst_analytics_relation_meta_get_direct_related(
                   meta, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                   gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &track) != FALSE);
        guint64 id = 0;
        GstClockTime first = 1;
        GstClockTime last = 1;
        gboolean lost = FALSE;
        gst_analytics_tracking_mtd_get_info(&track, &id, &first, &last, &lost);
        expect(id == ++expected && first == 0 && last == std::min(i, 1) * kFrameTime);
        expect((lost != FALSE) == (i == 2));
      }
      expect(std::cmp_equal(expected, faces));
    }
  }
}

TEST(the_relations_of_a_crowd_survive_its_tracking) {
  constexpr guint kFaces = 300;
  Fixture fixture(on_backend("boxtracker"));
  fixture.set_input(Video().caps());
  BufferPtr frame = make_frame({}, 0);
  Meta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
  for (int k = 0; std::cmp_less(k, kFaces); ++k) detect(meta, {3 * (k % 20), 3 * (k / 20), 2, 2});
  for (guint id = 1; id < kFaces; ++id) {
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_IS_PART_OF, id, id / 2);
  }
  fixture.push(std::move(frame));

  const Output output = std::move(fixture.take_outputs().at(0));
  meta = gst_buffer_get_analytics_relation_meta(output.buffer.get());
  for (guint id = 1; id < kFaces; ++id) {
    expect(gst_analytics_relation_meta_get_relation(meta, id, id / 2) ==
           GST_ANALYTICS_REL_TYPE_IS_PART_OF);
    expect(gst_analytics_relation_meta_get_relation(meta, id / 2, id) ==
           GST_ANALYTICS_REL_TYPE_NONE);
  }
}

TEST(absurd_detections_leave_the_picture_alone) {
  const Subject& subject = subjects()[instance];
  Shots shots = subject.fixture().run({}, [](const Video& video, int index) {
    BufferPtr frame = make_frame(video, index);
    Meta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
    for (const int start : {G_MININT, -1, 9, G_MAXINT}) {
      for (const int length : {G_MININT, -1, 0, G_MAXINT}) {
        detect(meta, {start, start, length, length});
#if GST_CHECK_VERSION(1, 26, 0)
        for (const float angle : {1.0F, 1e30F, INFINITY, NAN}) {
          gst_analytics_relation_meta_add_oriented_od_mtd(meta, 0, start, 5, length, 5, angle, NAN,
                                                          nullptr);
        }
#endif
      }
    }
    return frame;
  });
  // Some of them reach into the frame, and are rightly cropped or followed.
  for (Shot& shot : shots) {
    if (subject.sets({"region=meta"})) shot.tensor.clear();
    if (subject.sets({"boxtracker"})) shot.boxes.clear();
  }
  expect(shots == subject.run({}), subject.element);
}

TEST(a_crop_drops_detections_with_what_describes_only_them) {
  const Moved moved("crop=<100,100,400,400>", "", [](Meta* meta) {
    for (const Rect box : {Rect{0, 0, 100, 100}, {50, 450, 100, 100}}) {
      const guint detection = detect(meta, box);
      gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection,
                                               track(meta, box.x + 7));
    }
    track(meta, 99);
  });
  expect(moved.length() == 3 && moved.box(0) == Rect{0, 350, 50, 50});
  expect(gst_analytics_relation_meta_get_relation(moved.meta(), 0, 1) ==
         GST_ANALYTICS_REL_TYPE_RELATE_TO);
  for (const auto& [id, expected] : {std::pair<guint, guint64>{1, 57}, {2, 99}}) {
    GstAnalyticsTrackingMtd entry{};
    guint64 number = 0;
    expect(gst_analytics_relation_meta_get_tracking_mtd(moved.meta(), id, &entry) != FALSE);
    gst_analytics_tracking_mtd_get_info(&entry, &number, nullptr, nullptr, nullptr);
    expect(number == expected);
  }
}

TEST(a_new_frame_has_the_grown_detections_of_both_neighbours) {
  const Video video{"GRAY8", 320, 240};
  const Rect box{100, 100, 50, 50};
  Fixture fixture(on_backend("cudainterp"), "video/x-raw,framerate=50/1");
  fixture.set_input(video.caps());
  for (int i = 0; i < 2; ++i) {
    BufferPtr frame = make_frame(video, i);
    Meta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
    const guint detection = detect(meta, box);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection,
                                             track(meta, 7));
    fixture.push(std::move(frame));
  }
  const std::vector<Output> outputs = fixture.take_outputs();
  Meta* meta = gst_buffer_get_analytics_relation_meta(outputs.at(1).buffer.get());
  expect(gst_analytics_relation_get_length(meta) == 4);
  for (const guint id : {0, 2}) {
    expect(gst_analytics_relation_meta_get_relation(meta, id, id + 1) ==
           GST_ANALYTICS_REL_TYPE_RELATE_TO);
    const Rect grown = box_in(meta, id);
    expect(grown.x <= box.x && grown.width > box.width && grown.width < box.width + 10);
  }
  expect(box_in(meta, 0) != box_in(meta, 2));
}

/// Stands in for a group of GStreamer 1.30, which stores the id of each member.
const GstAnalyticsMtdImpl* group_kind() {
  static GstAnalyticsMtdImpl kind{};
  kind.name = "group";
  return &kind;
}

void add_group_of(Meta* meta, guint member) {
  GstAnalyticsMtd group{};
  *static_cast<guint*>(
      gst_analytics_relation_meta_add_mtd(meta, group_kind(), sizeof member, &group)) = member;
  gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_CONTAIN, group.id, member);
}

/// The boxes that the groups name.
std::vector<Rect> members_in(Meta* meta) {
  std::vector<Rect> boxes;
  GstAnalyticsMtd group{};
  for (gpointer state = nullptr;
       gst_analytics_relation_meta_iterate(
           meta, &state, reinterpret_cast<GstAnalyticsMtdType>(group_kind()), &group) != FALSE;) {
    const guint member =
        *static_cast<guint*>(gst_analytics_relation_meta_get_mtd_data(meta, group.id));
    expect(gst_analytics_relation_meta_get_relation(meta, group.id, member) ==
           GST_ANALYTICS_REL_TYPE_CONTAIN);
    boxes.push_back(box_in(meta, member));
  }
  return boxes;
}

TEST(a_group_keeps_its_members_when_earlier_entries_are_dropped) {
  const Moved moved("crop=<100,100,400,400>", "", [](Meta* meta) {
    add_group_of(meta, detect(meta, {0, 0, 50, 50}));
    add_group_of(meta, detect(meta, {200, 200, 50, 50}));
  });
  expect(members_in(moved.meta()) == std::vector<Rect>{{100, 100, 50, 50}});
}

TEST(a_new_frame_has_the_groups_of_the_earlier_neighbour) {
  Fixture fixture(on_backend("cudainterp mode=blend"), "video/x-raw,framerate=50/1");
  fixture.set_input(Video().caps());
  for (int i = 0; i < 2; ++i) {
    BufferPtr frame = make_frame({}, i);
    Meta* meta = gst_buffer_add_analytics_relation_meta(frame.get());
    add_group_of(meta, detect(meta, {i, 0, 9, 9}));
    fixture.push(std::move(frame));
  }
  const std::vector<Output> outputs = fixture.take_outputs();
  expect(members_in(gst_buffer_get_analytics_relation_meta(outputs.at(1).buffer.get())) ==
         std::vector<Rect>{{0, 0, 9, 9}});
}

// As it has when a later GStreamer appends fields.
gsize size_of(GstAnalyticsMtd entry) { return gst_analytics_mtd_get_size(&entry); }

TEST(a_detection_keeps_bytes_that_we_do_not_know) {
  constexpr guint8 kLater = 0x5A;
  gsize known = 0;
  const Moved moved("", ",width=960,height=540", [&](Meta* meta) {
    const BufferPtr other(gst_buffer_new());
    Meta* plain = gst_buffer_add_analytics_relation_meta(other.get());
    detect(plain, {300, 300, 600, 300});
    known = size_of({0, plain});
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* kind = reinterpret_cast<GstAnalyticsMtdImpl*>(gst_analytics_od_mtd_get_mtd_type());
    auto* bytes =
        static_cast<guint8*>(gst_analytics_relation_meta_add_mtd(meta, kind, known + 1, nullptr));
    std::memcpy(bytes, gst_analytics_relation_meta_get_mtd_data(plain, 0), known);
    bytes[known] = kLater;
  });
  expect(moved.box(0) == Rect{150, 150, 300, 150} && size_of({0, moved.meta()}) == known + 1 &&
         static_cast<guint8*>(gst_analytics_relation_meta_get_mtd_data(moved.meta(), 0))[known] ==
             kLater);
}

TEST(an_empty_meta_stays_empty) {
  expect(Moved("fit=crop", ",width=64,height=64", [](Meta* /*meta*/) {}).length() == 0);
}

/// The number of detections of `type`.
int count_of(const Output& output, const char* type) {
  Meta* meta = gst_buffer_get_analytics_relation_meta(output.buffer.get());
  int count = 0;
  for (guint id = 0; meta != nullptr && id < gst_analytics_relation_get_length(meta); ++id) {
    GstAnalyticsODMtd entry{};
    if (gst_analytics_relation_meta_get_od_mtd(meta, id, &entry) != FALSE &&
        gst_analytics_od_mtd_get_obj_type(&entry) == g_quark_from_string(type)) {
      ++count;
    }
  }
  return count;
}

// The input stays shared, as after a tee, so that passing it on takes a copy too.
TEST(every_element_keeps_detections) {
  const Subject& subject = subjects()[instance];
  for (const std::string& caps : {subject.output_caps, std::string("video/x-raw")}) {
    Fixture fixture(on_backend(subject.element), caps);
    fixture.set_input(Video().caps());
    std::vector<BufferPtr> frames;
    for (int i = 0; i < 2; ++i) {
      GstBuffer* frame = frames.emplace_back(make_frame({}, i)).get();
      detect(gst_buffer_add_analytics_relation_meta(frame), {28, 20, 8, 8});
      fixture.push(share(frame));
    }
    fixture.send(gst_event_new_eos());
    const std::vector<Output> outputs = fixture.take_outputs();
    expect(outputs.size() >= 2, subject.element);
    for (const Output& output : outputs) {
      const bool is_new =
          output.buffer->pts == kFrameTime / 2 && subject.element != "cudainterp mode=repeat";
      expect(count_of(output, "face") == (is_new ? 2 : 1), subject.element);
    }
  }
}

/// A ball, which moves a little in each frame.
std::string labelled_ball() {
  return "videotestsrc pattern=ball num-buffers=6 ! video/x-raw,format=I420 ! " +
         on_backend("cudalabel");
}

TEST(a_second_labeller_replaces_the_regions) {
  const Pipeline pipeline(labelled_ball() + " ! " + on_backend("cudalabel output=overlay"));
  pipeline.set_state(GST_STATE_PLAYING);
  const std::optional<Output> output = pipeline.pull();
  expect(output && count_of(*output, "region") == 1);
}

#if GST_CHECK_VERSION(1, 28, 0)
TEST(the_stock_tracker_follows_a_region) {
  const Pipeline pipeline(labelled_ball() + " ! ioutracker iou-score-threshold=0.2");
  pipeline.set_state(GST_STATE_PLAYING);
  std::vector<guint64> tracks;
  while (const std::optional<Output> output = pipeline.pull()) {
    Meta* meta = gst_buffer_get_analytics_relation_meta(output->buffer.get());
    GstAnalyticsTrackingMtd track{};
    gpointer state = nullptr;
    expect(gst_analytics_relation_meta_get_direct_related(meta, 0, GST_ANALYTICS_REL_TYPE_ANY,
                                                          gst_analytics_tracking_mtd_get_mtd_type(),
                                                          &state, &track) != FALSE);
    gst_analytics_tracking_mtd_get_info(&track, &tracks.emplace_back(), nullptr, nullptr, nullptr);
  }
  expect(tracks == std::vector(6, tracks.at(0)));
}

TEST(a_tilted_box_stays_while_any_of_it_shows) {
  const auto upright_bar = [](Meta* meta) {
    gst_analytics_relation_meta_add_oriented_od_mtd(meta, 0, 600, 500, 400, 20, G_PI_2, 1, nullptr);
  };
  expect(Moved("crop=<0,0,1000,450>", "", upright_bar).length() == 1);
  expect(Moved("crop=<0,0,700,1000>", "", upright_bar).length() == 0);
}

TEST(a_tilted_box_that_is_stretched_becomes_the_upright_one_round_it) {
  const Moved moved("fit=stretch", ",width=480,height=1080", [](Meta* meta) {
    gst_analytics_relation_meta_add_oriented_od_mtd(meta, 0, 600, 500, 400, 40, G_PI_2, 1, nullptr);
  });
  expect(moved.box(0) == Rect{195, 320, 10, 400});
}

TEST(a_tilted_box_of_the_original_comes_back_once_and_exact) {
  const Video video{"GRAY8", 1920, 1080};
  const Rect box{601, 502, 403, 41};
  Fixture keeper(on_backend("cudaresize keep-source=true"), "video/x-raw,width=320,height=180");
  keeper.set_input(video.caps());
  BufferPtr frame = make_frame(video, 0);
  gst_analytics_relation_meta_add_oriented_od_mtd(
      gst_buffer_add_analytics_relation_meta(frame.get()), 0, box.x, box.y, box.width, box.height,
      0.5, 1, nullptr);
  keeper.push(std::move(frame));
  Fixture restorer(on_backend("cudaresize restore=true"));
  restorer.set_input(Video{"GRAY8", 320, 180}.caps());
  restorer.push(std::move(keeper.take_outputs().at(0).buffer));
  const BufferPtr back = std::move(restorer.take_outputs().at(0).buffer);

  const GstAnalyticsODMtd entry{0, gst_buffer_get_analytics_relation_meta(back.get())};
  Rect found;
  float angle = 0;
  gst_analytics_od_mtd_get_oriented_location(&entry, &found.x, &found.y, &found.width,
                                             &found.height, &angle, nullptr);
  expect(gst_analytics_relation_get_length(entry.meta) == 1 && found == box && angle == 0.5F);
}

TEST(a_mirror_tilts_a_box_the_other_way) {
  const Moved moved("video-direction=horiz", "", [](Meta* meta) {
    gst_analytics_relation_meta_add_oriented_od_mtd(meta, 0, -10, 20, 30, 40, 0.25, 1, nullptr);
  });
  const GstAnalyticsODMtd entry{0, moved.meta()};
  Rect box;
  float angle = 0;
  gst_analytics_od_mtd_get_oriented_location(&entry, &box.x, &box.y, &box.width, &box.height,
                                             &angle, nullptr);
  expect(box == Rect{1900, 20, 30, 40} && angle == static_cast<float>(2 * G_PI - 0.25));
}

TEST(a_mask_follows_only_whole_and_upright) {
  const BufferPtr mask = make_padded_frame({"GRAY8", 8, 8}, 0, {});
  const auto describe = [&](Meta* meta) {
    guint region = 1;
    gst_analytics_relation_meta_add_segmentation_mtd(meta, share(mask.get()).release(),
                                                     GST_SEGMENTATION_TYPE_INSTANCE, 1, &region,
                                                     300, 300, 600, 300, nullptr);
  };
  {
    const Moved moved("fit=letterbox", ",width=640,height=640", describe);
    const GstAnalyticsSegmentationMtd entry{0, moved.meta()};
    Rect box;
    guint width = 0;
    guint height = 0;
    const BufferPtr found(
        gst_analytics_segmentation_mtd_get_mask(&entry, &box.x, &box.y, &width, &height));
    expect(found == mask && box.x == 100 && box.y == 240 && width == 200 && height == 100);
  }
  expect(Moved("crop=<300,300,600,300>", ",width=333,height=77", describe).length() == 1);
  for (const char* stranding : {"video-direction=90r", "video-direction=horiz",
                                "crop=<301,0,900,900>", "crop=<0,0,899,900>"}) {
    expect(Moved(stranding, "", describe).length() == 0, stranding);
  }
  expect(GST_MINI_OBJECT_REFCOUNT_VALUE(mask.get()) == 1);
}
#endif

}  // namespace

bool built_with_analytics() { return true; }

void add_empty_analytics(GstBuffer* buffer) { gst_buffer_add_analytics_relation_meta(buffer); }

void add_analytics_face(GstBuffer* buffer, Rect box) {
  detect(gst_buffer_add_analytics_relation_meta(buffer), box);
}

void add_analytics_tests(TCase* tests) {
  tcase_add_test(tests, detections_follow_a_letterbox_and_a_turn);
  tcase_add_test(tests, detections_come_back_with_the_original_and_are_hidden);
  tcase_add_test(tests, detections_are_hidden_even_if_a_copy_loses_them);
  tcase_add_test(tests, analytics_without_a_detection_are_no_evidence);
  tcase_add_test(tests, each_detection_gets_a_tracking_entry_that_is_lost_while_it_is_predicted);
  tcase_add_loop_test(tests, absurd_detections_leave_the_picture_alone, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_test(tests, a_crop_drops_detections_with_what_describes_only_them);
  tcase_add_test(tests, a_new_frame_has_the_grown_detections_of_both_neighbours);
  tcase_add_test(tests, a_group_keeps_its_members_when_earlier_entries_are_dropped);
  tcase_add_test(tests, a_new_frame_has_the_groups_of_the_earlier_neighbour);
  tcase_add_test(tests, a_detection_keeps_bytes_that_we_do_not_know);
  tcase_add_test(tests, an_empty_meta_stays_empty);
  tcase_add_loop_test(tests, every_element_keeps_detections, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_test(tests, the_relations_of_a_crowd_survive_its_tracking);
  tcase_add_test(tests, a_second_labeller_replaces_the_regions);
#if GST_CHECK_VERSION(1, 28, 0)
  tcase_add_test(tests, the_stock_tracker_follows_a_region);
  tcase_add_test(tests, a_tilted_box_stays_while_any_of_it_shows);
  tcase_add_test(tests, a_tilted_box_of_the_original_comes_back_once_and_exact);
  tcase_add_test(tests, a_tilted_box_that_is_stretched_becomes_the_upright_one_round_it);
  tcase_add_test(tests, a_mirror_tilts_a_box_the_other_way);
  tcase_add_test(tests, a_mask_follows_only_whole_and_upright);
#endif
}

}  // namespace cudafilters::test
