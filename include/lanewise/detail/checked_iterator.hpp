#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace lanewise::detail {

/// A position in a view, which goes through the view's own bounds check.
template <class View, class T>
class CheckedIterator {
public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = T*;
    using reference = T&;

    CheckedIterator() = default;
    CheckedIterator(View view, difference_type position) : view_(view), position_(position) {}

    T& operator*() const { return view_[position_]; }
    T* operator->() const { return &view_[position_]; }
    T& operator[](difference_type offset) const { return view_[position_ + offset]; }

    CheckedIterator& operator+=(difference_type offset) {
        position_ += offset;
        return *this;
    }
    CheckedIterator& operator-=(difference_type offset) { return *this += -offset; }
    CheckedIterator& operator++() { return *this += 1; }
    CheckedIterator& operator--() { return *this -= 1; }
    CheckedIterator operator++(int) { return ++*this - 1; }
    CheckedIterator operator--(int) { return --*this + 1; }

    friend CheckedIterator operator+(CheckedIterator at, difference_type offset) { return at += offset; }
    friend CheckedIterator operator+(difference_type offset, CheckedIterator at) { return at += offset; }
    friend CheckedIterator operator-(CheckedIterator at, difference_type offset) { return at -= offset; }
    friend difference_type operator-(CheckedIterator a, CheckedIterator b) { return a.position_ - b.position_; }
    friend bool operator==(CheckedIterator a, CheckedIterator b) { return a.position_ == b.position_; }
    friend std::strong_ordering operator<=>(CheckedIterator a, CheckedIterator b) {
        return a.position_ <=> b.position_;
    }

private:
    View view_;
    difference_type position_ = 0;
};

}  // namespace lanewise::detail
