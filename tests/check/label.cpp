// cudalabel in a stream: batches, and masks from upstream.
#include <glib/gstdio.h>

#include <algorithm>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

TEST(a_batch_gives_what_single_frames_give) {
  for (const char* output : {"passthrough", "overlay", "mask", "labels"}) {
    const auto run = [&](int batch_size) {
      Fixture fixture(on_backend(
          concat("cudalabel attach-plane=true output=", output, " batch-size=", batch_size)));
      fixture.set_input(Video().caps());
      for (int i = 0; i < 7; ++i) {
        g_object_set(fixture.element(), "threshold", 90 + 10 * i, nullptr);
        fixture.push(make_frame({}, i));
      }
      return fixture.finish();
    };
    const auto single = run(1);
    expect(single.size() == 7 && single.back().planes.contains("labels"), output);
    expect(run(3) == single && run(16) == single, output);
  }
}

TEST(a_batch_reports_how_long_it_holds_frames) {
  const auto latency = [](int batch_size, const std::string& caps) {
    const Fixture fixture(on_backend(concat("cudalabel batch-size=", batch_size)));
    fixture.set_input(caps);
    return gst_harness_query_latency(fixture.harness());
  };
  expect(latency(1, Video().caps()) == 0);
  expect(latency(4, Video().caps()) == 3 * kFrameTime);
  expect(latency(4, Video().caps() + ",framerate=10/1") == 300 * GST_MSECOND);
  expect(latency(4, Video().caps() + ",framerate=0/1") == 120 * GST_MSECOND);
  expect(latency(128, Video{"GRAY8", 16384, 8192}.caps()) == kFrameTime);
}

TEST(nothing_overtakes_a_batch) {
  Fixture fixture(on_backend("cudalabel batch-size=3"));
  fixture.set_input(Video().caps());
  int next = 0;
  const auto outputs_after = [&](int frames) {
    for (int i = 0; i < frames; ++i) fixture.push(make_frame({}, next++));
    return fixture.take_outputs().size();
  };
  expect(outputs_after(2) == 0);
  expect(outputs_after(2) == 3);
  fixture.send(gst_video_event_new_downstream_force_key_unit(0, 0, 0, TRUE, 1));
  expect(outputs_after(2) == 1);
  gst_pad_peer_query(fixture.harness()->srcpad,
                     MiniObjectPtr<GstQuery>(gst_query_new_drain()).get());
  expect(outputs_after(1) == 2);

  BufferPtr after_break = make_frame({}, next);
  GST_BUFFER_FLAG_SET(after_break.get(), GST_BUFFER_FLAG_DISCONT);
  fixture.push(std::move(after_break));
  const std::vector<Output> last = fixture.take_outputs();
  expect(last.size() == 2 && !GST_BUFFER_IS_DISCONT(last[0].buffer.get()) &&
         GST_BUFFER_IS_DISCONT(last[1].buffer.get()));
}

TEST(a_flush_empties_a_batch) {
  Fixture fixture(on_backend("cudalabel batch-size=3"));
  fixture.set_input(Video().caps());
  fixture.push(make_frame({}, 9));
  fixture.send(gst_event_new_flush_start());
  fixture.send(gst_event_new_flush_stop(TRUE));
  expect(fixture.run({}) == Fixture(on_backend("cudalabel")).run({}));
}

TEST(a_stop_reports_the_frames_that_wait_in_a_batch) {
  g_autofree gchar* path = nullptr;
  g_close(g_file_open_tmp(nullptr, &path, nullptr), nullptr);
  const Fixture fixture(on_backend(concat(
      "cudalabel batch-size=8 threshold=0 post-messages=true summary-location=\"", path, "\"")));
  fixture.set_input(Video().caps());
  for (int i = 0; i < 2; ++i) fixture.push(make_frame({}, i));
  gst_element_set_state(fixture.element(), GST_STATE_READY);

  g_autofree gchar* table = nullptr;
  g_file_get_contents(path, &table, nullptr, nullptr);
  g_unlink(path);
  expect(g_strcmp0(table, "frame,pts_ns,count,truncated\n0,0,1,0\n1,40000000,1,0\n") == 0);
  expect(pop_result(fixture.bus(), "cudalabel") && pop_result(fixture.bus(), "cudalabel") &&
         !pop_result(fixture.bus(), "cudalabel"));
}

TEST(late_frames_are_labelled_too) {
  Fixture fixture(on_backend("cudalabel"));
  fixture.set_input(Video().caps());
  gst_harness_push_upstream_event(
      fixture.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 5, GST_SECOND, GST_SECOND));
  fixture.push(make_frame({}, 0));
  expect(fixture.take_outputs().size() == 1);
}

