// What a faulty neighbour or a careless user may send. Meson caps this suite's time.
#include <sys/resource.h>

#include <array>
#include <functional>
#include <map>
#include <string_view>
#include <system_error>

#include "core/util/error.hpp"
#include "gst/meta/custom.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/settings.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

using Spoil = std::function<void(GstBuffer*)>;

constexpr gsize kFrameBytes = 64 * 48 * 3 / 2;
constexpr const char* kPlanes = "CudaFiltersPlanes";

/// `spoil` must outlive the result.
auto spoiled_by(const Spoil& spoil) {
  return [&spoil](const Video& video, int index) {
    BufferPtr frame = make_padded_frame(video, index, {});
    spoil(frame.get());
    return frame;
  };
}

/// Offers frames until one is refused.
GstFlowReturn offer_frames(const Fixture& fixture, const std::string& caps, const Spoil& spoil) {
  fixture.set_input(caps);
  GstFlowReturn flow = GST_FLOW_OK;
  for (int i = 0; i < 2 && flow == GST_FLOW_OK; ++i) flow = fixture.offer(spoiled_by(spoil)({}, i));
  return flow;
}

bool refuses(const Subject& subject, const Spoil& spoil, const std::string& words) {
  const Fixture fixture = subject.fixture();
  return offer_frames(fixture, Video().caps(), spoil) == GST_FLOW_ERROR && fixture.reports(words);
}

/// Lack of memory and a stray exception do not count as explanations.
void expect_work_or_explanation(
    Fixture& fixture, const std::string& caps, const std::string& name,
    const Spoil& spoil = [](GstBuffer* /*frame*/) {}) {
  const GstFlowReturn flow = offer_frames(fixture, caps, spoil);
  // A kernel's fault shows only when its result is read.
  fixture.take_shots();
  if (flow == GST_FLOW_OK) return;
  const MiniObjectPtr<GstMessage> message(gst_bus_pop_filtered(fixture.bus(), GST_MESSAGE_ERROR));
  expect(message != nullptr, name + " fails in silence");
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message.get(), &error, nullptr);
  expect(g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS) != FALSE ||
             g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT) != FALSE,
         name + ": " + error->message);
}

TEST(a_short_buffer_is_an_error) {
  const Subject& subject = subjects()[instance];
  for (const bool with_meta : {false, true}) {
    for (const gsize size : {gsize{0}, gsize{100}, kFrameBytes - 1}) {
      const auto shorten = [&](GstBuffer* frame) {
        if (!with_meta) gst_buffer_remove_meta(frame, &gst_buffer_get_video_meta(frame)->meta);
        gst_buffer_set_size(frame, static_cast<gssize>(size));
      };
      expect(refuses(subject, shorten, concat("has ", size, " bytes, too few")), subject.element);
    }
  }
  expect(refuses(subject, gst_buffer_remove_all_memory, "has 0 bytes"), subject.element);
}

TEST(a_video_meta_that_points_outside_is_an_error) {
  const Subject& subject = subjects()[instance];
  for (int plane = 0; plane < 3; ++plane) {
    for (const gsize offset : {kFrameBytes - 1, gsize{1} << 32, gsize{1} << 63, G_MAXSIZE - 63}) {
      const auto move = [&](GstBuffer* frame) {
        gst_buffer_get_video_meta(frame)->offset[plane] = offset;
      };
      expect(refuses(subject, move, concat("offset ", offset)), subject.element);
    }
    for (const int stride : {0, 31, -1000, 1000, G_MAXINT, G_MININT}) {
      const auto stretch = [&](GstBuffer* frame) {
        gst_buffer_get_video_meta(frame)->stride[plane] = stride;
      };
      expect(refuses(subject, stretch, concat("stride ", stride)), subject.element);
    }
  }
}

TEST(a_video_meta_of_another_picture_is_an_error) {
  const Subject& subject = subjects()[instance];
  using Meta = GstVideoMeta;
  for (void (*change)(Meta*) :
       {+[](Meta* meta) { meta->format = GST_VIDEO_FORMAT_Y444; },
        +[](Meta* meta) { meta->n_planes = 1; }, +[](Meta* meta) { meta->n_planes = 1000; },
        +[](Meta* meta) { meta->width = 0; }, +[](Meta* meta) { meta->height = 47; }}) {
    const auto spoil = [&](GstBuffer* frame) { change(gst_buffer_get_video_meta(frame)); };
    expect(refuses(subject, spoil, "disagrees with the caps"), subject.element);
  }
}

