/* Prints the bright regions of each frame of a video, and blurs harder after every frame that
 * still has specks.
 *
 *   cc despeckle.c $(pkg-config --cflags --libs gstreamer-cudafilters-1.0 gstreamer-app-1.0) */

#include <gst/app/app.h>
#include <gst/cudafilters/regions.h>
#include <stdlib.h>

static const guint kLargestSpeck = 20;
static const gdouble kSigmaStep = 1;
static const gdouble kLargestSigma = 8;

typedef struct {
  GstElement* blur;
  gdouble sigma;
  guint frame;
} Despeckler;

/* This runs in the thread of the blur, so the very next frame gets the new sigma. */
static GstFlowReturn on_sample(GstAppSink* sink, gpointer data) {
  Despeckler* state = data;
  g_autoptr(GstSample) sample = gst_app_sink_pull_sample(sink);
  if (!sample) return GST_FLOW_FLUSHING;

  GstCudaFiltersRegionTable table;
  if (!gst_cuda_filters_region_table_from_buffer(&table, gst_sample_get_buffer(sample))) {
    GST_ELEMENT_ERROR(sink, STREAM, FAILED, ("A frame has no region table."), (NULL));
    return GST_FLOW_ERROR;
  }
  g_print("frame=%u sigma=%g count=%u\n", state->frame++, state->sigma, table.count);

  gboolean has_specks = FALSE;
  GstCudaFiltersRegion region;
  for (guint i = 0; gst_cuda_filters_region_table_get_row(&table, i, &region); ++i) {
    g_print("  label=%u area=%u cx=%.2f cy=%.2f\n", region.label, region.area, region.cx,
            region.cy);
    if (region.area <= kLargestSpeck) has_specks = TRUE;
  }
  if (has_specks && state->sigma < kLargestSigma) {
    state->sigma += kSigmaStep;
    g_object_set(state->blur, "sigma", state->sigma, NULL);
  }
  return GST_FLOW_OK;
}

static void play_to_the_end(GstElement* pipeline, GError** error) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, error, NULL);
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void despeckle(const char* video, GError** error) {
  g_autoptr(GstElement) pipeline = gst_parse_launch_full(
      "filesrc name=source ! decodebin ! videoconvert ! cudagauss name=blur sigma=0 ! cudalabel"
      " ! appsink name=sink sync=false",
      NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline) return;

  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) blur = gst_bin_get_by_name(GST_BIN(pipeline), "blur");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  /* As a property, the name is never read as pipeline syntax. */
  g_object_set(source, "location", video, NULL);

  Despeckler state = {.blur = blur};
  GstAppSinkCallbacks callbacks = {.new_sample = on_sample};
  gst_app_sink_set_callbacks(GST_APP_SINK(sink), &callbacks, &state, NULL);
  play_to_the_end(pipeline, error);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    g_printerr("Usage: %s VIDEO\n", argv[0]);
    return EXIT_FAILURE;
  }
  gst_init(NULL, NULL);
  g_autoptr(GError) error = NULL;
  despeckle(argv[1], &error);
  if (error) g_printerr("%s: %s\n", argv[1], error->message);
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
