// The batches, caps and detector of cudatensor, as an application sees them through the header.
#include <gst/cudafilters/cudafilters.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"

namespace cudafilters::test {
namespace {

Video video() { return {"NV12", 200, 100}; }

Rect rect_of(GstCudaFiltersRect rect) { return {rect.x, rect.y, rect.width, rect.height}; }

GstCudaFiltersTensor tensor_of(GstBuffer* frame, const char* name = "tensor") {
  GstCudaFiltersTensor tensor;
  expect(gst_cuda_filters_tensor_from_buffer(&tensor, frame, name) != FALSE, name);
  return tensor;
}

std::vector<GstCudaFiltersTensorItem> items_of(GstBuffer* frame) {
  const GstCudaFiltersTensor tensor = tensor_of(frame);
  std::vector<GstCudaFiltersTensorItem> items(tensor.n_items);
  for (guint i = 0; i < items.size(); ++i) gst_cuda_filters_tensor_get_item(&tensor, i, &items[i]);
  return items;
}

BufferPtr through(Fixture& fixture, BufferPtr frame) {
  fixture.push(std::move(frame));
  return std::move(fixture.take_outputs().at(0).buffer);
}

BufferPtr through(const std::string& element, BufferPtr frame) {
  Fixture fixture(on_backend(element));
  fixture.set_input(video().caps());
  return through(fixture, std::move(frame));
}

TEST(the_frame_goes_on_uncopied_with_a_tensor_under_each_name) {
  const BufferPtr frame = make_frame(video(), 0);
  const BufferPtr result =
      through("cudatensor tensor-name=small width=5 height=3 type=uint8 layout=hwc channels=gray",
              through("cudatensor width=50 height=50", share(frame.get())));
  expect(gst_buffer_peek_memory(result.get(), 0) == gst_buffer_peek_memory(frame.get(), 0));

  const GstCudaFiltersTensor large = tensor_of(result.get());
  const GstCudaFiltersTensor small = tensor_of(result.get(), "small");
  const auto describe = [](const GstCudaFiltersTensor& tensor) {
    return concat(tensor.type, " ", tensor.layout, " ", tensor.colors, " ", tensor.n_items, "x",
                  tensor.channels, "x", tensor.height, "x", tensor.width, " ",
                  gst_buffer_get_size(tensor.buffer));
  };
  expect(describe(large) == "float32 chw rgb 1x3x50x50 30000", describe(large));
  expect(describe(small) == "uint8 hwc gray 1x1x3x5 15", describe(small));

  const GstCudaFiltersTensorItem item = items_of(result.get()).at(0);
  expect(rect_of(item.source) == Rect{0, 0, 200, 100} && rect_of(item.area) == Rect{0, 12, 50, 25});
  double x = 10;
  double y = 37;
  gst_cuda_filters_tensor_item_to_frame(&item, &x, &y);
  expect(x == 40 && y == 100);
  GstCudaFiltersTensor absent;
  expect(gst_cuda_filters_tensor_from_buffer(&absent, result.get(), "other") == FALSE);
}

TEST(a_frame_in_system_memory_stays_there_though_downstream_prefers_cuda_memory) {
  Fixture fixture(on_backend("cudatensor"), "video/x-raw(memory:CUDAMemory);video/x-raw");
  fixture.set_input(video().caps());
  const BufferPtr frame = make_frame(video(), 0);
  const BufferPtr result = through(fixture, share(frame.get()));
  expect(gst_buffer_peek_memory(result.get(), 0) == gst_buffer_peek_memory(frame.get(), 0));
}

TEST(a_tensor_stays_only_where_its_coordinates_hold) {
  for (const auto& [element, output, stays] : {std::tuple{"cudagauss", "video/x-raw", true},
                                               {"cudaresize", "video/x-raw,width=100", false}}) {
    Fixture next(on_backend(element), output);
    next.set_input(video().caps());
    const BufferPtr result = through(next, through("cudatensor width=8", make_frame(video(), 0)));
    GstCudaFiltersTensor tensor;
    expect((gst_cuda_filters_tensor_from_buffer(&tensor, result.get(), "tensor") != FALSE) ==
           stays);
  }
}

TEST(a_privacy_blur_lets_no_tensor_or_plane_show_what_it_hides) {
  const BufferPtr hidden = through(
      "cudagauss region=meta",
      through("cudatensor width=8", through("cudadct attach-plane=true", make_frame(video(), 0))));
  GstCudaFiltersTensor tensor;
  expect(gst_cuda_filters_tensor_from_buffer(&tensor, hidden.get(), "tensor") == FALSE);
  expect(gst_buffer_get_custom_meta(hidden.get(), "CudaFiltersPlanes") == nullptr);
}

TEST(video_that_is_not_upright_is_refused) {
  for (const std::string orientation : {"rotate-0", "rotate-90", "flip-rotate-0"}) {
    const Fixture fixture(on_backend("cudatensor"));
    fixture.set_input(video().caps());
    fixture.send(gst_event_new_tag(
        gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation.c_str(), nullptr)));
    const bool is_upright = orientation == "rotate-0";
    expect((fixture.offer(make_frame(video(), 0)) == GST_FLOW_OK) == is_upright, orientation);
    expect(is_upright || fixture.reports("video-direction=auto"));
  }
}

TEST(the_wanted_boxes_become_the_items_in_their_order) {
  BufferPtr frame = make_frame(video(), 0);
  add_detected_box(frame.get(), "Face", {150, 60, 80, 30}, 0.75);
  add_detected_box(frame.get(), "dog", {0, 0, 20, 20});
  add_detected_box(frame.get(), "face", {10, 10, 20, 20}, 0.25);
  add_detected_box(frame.get(), "face", {300, 0, 20, 20});
  add_detected_box(frame.get(), "face", {-5, 7, 31, 41});
  const std::string element = "cudatensor width=16 height=24 margin=2 ";
  const BufferPtr result =
      through(element + "region=meta region-types=face min-confidence=0.5", std::move(frame));
  const std::vector<GstCudaFiltersTensorItem> items = items_of(result.get());
  expect(items.size() == 2 && items[0].index == 0 && items[1].index == 4);
  expect(items[0].confidence == 0.75F && items[0].type == g_quark_from_string("Face"));
  expect(rect_of(items[0].box) == Rect{150, 60, 80, 30});
  expect(rect_of(items[0].source) == Rect{148, 58, 52, 34} &&
         rect_of(items[1].source) == Rect{0, 5, 28, 45});

  const BufferPtr fixed =
      through(element + "region=rects rects=<<150,60,80,30>,<-5,7,31,41>>", make_frame(video(), 0));
  expect(contents_of<guint8>(tensor_of(result.get()).buffer) ==
         contents_of<guint8>(tensor_of(fixed.get()).buffer));
}

TEST(a_box_in_both_forms_is_one_item) {
  BufferPtr frame = make_frame(video(), 0);
  add_detected_box(frame.get(), "face", {10, 10, 20, 20});
  add_analytics_face(frame.get(), {10, 10, 20, 20});
  add_analytics_face(frame.get(), {50, 10, 20, 20});
  const BufferPtr result = through("cudatensor region=meta width=8 height=8", std::move(frame));
  expect(items_of(result.get()).size() == (built_with_analytics() ? 2 : 1));
}

TEST(a_batch_may_be_empty_and_too_many_boxes_are_reported_once) {
  Fixture fixture(on_backend("cudatensor region=meta width=8 height=8 max-boxes=5"));
  fixture.set_input(video().caps());
  for (const auto& [boxes, warns] :
       {std::pair{0U, false}, {3, false}, {5, false}, {6, true}, {9, false}}) {
    BufferPtr frame = make_frame(video(), 0);
    for (guint i = 0; i < boxes; ++i) {
      add_detected_box(frame.get(), "face", {static_cast<int>(i), 0, 9, 9});
    }
    const BufferPtr result = through(fixture, std::move(frame));
    const GstCudaFiltersTensor tensor = tensor_of(result.get());
    expect(tensor.count == boxes && tensor.n_items == std::min(boxes, 5U));
    expect(contents_of<guint8>(tensor.buffer).size() ==
           std::size_t{tensor.n_items} * 3 * 8 * 8 * 4);
    const std::string warning = pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).value_or("");
    expect(warning.ends_with("Raise max-boxes.") == warns, warning);
  }
}

