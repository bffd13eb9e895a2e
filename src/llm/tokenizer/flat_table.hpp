#pragma once
// A hash table in one array. A vocabulary has a million entries, and a node for each is slow to build and to search.

#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

namespace lanewise::llm {

template <class Key, class Value>
class FlatTable {
public:
    /// Needs: at most `capacity` keys are ever set.
    explicit FlatTable(std::size_t capacity = 0) : slots_(std::bit_ceil(capacity + capacity / 2 + 2)) {}

    void set(const Key& key, const Value& value) {
        const std::uint64_t hash = hash_of(key);
        slots_[place_of(key, hash)] = {key, value, tag_of(hash)};
    }

    /// Null for a key that was not set.
    [[nodiscard]] const Value* find(const Key& key) const {
        const Slot& slot = slots_[place_of(key, hash_of(key))];
        return slot.tag == 0 ? nullptr : &slot.value;
    }

private:
    struct Slot {
        Key key{};
        Value value{};
        std::uint32_t tag = 0;  ///< Zero in an empty slot, and otherwise bits of the key's hash.
    };

    /// The standard hash of an integer is the integer, so its bits are mixed.
    static std::uint64_t hash_of(const Key& key) {
        const std::uint64_t hash = std::hash<Key>()(key) * 0x9E3779B97F4A7C15;
        return hash ^ (hash >> 32);
    }

    static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32) | 1; }

    [[nodiscard]] std::size_t place_of(const Key& key, std::uint64_t hash) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t place = hash & mask;
        while (slots_[place].tag != 0 && (slots_[place].tag != tag_of(hash) || slots_[place].key != key))
            place = (place + 1) & mask;
        return place;
    }

    std::vector<Slot> slots_;
};

}  // namespace lanewise::llm
