#include "tests/support/pipeline.hpp"

#include <gst/app/gstappsink.h>

#include <stdexcept>
#include <utility>

namespace cudafilters::test {
namespace {

/// One that waits at EOS for its frames to be pulled can block a change of state for good.
constexpr const char* kSink =
    "appsink name=sink sync=false max-buffers=1 enable-last-sample=false wait-on-eos=false";

GstPadProbeReturn hand_over(GstPad* pad, GstPadProbeInfo* info, gpointer take) {
  const CapsPtr caps(gst_pad_get_current_caps(pad));
  (*static_cast<Taker*>(take))({GST_PAD_PROBE_INFO_BUFFER(info), caps.get()});
  return GST_PAD_PROBE_DROP;
}

GstBusSyncReply keep_errors(GstBus* /*bus*/, GstMessage* message, gpointer /*data*/) {
  if (message->type == GST_MESSAGE_ERROR) return GST_BUS_PASS;
  gst_message_unref(message);
  return GST_BUS_DROP;
}

}  // namespace

void divert_frames(GstPad* pad, Taker take) {
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, hand_over, new Taker(std::move(take)),
                    [](gpointer taker) { delete static_cast<Taker*>(taker); });
}

std::optional<std::string> pop_complaint(GstBus* bus, GstMessageType type) {
  const MiniObjectPtr<GstMessage> message(gst_bus_pop_filtered(bus, type));
  if (!message) return std::nullopt;
  const GValue* error = gst_structure_get_value(gst_message_get_structure(message.get()), "gerror");
  return static_cast<const GError*>(g_value_get_boxed(error))->message;
}

Pipeline::Pipeline(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  const std::string whole = description + " ! " + kSink;
  GstElement* pipeline =
      gst_parse_launch_full(whole.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) throw std::runtime_error(description + ": " + error->message);
  pipeline_ = hold(pipeline);
  sink_ = element("sink");
}

Pipeline::~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }

ObjectPtr<GstElement> Pipeline::element(const char* name) const {
  return ObjectPtr<GstElement>(gst_bin_get_by_name(GST_BIN(get()), name));
}

void Pipeline::set_state(GstState state) const {
  gst_element_set_state(get(), state);
  throw_posted_error();
}

void Pipeline::preroll() const {
  set_state(GST_STATE_PAUSED);
  gst_element_get_state(get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
  throw_posted_error();
}

std::optional<Output> Pipeline::pull() const {
  GstAppSink* sink = GST_APP_SINK(sink_.get());
  while (true) {
    const MiniObjectPtr<GstSample> sample(gst_app_sink_try_pull_sample(sink, 50 * GST_MSECOND));
    if (sample) {
      return Output(gst_sample_get_buffer(sample.get()), gst_sample_get_caps(sample.get()));
    }
    throw_posted_error();
    if (gst_app_sink_is_eos(sink) != FALSE) return std::nullopt;
  }
}

Shots Pipeline::play() const {
  set_state(GST_STATE_PLAYING);
  Shots shots;
  while (const auto output = pull()) shots.emplace_back(*output);
  return shots;
}

void Pipeline::play_in_step(Taker take) const {
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(get()), keep_errors, nullptr, nullptr);
  divert_frames(GST_BASE_SINK_PAD(sink_.get()), std::move(take));
  static_cast<void>(play());
}

void Pipeline::replace_sink() {
  const ObjectPtr<GstPad> upstream(gst_pad_get_peer(GST_BASE_SINK_PAD(sink_.get())));
  gst_bin_remove(GST_BIN(get()), sink_.get());
  sink_ = hold(gst_parse_launch(kSink, nullptr));
  gst_bin_add(GST_BIN(get()), sink_.get());
  gst_pad_link_full(upstream.get(), GST_BASE_SINK_PAD(sink_.get()), GST_PAD_LINK_CHECK_NOTHING);
}

void Pipeline::throw_posted_error() const {
  if (const auto error = pop_complaint(GST_ELEMENT_BUS(get()), GST_MESSAGE_ERROR)) {
    throw std::runtime_error(*error);
  }
}

}  // namespace cudafilters::test
