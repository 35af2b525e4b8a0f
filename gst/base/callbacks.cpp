#include "gst/base/callbacks.hpp"

#include <utility>

#include "gst/base/box_users.hpp"
#include "gst/base/jpeg_encoders.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/colorimetry.hpp"
#include "gst/util/errors.hpp"
#include "gst/util/segment.hpp"

namespace cudafilters {
namespace {

GstBaseTransformClass* parent_class() {
  return GST_BASE_TRANSFORM_CLASS(g_type_class_peek_static(GST_TYPE_BASE_TRANSFORM));
}

/// Calls `work` with the element's filter, and posts what it throws.
template <class Work>
GstFlowReturn with_filter(GstBaseTransform* transform, const Work& work) {
  return run_guarded(GST_ELEMENT(transform), [&] { work(filter_of(transform)); });
}

template <class Work>
gboolean succeeds(GstBaseTransform* transform, const Work& work) {
  return with_filter(transform, work) == GST_FLOW_OK ? TRUE : FALSE;
}

/// Unlike frames and events, serialised queries also reach a pad that is not active. They hold
/// this.
class StreamLock : Immovable {
 public:
  explicit StreamLock(GstBaseTransform* transform) : pad_(transform->sinkpad) {
    GST_PAD_STREAM_LOCK(pad_);
  }
  ~StreamLock() { GST_PAD_STREAM_UNLOCK(pad_); }

 private:
  GstPad* pad_;
};

/// Whether the frames before `event` end there.
bool ends_run(GstBaseTransform* transform, const GstSegment& segment, GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_CAPS: {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      const CapsPtr current(gst_pad_get_current_caps(transform->sinkpad));
      return current && gst_caps_is_equal(current.get(), caps) == FALSE;
    }
    case GST_EVENT_SEGMENT:
      return !continues(segment, segment_of(event));
    case GST_EVENT_STREAM_START:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      return true;
    default:
      return false;
  }
}

}  // namespace

/// GStreamer's virtual methods, each passed on to the Filter.
struct FilterCallbacks {
  static BackendChoice& backend_choice(GObject* object) {
    return filter_of(object).backend_choice_;
  }

  static InputDepth& input_depth(GObject* object) { return filter_of(object).input_depth_; }

  static void finalize(GObject* object) {
    delete &filter_of(object);
    G_OBJECT_CLASS(parent_class())->finalize(object);
  }

  static void set_context(GstElement* element, GstContext* context) {
    filter_of(element).backend_choice_.set_context(context);
    GST_ELEMENT_CLASS(parent_class())->set_context(element, context);
  }

  static gboolean start(GstBaseTransform* transform) {
    const StreamLock lock(transform);
    const gboolean started = succeeds(transform, [](Filter& filter) {
      filter.input_segment_ = {};
      check_settings(filter);
      filter.backend_choice_.start();
      filter.start();
    });
    if (started == FALSE) stop(transform);
    return started;
  }

  // It has posted its error; failing as well would keep the pipeline from shutting down.
  static gboolean stop(GstBaseTransform* transform) {
    const StreamLock lock(transform);
    with_filter(transform, [](Filter& filter) { filter.stop(); });
    with_filter(transform, [](Filter& filter) {
      filter.refusals_.explain_failure();
      filter.flush();
      filter.drop_leases();
      filter.waiting_events_.clear();
      filter.downstream_ = {};
      filter.branch_room_.reset();
      filter.backend_choice_.stop();
    });
    return TRUE;
  }

  static GstCaps* transform_caps(GstBaseTransform* transform, GstPadDirection direction,
                                 GstCaps* caps, GstCaps* wanted) {
    const Filter& filter = filter_of(transform);
    // What is unknown of a colorimetry depends on the input's size, so both steps are on its side.
    CapsPtr given(gst_caps_ref(caps));
    if (direction == GST_PAD_SINK) {
      given = with_completed_colorimetry(structures_of(caps, [&](const GstStructure* fields) {
        return filter.refusals_.cause_in(fields).empty();
      }));
    }
    CapsPtr widened = filter.add_formats(
        direction, in_either_memory(given.get(), filter.backend_choice_.allows_cuda_memory(),
                                    [&](GstStructure* fields) { filter.widen_caps(fields); }));
    if (direction == GST_PAD_SRC) widened = with_partial_colorimetry(std::move(widened));
    const CapsPtr possible(gst_pad_get_pad_template_caps(transform->srcpad));
    CapsPtr result(
        gst_caps_intersect_full(widened.get(), possible.get(), GST_CAPS_INTERSECT_FIRST));
    if (wanted == nullptr) return result.release();
    return gst_caps_intersect_full(wanted, result.get(), GST_CAPS_INTERSECT_FIRST);
  }

