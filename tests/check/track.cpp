// What boxtracker makes of boxes, and what the privacy blur makes of that.
#include <gst/cudafilters/regions.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>
#include <vector>

#include "core/resize/placement.hpp"
#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"

namespace cudafilters::test {
namespace {

Video video() { return {"GRAY8", 400, 200}; }

struct Seen {
  Rect box;
  const char* type = "face";
  double confidence = 1;
};

using Film = std::vector<std::vector<Seen>>;

struct Tracked {
  guint64 track;
  Rect box;
  bool is_predicted;
};

/// White, and examined for faces if `marks`.
std::vector<Output> follow(const std::string& settings, const Film& film, bool marks = true) {
  Fixture fixture(on_backend("boxtracker " + settings));
  fixture.set_input(video().caps());
  for (int i = 0; i < std::ssize(film); ++i) {
    BufferPtr frame = make_frame(video(), i);
    gst_buffer_memset(frame.get(), 0, 255, gst_buffer_get_size(frame.get()));
    for (const auto& [box, type, confidence] : film[i]) {
      add_detected_box(frame.get(), type, box, confidence);
    }
    if (marks) gst_cuda_filters_mark_examined(frame.get(), "face");
    fixture.push(std::move(frame));
  }
  fixture.send(gst_event_new_eos());
  std::vector<Output> outputs = fixture.take_outputs();
  expect(outputs.size() == film.size());
  return outputs;
}

std::vector<Tracked> tracks_in(const Output& output) {
  std::vector<Tracked> all;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             output.buffer.get(), &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* roi = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    const GstStructure* fields = gst_video_region_of_interest_meta_get_param(roi, "tracking");
    expect(fields != nullptr);
    guint64 track = 0;
    gst_structure_get_uint64(fields, "id", &track);
    const auto side = [](guint value) { return static_cast<int>(value); };
    all.push_back({track,
                   {side(roi->x), side(roi->y), side(roi->w), side(roi->h)},
                   has_fields(fields, "predicted=true")});
  }
  return all;
}

/// The numbers in each frame, with a ? after one that is predicted.
std::string numbers_in(const std::vector<Output>& outputs) {
  std::string text;
  for (const Output& output : outputs) {
    for (const Tracked& box : tracks_in(output)) {
      text += concat(box.track, box.is_predicted ? "?" : "");
    }
    text += ',';
  }
  return text;
}

void expect_numbers(const std::string& settings, const Film& film, const std::string& expected) {
  const std::string numbers = numbers_in(follow(settings, film));
  expect(numbers == expected, numbers);
}

Seen at(int x, int y = 80) { return {{x, y, 30, 30}}; }

TEST(a_missed_box_is_predicted_up_to_max_age) {
  const Film film{{at(0)}, {at(20)}, {at(40)}, {at(60)}, {}, {}, {at(120)}, {}, {}, {}, {at(200)}};
  expect_numbers("max-age=2", film, "1,1,1,1,1?,1?,1,1?,1?,,2,");
  expect_numbers("max-age=0", film, "1,1,1,1,,,2,,,,3,");
  const Rect guess = tracks_in(follow("", film)[5]).at(0).box;
  expect(std::abs(guess.x - 100) <= 2 && guess.y == 80 && guess.width == 30);
}

TEST(boxes_that_were_lost_on_the_way_are_reported_once) {
  const Fixture fixture(on_backend("boxtracker"));
  fixture.set_input(video().caps());
  for (const auto& [has_lost, warns] : {std::pair{false, false}, {true, true}, {true, false}}) {
    Fixture labeller(on_backend(has_lost ? "cudalabel max-boxes=1" : "cudalabel max-boxes=2"));
    labeller.set_input(video().caps());
    BufferPtr frame = make_frame(video(), 0);
    gst_buffer_memset(frame.get(), 0, 0, gst_buffer_get_size(frame.get()));
    for (const gsize start : {0, 20}) gst_buffer_memset(frame.get(), start, 255, 10);
    labeller.push(std::move(frame));
    fixture.push(std::move(labeller.take_outputs().at(0).buffer));
    const std::string warning = pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).value_or("");
    expect(warning.ends_with("raise its max-boxes.") == warns, warning);
  }
}

