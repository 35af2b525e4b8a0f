// Usage: demo FOLDER [FILE]
//
// Runs six elements on FILE, or on a generated scene. FOLDER gets a video with the input on the
// left and the result on the right, and tables of the objects that were found and of their tracks.
#include <gst/gst.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

#include "scene.hpp"
#include "tracks.hpp"

namespace {

namespace files = std::filesystem;

constexpr const char* kFromFile =
    "filesrc name=source ! decodebin caps=\"video/x-raw(ANY)\" expose-all-streams=false"
    " ! videoconvert ! videoflip video-direction=auto ! deinterlace";
constexpr const char* kFromScene = "appsrc name=source";

constexpr const char* kFilters =
    " ! videoconvert ! video/x-raw,format=I420 ! tee name=input"
    " compositor name=both background=black sink_1::xpos=640"
    "   ! video/x-raw,format=I420,framerate=60/1"
    "   ! vp9enc deadline=1 cpu-used=8 target-bitrate=4000000 lag-in-frames=0"
    "   ! webmmux ! filesink name=video"
    " input. ! videoscale"
    "   ! video/x-raw,width=640,height=360,pixel-aspect-ratio=1/1"
    "   ! queue max-size-bytes=0 max-size-time=0 max-size-buffers=256 ! both.sink_0"
    " input. ! queue ! cudainterp ! video/x-raw,framerate=60/1"
    "   ! cudaresize ! video/x-raw,width=640,height=360,pixel-aspect-ratio=1/1"
    "   ! cudagauss sigma=2 ! cudadct quality=50"
    "   ! cudalabel name=label output=overlay post-messages=true"
    "   ! boxtracker name=tracker lines=<<320,360,320,0>> ! queue ! both.sink_1";

GstElement* child(GstElement* pipeline, const char* name) {
  // The pipeline keeps it alive.
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  return element;
}

void show_progress(GstElement* pipeline, int frames) {
  gint64 position = 0;
  gint64 duration = 0;
  GstElement* label = child(pipeline, "label");
  std::cerr << '\r' << frames << " frames";
  if (gst_element_query_position(label, GST_FORMAT_TIME, &position) != FALSE &&
      gst_element_query_duration(label, GST_FORMAT_TIME, &duration) != FALSE && duration > 0) {
    std::cerr << ", " << std::min<gint64>(100 * position / duration, 100) << '%';
  }
}

/// Returns the number of frames, of which cudalabel announces each.
int play(GstElement* pipeline, demo::Tracks& tracks) {
  constexpr int kFramesPerReport = 10;
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int frames = 0;;) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
    g_autoptr(GError) error = nullptr;
    if (message->type == GST_MESSAGE_EOS) {
      show_progress(pipeline, frames);
      std::cerr << '\n';
      return frames;
    }
    if (message->type == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message, &error, nullptr);
      const bool no_video =
          g_error_matches(error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN) != FALSE;
      throw std::runtime_error(no_video ? "The file has no video that this GStreamer can decode."
                                        : error->message);
    }
    if (message->type == GST_MESSAGE_WARNING) {
      gst_message_parse_warning(message, &error, nullptr);
      std::cerr << error->message << '\n';
    }
    tracks.count_crossing(message);
    if (gst_message_has_name(message, "cudalabel") != FALSE && ++frames % kFramesPerReport == 0) {
      show_progress(pipeline, frames);
    }
  }
}

std::string active_backend(GstElement* element) {
  g_auto(GValue) backend = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), "active-backend", &backend);
  auto* kinds = static_cast<GEnumClass*>(g_type_class_peek(G_VALUE_TYPE(&backend)));
  return g_enum_get_value(kinds, g_value_get_enum(&backend))->value_nick;
}

void run(const files::path& folder, const char* file) {
  const files::path video = folder / "side-by-side.webm";
  const files::path table = folder / "objects.csv";
  const files::path tracks_table = folder / "tracks.csv";
  files::create_directories(folder);
  if (file != nullptr && !files::exists(file)) {
    throw std::runtime_error(std::string("There is no file ") + file);
  }
  if (file != nullptr && files::exists(video) && files::equivalent(file, video)) {
    throw std::runtime_error(
        "The demo would write over its input. Copy that file elsewhere first.");
  }

  g_autoptr(GError) error = nullptr;
  const std::string description = std::string(file != nullptr ? kFromFile : kFromScene) + kFilters;
  demo::Tracks tracks;
  const auto stop = [](GstElement* element) {
    gst_element_set_state(element, GST_STATE_NULL);
    gst_object_unref(element);
  };
  const std::unique_ptr<GstElement, decltype(stop)> pipeline(
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  if (!pipeline) throw std::runtime_error(error->message);

  // As properties, so that no character of a name can be read as part of the pipeline.
  g_object_set(child(pipeline.get(), "video"), "location", video.c_str(), nullptr);
  g_object_set(child(pipeline.get(), "label"), "location", table.c_str(), nullptr);
  g_object_set(child(pipeline.get(), "tracker"), "location", tracks_table.c_str(), nullptr);
  tracks.watch(child(pipeline.get(), "tracker"));
  if (file != nullptr) {
    g_object_set(child(pipeline.get(), "source"), "location", file, nullptr);
  } else {
    demo::play_scene(child(pipeline.get(), "source"));
  }

  g_autoptr(GTimer) timer = g_timer_new();
  const int frames = play(pipeline.get(), tracks);
  std::cout.precision(1);
  std::cout << std::fixed << "Video:   " << video.string() << "\nObjects: " << table.string()
            << " and " << tracks_table.string()
            << "\nBackend: " << active_backend(child(pipeline.get(), "label"))
            << "\nSpeed:   " << frames / g_timer_elapsed(timer, nullptr)
            << " frames/s, decoding and encoding included\n";
  tracks.print(std::cout);
}

}  // namespace

int main(int argc, char** argv) try {
  gst_init(nullptr, nullptr);
  if (argc != 2 && argc != 3) throw std::runtime_error("Usage: demo FOLDER [FILE]");
  run(argv[1], argv[2]);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << '\n' << error.what() << '\n';
  return EXIT_FAILURE;
}
