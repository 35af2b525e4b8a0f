#pragma once

#include <gst/check/gstharness.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/image.hpp"
#include "tests/check/suites.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {

/// One element in a GstHarness, with its outputs and its messages.
class Fixture : Immovable {
 public:
  /// `element` is a name and properties, as in gst-launch-1.0.
  explicit Fixture(const std::string& element, const std::string& output_caps = "video/x-raw");
  ~Fixture();

  [[nodiscard]] GstElement* element() const { return harness_->element; }
  [[nodiscard]] GstHarness* harness() const { return harness_; }
  [[nodiscard]] GstBus* bus() const { return bus_.get(); }

  [[nodiscard]] bool accepts(const Video& video) const;
  void set_input(const std::string& caps) const;

  /// What the element offers to upstream, active.
  [[nodiscard]] PoolPtr proposed_pool(const Video& video) const;
  [[nodiscard]] GstFlowReturn offer(BufferPtr buffer) const;

  /// Fails the test unless the element takes the frame.
  void push(BufferPtr buffer) const;
  void send(GstEvent* event) const;

  /// All since the last call.
  std::vector<Output> take_outputs();
  Shots take_shots();

  /// Ends the stream, and takes the outputs.
  Shots finish();

  /// Pushes the frames and finishes.
  Shots run(const Video& video,
            const std::function<BufferPtr(const Video&, int)>& make = make_frame, int frames = 3);

  /// Whether the output's caps have these fields, such as "width=64,height=48".
  [[nodiscard]] bool output_has(const std::string& fields) const;

  /// Whether the next error says `words`.
  [[nodiscard]] bool reports(const std::string& words) const;

 private:
  ObjectPtr<GstBus> bus_;
  GstHarness* harness_ = nullptr;
  std::vector<Output> outputs_;
};

/// Whatever feeds `element` is offered a pool of two buffers, and no more. That sets `limited`.
void limit_pool_to_two(GstElement* element, bool& limited);

/// What a subject that can resize is asked for: multiples of 111×47. Sanitizers are slow.
inline constexpr Size kResized = kSanitized ? Size{111, 141} : Size{333, 517};

/// An element of the plugin in one of its modes, with output caps that give it work to do.
struct Subject {
  std::string element;
  std::string output_caps;
  bool is_default = false;

  [[nodiscard]] std::string name() const { return element.substr(0, element.find(' ')); }

  /// Whether `element` has any of these words.
  [[nodiscard]] bool sets(std::initializer_list<std::string_view> words) const;

  [[nodiscard]] bool estimates_flow() const;

  /// Whether it holds several frames back, and asks upstream's pool for them.
  [[nodiscard]] bool looks_ahead() const {
    return sets({"cudadenoise", "cadence=auto", "preset=best"});
  }

  [[nodiscard]] Fixture fixture() const;
  [[nodiscard]] Shots run(const Video& video) const { return fixture().run(video); }
};

/// Every element as it comes, and with each other value of each of its enum properties.
const std::vector<Subject>& subjects();

/// One for each element of the plugin.
std::vector<Subject> default_subjects();

/// The elements take turns, and in each round every one has its next mode.
const Subject& subject_in_turn(int turn);

/// All that any element's pad template offers, in sizes from one pixel up.
std::vector<Video> every_format_in(int width, int height);
std::vector<Video> every_format_and_size();

/// One in how many of the small and of the large videos a mode gets.
struct Sharing {
  int small;
  int large;
};

/// Those whose turn it is with `subjects()[subject]`. A default mode gets all small ones, and every
/// mode gets NV12 unless that is slow.
std::vector<Video> share_of(std::vector<Video> videos, int subject, Sharing sharing);

}  // namespace cudafilters::test
