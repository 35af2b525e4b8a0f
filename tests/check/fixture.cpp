#include "tests/check/fixture.hpp"

#include <gst/base/gstbasetransform.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "core/util/error.hpp"
#include "tests/check/settings.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

std::vector<ObjectPtr<GstElementFactory>> factories() {
  std::vector<ObjectPtr<GstElementFactory>> all;
  g_autoptr(GList) features =
      gst_registry_get_feature_list_by_plugin(gst_registry_get(), "cudafilters");
  for (const GList* item = features; item != nullptr; item = item->next) {
    all.emplace_back(GST_ELEMENT_FACTORY(item->data));
  }
  return all;
}

std::set<std::string> input_formats() {
  std::set<std::string> names;
  for (const auto& factory : factories()) {
    const ObjectPtr<GstElement> element = hold(gst_element_factory_create(factory.get(), nullptr));
    const CapsPtr caps(gst_caps_normalize(
        gst_pad_get_pad_template_caps(GST_BASE_TRANSFORM_SRC_PAD(element.get()))));
    for (guint i = 0; i < gst_caps_get_size(caps.get()); ++i) {
      const GstStructure* fields = gst_caps_get_structure(caps.get(), i);
      if (gst_structure_has_name(fields, "video/x-raw") == FALSE) continue;
      names.insert(gst_structure_get_string(fields, "format"));
    }
  }
  return names;
}

/// Asks for a new size or rate if the element can change it.
std::string demanding_caps(GstElement* element) {
  const CapsPtr input(gst_caps_from_string(Video().caps().c_str()));
  const CapsPtr possible(GST_BASE_TRANSFORM_GET_CLASS(element)->transform_caps(
      GST_BASE_TRANSFORM(element), GST_PAD_SINK, input.get(), nullptr));
  const auto is_free = [&](const char* field) {
    return gst_value_is_fixed(
               gst_structure_get_value(gst_caps_get_structure(possible.get(), 0), field)) == FALSE;
  };
  return std::string("video/x-raw") +
         (is_free("width") ? concat(",width=", kResized.width, ",height=", kResized.height) : "") +
         (is_free("framerate") ? ",framerate=50/1" : "");
}

/// What a setting means nothing without.
const char* needs_of(const std::string& mode) {
  if (mode.starts_with("cudadct shifts=")) return " mode=denoise";
  if (mode.starts_with("cudainterp footprint=")) return " mode=warp";
  if (mode == "cudacompare reference=hsv") return " hsv-range=<300,100,0,1,0.3,0.8>";
  if (mode == "cudacompare op=between") return " value=60 upper-value=170";
  if (!mode.starts_with("cudagauss style=")) return "";
  return " region=rects rects=<<3,5,41,30>,<30,9,300,170>> feather=2 fill-color=0xff828282";
}

/// For an element that by default changes nothing, or does not scale.
const char* work_for(const std::string& name) {
  if (name == "cudaconvolve") return " kernel-x=<1,2,-1,3> kernel-y=<2,1,1> multiplier=0.05";
  return name == "cudatensor" ? " width=45 height=37" : "";
}

