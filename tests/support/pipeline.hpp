#pragma once

#include <gst/video/video.h>

#include <functional>
#include <optional>
#include <string>

#include "core/util/immovable.hpp"
#include "tests/support/shot.hpp"

namespace cudafilters::test {

using Taker = std::function<void(Output)>;

/// From now on `take` gets the frames that reach `pad`, in the thread that pushes them.
void divert_frames(GstPad* pad, Taker take);

/// The text of the next message of `type` on `bus`, if there is one.
std::optional<std::string> pop_complaint(GstBus* bus, GstMessageType type);

/// A parsed pipeline that ends in an appsink. Its methods throw the errors that it posts.
class Pipeline : Immovable {
 public:
  explicit Pipeline(const std::string& description);
  ~Pipeline();

  [[nodiscard]] GstElement* get() const { return pipeline_.get(); }
  [[nodiscard]] ObjectPtr<GstElement> element(const char* name) const;

  /// Does not wait for the first frame.
  void set_state(GstState state) const;
  void preroll() const;

  /// Empty at the end of the stream.
  [[nodiscard]] std::optional<Output> pull() const;

  /// Plays to the end of the stream.
  [[nodiscard]] Shots play() const;

  /// The same, but `take` gets each frame in the streaming thread, and of the messages only errors
  /// are kept. A reader in another thread lags by chance, and pools grow with its longest lag.
  void play_in_step(Taker take) const;

  /// For a stopped pipeline. The appsink of GStreamer 1.22 keeps its last frame over a stop.
  void replace_sink();

 private:
  void throw_posted_error() const;

  ObjectPtr<GstElement> pipeline_;
  ObjectPtr<GstElement> sink_;
};

}  // namespace cudafilters::test
