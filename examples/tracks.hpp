// Collects what a boxtracker finds, from the metas of its frames and from its messages.
#pragma once

#include <gst/gst.h>

#include <map>
#include <ostream>

namespace demo {

class Tracks {
 public:
  /// It has to last until the pipeline has stopped.
  void watch(GstElement* tracker);

  /// Takes any message of the bus.
  void count_crossing(GstMessage* message);

  /// Once the stream has ended.
  void print(std::ostream& out) const;

 private:
  struct Sighting {
    double seconds;
    guint x;
    guint y;
  };

  struct Track {
    Sighting first;
    Sighting last;
  };

  void follow(GstBuffer* frame);

  std::map<guint64, Track> tracks_;
  guint64 forward_ = 0;
  guint64 backward_ = 0;
};

}  // namespace demo
