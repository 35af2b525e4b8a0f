#include "gst/privacy/wanted_types.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/error.hpp"

namespace cudafilters {
namespace {

/// With more pieces, all of the frame counts as unexamined.
constexpr std::size_t kMostPieces = 1024;

/// The most types that a message lists.
constexpr int kMostNamed = 20;

std::string listed(const TypeNames& names) {
  std::string text;
  for (const std::string& name : names | std::views::take(kMostNamed)) {
    text += concat(text.empty() ? "" : ", ", '"', name, '"');
  }
  return std::ssize(names) > kMostNamed ? text + " and more" : text;
}

TypeNames words_of(std::string name) {
  std::ranges::replace(name, ' ', ',');
  return names_in(name.c_str());
}

std::vector<Rect> without(const std::vector<Rect>& pieces, Rect removed) {
  std::vector<Rect> rest;
  for (const Rect piece : pieces) {
    const Rect hole = intersection(piece, removed);
    if (hole == Rect{}) {
      rest.push_back(piece);
      continue;
    }
    const int right = hole.x + hole.width;
    const int bottom = hole.y + hole.height;
    for (const Rect part : {Rect{piece.x, piece.y, piece.width, hole.y - piece.y},
                            {piece.x, bottom, piece.width, piece.y + piece.height - bottom},
                            {piece.x, hole.y, hole.x - piece.x, hole.height},
                            {right, hole.y, piece.x + piece.width - right, hole.height}}) {
      if (part.size().area() > 0) rest.push_back(part);
    }
  }
  return rest;
}

}  // namespace

void WantedTypes::update(const std::string& list, const Findings& findings) {
  if (list != list_) {
    list_ = list;
    given_ = names_in(list.c_str());
    if (given_.contains(kAnyType)) given_.clear();
    has_doubted_ = false;
  }
  for (const Search& search : findings.searches()) {
    (search.inferred ? inferred_ : declared_).insert(search.type);
  }
  names_.clear();
  for (const std::string& name : given_)
    names_.merge(has_seen(name) ? TypeNames{name} : words_of(name));
}

std::optional<std::string> WantedTypes::take_doubt() {
  if (has_doubted_ || has_seen(kAnyType)) return std::nullopt;
  TypeNames unknown;
  for (const std::string& name : given_) {
    const auto is_known = [&](const std::string& word) { return has_seen(word); };
    if (!has_seen(name) && !std::ranges::all_of(words_of(name), is_known)) unknown.insert(name);
  }
  if (unknown.empty() || (declared_.empty() && inferred_.empty())) return std::nullopt;
  has_doubted_ = true;
  TypeNames seen = declared_;
  seen.insert(inferred_.begin(), inferred_.end());
  return concat("No detector has reported ", listed(unknown), " so far. The types seen are ",
                listed(seen), ". Check region-types, whose names go between commas.");
}

bool WantedTypes::includes(const std::string& type, bool in_doubt) const {
  return given_.empty() || given_.contains(type) ||
         (in_doubt && (type == kAnyType || names_.contains(type)));
}

bool WantedTypes::has_lost_any(const Findings& findings) const {
  return std::ranges::any_of(findings.lost_types(),
                             [&](const std::string& type) { return includes(type, true); });
}

std::vector<Rect> WantedTypes::unexamined(const Findings& findings, Size frame) const {
  std::vector<Rect> all;
  for (const TypeNames& choice : requirements(findings)) {
    std::vector<Rect> pieces{whole(frame)};
    for (const Search& search : findings.searches()) {
      if (search.type != kAnyType && !choice.contains(search.type)) continue;
      pieces = without(pieces, search.area.value_or(kEverywhere));
      if (all.size() + pieces.size() > kMostPieces) return {whole(frame)};
    }
    for (const Rect piece : pieces) {
      if (piece == whole(frame)) return {piece};
      if (std::ranges::count(all, piece) == 0) all.push_back(piece);
    }
  }
  return all;
}

bool WantedTypes::has_seen(const std::string& type) const {
  return declared_.contains(type) || inferred_.contains(type);
}

std::vector<TypeNames> WantedTypes::requirements(const Findings& findings) const {
  std::vector<TypeNames> required;
  for (const std::string& name : given_.empty() ? declared_ : names_) required.push_back({name});
  if (!given_.empty()) return required;

  // A detector that declares nothing shows itself only by its boxes, of whichever of its types.
  if (!inferred_.empty() || declared_.empty()) required.push_back(inferred_);
  for (const Search& search : findings.searches()) {
    if (search.inferred && search.area != Rect{}) required.push_back({search.type});
  }
  return required;
}

}  // namespace cudafilters
