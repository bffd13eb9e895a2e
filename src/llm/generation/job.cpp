#include "llm/generation/job.hpp"

#include "formats/json_value.hpp"
#include "llm/generation/sampler.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <limits>
#include <random>

namespace lanewise::llm {
namespace {

std::uint64_t random_seed() {
    std::random_device entropy;
    return std::uint64_t{entropy()} << 32 | entropy();
}

Result<void> check_prompt(std::span<const Token> prompt, std::uint32_t vocabulary, std::uint32_t context) {
    if (prompt.empty())
        return failure(ErrorKind::invalid_argument, "the prompt is empty, and the model has no start token");
    if (prompt.size() > context) {
        return failure(ErrorKind::invalid_argument, "the prompt has {} tokens, and the context holds {}", prompt.size(),
                       context);
    }
    if (const Token highest = std::ranges::max(prompt); highest >= vocabulary) {
        return failure(ErrorKind::invalid_argument,
                       "token {} is beyond the model's vocabulary of {}; is the tokenizer this model's own?", highest,
                       vocabulary);
    }
    return {};
}

Result<void> check_options(const GenerationOptions& options, std::uint32_t vocabulary) {
    const auto is_unfit = [](const std::string& stop) { return stop.empty() || stop.size() > max_stop_bytes; };
    if (options.stop.size() > max_stop_strings || std::ranges::any_of(options.stop, is_unfit)) {
        return failure(ErrorKind::invalid_argument, "there may be {} stop strings, each of 1 to {} bytes",
                       max_stop_strings, max_stop_bytes);
    }
    if (options.log_probabilities.value_or(0) > max_likeliest) {
        return failure(ErrorKind::invalid_argument, "log-probabilities are given for at most {} tokens a position",
                       max_likeliest);
    }
    return check_sampling(options.sampling, vocabulary);
}

}  // namespace

// The last new token is never fed back, so it takes no position.
Job::Job(Order order, const Lexicon& lexicon, std::uint32_t context)
    : lexicon_(&lexicon),
      tokens_(std::move(order.prompt)),
      prompt_size_(tokens_.size()),
      end_(std::min(prompt_size_ + order.options.max_tokens.value_or(context), std::size_t{context} + 1)),
      options_(std::move(order.options)),
      seed_(options_.sampling.seed ? *options_.sampling.seed : random_seed()),
      shown_controls_(order.shown_controls),
      starts_text_(order.starts_text || (prompt_size_ == 1 && tokens_.front() == lexicon.tokenizer().start_token())),
      stops_(std::move(options_.stop)),
      channel_(std::make_shared<detail::Channel>(static_cast<std::uint32_t>(prompt_size_))) {}

Result<std::unique_ptr<Job>> Job::create(Order order, const Lexicon& lexicon, std::uint32_t context) {
    LW_TRY(check_prompt(order.prompt, lexicon.size(), context));
    LW_TRY(check_options(order.options, lexicon.size()));
    std::unique_ptr<Job> job(new Job(std::move(order), lexicon, context));
    if (const std::string& schema = job->options_.json_schema; !schema.empty()) {
        job->constraint_ = LW_TRY(Constraint::from_schema(LW_TRY(formats::JsonValue::parse(schema, "the schema"))));
        // Here, so that other texts do not wait while it is built.
        std::ignore = lexicon.trie();
    }
    if (job->room() == 0) job->end(Ending::max_tokens);
    return job;
}

bool Job::trusts_device() const { return is_plain(options_.sampling) && !options_.log_probabilities && !constraint_; }

Step Job::step(std::uint32_t text, std::uint32_t position) const {
    return {text, position, tokens_[position], options_.sampling.temperature, seed_};
}

bool Job::is_end(Token token) const {
    return !options_.ignores_end_token && std::ranges::contains(lexicon_->end_tokens(), token);
}

bool Job::is_allowed(Token token) const {
    if (!constraint_) return true;
    if (is_end(token)) return constraint_->may_end();
    const std::string_view bytes = lexicon_->tokenizer().piece(token, false);
    return !bytes.empty() && constraint_->allows(bytes);
}

void Job::forbid_outside_schema(std::span<float> logits) const {
    if (!constraint_) return;
    std::vector<bool> allowed;
    constraint_->allowed_tokens(lexicon_->trie(), allowed);
    for (const Token token : lexicon_->end_tokens()) allowed[token] = is_allowed(token);
    for (Token token = 0; token < logits.size(); ++token) {
        if (!allowed[token]) logits[token] = -std::numeric_limits<float>::infinity();
    }
}

bool Job::stands(Token drawn) const { return is_plain(options_.sampling) && is_allowed(drawn); }

bool Job::needs_logits(Token drawn) const {
    return drawn != no_token && (options_.log_probabilities || !stands(drawn));
}

Result<Token> Job::choose(Token drawn, const Logits& read, Piece& piece) const {
    const auto position = static_cast<std::uint32_t>(tokens_.size() - 1);
    if (drawn == no_token) {
        return failure(ErrorKind::bad_data,
                       "the logits at position {} are not finite: the weights are corrupt, or their values overflow",
                       position);
    }
    const Sampling& sampling = options_.sampling;
    if (!needs_logits(drawn)) return drawn;

    const std::span<const float> logits = LW_TRY(read);
    if (!stands(drawn)) {
        std::vector adjusted(logits.begin(), logits.end());
        adjust_logits(sampling, tokens_, prompt_size_, adjusted);
        forbid_outside_schema(adjusted);
        drawn = draw_among(surviving_tokens(sampling, adjusted), adjusted, progress_of(step(0, position)));
        if (drawn == no_token)
            return failure(ErrorKind::unsupported, "the model has no token that the schema allows next");
    }
    if (options_.log_probabilities) {
        const float log_total = log_sum_exp(logits);
        piece.log_probability = logits[drawn] - log_total;
        piece.likeliest = likeliest_tokens(logits, log_total, *options_.log_probabilities);
    }
    return drawn;
}

std::string_view Job::bytes_of(Token token) const {
    const Tokenizer& tokenizer = lexicon_->tokenizer();
    if (std::ranges::contains(shown_controls_, tokenizer.spelling(token))) return tokenizer.spelling(token);
    return tokenizer.piece(token, starts_text_ && tokens_.size() == prompt_size_);
}

void Job::advance(Token drawn, const Logits& logits) {
    Piece piece;
    const Result<Token> token = choose(drawn, logits, piece);
    if (!token) {
        end(std::unexpected(token.error()));
    } else if (is_end(*token)) {
        end(Ending::end_token);
    } else {
        append(*token, std::move(piece));
    }
}

void Job::append(Token token, Piece piece) {
    if (constraint_) constraint_->advance(lexicon_->tokenizer().piece(token, false));
    piece.token = token;
    piece.text = stops_.push(characters_.push(bytes_of(token)));
    tokens_.push_back(token);
    channel_->send(std::move(piece));
    if (stops_.has_stopped()) {
        channel_->close(Ending::stop_string);
    } else if (constraint_ && constraint_->must_end()) {
        end(Ending::end_token);
    } else if (room() == 0) {
        end(options_.max_tokens == tokens_.size() - prompt_size_ ? Ending::max_tokens : Ending::context_full);
    }
}

void Job::end(Result<Ending> outcome) {
    std::string held = stops_.take_held();
    held += characters_.finish();
    if (!held.empty()) channel_->send({std::move(held)});
    channel_->close(std::move(outcome));
}

}  // namespace lanewise::llm
