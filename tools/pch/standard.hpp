// Precompiled, which saves each file about a second. They still include all that they use.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <vector>