TEST(bare_tensors_go_out_under_caps_that_follow_the_settings) {
  Fixture fixture(on_backend("cudatensor output=tensor width=40"), "other/tensors");
  fixture.set_input(video().caps());
  const auto expect_next = [&](int index, const char* fields, std::size_t bytes) {
    const BufferPtr result = through(fixture, make_frame(video(), index));
    const CapsPtr current(gst_pad_get_current_caps(fixture.harness()->sinkpad));
    const CapsPtr caps(gst_caps_from_string(
        concat("other/tensors,format=static,num_tensors=1,framerate=25/1,", fields).c_str()));
    expect(gst_caps_is_equal(current.get(), caps.get()) != FALSE, fields);
    GstBuffer* buffer = result.get();
    expect(gst_buffer_get_size(buffer) == bytes && buffer->pts == index * kFrameTime, fields);
    expect(contents_of<guint8>(buffer) == contents_of<guint8>(tensor_of(buffer).buffer));
  };
  expect_next(0, "dimensions=(string)40:20:3:1,types=float32", 9600);
  for (const auto& [name, value] : {std::pair{"height", "10"},
                                    {"layout", "hwc"},
                                    {"type", "uint8"},
                                    {"region", "meta"},
                                    {"max-boxes", "4"}}) {
    gst_util_set_object_arg(G_OBJECT(fixture.element()), name, value);
  }
  expect_next(1, "dimensions=(string)3:40:10:4,types=uint8", 4800);
}

