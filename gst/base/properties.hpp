// GObject properties from a table over a plain settings struct, whose initial values are the
// defaults.
#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "gst/util/handles.hpp"

namespace cudafilters {

enum class Changes : std::uint8_t {
  WhilePlaying,
  WithCaps,  ///< While playing too, but not under a controller.
  UpToReady,
  Never,
};

struct PropertyInfo {
  const char* name;
  const char* nick;
  const char* description;
  Changes changes = Changes::WhilePlaying;
};

template <class Enum>
struct Choice {
  Enum value;
  const char* name;
  const char* description;
};

GType register_enum(const char* type_name, std::vector<GEnumValue> values);

/// The GType of `Enum`, registered on the first call.
template <class Enum>
GType enum_type(const char* type_name, std::initializer_list<Choice<Enum>> choices) {
  static const GType kType = [&] {
    std::vector<GEnumValue> values;
    for (const auto& choice : choices) {
      values.push_back({static_cast<int>(choice.value), choice.description, choice.name});
    }
    return register_enum(type_name, std::move(values));
  }();
  return kType;
}

/// As in "<<1,2>,<3,4>>". A number in the place of a row is an empty row.
using NumberRows = std::vector<std::vector<double>>;

/// Times are nanoseconds, as GstClockTime. Colours are guint.
GParamSpec* make_spec(const PropertyInfo& info, bool initial);
GParamSpec* make_spec(const PropertyInfo& info, guint initial);
GParamSpec* make_spec(const PropertyInfo& info, int initial, int least, int most);
GParamSpec* make_spec(const PropertyInfo& info, double initial, double least, double most);
GParamSpec* make_spec(const PropertyInfo& info, guint64 initial, guint64 least, guint64 most);
GParamSpec* make_spec(const PropertyInfo& info, const std::string& initial);
GParamSpec* make_spec(const PropertyInfo& info, const std::vector<double>& initial);
GParamSpec* make_spec(const PropertyInfo& info, const NumberRows& initial);
GParamSpec* make_spec(const PropertyInfo& info, const SharedSample& initial);
GParamSpec* make_enum_spec(const PropertyInfo& info, int initial, GType type);

template <class Enum>
  requires std::is_enum_v<Enum>
GParamSpec* make_spec(const PropertyInfo& info, Enum initial, GType type) {
  return make_enum_spec(info, static_cast<int>(initial), type);
}

void read_value(const GValue* value, bool& field);
void read_value(const GValue* value, int& field);
void read_value(const GValue* value, guint& field);
void read_value(const GValue* value, double& field);
void read_value(const GValue* value, guint64& field);
void read_value(const GValue* value, std::string& field);
void read_value(const GValue* value, SharedSample& field);

/// What is not a number becomes NaN, for the element to refuse with the rest of its rules.
void read_value(const GValue* value, std::vector<double>& field);
void read_value(const GValue* value, NumberRows& field);

template <class Enum>
  requires std::is_enum_v<Enum>
void read_value(const GValue* value, Enum& field) {
  field = static_cast<Enum>(g_value_get_enum(value));
}

void write_value(GValue* value, bool field);
void write_value(GValue* value, int field);
void write_value(GValue* value, guint field);
void write_value(GValue* value, double field);
void write_value(GValue* value, guint64 field);
void write_value(GValue* value, const std::string& field);
void write_value(GValue* value, const SharedSample& field);
void write_value(GValue* value, const std::vector<double>& field);
void write_value(GValue* value, const NumberRows& field);

template <class Enum>
  requires std::is_enum_v<Enum>
void write_value(GValue* value, Enum field) {
  g_value_set_enum(value, static_cast<int>(field));
}

/// What other properties must be for one to have any effect.
template <class Settings>
struct Condition {
  const char* setting;  ///< As a user would write it, such as "reference=file".
  bool (*holds)(const Settings&);
};

/// `info` with `settings` named at the end of its description.
PropertyInfo with_needs(PropertyInfo info, const std::vector<const char*>& settings);

template <class Settings>
struct Property {
  using Conditions = std::vector<Condition<Settings>>;

