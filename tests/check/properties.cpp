// The properties that the base class gives every element, and how properties change.
#include <gst/controller/controller.h>

#include "core/error.hpp"
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

std::string property_text(const Rig& rig, const char* name) {
  g_auto(GValue) value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(rig.element()), name, &value);
  return g_enum_get_value(static_cast<GEnumClass*>(g_type_class_peek(G_VALUE_TYPE(&value))),
                          g_value_get_enum(&value))
      ->value_nick;
}

TEST(the_active_backend_is_the_one_asked_for) {
  expect(property_text(Rig(on_backend("cudagauss")), "active-backend") == tested_backend());
}

TEST(the_backend_does_not_change_while_playing) {
  const Rig rig(on_backend("cudagauss"));
  gst_util_set_object_arg(G_OBJECT(rig.element()), "backend", "auto");
  expect(property_text(rig, "backend") == tested_backend());
  expect(pop_complaint(rig.bus(), GST_MESSAGE_WARNING).value_or("").find("backend") !=
         std::string::npos);
}

TEST(a_property_takes_effect_on_the_next_frame) {
  Rig rig(on_backend("cudagauss"));
  rig.set_input(Video().caps());
  for (const int sigma : {1, 0, 30, 1}) {
    g_object_set(rig.element(), "sigma", static_cast<double>(sigma), nullptr);
    rig.push(make_frame({}, 0));
    const Shots fresh = Rig(on_backend("cudagauss sigma=" + std::to_string(sigma))).run({});
    expect(rig.take_shots() == Shots{fresh.front()});
  }
}

TEST(a_controlled_property_follows_the_frame_times) {
  Rig rig(on_backend("cudagauss"));
  const ObjectPtr<GstControlSource> ramp(gst_interpolation_control_source_new());
  g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, 1);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 2 * kFrameTime, 5);
  gst_object_add_control_binding(
      GST_OBJECT(rig.element()),
      gst_direct_control_binding_new_absolute(GST_OBJECT(rig.element()), "sigma", ramp.get()));
  expect(rig.run({})[1] == Rig(on_backend("cudagauss sigma=3")).run({})[1]);
}

std::string warnings_of(const Rig& rig) {
  std::string all;
  while (const auto text = pop_complaint(rig.bus(), GST_MESSAGE_WARNING)) all += *text;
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
    expect(warnings_of(Rig(on_backend(set))) ==
               concat("Property ", property, " has no effect without ", missing, "."),
           set);
    expect(warnings_of(Rig(on_backend(concat(set, " ", remedy)))).empty(), set);
  }
  expect(warnings_of(Rig("cudagauss backend=cpu cuda-device-id=0")).find("cuda-device-id") !=
         std::string::npos);
}

TEST(while_playing_only_a_new_setting_in_vain_is_named_and_only_once) {
  const Rig rig(on_backend("cudadct mode=denoise sigma=9 shifts=4"));
  rig.set_input(Video().caps());
  const auto warns_after = [&](const char* property, const char* value) {
    gst_util_set_object_arg(G_OBJECT(rig.element()), property, value);
    rig.push(make_frame({}, 0));
    return !warnings_of(rig).empty();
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