GstPadProbeReturn offer_pool_at_odd_addresses(GstPad* /*pad*/, GstPadProbeInfo* info,
                                              gpointer /*data*/) {
  GstQuery* query = gst_pad_probe_info_get_query(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  const PoolPtr pool(gst_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  GstAllocationParams params{};
  params.prefix = 1;
  gst_buffer_pool_config_set_params(config, caps, 1, 0, 0);
  gst_buffer_pool_config_set_allocator(config, nullptr, &params);
  gst_buffer_pool_set_config(pool.get(), config);
  gst_query_add_allocation_pool(query, pool.get(), 0, 0, 0);
  return GST_PAD_PROBE_HANDLED;
}

TEST(a_pool_at_odd_addresses_gets_only_samples_of_one_byte) {
  const Subject& subject = subjects()[instance];
  for (const Video& video : {Video{"GRAY8", 75, 37}, Video{"GRAY16_LE", 75, 37}}) {
    Fixture fixture = subject.fixture();
    gst_pad_add_probe(fixture.harness()->sinkpad,
                      combine(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, GST_PAD_PROBE_TYPE_PUSH),
                      offer_pool_at_odd_addresses, nullptr, nullptr);
    fixture.set_input(video.caps());
    for (int i = 0; i < 3; ++i) fixture.push(make_frame(video, i));
    fixture.send(gst_event_new_eos());
    Shots shots;
    for (const Output& output : fixture.take_outputs()) {
      const bool odd = gst_buffer_peek_memory(output.buffer.get(), 0)->offset == 1;
      expect(!odd || output.info.finfo->depth[0] == 8, subject.element);
      shots.emplace_back(output);
    }
    expect(shots == subject.run(video), subject.element);
  }
}

GstPadProbeReturn offer_faulty_pool(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer spoil) {
  GstQuery* query = gst_pad_probe_info_get_query(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  static const GType kType = g_type_register_static_simple(
      GST_TYPE_VIDEO_BUFFER_POOL, "FaultyPool", sizeof(GstVideoBufferPoolClass),
      [](gpointer klass, gpointer /*data*/) {
        GST_BUFFER_POOL_CLASS(klass)->alloc_buffer = [](GstBufferPool* pool, GstBuffer** buffer,
                                                        GstBufferPoolAcquireParams* params) {
          GST_BUFFER_POOL_CLASS(g_type_class_peek(GST_TYPE_VIDEO_BUFFER_POOL))
              ->alloc_buffer(pool, buffer, params);
          (*static_cast<Spoil*>(g_object_get_data(G_OBJECT(pool), "spoil")))(*buffer);
          return GST_FLOW_OK;
        };
      },
      sizeof(GstVideoBufferPool), nullptr, {});
  const PoolPtr pool = hold(static_cast<GstBufferPool*>(g_object_new(kType, nullptr)));
  g_object_set_data(G_OBJECT(pool.get()), "spoil", spoil);
  gst_query_add_allocation_pool(query, pool.get(), 0, 0, 0);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return GST_PAD_PROBE_HANDLED;
}

TEST(a_pool_of_faulty_frames_is_not_written_to) {
  const Subject& subject = subjects()[instance];
  const Video video{"GRAY16_LE", 64, 48};
  const Shots expected = subject.run(video);
  const auto meta_of = gst_buffer_get_video_meta;
  for (Spoil spoil : std::initializer_list<Spoil>{
           [](GstBuffer* frame) {
             gst_buffer_replace_all_memory(
                 frame, gst_allocator_alloc(nullptr, gst_buffer_get_size(frame) * 3 / 4, nullptr));
           },
           [&](GstBuffer* frame) { meta_of(frame)->stride[0] *= 2; },
           [&](GstBuffer* frame) { meta_of(frame)->height = 1; }}) {
    Fixture fixture = subject.fixture();
    gst_pad_add_probe(fixture.harness()->sinkpad,
                      combine(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, GST_PAD_PROBE_TYPE_PUSH),
                      offer_faulty_pool, &spoil, nullptr);
    expect(fixture.run(video) == expected, subject.element);
  }
}

TEST(caps_refuse_frames_beyond_the_limit) {
  const Fixture fixture = subjects()[instance].fixture();
  const auto next_error = [&] { return pop_complaint(fixture.bus(), GST_MESSAGE_ERROR); };
  expect(fixture.accepts({"NV12", 16384, 16384}) && !fixture.accepts({"Y41B", 64, 48}) &&
         !next_error());
  for (const int side : {16385, G_MAXINT}) {
    for (const Video& video : {Video{"NV12", side, 16}, Video{"NV12", 16, side}}) {
      const CapsPtr caps(gst_caps_from_string(video.caps().c_str()));
      const CapsPtr possible(gst_pad_peer_query_caps(fixture.harness()->srcpad, caps.get()));
      expect(gst_caps_is_empty(possible.get()) != FALSE && !fixture.accepts(video) &&
             !next_error());

      for (int i = 0; i < 2; ++i) {
        expect(gst_pad_send_event(GST_PAD_PEER(fixture.harness()->srcpad),
                                  gst_event_new_caps(caps.get())) == FALSE);
      }
      const std::string cause =
          concat(video.width, "x", video.height, " are refused: no side may be longer than 16384");
      expect(next_error().value_or("").find(cause) != std::string::npos, cause);
      expect(!next_error(), cause);
    }
  }
}

TEST(a_question_about_frames_beyond_the_limit_only_gets_an_answer) {
  const Pipeline pipeline("appsrc ! " + on_backend("cudagauss name=ours"));
  pipeline.set_state(GST_STATE_PAUSED);
  const ObjectPtr<GstPad> pad(gst_element_get_static_pad(pipeline.element("ours").get(), "sink"));
  const CapsPtr caps(gst_caps_from_string(Video{"NV12", 20000, 16}.caps().c_str()));
  expect(gst_pad_query_accept_caps(pad.get(), caps.get()) == FALSE);
  pipeline.set_state(GST_STATE_READY);
}

TEST(absurd_rates_and_pixel_shapes_work_or_are_explained) {
  const Subject& subject = subjects()[instance];
  for (const char* field : {"framerate", "pixel-aspect-ratio"}) {
    for (const char* ratio : {"2147483647/1", "1/2147483647", "2147483647/2147483646", "0/1"}) {
      const std::string caps = concat(Video().caps(), ",", field, "=", ratio);
      for (const std::string& output : {subject.output_caps, std::string("video/x-raw")}) {
        Fixture fixture(on_backend(subject.element), output);
        expect_work_or_explanation(fixture, caps,
                                   concat(subject.element, " from ", caps, " to ", output));
      }
    }
  }
}

TEST(an_absurd_output_rate_is_an_error) {
  for (const char* output : {"video/x-raw", "video/x-raw,framerate=2147483647/1"}) {
    const Fixture fixture(on_backend("cudainterp"), output);
    fixture.set_input(Video().caps() + ",framerate=2147483647/1");
    expect(fixture.offer(make_frame({}, 0)) != GST_FLOW_OK &&
           fixture.reports("rate is 2147483647/1"));
  }
}

TEST(extreme_settings_work_or_are_explained) {
  const Subject& subject = subjects()[instance];
  for (GParamSpec* spec : own_properties(subject.fixture().element())) {
    if ((spec->flags & GST_PARAM_MUTABLE_PLAYING) == 0) continue;
    // The lowest makes hundreds of frames, and the schedule is the same in every mode.
    const bool is_slow = subject.estimates_flow() && spec->name == std::string_view("rate");
    if (is_slow && !subject.is_default) continue;
    for (const std::string& value : extreme_values(spec)) {
      Fixture fixture = subject.fixture();
      gst_util_set_object_arg(G_OBJECT(fixture.element()), spec->name, value.c_str());
      expect_work_or_explanation(
          fixture, Video().caps(),
          concat(subject.element, " ", spec->name, "=", value.substr(0, 60)));
    }
  }
}

TEST(absurd_boxes_leave_the_picture_alone) {
  const Subject& subject = subjects()[instance];
  const auto add_boxes = [](GstBuffer* frame) {
    constexpr std::array<guint, 6> kNumbers{0, 9, 1U << 30, G_MAXINT, 1U << 31, G_MAXUINT};
    for (const guint start : kNumbers) {
      for (const guint length : kNumbers) {
        gst_buffer_add_video_region_of_interest_meta(frame, "face", start, start, length, length);
        gst_buffer_add_video_region_of_interest_meta(frame, "face", start, 5, length, 5);
        gst_buffer_add_video_region_of_interest_meta_id(frame, 0, 5, start, 5, length);
      }
    }
  };
  const auto without_boxes = [](Shots shots) {
    for (Shot& shot : shots) shot.boxes.clear();
    return shots;
  };
  const Shots shots = without_boxes(subject.fixture().run({}, spoiled_by(add_boxes)));
  const bool blurs_boxes = subject.element.ends_with("region=meta");
  expect(blurs_boxes ? shots.size() == 3 : shots == without_boxes(subject.run({})),
         subject.element);
}

TEST(a_flood_of_boxes_passes_through) {
  constexpr int kBoxes = 100'000;
  const std::map<std::string, const char*> for_boxes{
      {"cudagauss", " region=meta"}, {"cudalabel", " max-boxes=0"}, {"cudatensor", " region=meta"}};
  Subject subject = default_subjects()[instance];
  if (for_boxes.contains(subject.name())) subject.element += for_boxes.at(subject.name());
  Fixture fixture = subject.fixture();
  const auto flood = [](GstBuffer* frame) {
    for (int i = 0; i < kBoxes; ++i) {
      gst_buffer_add_video_region_of_interest_meta(frame, "face", i % 50, i % 37, 8, 8);
    }
  };
  expect(offer_frames(fixture, Video().caps(), flood) == GST_FLOW_OK, subject.element);
  if (subject.looks_ahead()) fixture.send(gst_event_new_eos());
  expect(gst_buffer_get_n_meta(fixture.take_outputs().at(0).buffer.get(),
                               GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) == kBoxes,
         subject.element);
}

/// Sets fields as they are written in caps.
void set_fields(GstStructure* structure, const std::string& fields) {
  const StructurePtr parsed(gst_structure_from_string(("fields," + fields).c_str(), nullptr));
  for (int i = 0; i < gst_structure_n_fields(parsed.get()); ++i) {
    const char* name = gst_structure_nth_field_name(parsed.get(), i);
    gst_structure_set_value(structure, name, gst_structure_get_value(parsed.get(), name));
  }
}

TEST(malformed_results_that_are_not_needed_do_no_harm) {
  const Subject& subject = subjects()[instance];
  for (const char* fields : {"other=1", "count=(int)0,width=wide,mask=7,labels=<1>",
                             "count=(uint)4000000000,row-size=(uint)0,table=(buffer)00"}) {
    const auto attach = [&](GstBuffer* frame) {
      for (const char* meta : {"CudaFiltersRegions", kPlanes, "CudaFiltersSource"}) {
        set_fields(fields_of(frame, meta), fields);
      }
    };
    expect(subject.fixture().run({}, spoiled_by(attach)) == subject.run({}), subject.element);
  }
}

TEST(a_malformed_plane_is_an_error) {
  struct Reader {
    Subject subject;
    const char* fields;
    gsize bytes;
  };
  for (const Reader& reader :
       {Reader{{"cudalabel mode=mask", "video/x-raw"}, "type=uint8,channels=1,stride=64", 64L * 48},
        Reader{{"cudainterp flow-source=meta", "video/x-raw,framerate=50/1"},
               "type=float32,channels=2,stride=512",
               512L * 48}}) {
    const auto attach = [&](const std::string& change) {
      return [&reader, change](GstBuffer* frame) {
        const BufferPtr values(gst_buffer_new_wrapped(g_malloc0(reader.bytes), reader.bytes));
        const StructurePtr plane(
            gst_structure_new("plane", "buffer", GST_TYPE_BUFFER, values.get(), nullptr));
        set_fields(plane.get(), concat("width=64,height=48,", reader.fields, change));
        for (const char* name : {"mask", "flow-forward", "flow-backward"}) {
          gst_structure_set(fields_of(frame, kPlanes), name, GST_TYPE_STRUCTURE, plane.get(),
                            nullptr);
        }
      };
    };
    expect(offer_frames(reader.subject.fixture(), Video().caps(), attach("")) == GST_FLOW_OK);
    for (const char* change :
         {",type=uint16", ",type=8", ",width=63", ",height=-48", ",height=(uint)48", ",channels=0",
          ",stride=0", ",stride=-512", ",stride=2147483647", ",buffer=(buffer)00", ",buffer=7"}) {
      expect(refuses(reader.subject, attach(change), "does not hold 64x48"), change);
    }
  }
}

TEST(a_malformed_original_is_an_error) {
  const std::string frame_caps = "caps=(GstCaps)[video/x-raw,format=";
  for (const std::string& change : std::vector<std::string>{
           "buffer=(buffer)00", "buffer=7", "staged=(buffer)00", "caps=(GstCaps)[audio/x-raw]",
           "caps=(GstCaps)[EMPTY]", "caps=(GstCaps)[video/x-raw]",
           frame_caps + "YUY2,width=64,height=48]", frame_caps + "RGBA,width=64,height=48]",
           frame_caps + "I420,width=2000000000,height=48]", "source-width=0", "area-x=-1",
           "area-height=2147483647", "transposed=3", "width=-1"}) {
    Fixture keeper(on_backend("cudaresize keep-source=true"), "video/x-raw,width=32,height=24");
    keeper.set_input(Video().caps());
    keeper.push(make_frame({}, 0));
    BufferPtr frame = std::move(keeper.take_outputs().at(0).buffer);
    set_fields(fields_of(frame.get(), "CudaFiltersSource"), change);

    const Fixture restorer(on_backend("cudaresize restore=true"));
    restorer.set_input(Video{"I420", 32, 24}.caps());
    expect(restorer.offer(std::move(frame)) != GST_FLOW_OK, change);
    const std::string error = pop_complaint(restorer.bus(), GST_MESSAGE_ERROR).value_or("");
    expect(error.find("CudaFiltersSource") != std::string::npos ||
               error.find("too few") != std::string::npos ||
               error.find("resized to") != std::string::npos,
           concat(change, ": ", error));
  }
}

void cap_memory() {
  constexpr rlim_t kBytes = 512 << 20;
  // Each core has a worker with a stack of its own.
  const rlim_t cap = kBytes + rlim_t{g_get_num_processors()} * (8 << 20);
  const rlimit limit{cap, cap};
  if (setrlimit(RLIMIT_DATA, &limit) != 0) throw std::system_error(errno, std::generic_category());
}

}  // namespace

void add_bad_input_tests(TCase* tests) {
  // CUDA's driver and AddressSanitizer reserve far more than they use.
  if (tested_backend() == "cpu" && !kSanitized) cap_memory();

  const auto count = static_cast<int>(subjects().size());
  tcase_add_loop_test(tests, a_short_buffer_is_an_error, 0, count);
  tcase_add_loop_test(tests, a_video_meta_that_points_outside_is_an_error, 0, count);
  tcase_add_loop_test(tests, a_video_meta_of_another_picture_is_an_error, 0, count);
  tcase_add_loop_test(tests, a_pool_at_odd_addresses_gets_only_samples_of_one_byte, 0, count);
  tcase_add_loop_test(tests, a_pool_of_faulty_frames_is_not_written_to, 0, count);
  tcase_add_loop_test(tests, caps_refuse_frames_beyond_the_limit, 0, count);
  tcase_add_test(tests, a_question_about_frames_beyond_the_limit_only_gets_an_answer);
  tcase_add_loop_test(tests, absurd_rates_and_pixel_shapes_work_or_are_explained, 0, count);
  tcase_add_test(tests, an_absurd_output_rate_is_an_error);
  tcase_add_loop_test(tests, extreme_settings_work_or_are_explained, 0, count);
  tcase_add_loop_test(tests, absurd_boxes_leave_the_picture_alone, 0, count);
  tcase_add_loop_test(tests, a_flood_of_boxes_passes_through, 0,
                      static_cast<int>(default_subjects().size()));
  tcase_add_loop_test(tests, malformed_results_that_are_not_needed_do_no_harm, 0, count);
  tcase_add_test(tests, a_malformed_plane_is_an_error);
  tcase_add_test(tests, a_malformed_original_is_an_error);
}

}  // namespace cudafilters::test