TEST(what_counts_frames_keeps_upstream_from_dropping_late_ones) {
  for (const auto& [element, is_told] : {std::pair{"cudalabel", true},
                                         {"cudalabel post-messages=true", false},
                                         {"cudalabel summary-location=/dev/null", false},
                                         {"cudalabel post-messages=true qos=true", true},
                                         {"boxtracker", false}}) {
    const Fixture fixture(on_backend(element));
    fixture.set_input(Video().caps());
    const guint before = gst_harness_upstream_events_received(fixture.harness());
    gst_harness_push_upstream_event(
        fixture.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 5, GST_SECOND, GST_SECOND));
    expect((gst_harness_upstream_events_received(fixture.harness()) > before) == is_told, element);
  }
}

Video strip() { return {"GRAY8", 4, 2}; }
constexpr const char* kMaskFields = "type=uint8,width=4,height=2,channels=1,stride=5";

/// Luma counts up from 10. The mask has padding, and two regions.
BufferPtr masked_frame(const std::string& fields = kMaskFields) {
  constexpr std::array<guint8, 8> kLuma{10, 11, 12, 13, 14, 15, 16, 17};
  constexpr std::array<guint8, 9> kMask{1, 0, 0, 255, 9, 7, 0, 0, 0};
  BufferPtr frame = make_frame(strip(), 0);
  gst_buffer_fill(frame.get(), 0, kLuma.data(), kLuma.size());
  const BufferPtr values(gst_buffer_new_memdup(kMask.data(), kMask.size()));
  const StructurePtr plane(gst_structure_from_string(("plane," + fields).c_str(), nullptr));
  gst_structure_set(plane.get(), "buffer", GST_TYPE_BUFFER, values.get(), nullptr);
  gst_structure_set(
      gst_custom_meta_get_structure(gst_buffer_add_custom_meta(frame.get(), "CudaFiltersPlanes")),
      "mask", GST_TYPE_STRUCTURE, plane.get(), nullptr);
  return frame;
}

TEST(an_application_may_attach_the_mask) {
  Fixture fixture(on_backend("cudalabel mode=mask attach-plane=true"));
  fixture.set_input(strip().caps());
  fixture.push(masked_frame());
  g_object_set(fixture.element(), "invert", TRUE, nullptr);
  fixture.push(masked_frame());
  const std::vector<Output> outputs = fixture.take_outputs();
  using Labels = std::vector<guint32>;
  expect(values_of<guint32>(plane_of(outputs.at(0), "labels")) == Labels{1, 0, 0, 2, 1, 0, 0, 0});
  expect(values_of<guint32>(plane_of(outputs.at(1), "labels")) == Labels{0, 1, 1, 0, 0, 1, 1, 1});

  const GValue* table = gst_structure_get_value(meta_of(outputs[0], "CudaFiltersRegions"), "table");
  const auto* row = static_cast<const guint8*>(
      g_bytes_get_data(static_cast<GBytes*>(g_value_get_boxed(table)), nullptr));
  expect(GST_READ_DOUBLE_LE(row + 40) == 12, "the mean is the picture's");
}

TEST(a_malformed_mask_is_an_error_that_loses_no_earlier_frame) {
  for (const char* fault : {"type=uint32", "type=5", "width=3", "height=1", "channels=2",
                            "stride=3", "stride=6", "stride=-5", "stride=2147483647"}) {
    Fixture fixture(on_backend("cudalabel mode=mask batch-size=4"));
    fixture.set_input(strip().caps());
    fixture.push(masked_frame());
    expect(fixture.offer(masked_frame(concat(kMaskFields, ",", fault))) == GST_FLOW_ERROR, fault);
    expect(fixture.reports("does not hold 4x2 values of type uint8"), fault);
    expect(fixture.finish().size() == 1, fault);
  }
}

}  // namespace

void add_label_tests(TCase* tests) {
  tcase_add_test(tests, a_batch_gives_what_single_frames_give);
  tcase_add_test(tests, a_batch_reports_how_long_it_holds_frames);
  tcase_add_test(tests, nothing_overtakes_a_batch);
  tcase_add_test(tests, a_flush_empties_a_batch);
  tcase_add_test(tests, a_stop_reports_the_frames_that_wait_in_a_batch);
  tcase_add_test(tests, late_frames_are_labelled_too);
  tcase_add_test(tests, what_counts_frames_keeps_upstream_from_dropping_late_ones);
  tcase_add_test(tests, an_application_may_attach_the_mask);
  tcase_add_test(tests, a_malformed_mask_is_an_error_that_loses_no_earlier_frame);
}

}  // namespace cudafilters::test