  // GstBaseTransform fixes only its output, and only in the streaming thread.
  static GstCaps* fixate_caps(GstBaseTransform* transform, GstPadDirection /*direction*/,
                              GstCaps* from, GstCaps* candidates) {
    CapsPtr result(candidates);
    const gboolean fixed = succeeds(transform, [&](Filter& filter) {
      if (CapsPtr data = filter.fixate_data_caps(from, result.get())) {
        result = std::move(data);
        return;
      }
      const CapsPtr formats = filter.choose_formats(from, std::move(result));
      const auto fixate = [&](bool resized) {
        result = preferring_colorimetry_of(from, CapsPtr(gst_caps_ref(formats.get())), resized);
        result = first_in_preferred_memory(result.get(), transform->srcpad);
        filter.fixate_caps(from, gst_caps_get_structure(result.get(), 0));
        result.reset(gst_caps_fixate(result.release()));
      };
      // Only the first attempt shows whether the size changes.
      fixate(false);
      if (VideoFormat(result.get()).size() != VideoFormat(from).size()) fixate(true);
    });
    return fixed != FALSE ? result.release() : gst_caps_new_empty();
  }

  static gboolean set_caps(GstBaseTransform* transform, GstCaps* input, GstCaps* output) {
    GST_INFO_OBJECT(transform, "caps: %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, input, output);
    return succeeds(transform, [&](Filter& filter) {
      filter.input_ = VideoFormat(input).with_depth(filter.bit_depth());
      filter.output_ = VideoFormat(is_raw_video(output) ? output : input);
      // Levels that stay in their format keep their depth.
      if (filter.output_.format().name == filter.input_.format().name) {
        filter.output_ = filter.output_.with_depth(filter.bit_depth());
      }
      filter.drop_leases();
      filter.configure();
      filter.make_room_in_branches();
      warn_of_misreading_encoder(transform->srcpad, filter.output_);
      filter.engine().trim_memory();
    });
  }

  static gboolean propose_allocation(GstBaseTransform* transform, GstQuery* /*decided*/,
                                     GstQuery* query) {
    return succeeds(transform, [&](const Filter& filter) {
      const guint held_downstream =
          filter.passes_frames_on() ? filter.downstream_.held_frames() : 0;
      offer_allocation(query, filter.engine(), filter.held_frames() + held_downstream);
      GST_INFO_OBJECT(transform, "offered upstream: %" GST_PTR_FORMAT, query);
      if (filter.reads_crop_meta()) {
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
      }
    });
  }

  static gboolean decide_allocation(GstBaseTransform* transform, GstQuery* query) {
    return succeeds(transform, [&](Filter& filter) {
      GstCaps* caps = nullptr;
      gst_query_parse_allocation(query, &caps, nullptr);
      filter.downstream_ = is_raw_video(caps)
                               ? Downstream(query, filter.engine(), GST_ELEMENT(transform))
                               : Downstream(query);
    });
  }

  static GstFlowReturn submit_input_buffer(GstBaseTransform* transform, gboolean discontinuous,
                                           GstBuffer* input) {
    BufferPtr buffer(input);
    return with_filter(transform, [&](Filter& filter) {
      sync_controlled_properties(transform, GST_BUFFER_PTS(input));
      check_settings(filter);
      if (filter.backend_choice_.follow(input)) {
        filter.drop_leases();
        gst_base_transform_reconfigure_src(transform);
      }
      filter.engine().follow(input);
      if (filter.needs_new_caps(input)) gst_base_transform_reconfigure_src(transform);
      if (!filter.waiting_events_.empty()) negotiate_late(transform);

      // The parent renegotiates, drops a late frame, and leaves any other in `queued_buf`.
      const GstFlowReturn flow =
          parent_class()->submit_input_buffer(transform, discontinuous, buffer.release());
      if (flow != GST_FLOW_OK) throw FlowStopped(flow);
      buffer.reset(std::exchange(transform->queued_buf, nullptr));
      filter.accept(Frame(std::move(buffer), filter.input_));
    });
  }

  static GstFlowReturn generate_output(GstBaseTransform* transform, GstBuffer** output) {
    return with_filter(transform,
                       [&](Filter& filter) { *output = filter.next_output().release(); });
  }

  static gboolean sink_event(GstBaseTransform* transform, GstEvent* event) {
    Filter& filter = filter_of(transform);
    EventPtr passed(event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
      filter.flush();
      filter.input_segment_ = {};
      std::erase_if(filter.waiting_events_, [](const EventPtr& waiting) {
        return !GST_EVENT_IS_STICKY(waiting.get()) ||
               GST_EVENT_TYPE(waiting.get()) == GST_EVENT_SEGMENT;
      });
    }
    if (GST_EVENT_IS_SERIALIZED(event)) {
      if ((filter.drains_freely() || ends_run(transform, filter.input_segment_, event)) &&
          !drain(transform)) {
        return FALSE;
      }
      if (GST_EVENT_TYPE(event) == GST_EVENT_EOS &&
          succeeds(transform, [](Filter& ended) { ended.finish(); }) == FALSE) {
        return FALSE;
      }
      if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) filter.input_segment_ = segment_of(event);
      passed = filter.pass_downstream(std::move(passed));
      if (!passed) return TRUE;
      if (has_to_wait(filter, GST_EVENT_TYPE(passed.get()))) {
        filter.waiting_events_.push_back(std::move(passed));
        return TRUE;
      }
      if (GST_EVENT_TYPE(passed.get()) != GST_EVENT_FLUSH_STOP) send_waiting_events(transform);
    }
    return parent_class()->sink_event(transform, passed.release());
  }

