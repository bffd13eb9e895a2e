#include "formats/json.hpp"

#include "formats/json_fault.hpp"
#include "formats/json_text.hpp"
#include "formats/json_value.hpp"
#include "formats/mapped_file.hpp"
#include "message/message.hpp"

#include <simdjson.h>

#include <cmath>
#include <limits>
#include <unordered_map>

namespace lanewise::formats {
namespace {

struct Document {
    std::string file;
    std::size_t max_children = 0;
    simdjson::dom::document tree;
};

std::string join(std::string_view parent, std::string_view key) {
    return text("{}{}{}", parent, parent.empty() ? "" : ".", printable(key));
}

std::string brief(simdjson::dom::element element) {
    if (element.is_object()) return "an object";
    if (element.is_array()) return "an array";
    if (element.is_string()) return text("\"{}\"", printable(element.get_string().value_unsafe()));
    if (element.is_bool()) return element.get_bool().value_unsafe() ? "true" : "false";
    if (element.is_uint64()) return text("{}", element.get_uint64().value_unsafe());
    return element.is_number() ? text("{}", element.get_double().value_unsafe()) : "null";
}

/// Some writers spell a whole number as 64.0.
std::optional<std::uint64_t> whole_number(simdjson::dom::element element) {
    if (element.is_uint64()) return element.get_uint64().value_unsafe();
    if (!element.is_number()) return std::nullopt;
    const double value = element.get_double().value_unsafe();
    if (value < 0 || value > 0x1p53 || value != std::floor(value)) return std::nullopt;
    return static_cast<std::uint64_t>(value);
}

Result<simdjson::dom::element> parse_into(simdjson::dom::document& tree, std::string_view source, std::string_view file,
                                          std::size_t max_bytes) {
    if (source.size() > max_bytes) {
        return failure(ErrorKind::bad_data, "{}: has {} bytes of JSON; the limit is {}", file, source.size(),
                       max_bytes);
    }
    if (source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF")) {
        return failure(ErrorKind::bad_data, "{}: is UTF-16 text; save it as UTF-8", file);
    }
    if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
    if (source.empty()) return failure(ErrorKind::bad_data, "{}: not valid JSON: it is empty", file);

    simdjson::dom::parser parser;
    simdjson::dom::element root;
    auto error = parser.allocate(source.size(), Json::max_nesting + 1);
    if (!error) error = parser.parse_into_document(tree, source.data(), source.size()).get(root);
    if (error == simdjson::DEPTH_ERROR) {
        return failure(ErrorKind::bad_data, "{}: its JSON nests too deep; the limit is {} levels", file,
                       Json::max_nesting);
    }
    if (error) {
        std::string_view cause = simdjson::error_message(error);
        // simdjson leads with the name of its own constant.
        if (const auto colon = cause.find(": "); colon != cause.npos) cause.remove_prefix(colon + 2);
        const std::optional<std::string> place = locate_json_fault(source);
        return failure(ErrorKind::bad_data, "{}: not valid JSON{}: {}", file, place ? " at " + *place : "", cause);
    }
    return root;
}

JsonValue copy_of(simdjson::dom::element element) {
    if (element.is_bool()) return element.get_bool().value_unsafe();
    if (element.is_int64()) return element.get_int64().value_unsafe();
    if (element.is_number()) return element.get_double().value_unsafe();
    if (element.is_string()) return element.get_string().value_unsafe();
    if (simdjson::dom::array array; !element.get(array)) {
        JsonValue::Array elements;
        for (const auto each : array) elements.push_back(copy_of(each));
        return elements;
    }
    simdjson::dom::object object;
    if (element.get(object)) return nullptr;
    JsonValue::Object members;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const auto [key, value] : object) {
        const auto [place, is_new] = places.emplace(key, members.size());
        if (is_new) members.emplace_back(key, nullptr);
        members[place->second].second = copy_of(value);
    }
    return members;
}

}  // namespace

Result<JsonValue> JsonValue::parse(std::string_view source, std::string_view name) {
    simdjson::dom::document tree;
    return copy_of(LW_TRY(parse_into(tree, source, name, Json::max_bytes)));
}