  /// `limits` are the least and the most of a number, or the GType of an enum.
  template <class Value, class Part, class... Limits>
  Property(Value Part::* member, const PropertyInfo& info, Conditions needed, Limits... limits)
      : conditions(std::move(needed)),
        spec(make_spec(with_needs(info, needs()), Settings{}.*member, limits...)),
        set([member](Settings& into, const GValue* value) { read_value(value, into.*member); }),
        get([member](const Settings& from, GValue* value) { write_value(value, from.*member); }),
        has_default([member](const Settings& of) { return of.*member == Settings{}.*member; }) {}

  /// One that always applies.
  template <class Value, class Part, class... Limits>
    requires(std::is_arithmetic_v<Limits> && ...)
  Property(Value Part::* member, const PropertyInfo& info, Limits... limits)
      : Property(member, info, Conditions(), limits...) {}

  /// Null if it applies.
  [[nodiscard]] const char* missing_in(const Settings& settings) const {
    const auto unmet = std::ranges::find_if(
        conditions, [&](const auto& condition) { return !condition.holds(settings); });
    return unmet != conditions.end() ? unmet->setting : nullptr;
  }

  Conditions conditions;
  GParamSpec* spec;
  std::function<void(Settings&, const GValue*)> set;
  std::function<void(const Settings&, GValue*)> get;
  std::function<bool(const Settings&)> has_default;

 private:
  [[nodiscard]] std::vector<const char*> needs() const {
    std::vector<const char*> settings(conditions.size());
    std::ranges::transform(conditions, settings.begin(), &Condition<Settings>::setting);
    return settings;
  }
};

template <class Settings>
using Properties = std::vector<Property<Settings>>;

/// A property that was set, and the setting without which it has no effect.
struct SetInVain {
  const char* property;
  const char* missing;
};

void warn_of(GstElement* element, const std::vector<SetInVain>& settings);

/// Settings that any thread may change. The streaming thread takes one copy for each frame.
template <class Values>
class Configured {
 public:
  using Settings = Values;

  [[nodiscard]] Settings settings() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
  }

  template <class Change>
  void change_settings(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change(settings_);
  }

  void set_property(const Property<Settings>& property, const GValue* value) {
    const std::scoped_lock lock(mutex_);
    const bool had_default = property.has_default(settings_);
    property.set(settings_, value);
    std::erase(newly_set_, &property);
    // To go back to the default takes a setting back.
    if (had_default || !property.has_default(settings_)) newly_set_.push_back(&property);
  }

  /// Of those set since the last call. None is named twice: a controller sets one for each frame.
  std::vector<SetInVain> take_settings_in_vain() {
    const std::scoped_lock lock(mutex_);
    std::vector<SetInVain> found;
    for (const Property<Settings>* property : std::exchange(newly_set_, {})) {
      const char* missing = property->missing_in(settings_);
      if (missing != nullptr && named_.insert(property).second) {
        found.push_back({property->spec->name, missing});
      }
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  Settings settings_;
  std::vector<const Property<Settings>*> newly_set_;
  std::set<const Property<Settings>*> named_;
};

/// Posts a warning if the element's state forbids the change.
bool may_change(GObject* object, const GParamSpec* spec);

/// Installs `Owner::properties()` on a class whose instances lead to an `Owner` through `Find`.
template <class Owner, Owner& (*Find)(GObject*)>
void install_properties(GObjectClass* object_class) {
  // Never freed: like the class, it must outlast threads that still run while the process exits.
  static const auto& kTable = *new Properties<typename Owner::Settings>(Owner::properties());

  object_class->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec* spec) {
    if (may_change(self, spec)) Find(self).set_property(kTable[id - 1], value);
  };
  object_class->get_property = [](GObject* self, guint id, GValue* value, GParamSpec* /*spec*/) {
    kTable[id - 1].get(Find(self).settings(), value);
  };
  for (guint i = 0; i < kTable.size(); ++i) {
    g_object_class_install_property(object_class, i + 1, kTable[i].spec);
  }
}

}  // namespace cudafilters
