#include "tests/check/settings.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <map>
#include <span>
#include <string_view>

#include "core/util/error.hpp"

namespace cudafilters::test {
namespace {

using Values = std::vector<std::string>;

Values choices_of(GParamSpec* spec) {
  const GEnumClass* choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
  Values names;
  for (const GEnumValue& choice : std::span(choices->values, choices->n_values)) {
    if (works_on_plain_frames(concat(spec->name, "=", choice.value_nick))) {
      names.emplace_back(choice.value_nick);
    }
  }
  return names;
}

template <class Spec>
Values within(const Spec* spec, const std::vector<double>& numbers) {
  Values values;
  for (const double number : numbers) {
    if (spec->minimum <= number && number <= spec->maximum) values.push_back(concat(number));
  }
  return values;
}

template <class Spec>
Values ends_of(const Spec* spec) {
  return {concat(std::setprecision(17), spec->minimum),
          concat(std::setprecision(17), spec->maximum)};
}

std::string array_of(int count, const std::string& item) {
  std::string text = "<" + item;
  for (int i = 1; i < count; ++i) text += "," + item;
  return text + ">";
}

}  // namespace

std::vector<GParamSpec*> own_properties(GstElement* element) {
  guint count = 0;
  g_autofree GParamSpec** all = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  std::vector<GParamSpec*> own;
  std::ranges::copy_if(std::span(all, count), std::back_inserter(own), [&](GParamSpec* spec) {
    return spec->owner_type == G_OBJECT_TYPE(element) && (spec->flags & G_PARAM_WRITABLE) != 0;
  });
  return own;
}

bool works_on_plain_frames(const std::string& setting) {
  constexpr auto kNeedMore = std::to_array<std::string_view>(
      {"combine=and", "combine=or", "reference=background", "flow-source=meta", "mode=mask",
       "output=tensor", "reference=file", "reference=sample", "region=rects",
       "video-direction=custom"});
  return std::ranges::count(kNeedMore, setting) == 0;
}

Values ordinary_values(GParamSpec* spec) {
  const std::map<std::string_view, Values> by_name{{"anchor-x", {"0", "1"}},
                                                   {"anchor-y", {"0", "1"}},
                                                   {"crop", {"<1,2,13,11>", "<0,0,16,5>"}},
                                                   {"fill-color", {"0xff20c040"}},
                                                   {"hsv-range", {"<300,100,0.1,1,0.2,1>"}},
                                                   {"kernel-x", {"<1,-2,1>", array_of(41, "0.5")}},
                                                   {"kernel-y", {"<1,-2,1>", array_of(41, "0.5")}},
                                                   {"lines", {"<<9,0,9,99>>"}},
                                                   {"max-gap", {"0", "100000000"}},
                                                   {"mean", {"<0.5>"}},
                                                   {"pad-color", {"0x80ff0000"}},
                                                   {"rate", {"0.5", "1.7"}},
                                                   {"rects", {"<<3,2,9,9>,<8,8,100,30>>"}},
                                                   {"region-types", {"face"}},
                                                   {"std", {"<0.25>"}},
                                                   {"table", {array_of(64, "20")}}};
  if (by_name.contains(spec->name)) return by_name.at(spec->name);
  if (G_IS_PARAM_SPEC_ENUM(spec)) return choices_of(spec);
  if (G_IS_PARAM_SPEC_BOOLEAN(spec)) return {"true"};
  if (G_IS_PARAM_SPEC_INT(spec)) return within(G_PARAM_SPEC_INT(spec), {1, 3, 21, 99});
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) return within(G_PARAM_SPEC_DOUBLE(spec), {0, 0.3, 1, 6, 40});
  return {};
}

Values extreme_values(GParamSpec* spec) {
  if (G_IS_PARAM_SPEC_INT(spec)) return ends_of(G_PARAM_SPEC_INT(spec));
  if (G_IS_PARAM_SPEC_UINT64(spec)) return ends_of(G_PARAM_SPEC_UINT64(spec));
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    Values values = ends_of(G_PARAM_SPEC_DOUBLE(spec));
    std::ranges::copy(within(G_PARAM_SPEC_DOUBLE(spec), {1e-300, 1e-30}),
                      std::back_inserter(values));
    return values;
  }
  if (spec->value_type != GST_TYPE_ARRAY) return {};
  Values arrays{"<>", "<<>>", "<1,<2>>", "<<-2147483647,-2147483647,2147483647,2147483647>>",
                array_of(5000, "1")};
  for (const char* item :
       {"word", "(double)nan", "(double)inf", "1e300", "1e-300", "-1", "0", "2147483647"}) {
    for (const int count : {4, 64}) arrays.push_back(array_of(count, item));
  }
  return arrays;
}

}  // namespace cudafilters::test
