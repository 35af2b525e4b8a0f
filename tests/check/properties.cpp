// The properties that the base class gives every element, and how properties change.
#include <gst/controller/controller.h>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

std::string property_text(const Fixture& fixture, const char* name) {
  g_auto(GValue) value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(fixture.element()), name, &value);
  return g_enum_get_value(static_cast<GEnumClass*>(g_type_class_peek(G_VALUE_TYPE(&value))),
                          g_value_get_enum(&value))
      ->value_nick;
}

TEST(the_active_backend_is_the_one_asked_for) {
  expect(property_text(Fixture(on_backend("cudagauss")), "active-backend") == tested_backend());
}

TEST(the_backend_does_not_change_while_playing) {
  const Fixture fixture(on_backend("cudagauss"));
  gst_util_set_object_arg(G_OBJECT(fixture.element()), "backend", "auto");
  expect(property_text(fixture, "backend") == tested_backend());
  expect(pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).value_or("").find("backend") !=
         std::string::npos);
}

TEST(a_property_takes_effect_on_the_next_frame) {
  Fixture fixture(on_backend("cudagauss"));
  fixture.set_input(Video().caps());
  for (const int sigma : {1, 0, 30, 1}) {
    g_object_set(fixture.element(), "sigma", static_cast<double>(sigma), nullptr);
    fixture.push(make_frame({}, 0));
    const Shots fresh = Fixture(on_backend("cudagauss sigma=" + std::to_string(sigma))).run({});
    expect(fixture.take_shots() == Shots{fresh.front()});
  }
}

TEST(a_controlled_property_follows_the_frame_times) {
  Fixture fixture(on_backend("cudagauss"));
  const ObjectPtr<GstControlSource> ramp(gst_interpolation_control_source_new());
  g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, 1);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 2 * kFrameTime, 5);
  gst_object_add_control_binding(
      GST_OBJECT(fixture.element()),
      gst_direct_control_binding_new_absolute(GST_OBJECT(fixture.element()), "sigma", ramp.get()));
  expect(fixture.run({})[1] == Fixture(on_backend("cudagauss sigma=3")).run({})[1]);

  // The ramp goes by the stream's time, in which this frame is the second.
  GstSegment segment = time_segment(9 * kFrameTime, GST_CLOCK_TIME_NONE);
  segment.time = 0;
  fixture.send(gst_event_new_flush_start());
  fixture.send(gst_event_new_flush_stop(TRUE));
  send_segment(fixture, segment);
  fixture.push(frame_at(1, 10 * kFrameTime));
  expect(fixture.take_shots().at(0).samples ==
         Fixture(on_backend("cudagauss sigma=3")).run({})[1].samples);
}

std::string warnings_of(const Fixture& fixture) {
  std::string all;
  while (const auto text = pop_complaint(fixture.bus(), GST_MESSAGE_WARNING)) all += *text;
  return all;
}

TEST(a_property_that_is_set_in_vain_is_named_with_what_it_needs) {
  struct Case {
    const char* element;
    const char* property;
    const char* value;
    const char* missing;
    const char* remedy;
  };
  for (const auto& [element, property, value, missing, remedy] :
       {Case{"cudacompare", "reference-location", "a.png", "reference=file", "reference=file"},
        {"cudacompare", "tolerance", "9", "op=differs", "op=differs"},
        {"cudadct", "sigma", "5", "mode=denoise", "mode=denoise"},
        {"cudagauss", "margin", "8", "region=meta or rects", "region=meta"},
        {"cudaintegral mode=threshold", "sauvola-k", "0.3", "method=sauvola", "method=sauvola"},
        {"cudainterp flow-source=meta", "preset", "best", "flow-source=estimate",
         "flow-source=estimate"},
        {"cudalabel mode=equal", "threshold", "9", "mode=foreground", "mode=foreground"},
        {"cudaresize fit=crop", "pad-color", "0", "fit=auto or letterbox", "fit=letterbox"}}) {
    const std::string set = concat(element, " ", property, "=", value);
    expect(warnings_of(Fixture(on_backend(set))) ==
               concat("Property ", property, " has no effect without ", missing, "."),
           set);
    expect(warnings_of(Fixture(on_backend(concat(set, " ", remedy)))).empty(), set);
  }
  expect(warnings_of(Fixture("cudagauss backend=cpu cuda-device-id=0")).find("cuda-device-id") !=
         std::string::npos);
}

TEST(while_playing_only_a_new_setting_in_vain_is_named_and_only_once) {
  const Fixture fixture(on_backend("cudadct mode=denoise sigma=9 shifts=4"));
  fixture.set_input(Video().caps());
  const auto warns_after = [&](const char* property, const char* value) {
    gst_util_set_object_arg(G_OBJECT(fixture.element()), property, value);
    fixture.push(make_frame({}, 0));
    return !warnings_of(fixture).empty();
  };
  expect(!warns_after("mode", "quantize") && !warns_after("shifts", "16"));
  expect(warns_after("sigma", "3") && !warns_after("sigma", "4"));
}

}  // namespace

void add_property_tests(TCase* tests) {
  tcase_add_test(tests, the_active_backend_is_the_one_asked_for);
  tcase_add_test(tests, the_backend_does_not_change_while_playing);
  tcase_add_test(tests, a_property_takes_effect_on_the_next_frame);
  tcase_add_test(tests, a_property_that_is_set_in_vain_is_named_with_what_it_needs);
  tcase_add_test(tests, while_playing_only_a_new_setting_in_vain_is_named_and_only_once);
  tcase_add_test(tests, a_controlled_property_follows_the_frame_times);
}

}  // namespace cudafilters::test