void add_modes(GstElementFactory* factory, std::vector<Subject>& all) {
  const ObjectPtr<GstElement> element = hold(gst_element_factory_create(factory, nullptr));
  const std::string name = GST_OBJECT_NAME(factory);
  const Subject plain{name + work_for(name), demanding_caps(element.get()), true};
  all.push_back(plain);

  for (GParamSpec* spec : own_properties(element.get())) {
    if (!G_IS_PARAM_SPEC_ENUM(spec)) continue;
    const GParamSpecEnum* choice = G_PARAM_SPEC_ENUM(spec);
    for (const GEnumValue& mode :
         std::span(choice->enum_class->values, choice->enum_class->n_values)) {
      const std::string setting = std::string(spec->name) + "=" + mode.value_nick;
      if (mode.value != choice->default_value && works_on_plain_frames(setting)) {
        all.push_back({concat(plain.element, " ", setting, needs_of(concat(name, " ", setting))),
                       plain.output_caps});
      }
    }
  }
  if (name == "cudagauss") {
    all.push_back(
        {name + " region=rects rects=<<-3,0,40,31>,<20,9,300,170>> shape=ellipse feather=5",
         plain.output_caps});
    all.push_back({name + " region=rects rects=<<5,3,50,30>> region-invert=true feather=3",
                   plain.output_caps});
  }
  if (name == "cudacompare") {
    all.push_back({name + " reference=background op=differs", plain.output_caps});
  }
  if (name == "cudalabel") all.push_back({name + " split=1 output=overlay", plain.output_caps});
  if (name == "cudaintegral") {
    all.push_back({name + " mode=threshold method=sauvola", plain.output_caps});
    all.push_back({name + " mode=stddev window=101", plain.output_caps});
  }
  if (name == "cudatensor") {
    all.push_back(
        {plain.element + " region=rects rects=<<-3,0,40,31>,<0,-9,300,170>>", plain.output_caps});
  }
  if (name == "cudaresize") {
    for (const char* output : {",format=RGB", ",format=NV12,colorimetry=bt2020"}) {
      all.push_back({name, plain.output_caps + output});
    }
  }
}

GstPadProbeReturn limit_pool(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer limited) {
  GstQuery* query = gst_pad_probe_info_get_query(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  g_autoptr(GstBufferPool) pool = nullptr;
  guint size = 0;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, nullptr, nullptr);
  gst_query_set_nth_allocation_pool(query, 0, pool, size, 2, 2);
  *static_cast<bool*>(limited) = pool != nullptr;
  return GST_PAD_PROBE_OK;
}

}  // namespace

Fixture::Fixture(const std::string& element, const std::string& output_caps) : bus_(gst_bus_new()) {
  const ObjectPtr<GstElement> made = hold(gst_parse_launch(element.c_str(), nullptr));
  gst_element_set_bus(made.get(), bus());
  harness_ = gst_harness_new_with_element(made.get(), "sink", "src");
  gst_harness_set_sink_caps_str(harness_, output_caps.c_str());
  divert_frames(harness_->sinkpad,
                [this](Output output) { outputs_.push_back(std::move(output)); });
}

Fixture::~Fixture() {
  // Its messages hold the element.
  gst_bus_set_flushing(bus(), TRUE);
  gst_harness_teardown(harness_);
}

bool Fixture::accepts(const Video& video) const {
  const CapsPtr caps(gst_caps_from_string(video.caps().c_str()));
  return gst_pad_peer_query_accept_caps(harness_->srcpad, caps.get()) != FALSE;
}

void Fixture::set_input(const std::string& caps) const {
  gst_harness_set_src_caps_str(harness_, caps.c_str());
}

PoolPtr Fixture::proposed_pool(const Video& video) const {
  const CapsPtr caps(gst_caps_from_string(video.caps().c_str()));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  expect(gst_pad_peer_query(harness_->srcpad, query.get()) != FALSE);
  GstBufferPool* pool = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, nullptr, nullptr, nullptr);
  expect(gst_buffer_pool_set_active(pool, TRUE) != FALSE);
  return PoolPtr(pool);
}

GstFlowReturn Fixture::offer(BufferPtr buffer) const {
  return gst_harness_push(harness_, buffer.release());
}

void Fixture::push(BufferPtr buffer) const {
  const GstFlowReturn flow = offer(std::move(buffer));
  expect(flow == GST_FLOW_OK,
         flow == GST_FLOW_OK
             ? ""
             : pop_complaint(bus(), GST_MESSAGE_ERROR).value_or(gst_flow_get_name(flow)));
}

void Fixture::send(GstEvent* event) const {
  expect(gst_harness_push_event(harness_, event) != FALSE);
}