  /// An element stops its source pad before its sink pad. GstBaseTransform calls an event that
  /// comes in between a failure, and upstream would post an error for an ordinary stop.
  static GstFlowReturn sink_pad_event(GstPad* /*pad*/, GstObject* element, GstEvent* event) {
    GstBaseTransform* transform = GST_BASE_TRANSFORM(element);
    const bool is_caps = GST_EVENT_TYPE(event) == GST_EVENT_CAPS;
    if (sink_event(transform, event) != FALSE) return GST_FLOW_OK;
    if (GST_PAD_IS_FLUSHING(transform->srcpad)) return GST_FLOW_FLUSHING;
    return is_caps ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
  }

  static gboolean src_event(GstBaseTransform* transform, GstEvent* event) {
    Filter& filter = filter_of(transform);
    EventPtr passed(event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_QOS && filter.needs_every_frame() &&
        gst_base_transform_is_qos_enabled(transform) == FALSE) {
      return TRUE;
    }
    passed = filter.pass_upstream(std::move(passed));
    return passed ? parent_class()->src_event(transform, passed.release()) : TRUE;
  }

  static gboolean query(GstBaseTransform* transform, GstPadDirection direction, GstQuery* query) {
    Filter& filter = filter_of(transform);
    if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
        filter.backend_choice_.answer_context_query(query)) {
      return TRUE;
    }
    if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED(query) &&
        !filter.backend_choice_.is_started()) {
      return FALSE;
    }
    if (direction == GST_PAD_SINK && asks_for_box_user(query) && filter.uses_boxes()) return TRUE;
    if (direction == GST_PAD_SRC && filter.answer_downstream(query)) return TRUE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN && filter.drains_freely() && !drain(transform)) {
      return FALSE;
    }
    // The parent would negotiate first.
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && direction == GST_PAD_SINK &&
        !filter.waiting_events_.empty()) {
      return propose_allocation(transform, nullptr, query);
    }
    const gboolean answered = GST_QUERY_TYPE(query) == GST_QUERY_CAPS
                                  ? answer_caps_query(transform, direction, query)
                                  : parent_class()->query(transform, direction, query);
    if (answered == FALSE) return FALSE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) add_latency(query, filter.latency_);
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && direction == GST_PAD_SINK) {
      prefer_usual_formats(query);
    }
    if (direction == GST_PAD_SINK) filter.refusals_.review_answer(query);
    if (direction == GST_PAD_SRC) filter.refusals_.review_offer(query);
    return TRUE;
  }

 private:
  static gboolean answer_caps_query(GstBaseTransform* transform, GstPadDirection direction,
                                    GstQuery* query) {
    const Filter& filter = filter_of(transform);
    gboolean answered = FALSE;
    filter.with_steady_rules([&] {
      gst_base_transform_set_prefer_passthrough(transform,
                                                static_cast<gboolean>(filter.prefers_equal_caps()));
      answered = parent_class()->query(transform, direction, query);
    });
    return answered;
  }

  /// Not as each is set, since properties may be set in any order.
  static void check_settings(Filter& filter) {
    const auto* klass = reinterpret_cast<const FilterClass*>(G_OBJECT_GET_CLASS(filter.element()));
    warn_of(filter.element(), filter.backend_choice_.take_settings_in_vain());
    warn_of(filter.element(), klass->definition->take_settings_in_vain(filter));
  }

  static bool has_to_wait(const Filter& filter, GstEventType type) {
    if (type == GST_EVENT_CAPS) return filter.takes_caps_from_frames();
    // After these no frame may come, and sinks wait for them.
    const bool urgent = type == GST_EVENT_EOS || type == GST_EVENT_GAP ||
                        type == GST_EVENT_SEGMENT_DONE || type == GST_EVENT_FLUSH_STOP;
    return !filter.waiting_events_.empty() && !urgent;
  }

  /// Says whether the caps among them were taken.
  static bool send_waiting_events(GstBaseTransform* transform) {
    bool negotiated = true;
    for (EventPtr& event : std::exchange(filter_of(transform).waiting_events_, {})) {
      const bool is_caps = GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS;
      const bool taken = parent_class()->sink_event(transform, event.release()) != FALSE;
      if (is_caps) negotiated = taken;
    }
    return negotiated;
  }

  static void negotiate_late(GstBaseTransform* transform) {
    if (!send_waiting_events(transform)) {
      throw FlowStopped(GST_PAD_IS_FLUSHING(transform->srcpad) ? GST_FLOW_FLUSHING
                                                               : GST_FLOW_NOT_NEGOTIATED);
    }
    // The pad has had these caps since they came, so the parent may have seen no change.
    Filter& filter = filter_of(transform);
    filter.input_ = VideoFormat(CapsPtr(gst_pad_get_current_caps(transform->sinkpad)).get());
    filter.renew_upstream_allocation();
  }

  /// Fails only after an error. Frames that downstream refuses are dropped.
  static bool drain(GstBaseTransform* transform) {
    const GstFlowReturn flow = with_filter(transform, [](Filter& filter) {
      filter.drain();
      filter.push_pending();
    });
    if (flow != GST_FLOW_OK) filter_of(transform).flush();
    return flow != GST_FLOW_ERROR;
  }

  static void sync_controlled_properties(GstBaseTransform* transform, GstClockTime time) {
    const GstSegment& segment = filter_of(transform).input_segment_;
    if (segment.format != GST_FORMAT_TIME) return;
    time = gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, time);
    if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(transform), time);
  }

  static void add_latency(GstQuery* query, GstClockTime latency) {
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    gst_query_set_latency(query, live, least + latency,
                          GST_CLOCK_TIME_IS_VALID(most) ? most + latency : most);
  }
};

