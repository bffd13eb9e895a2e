#include "llm/tokenizer/byte_pair_model.hpp"

#include "formats/json_text.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/utf8.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::llm {
namespace {

std::uint64_t pair_key(std::uint32_t left, std::uint32_t right) { return std::uint64_t{left} << 32 | right; }

Result<void> check_limits(const Vocabulary& vocabulary) {
    const std::vector<Token>& tokens = vocabulary.tokens;
    if (tokens.empty() || tokens.size() > max_tokens) {
        return failure(ErrorKind::bad_data, "the vocabulary has {} tokens, but must have 1 to {}", tokens.size(),
                       max_tokens);
    }
    if (vocabulary.merges && vocabulary.merges->size() > max_merges) {
        return failure(ErrorKind::bad_data, "there are {} merges; the limit is {}", vocabulary.merges->size(),
                       max_merges);
    }
    for (std::size_t id = 0; id < tokens.size(); ++id) {
        if (tokens[id].spelling.size() > max_token_size) {
            return failure(ErrorKind::bad_data, "token {} has {} bytes; the limit is {}", id,
                           tokens[id].spelling.size(), max_token_size);
        }
        if (std::isnan(tokens[id].score)) return failure(ErrorKind::bad_data, "token {}'s score is not a number", id);
    }
    return {};
}

}  // namespace

Result<BytePairModel> BytePairModel::create(Vocabulary vocabulary) {
    LW_TRY(check_limits(vocabulary));
    BytePairModel model(std::move(vocabulary));
    model.index_tokens();
    if (model.vocabulary_.merges) LW_TRY(model.index_merges());
    return model;
}

void BytePairModel::index_tokens() {
    byte_ids_.fill(none);
    ids_.reserve(vocabulary_.tokens.size());
    for (std::uint32_t id = 0; id < vocabulary_.tokens.size(); ++id) {
        const Token& token = vocabulary_.tokens[id];
        const std::optional<std::uint8_t> byte = byte_of_token(token.spelling);
        if (token.kind == TokenKind::byte && byte) byte_ids_[*byte] = id;
        // A list of merges may name any token. With scores alone, "<s>" in a text would merge into a control token.
        const bool is_text = token.kind == TokenKind::normal || token.kind == TokenKind::added;
        if ((is_text || vocabulary_.merges) && !token.spelling.empty()) ids_[token.spelling] = id;
    }
}

Result<void> BytePairModel::index_merges() {
    const std::vector<Merge> merges = std::exchange(*vocabulary_.merges, {});
    merges_.reserve(merges.size());
    for (std::size_t rank = 0; rank < merges.size(); ++rank) {
        const auto& [left, right] = merges[rank];
        const std::array ids{find(left), find(right), find(left + right)};
        if (std::ranges::contains(ids, none)) {
            return failure(ErrorKind::bad_data, "merge {} ('{}' with '{}') needs a token that the vocabulary lacks",
                           rank, formats::printable(left), formats::printable(right));
        }
        if (!vocabulary_.tokens[ids[2]].is_text()) continue;
        merges_[pair_key(ids[0], ids[1])] = {static_cast<float>(rank), ids[2]};
    }
    return {};
}

std::uint32_t BytePairModel::find(std::string_view spelling) const {
    const auto found = ids_.find(spelling);
    return found == ids_.end() ? none : found->second;
}

auto BytePairModel::merge_of(std::string_view word, const Symbol& left, const Symbol& right) const
    -> std::optional<Merged> {
    if (vocabulary_.merges) {
        const auto found = merges_.find(pair_key(left.id, right.id));
        return found == merges_.end() ? std::nullopt : std::optional(found->second);
    }
    const std::uint32_t id = find(word.substr(left.begin, left.length + right.length));
    return id == none ? std::nullopt : std::optional(Merged{-vocabulary_.tokens[id].score, id});
}

template <class Sink>
void BytePairModel::spell_missing(std::string_view character, std::uint32_t previous_id, Sink sink) const {
    const auto id_of = [&](char byte) { return byte_ids_[static_cast<unsigned char>(byte)]; };
    if (!std::ranges::contains(character, none, id_of)) {
        for (const char byte : character) sink(id_of(byte));
    } else if (vocabulary_.unknown && !(vocabulary_.fuses_unknown && previous_id == *vocabulary_.unknown)) {
        sink(*vocabulary_.unknown);
    }
}

void BytePairModel::start_chain(std::string_view word, std::vector<Symbol>& symbols) const {
    symbols.clear();
    for (std::uint32_t begin = 0; begin < word.size();) {
        const auto length = static_cast<std::uint32_t>(first_character(word.substr(begin)).length);
        const auto append = [&](std::uint32_t id) {
            const auto index = static_cast<std::uint32_t>(symbols.size());
            symbols.push_back({id, begin, length, index == 0 ? none : index - 1, index + 1});
        };
        const std::string_view character = word.substr(begin, length);
        const std::uint32_t id = find(character);
        // Scores go by spelling, so there a character with no token of its own may still merge.
        if (id != none || !vocabulary_.merges) {
            append(id);
        } else {
            spell_missing(character, symbols.empty() ? none : symbols.back().id, append);
        }
        begin += length;
    }
    if (!symbols.empty()) symbols.back().next = none;
}

void BytePairModel::merge_chain(std::string_view word, Scratch& scratch) const {
    std::vector<Symbol>& symbols = scratch.symbols;
    std::vector<Candidate>& queue = scratch.queue;
    const auto later = [](const Candidate& a, const Candidate& b) {
        return a.merged.cost != b.merged.cost ? a.merged.cost > b.merged.cost : a.left > b.left;
    };
    const auto propose = [&](std::uint32_t left) {
        if (left == none || symbols[left].next == none) return;
        const Symbol& right = symbols[symbols[left].next];
        if (const std::optional<Merged> merged = merge_of(word, symbols[left], right)) {
            queue.push_back({*merged, left, symbols[left].length + right.length});
            std::ranges::push_heap(queue, later);
        }
    };

    for (std::uint32_t left = 0; left < symbols.size(); ++left) propose(left);
    while (!queue.empty()) {
        std::ranges::pop_heap(queue, later);
        const Candidate best = queue.back();
        queue.pop_back();
        Symbol& left = symbols[best.left];
        if (left.length == 0 || left.next == none || left.length + symbols[left.next].length != best.length) continue;
        Symbol& right = symbols[left.next];
        left = {best.merged.id, left.begin, best.length, left.previous, right.next};
        right.length = 0;
        if (left.next != none) symbols[left.next].previous = best.left;
        propose(left.previous);
        propose(best.left);
    }
}

void BytePairModel::encode(std::string_view word, Scratch& scratch, std::vector<std::uint32_t>& ids) const {
    if (vocabulary_.keeps_whole_words) {
        const std::uint32_t id = find(word);
        if (id != none && vocabulary_.tokens[id].is_text()) {
            ids.push_back(id);
            return;
        }
    }
    start_chain(word, scratch.symbols);
    merge_chain(word, scratch);
    std::uint32_t previous_id = none;
    const auto append = [&](std::uint32_t id) { ids.push_back(previous_id = id); };
    for (const Symbol& symbol : scratch.symbols) {
        if (symbol.length == 0) continue;
        if (symbol.id != none) {
            append(symbol.id);
        } else {
            spell_missing(word.substr(symbol.begin, symbol.length), previous_id, append);
        }
    }
}

}  // namespace lanewise::llm