/// The detector gives `answer`, in GVariant's text form.
void connect_detector(const Fixture& fixture, const char* answer) {
  GVariant* (*const detect)(GstElement*, GstBuffer*, const char*, const char*) =
      [](GstElement* /*element*/, GstBuffer* frame, const char* name, const char* text) {
        GstCudaFiltersTensor tensor;
        const bool has_tensor = gst_cuda_filters_tensor_from_buffer(&tensor, frame, name) != FALSE;
        return has_tensor ? g_variant_parse(nullptr, text, nullptr, nullptr, nullptr) : nullptr;
      };
  g_signal_connect(fixture.element(), "detect", G_CALLBACK(detect), const_cast<char*>(answer));
}

bool counts_as_examined(GstBuffer* frame, const std::string& types) {
  const Fixture blur(
      on_backend("cudagauss region=meta on-missing-meta=error region-types=" + types));
  blur.set_input(video().caps());
  return blur.offer(share(frame)) == GST_FLOW_OK;
}

TEST(a_detectors_boxes_are_mapped_back_and_attached) {
  Fixture fixture(on_backend("cudatensor width=50 height=50"));
  connect_detector(fixture,
                   "@(asa(usddddd)) (['face', 'plate'], [(0, 'face', 10.1, 17, 5, 30, 0.5),"
                   " (0, 'face', 0, 0, 50, 12, 1), (0, 'face', 0, 12, 1, 1, 1)])");
  fixture.set_input(video().caps());
  const BufferPtr result = through(fixture, make_frame(video(), 0));
  const BufferPtr crops = through("cudatensor region=meta width=8 height=8", share(result.get()));
  const std::vector<GstCudaFiltersTensorItem> items = items_of(crops.get());
  expect(items.size() == 2 && items[0].confidence == 0.5F);
  expect(rect_of(items[0].box) == Rect{40, 20, 21, 80} &&
         rect_of(items[1].box) == Rect{0, 0, 4, 4});
  expect(counts_as_examined(result.get(), "face,plate") &&
         !counts_as_examined(result.get(), "dog"));
}

TEST(a_detector_vouches_only_for_what_it_saw) {
  for (const auto& [settings, sees_all] :
       {std::pair{"fit=crop", false},
        {"region=rects rects=<<0,0,120,100>>", false},
        {"region=rects rects=<<0,0,120,100>,<100,0,100,100>>", true},
        {"region=meta", false}}) {
    Fixture fixture(on_backend(concat("cudatensor width=50 height=50 ", settings)));
    connect_detector(fixture, "@(asa(usddddd)) (['Face, plate'], [(0, 'plate', 20, 20, 5, 5, 1)])");
    fixture.set_input(video().caps());
    const BufferPtr result = through(fixture, make_frame(video(), 0));
    for (const char* type : {"face", "plate"}) {
      expect(counts_as_examined(result.get(), type) == sees_all, settings);
    }
  }
}

TEST(a_faulty_detector_stops_the_stream) {
  for (const auto& [answer, words] :
       {std::pair{"no variant", "has failed"},
        {"@(asa(usddddd)) (['face'], [(0, 'faces', 0, 0, 5, 5, 1)])", "among its types"},
        {"@(asa(usddddd)) (['a,b'], [(0, 'a,b', 0, 0, 5, 5, 1)])", "among its types"},
        {"42", "Let it give a"},
        {"@(asa(usddddd)) (['face'], [(1, 'face', 0, 0, 5, 5, 1)])", "Count items from 0"},
        {"@(asa(usddddd)) (['face'], [(0, 'face', nan, 0, 5, 5, 1)])", "finite"},
        {"@(asa(usddddd)) (['face'], [(0, 'face', 9, 9, -5, 5, 1)])", "no negative size"},
        {"@(asa(usddddd)) (['face'], [(0, 'face', 9, 9, 5, 5, 97)])", "from 0 to 1"}}) {
    Fixture fixture(on_backend("cudatensor width=50"));
    connect_detector(fixture, answer);
    fixture.set_input(video().caps());
    expect(fixture.offer(make_frame(video(), 0)) == GST_FLOW_ERROR && fixture.reports(words),
           answer);
    expect(fixture.take_outputs().empty());
  }
}

}  // namespace

void add_tensor_tests(TCase* tests) {
  tcase_add_test(tests, the_frame_goes_on_uncopied_with_a_tensor_under_each_name);
  tcase_add_test(tests, a_frame_in_system_memory_stays_there_though_downstream_prefers_cuda_memory);
  tcase_add_test(tests, a_tensor_stays_only_where_its_coordinates_hold);
  tcase_add_test(tests, a_privacy_blur_lets_no_tensor_or_plane_show_what_it_hides);
  tcase_add_test(tests, video_that_is_not_upright_is_refused);
  tcase_add_test(tests, the_wanted_boxes_become_the_items_in_their_order);
  tcase_add_test(tests, a_box_in_both_forms_is_one_item);
  tcase_add_test(tests, a_batch_may_be_empty_and_too_many_boxes_are_reported_once);
  tcase_add_test(tests, bare_tensors_go_out_under_caps_that_follow_the_settings);
  tcase_add_test(tests, a_detectors_boxes_are_mapped_back_and_attached);
  tcase_add_test(tests, a_detector_vouches_only_for_what_it_saw);
  tcase_add_test(tests, a_faulty_detector_stops_the_stream);
}

}  // namespace cudafilters::test
