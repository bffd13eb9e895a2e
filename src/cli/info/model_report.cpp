#include "cli/info/reports.hpp"
#include "formats/json_text.hpp"
#include "llm/checkpoint/summary.hpp"

namespace lanewise::cli {
namespace {

using formats::json_string;
using formats::printable;

std::string json_or_null(const std::optional<std::string>& value) { return value ? json_string(*value) : "null"; }

std::string json_members(const llm::TensorTotals& totals) {
    return text(R"("tensors": {}, "parameters": {}, "bytes": {})", totals.tensors, totals.parameters, totals.bytes);
}

std::string as_json(const llm::ModelSummary& model) {
    std::string shape;
    for (const auto& [name, size] : model.shape)
        shape += text("{}{}: {}", shape.empty() ? "" : ", ", json_string(name), size);
    std::string types;
    for (const auto& [name, totals] : model.by_type) {
        types += text("{}{}: {{{}}}", types.empty() ? "" : ", ", json_string(name), json_members(totals));
    }
    return text(R"({{"format": {}, "version": {}, "shards": {}, "architecture": {}, "name": {}, "shape": {{{}}}, {}, )"
                R"("types": {{{}}}, "supported": {}, "reason": {}}})"
                "\n",
                json_string(model.format), model.version ? text("{}", *model.version) : "null", model.shards,
                json_or_null(model.architecture), json_or_null(model.name), shape, json_members(model.total), types,
                !model.obstacle, model.obstacle ? json_string(model.obstacle->message()) : "null");
}

std::string size_text(std::uint64_t bytes) {
    if (bytes < 1000) return text("{} bytes", bytes);
    const auto size = static_cast<double>(bytes);
    return size < 1e6   ? text("{:.1f} kB", size / 1e3)
           : size < 1e9 ? text("{:.1f} MB", size / 1e6)
                        : text("{:.2f} GB", size / 1e9);
}

std::string totals_text(const llm::TensorTotals& totals) {
    return text("{} in {} tensor{}, {}", totals.parameters, totals.tensors, totals.tensors == 1 ? "" : "s",
                size_text(totals.bytes));
}

std::string as_table(const llm::ModelSummary& model) {
    std::string table;
    const auto row = [&](std::string_view label, std::string_view value) { table += info_row(label, value); };
    row("format", text("{}{}{}", model.format, model.version ? text(", version {}", *model.version) : "",
                       model.shards > 1 ? text(", {} shards", model.shards) : ""));
    if (model.name) row("name", printable(*model.name));
    row("architecture", printable(model.architecture.value_or("not stated")));
    for (const auto& [name, size] : model.shape) row(name, text("{}", size));
    row("parameters", totals_text(model.total));
    for (const auto& [name, totals] : model.by_type) row("  " + printable(name), totals_text(totals));
    row("supported", model.obstacle ? "no: " + model.obstacle->message() : "yes");
    return table;
}

}  // namespace

Result<std::string> model_report(const InfoArguments& arguments) {
    const llm::ModelSummary model = LW_TRY(llm::summarise_model(arguments.file));
    return arguments.json ? as_json(model) : as_table(model);
}

}  // namespace lanewise::cli