void init_base_class(gpointer klass, gpointer /*data*/) {
  install_properties<BackendChoice, FilterCallbacks::backend_choice>(G_OBJECT_CLASS(klass));
  G_OBJECT_CLASS(klass)->finalize = FilterCallbacks::finalize;
  GST_ELEMENT_CLASS(klass)->set_context = FilterCallbacks::set_context;

  GstBaseTransformClass* methods = GST_BASE_TRANSFORM_CLASS(klass);
  methods->start = FilterCallbacks::start;
  methods->stop = FilterCallbacks::stop;
  methods->transform_caps = FilterCallbacks::transform_caps;
  methods->fixate_caps = FilterCallbacks::fixate_caps;
  methods->set_caps = FilterCallbacks::set_caps;
  methods->propose_allocation = FilterCallbacks::propose_allocation;
  methods->decide_allocation = FilterCallbacks::decide_allocation;
  methods->submit_input_buffer = FilterCallbacks::submit_input_buffer;
  methods->generate_output = FilterCallbacks::generate_output;
  methods->sink_event = FilterCallbacks::sink_event;
  methods->src_event = FilterCallbacks::src_event;
  methods->query = FilterCallbacks::query;
  // Only the default generate_output calls this, but without it no output pool is negotiated.
  methods->transform = [](GstBaseTransform*, GstBuffer*, GstBuffer*) {
    return GST_FLOW_NOT_SUPPORTED;
  };
}

void init_video_class(gpointer klass, gpointer /*data*/) {
  install_properties<InputDepth, FilterCallbacks::input_depth>(G_OBJECT_CLASS(klass));
}

void init_sink_pad(GstPad* pad) {
  gst_pad_set_event_full_function(pad, FilterCallbacks::sink_pad_event);
}

}  // namespace cudafilters
