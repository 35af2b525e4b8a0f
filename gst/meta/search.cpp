#include "gst/meta/search.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "gst/meta/change.hpp"
#include "gst/meta/custom.hpp"
#include "gst/meta/tally.hpp"

namespace cudafilters {
namespace {

/// An area that cannot be read is none of the frame, not all of it.
std::optional<Rect> area_in(const GstStructure* fields) {
  constexpr std::array kNames{"x", "y", "width", "height"};
  const auto has = [&](const char* name) { return gst_structure_has_field(fields, name) != FALSE; };
  if (std::ranges::none_of(kNames, has)) return std::nullopt;
  Rect area;
  const gboolean complete =
      gst_structure_get(fields, "x", G_TYPE_INT, &area.x, "y", G_TYPE_INT, &area.y, "width",
                        G_TYPE_INT, &area.width, "height", G_TYPE_INT, &area.height, nullptr);
  return complete != FALSE ? intersection(area, kEverywhere) : Rect{};
}

void read_into(std::vector<Search>& searches, const GstStructure* fields) {
  gboolean inferred = FALSE;
  gst_structure_get_boolean(fields, "inferred", &inferred);
  for (const std::string& type : types_in(fields)) {
    searches.push_back({type, area_in(fields), inferred != FALSE});
  }
}

gboolean transform_search(GstBuffer* to, GstCustomMeta* meta, GstBuffer* from, GQuark type,
                          gpointer data, gpointer /*user_data*/) {
  const std::optional<Change> change = change_of(type, data);
  if (!change) return FALSE;
  std::vector<Search> searches;
  read_into(searches, gst_custom_meta_get_structure(meta));
  for (Search& search : searches) search.area = change->place_of(search.area);
  add_searches(to, searches);
  // The element that asks for this may drop boxes and keep the claim that there are no more.
  Tally::count(from).raise(to);
  return TRUE;
}

}  // namespace

void register_search_meta() {
  gst_meta_register_custom(kSearchMeta, position_tags().data(), transform_search, nullptr, nullptr);
}

std::vector<Search> searches_of(GstBuffer* buffer) {
  std::vector<Search> searches;
  for (const GstStructure* fields : all_fields_of(buffer, kSearchMeta)) read_into(searches, fields);
  return searches;
}

void add_searches(GstBuffer* buffer, std::span<const Search> searches) {
  // Types that were sought alike share a meta.
  std::map<std::tuple<bool, bool, int, int, int, int>, TypeNames> alike;
  for (const Search& search : searches) {
    const auto [x, y, width, height] = search.area.value_or(Rect{});
    alike[{search.inferred, search.area.has_value(), x, y, width, height}].insert(search.type);
  }
  for (const auto& [how, types] : alike) {
    const auto [inferred, has_area, x, y, width, height] = how;
    GstStructure* fields = add_fields(buffer, kSearchMeta);
    set_types(fields, types);
    if (inferred) gst_structure_set(fields, "inferred", G_TYPE_BOOLEAN, TRUE, nullptr);
    if (!has_area) continue;
    gst_structure_set(fields, "x", G_TYPE_INT, x, "y", G_TYPE_INT, y, "width", G_TYPE_INT, width,
                      "height", G_TYPE_INT, height, nullptr);
  }
}

}  // namespace cudafilters