TEST(a_track_ends_when_it_has_left_the_frame) {
  expect_numbers("", {{at(40)}, {at(20)}, {at(0)}, {}, {}, {}}, "1,1,1,1?,,,");
}

TEST(things_that_pass_each_other_keep_their_tracks) {
  Film film;
  for (int i = 0; i < 9; ++i) film.push_back({at(100 + 14 * i), at(215 - 14 * i, 84)});
  std::swap(film[8][0], film[8][1]);
  expect_numbers("", film, "12,12,12,12,12,12,12,12,21,");
}

TEST(a_small_fast_box_is_followed_though_it_never_overlaps_itself) {
  expect_numbers("", {{at(0)}, {at(40)}, {at(80)}, {at(120)}}, "1,1,1,1,");
}

TEST(confident_boxes_choose_first_and_types_stay_apart) {
  const Seen doubtful{at(100).box, "face", 0.2};
  expect_numbers("", {{at(100)}, {doubtful, at(110)}}, "1,21,");
  expect_numbers("", {{at(100)}, {doubtful}}, "1,1,");
  expect_numbers("", {{at(100)}, {{at(100).box, "plate"}}}, "1,21?,");
}

TEST(backfill_delays_the_stream_and_covers_where_a_box_came_from) {
  const Film film{{}, {}, {}, {}, {at(100)}, {at(110)}, {at(120)}, {at(130)}};
  expect_numbers("backfill=3", film, ",1?,1?,1?,1,1,1,1,");
  const std::vector<Output> outputs = follow("backfill=3", film);
  for (int i = 2; i < 4; ++i) {
    for (const Rect covered : {at(60 + 10 * i).box, at(100).box}) {
      expect(intersection(tracks_in(outputs[i]).at(0).box, covered) == covered);
    }
    expect(outputs[i].buffer->pts == i * kFrameTime);
  }
  Fixture fixture(on_backend("boxtracker backfill=3"));
  fixture.set_input(video().caps());
  for (int i = 0; i < 4; ++i) fixture.push(make_frame(video(), i));
  expect(fixture.take_outputs().size() == 1);
  expect(gst_harness_query_latency(fixture.harness()) == 3 * kFrameTime);
}

/// The last frame after a blur that fills with black.
Samples hidden(const std::string& settings, const std::vector<Output>& frames) {
  Fixture blur(on_backend("cudagauss region=meta style=fill " + settings));
  blur.set_input(video().caps());
  for (const Output& frame : frames) blur.push(share(frame.buffer.get()));
  return blur.finish().back().samples;
}

bool is_black(const Samples& samples, int x, int y) {
  return samples.at(y * video().width + x) == 0;
}

TEST(a_predicted_box_is_hidden_but_vouches_for_nothing) {
  const Film film{{at(100)}, {}};
  for (const char* types : {"hold=0", "hold=0 region-types=face"}) {
    const Samples examined = hidden(types, follow("", film));
    expect(is_black(examined, 110, 90) && !is_black(examined, 300, 20), types);
    expect(is_black(hidden(types, follow("", film, false)), 300, 20), types);
  }
  std::vector<Output> backfilled = follow("backfill=1", {{}, {at(100)}}, false);
  backfilled.pop_back();
  expect(is_black(hidden("", backfilled), 300, 20));
}

TEST(a_prediction_never_makes_the_blur_hide_less) {
  const Film film{{at(100)}, {at(100)}, {}, {}};
  // A missed box grows by a quarter of its side in each frame.
  expect(is_black(hidden("", follow("", film)), 140, 90));
  expect(is_black(hidden("region-invert=true", follow("", film)), 110, 90));
}

