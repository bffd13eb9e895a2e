#include "llm/tokenizer/byte_pair_model.hpp"

#include "formats/json_text.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/utf8.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::llm {
namespace {

/// In atoms. Small enough for its queue to stay in the first cache.
constexpr std::uint32_t window_size = 512;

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
    ids_ = decltype(ids_)(vocabulary_.tokens.size());
    for (std::uint32_t id = 0; id < vocabulary_.tokens.size(); ++id) {
        const Token& token = vocabulary_.tokens[id];
        const std::optional<std::uint8_t> byte = byte_of_token(token.spelling);
        if (token.kind == TokenKind::byte && byte) byte_ids_[*byte] = id;
        // A list of merges may name any token. With scores alone, "<s>" in a text would merge into a control token.
        const bool is_text = token.kind == TokenKind::normal || token.kind == TokenKind::added;
        if ((is_text || vocabulary_.merges) && !token.spelling.empty()) ids_.set(token.spelling, id);
    }
}

Result<void> BytePairModel::index_merges() {
    const std::vector<Merge> merges = std::exchange(*vocabulary_.merges, {});
    merges_ = decltype(merges_)(merges.size());
    for (std::size_t rank = 0; rank < merges.size(); ++rank) {
        const auto& [left, right] = merges[rank];
        const std::array ids{find(left), find(right), find(left + right)};
        if (std::ranges::contains(ids, none)) {
            return failure(ErrorKind::bad_data, "merge {} ('{}' with '{}') needs a token that the vocabulary lacks",
                           rank, formats::printable(left), formats::printable(right));
        }
        if (!vocabulary_.tokens[ids[2]].is_text()) continue;
        merges_.set(pair_key(ids[0], ids[1]), {static_cast<float>(rank), ids[2]});
    }
    return {};
}

std::uint32_t BytePairModel::find(std::string_view spelling) const {
    const std::uint32_t* id = ids_.find(spelling);
    return id == nullptr ? none : *id;
}

auto BytePairModel::merge_of(std::uint32_t left, std::uint32_t right, std::string_view spelling) const
    -> std::optional<Merged> {
    if (vocabulary_.merges) {
        const Merged* merged = merges_.find(pair_key(left, right));
        return merged == nullptr ? std::nullopt : std::optional(*merged);
    }
    const std::uint32_t id = find(spelling);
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

void BytePairModel::find_atoms(std::string_view word, std::vector<Part>& atoms) const {
    atoms.clear();
    for (std::uint32_t begin = 0; begin < word.size();) {
        const auto append = [&](std::uint32_t id) { atoms.push_back({id, begin}); };
        const std::string_view character = word.substr(begin, first_character(word.substr(begin)).length);
        const std::uint32_t id = find(character);
        // Scores go by spelling, so there a character with no token of its own may still merge.
        if (id != none || !vocabulary_.merges) {
            append(id);
        } else {
            spell_missing(character, atoms.empty() ? none : atoms.back().id, append);
        }
        begin += static_cast<std::uint32_t>(character.size());
    }
    atoms.push_back({none, static_cast<std::uint32_t>(word.size())});
}

/// Merges `count` atoms as if they were the whole word, into the chain that begins at `scratch.symbols[0]`.
void BytePairModel::merge_window(std::string_view word, std::uint32_t first, std::uint32_t count,
                                 Scratch& scratch) const {
    const std::span<const Part> atoms = std::span(scratch.atoms).subspan(first);
    std::vector<Symbol>& symbols = scratch.symbols;
    std::vector<Candidate>& queue = scratch.queue;
    const auto later = [](const Candidate& a, const Candidate& b) {
        return a.merged.cost != b.merged.cost ? a.merged.cost > b.merged.cost : a.left > b.left;
    };
    const auto propose = [&](std::uint32_t left) {
        if (left == none || symbols[left].next == count) return;
        const Symbol& right = symbols[symbols[left].next];
        const std::string_view spelling = word.substr(atoms[left].begin, atoms[right.next].begin - atoms[left].begin);
        if (const std::optional<Merged> merged = merge_of(symbols[left].id, right.id, spelling)) {
            queue.push_back({*merged, left, right.next});
            std::ranges::push_heap(queue, later);
        }
    };

    symbols.resize(count);
    for (std::uint32_t index = 0; index < count; ++index)
        symbols[index] = {atoms[index].id, index == 0 ? none : index - 1, index + 1};
    for (std::uint32_t left = 0; left < count; ++left) propose(left);
    while (!queue.empty()) {
        std::ranges::pop_heap(queue, later);
        const Candidate best = queue.back();
        queue.pop_back();
        Symbol& left = symbols[best.left];
        if (left.next >= count || symbols[left.next].next != best.end) continue;
        symbols[left.next].next = none;
        left = {best.merged.id, left.previous, best.end};
        if (best.end < count) symbols[best.end].previous = best.left;
        propose(left.previous);
        propose(best.left);
    }
}

/// Tokens are the encoding of their text exactly if every two neighbours are the encoding of theirs. So a window that
/// starts at one of the last tokens, and finds that token again, continues the encoding. If it does not, the next one
/// starts twice as many tokens back. A window goes at least as far ahead as it went back, which pays for going back.
void BytePairModel::merge_atoms(std::string_view word, Scratch& scratch) const {
    std::vector<Part>& tokens = scratch.tokens;
    tokens.clear();
    const auto total = static_cast<std::uint32_t>(scratch.atoms.size() - 1);
    constexpr std::size_t usual_overlap = 3;
    std::size_t overlap = usual_overlap;
    for (std::uint32_t done = 0; done < total;) {
        const std::size_t kept = tokens.size() - std::min(overlap, tokens.size());
        const std::uint32_t first = kept == 0 ? 0 : tokens[kept].begin;
        const std::uint32_t end = std::min(total, done + std::max(window_size, done - first));
        merge_window(word, first, end - first, scratch);
        if (kept > 0 && first + scratch.symbols[0].next != tokens[kept + 1].begin) {
            overlap *= 2;
            continue;
        }
        tokens.resize(kept);
        for (std::uint32_t index = 0; first + index < end; index = scratch.symbols[index].next) {
            tokens.push_back({scratch.symbols[index].id, first + index});
        }
        done = end;
        overlap = usual_overlap;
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
    find_atoms(word, scratch.atoms);
    merge_atoms(word, scratch);
    std::uint32_t previous_id = none;
    const auto append = [&](std::uint32_t id) { ids.push_back(previous_id = id); };
    for (const Part& token : scratch.tokens) {
        if (token.id != none) {
            append(token.id);
        } else {
            const std::uint32_t begin = scratch.atoms[token.begin].begin;
            spell_missing(word.substr(begin, scratch.atoms[token.begin + 1].begin - begin), previous_id, append);
        }
    }
}

}  // namespace lanewise::llm