std::vector<Output> Fixture::take_outputs() { return std::exchange(outputs_, {}); }

Shots Fixture::take_shots() {
  const std::vector<Output> outputs = take_outputs();
  return {outputs.begin(), outputs.end()};
}

Shots Fixture::finish() {
  send(gst_event_new_eos());
  return take_shots();
}

Shots Fixture::run(const Video& video, const std::function<BufferPtr(const Video&, int)>& make,
                   int frames) {
  set_input(video.caps());
  for (int i = 0; i < frames; ++i) push(make(video, i));
  return finish();
}

bool Fixture::output_has(const std::string& fields) const {
  const CapsPtr caps(gst_pad_get_current_caps(harness_->sinkpad));
  const CapsPtr wanted(gst_caps_from_string(("video/x-raw," + fields).c_str()));
  return caps && gst_caps_is_subset(caps.get(), wanted.get()) != FALSE;
}

bool Fixture::reports(const std::string& words) const {
  return pop_complaint(bus(), GST_MESSAGE_ERROR).value_or("").find(words) != std::string::npos;
}

void limit_pool_to_two(GstElement* element, bool& limited) {
  const ObjectPtr<GstPad> pad(gst_element_get_static_pad(element, "sink"));
  gst_pad_add_probe(pad.get(),
                    combine(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, GST_PAD_PROBE_TYPE_PULL),
                    limit_pool, &limited, nullptr);
}

bool Subject::sets(std::initializer_list<std::string_view> words) const {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return element.find(word) != std::string::npos; });
}

bool Subject::estimates_flow() const {
  return sets({"cudadenoise", "cudainterp"}) && !sets({"mode=blend", "mode=repeat"});
}

Fixture Subject::fixture() const { return Fixture(on_backend(element), output_caps); }

const std::vector<Subject>& subjects() {
  static const std::vector<Subject> kSubjects = [] {
    std::vector<Subject> all;
    for (const auto& factory : factories()) add_modes(factory.get(), all);
    g_assert(!all.empty());
    std::ranges::stable_sort(all, {}, &Subject::element);
    return all;
  }();
  return kSubjects;
}

std::vector<Subject> default_subjects() {
  std::vector<Subject> all = subjects();
  std::erase_if(all, [](const Subject& subject) { return !subject.is_default; });
  return all;
}

const Subject& subject_in_turn(int turn) {
  const std::vector<Subject> elements = default_subjects();
  const auto modes = std::ranges::equal_range(subjects(), elements[turn % elements.size()].name(),
                                              {}, &Subject::name);
  return modes[turn / std::ssize(elements) % std::ssize(modes)];
}

std::vector<Video> every_format_in(int width, int height) {
  static const std::set<std::string> kFormats = input_formats();
  std::vector<Video> videos;
  videos.reserve(kFormats.size());
  for (const std::string& format : kFormats) videos.push_back({format, width, height});
  return videos;
}

std::vector<Video> every_format_and_size() {
  std::vector<Video> videos{{"NV12", 16384, 1}, {"NV12", 1, 16384}};
  const Size large = on_real_gpu() ? Size{641, 479} : Size{321, 239};
  for (const auto& [width, height] : {Size{1, 1}, Size{2, 2}, Size{7, 5}, large}) {
    std::ranges::copy(every_format_in(width, height), std::back_inserter(videos));
  }
  return videos;
}

std::vector<Video> share_of(std::vector<Video> videos, int subject, Sharing sharing) {
  const bool is_default = subjects()[subject].is_default;
  int turn = subject;
  std::erase_if(videos, [&](const Video& video) {
    const bool is_large = video.width * video.height > 10'000;
    if (is_default && (video.format == "NV12" || !is_large)) return false;
    if (video.format == "NV12" && !(is_large && subjects()[subject].estimates_flow())) return false;
    return ++turn % (is_large ? sharing.large : sharing.small) != 0;
  });
  return videos;
}

}  // namespace cudafilters::test