std::string crossings_of(const std::string& lines, const std::vector<Point>& centres) {
  const Fixture fixture(on_backend("boxtracker lines=" + lines));
  fixture.set_input(video().caps());
  for (int i = 0; i < std::ssize(centres); ++i) {
    BufferPtr frame = make_frame(video(), i);
    if (centres[i].x > 0) {
      gst_buffer_add_video_region_of_interest_meta(frame.get(), "car",
                                                   static_cast<guint>(centres[i].x) - 20,
                                                   static_cast<guint>(centres[i].y) - 20, 40, 40);
    }
    fixture.push(std::move(frame));
  }
  std::string text;
  while (const StructurePtr fields = pop_result(fixture.bus(), "boxtracker")) {
    int line = 0;
    int direction = 0;
    guint64 time = 0;
    guint64 forward = 0;
    guint64 backward = 0;
    expect(gst_structure_get(fields.get(), "line", G_TYPE_INT, &line, "direction", G_TYPE_INT,
                             &direction, "timestamp", G_TYPE_UINT64, &time, "forward",
                             G_TYPE_UINT64, &forward, "backward", G_TYPE_UINT64, &backward,
                             nullptr) != FALSE);
    expect(has_fields(fields.get(), "track=(guint64)1,type=car"));
    text += concat("line ", line, " by ", direction, " at ", time / kFrameTime, ": ", forward, "/",
                   backward, ". ");
  }
  return text;
}

TEST(a_crossing_counts_once_in_its_direction_and_only_within_the_line) {
  const std::vector<Point> jitters{{50, 80},  {50, 97},  {50, 104}, {50, 96},
                                   {50, 103}, {50, 115}, {50, 104}, {50, 88}};
  const std::string both = crossings_of("<<60,100,400,100>,<0,100,59.5,100>>", jitters);
  expect(both == "line 1 by 1 at 5: 1/0. line 1 by -1 at 7: 1/1. ", both);
  expect(crossings_of("<<400,100,0,100>>", jitters).starts_with("line 0 by -1 at 5"));
}

TEST(a_crossing_in_missed_frames_counts_but_a_prediction_alone_does_not) {
  std::vector<Point> centres{{100, 50}, {120, 50}, {140, 50}, {}, {}, {}, {}};
  expect(crossings_of("<<170,0,170,200>>", centres).empty());
  centres.push_back({240, 50});
  expect(crossings_of("<<170,0,170,200>>", centres) == "line 0 by -1 at 7: 0/1. ");
}

TEST(a_type_stays_text_in_both_kinds_of_table) {
  g_autofree gchar* folder = g_dir_make_tmp(nullptr, nullptr);
  const auto table_in = [&](const char* name) {
    const std::string path = concat(folder, "/", name);
    follow("location=" + path, {{{{-3, 2, 5, 6}, "=1+\"a\",\n\\\xff"}, {{9, 9, 1, 1}, nullptr}}});
    std::ifstream file(path);
    std::string text(std::istreambuf_iterator<char>(file), {});
    std::filesystem::remove(path);
    return text;
  };
  const std::string csv = table_in("tracks.csv");
  const std::string json = table_in("tracks.jsonl");
  std::filesystem::remove(folder);
  expect(csv ==
             "frame,pts_ns,track,type,x,y,width,height\n"
             "0,0,1,\"'=1+\"\"a\"\", \\\uFFFD\",-3,2,5,6\n"
             "0,0,2,,9,9,1,1\n",
         csv);
  expect(json.starts_with("{\"frame\":0,\"pts_ns\":0,\"track\":1,\"type\":\"=1+\\\"a\\\","
                          "\\u000a\\\\\uFFFD\",\"x\":-3,"),
         json);
}

}  // namespace

void add_track_tests(TCase* tests) {
  tcase_add_test(tests, a_missed_box_is_predicted_up_to_max_age);
  tcase_add_test(tests, boxes_that_were_lost_on_the_way_are_reported_once);
  tcase_add_test(tests, a_track_ends_when_it_has_left_the_frame);
  tcase_add_test(tests, things_that_pass_each_other_keep_their_tracks);
  tcase_add_test(tests, a_small_fast_box_is_followed_though_it_never_overlaps_itself);
  tcase_add_test(tests, confident_boxes_choose_first_and_types_stay_apart);
  tcase_add_test(tests, backfill_delays_the_stream_and_covers_where_a_box_came_from);
  tcase_add_test(tests, a_predicted_box_is_hidden_but_vouches_for_nothing);
  tcase_add_test(tests, a_prediction_never_makes_the_blur_hide_less);
  tcase_add_test(tests, a_crossing_counts_once_in_its_direction_and_only_within_the_line);
  tcase_add_test(tests, a_crossing_in_missed_frames_counts_but_a_prediction_alone_does_not);
  tcase_add_test(tests, a_type_stays_text_in_both_kinds_of_table);
}

}  // namespace cudafilters::test