struct Json::Node {
    std::shared_ptr<const Document> document;
    simdjson::dom::element element;
    std::shared_ptr<const Node> parent;
    std::string_view key;   ///< In an object.
    std::size_t index = 0;  ///< In an array.

    /// Spelt out only for a message, since a scene has millions of values.
    [[nodiscard]] std::string path() const {
        if (!parent) return {};
        return parent->element.is_array() ? text("{}[{}]", parent->path(), index) : join(parent->path(), key);
    }
};

Json::Json(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

Result<Json> Json::parse(std::string_view source, std::string_view file, Limits limits) {
    const auto document = std::make_shared<Document>();
    document->file = file;
    document->max_children = limits.children;
    const simdjson::dom::element root = LW_TRY(parse_into(document->tree, source, file, limits.bytes));
    if (!root.is_object()) return failure(ErrorKind::bad_data, "{}: should hold an object, not {}", file, brief(root));
    return Json(Node{document, root});
}

Result<Json> Json::read(const std::filesystem::path& path) {
    const MappedFile file = LW_TRY(MappedFile::open(path));
    return parse(file.characters(), file.name());
}

const std::string& Json::file() const { return node_->document->file; }
std::string_view Json::key() const { return node_->key; }
bool Json::is_array() const { return node_->element.is_array(); }
bool Json::is_object() const { return node_->element.is_object(); }
std::string Json::place() const { return text("{}: '{}'", file(), node_->path()); }
std::string Json::statement() const { return text("{} is {}", place(), brief(node_->element)); }

std::unexpected<Error> Json::mismatch(std::string_view expected) const {
    return failure(ErrorKind::bad_data, "{}, but should be {}", statement(), expected);
}

std::optional<Json> Json::find(std::string_view key) const {
    simdjson::dom::object object;
    if (node_->element.get(object)) return std::nullopt;
    std::optional<simdjson::dom::key_value_pair> last;
    for (const auto member : object) {
        if (member.key == key) last = member;
    }
    if (!last || last->value.is_null()) return std::nullopt;
    return Json(Node{node_->document, last->value, node_, last->key});
}

bool Json::has(std::string_view key) const { return node_->element.at_key(key).error() == simdjson::SUCCESS; }

Result<Json> Json::at(std::string_view key) const {
    if (!node_->element.is_object()) return mismatch("an object");
    if (auto member = find(key)) return *std::move(member);
    return failure(ErrorKind::bad_data, "{}: '{}' is missing", file(), join(node_->path(), key));
}

Result<std::vector<Json>> Json::elements() const {
    simdjson::dom::array array;
    if (node_->element.get(array)) return mismatch("an array");
    const std::size_t most = node_->document->max_children;
    if (array.size() > most) return mismatch(text("one of at most {} elements", most));
    std::vector<Json> elements;
    for (const auto element : array) {
        elements.push_back(Json(Node{node_->document, element, node_, {}, elements.size()}));
    }
    return elements;
}

Result<std::vector<Json>> Json::members() const {
    simdjson::dom::object object;
    if (node_->element.get(object)) return mismatch("an object");
    const std::size_t most = node_->document->max_children;
    if (object.size() > most) return mismatch(text("one of at most {} members", most));
    std::vector<Json> members;
    for (const auto [key, value] : object) {
        members.push_back(Json(Node{node_->document, value, node_, key}));
    }
    return members;
}

template <class T>
Result<T> Json::as() const {
    T value{};
    if constexpr (std::is_same_v<T, bool>) {
        if (node_->element.get(value)) return mismatch("true or false");
    } else if constexpr (std::is_same_v<T, double>) {
        if (node_->element.get(value)) return mismatch("a number");
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        if (node_->element.get(value)) return mismatch("a string");
    } else {
        constexpr T largest = std::numeric_limits<T>::max();
        const auto whole = whole_number(node_->element);
        if (!whole || *whole > largest) return mismatch(text("a whole number from 0 to {}", largest));
        value = static_cast<T>(*whole);
    }
    return value;
}

template Result<bool> Json::as() const;
template Result<double> Json::as() const;
template Result<std::string_view> Json::as() const;
template Result<std::uint32_t> Json::as() const;
template Result<std::uint64_t> Json::as() const;

}  // namespace lanewise::formats
