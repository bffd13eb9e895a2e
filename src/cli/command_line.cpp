#include "cli/command_line.hpp"

#include "message/message.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace lanewise::cli {
namespace {

using List = std::vector<std::string>;

constexpr int bad_usage_status = 2;
/// CLI11 gives meanings to values such as "", "{}" and "[[aa]]". This prefix, which no argument can hold, hides them.
constexpr char verbatim_mark = '\0';

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }
bool is_list(const Option& option) { return std::holds_alternative<List*>(option.value); }
bool is_flag(const Option& option) { return std::holds_alternative<bool*>(option.value); }

bool takes_value(const Command& command, const std::string& name) {
    return std::ranges::any_of(command.options, [&](const Option& option) {
        return !is_positional(option) && !is_flag(option) && ("," + option.names + ",").contains("," + name + ",");
    });
}

std::string joined(const List& words, std::string_view separator) {
    std::string line;
    for (const std::string& word : words) line.append(line.empty() ? "" : separator).append(word);
    return line;
}

void store(const Option&, const std::string&, bool* flag) { *flag = true; }
void store(const Option&, const std::string& word, std::string* value) { *value = word; }
void store(const Option&, const std::string& word, List* list) { list->push_back(word); }

template <class Number>
void store(const Option& option, const std::string& word, Number* value) {
    Number number{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error == std::errc() && end == word.data() + word.size() && std::isfinite(number) && !word.starts_with('-')) {
        *value = number;
    } else if constexpr (std::is_integral_v<Number>) {
        throw CLI::ValidationError(
            option.names, text("'{}' is not a whole number from 0 to {}", word, std::numeric_limits<Number>::max()));
    } else {
        throw CLI::ValidationError(option.names, text("'{}' is not a number of 0 or more", word));
    }
}

void accept(const Option& option, std::string word) {
    if (word.starts_with(verbatim_mark)) word.erase(0, 1);
    if (!option.choices.empty() && !std::ranges::contains(option.choices, word)) {
        throw CLI::ValidationError(option.names, text("'{}' is not one of {}", word, joined(option.choices, ", ")));
    }
    std::visit([&](auto* value) { store(option, word, value); }, option.value);
}

void describe(CLI::Option&, const bool*) {}
void describe(CLI::Option& shown, const List*) { shown.type_name("TEXT"); }
void describe(CLI::Option& shown, const std::string* value) { shown.type_name("TEXT")->default_str(*value); }

template <class Number>
void describe(CLI::Option& shown, const Number* value) {
    shown.type_name(std::is_integral_v<Number> ? "N" : "NUMBER");
    if (!shown.get_required()) shown.default_str(text("{}", *value));
}

void add_option(CLI::App& parser, const Option& option) {
    if (is_flag(option)) {
        parser.add_flag(option.names, *std::get<bool*>(option.value), option.help);
        return;
    }
    const auto accept_all = [&option](const CLI::results_t& words) {
        for (const std::string& word : words) accept(option, word);
        return true;
    };
    CLI::Option& added = *parser.add_option(option.names, accept_all, option.help)->required(option.required);
    if (is_list(option)) added.take_all();
    if (is_list(option) && is_positional(option)) added.expected(1, -1)->allow_extra_args();
    std::visit([&](const auto* value) { describe(added, value); }, option.value);
    // Help that explains the default in words stands for a value that would mean nothing to the reader.
    if (option.help.contains("(default")) added.default_str("");
    if (!option.choices.empty()) added.type_name(joined(option.choices, "|"));
}

CLI::App* add_command(CLI::App& root, const Command& command) {
    CLI::App* parent = &root;
    std::string name = command.name;
    if (const std::size_t space = name.find(' '); space != std::string::npos) {
        const std::string family = name.substr(0, space);
        parent = root.get_subcommand_no_throw(family);
        if (parent == nullptr) parent = root.add_subcommand(family)->require_subcommand(0, 1);
        name.erase(0, space + 1);
        const std::string so_far = parent->get_description();
        parent->description(so_far.empty() ? "One of: " + name : so_far + ", " + name);
    }
    CLI::App* parser = parent->add_subcommand(name, command.help);
    for (const Option& option : command.options) add_option(*parser, option);
    parser->footer(command.footer)->get_formatter()->enable_footer_formatting(false);
    return parser;
}

const Command* named_command(std::span<const Command> commands, std::span<const std::string> arguments) {
    std::string name;
    for (const std::string& word : arguments.first(std::min<std::size_t>(2, arguments.size()))) {
        name += name.empty() ? word : " " + word;
        if (const auto found = std::ranges::find(commands, name, &Command::name); found != commands.end()) {
            return &*found;
        }
    }
    return nullptr;
}

struct SplitArguments {
    List to_parse;
    List passed_on;
};

SplitArguments split(const Command& command, std::span<const std::string> arguments) {
    const bool passes_on =
        !command.options.empty() && is_list(command.options.back()) && is_positional(command.options.back());
    SplitArguments parts;
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        if (*word == "--") {
            List& rest = passes_on ? parts.passed_on : parts.to_parse;
            rest.insert(rest.end(), passes_on ? word + 1 : word, arguments.end());
            // CLI11 has to see one value of a list that is required.
            if (!parts.passed_on.empty() && command.options.back().required) {
                parts.to_parse.push_back(verbatim_mark + parts.passed_on.front());
                parts.passed_on.erase(parts.passed_on.begin());
            }
            break;
        }
        const std::size_t equals = word->starts_with("--") ? word->find('=') : std::string::npos;
        const std::string name = word->substr(0, equals);
        const bool has_value =
            takes_value(command, name) && (equals != std::string::npos || word + 1 != arguments.end());
        parts.to_parse.push_back(has_value ? name : *word);
        if (!has_value) continue;
        parts.to_parse.push_back(verbatim_mark + (equals != std::string::npos ? word->substr(equals + 1) : *++word));
    }
    return parts;
}

ParsedCommandLine bad_usage(const Command* command, const std::string& message) {
    std::fprintf(stderr, "lanewise: error: %s\nRun 'lanewise %s--help' for the usage.\n", message.c_str(),
                 command != nullptr ? (command->name + " ").c_str() : "");
    return {.status = bad_usage_status};
}

}  // namespace

ParsedCommandLine parse_command_line(std::span<const Command> commands, std::span<const std::string> arguments) {
    CLI::App root("Write a kernel once, in ordinary C++, and run it on a GPU or the CPU.", "lanewise");
    root.set_version_flag("--version", "lanewise " LANEWISE_VERSION)->group("OPTIONS");
    root.require_subcommand(0, 1);
    for (const Command& command : commands) add_command(root, command);

    const Command* command = named_command(commands, arguments);
    SplitArguments parts = command != nullptr ? split(*command, arguments)
                                              : SplitArguments{.to_parse = {arguments.begin(), arguments.end()}};
    std::ranges::reverse(parts.to_parse);
    try {
        root.parse(parts.to_parse);
    } catch (const CLI::Success& request) {
        return {.status = root.exit(request)};
    } catch (const CLI::ParseError& error) {
        return bad_usage(command, error.what());
    }
    if (command == nullptr) {
        List names;
        for (const Command& known : commands) names.push_back(known.name);
        return bad_usage(nullptr, "name a command: " + joined(names, ", "));
    }
    for (std::string& word : parts.passed_on)
        std::get<List*>(command->options.back().value)->push_back(std::move(word));
    return {.command = command};
}

}  // namespace lanewise::cli
