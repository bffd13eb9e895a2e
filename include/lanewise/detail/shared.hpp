#pragma once
// Counted references to the runtime's objects, whose definitions a user's file never sees.

#include <utility>

namespace lanewise::detail {

class Allocation;
class EventState;
class PendingWait;
class RecordingState;
class StreamState;
/// The runtime's way from a public handle to its object.
struct Internals;

/// Defined in the runtime for each class above.
template <class T>
void retain(T* object) noexcept;
template <class T>
void release(T* object) noexcept;

template <class T>
class Shared {
public:
    Shared() = default;
    explicit Shared(T* object) noexcept : object_(object) {
        if (object_ != nullptr) retain(object_);
    }
    Shared(const Shared& other) noexcept : Shared(other.object_) {}
    Shared(Shared&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Shared& operator=(Shared other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Shared() {
        if (object_ != nullptr) release(object_);
    }

    [[nodiscard]] T* get() const { return object_; }
    T* operator->() const { return object_; }
    T& operator*() const { return *object_; }
    explicit operator bool() const { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

}  // namespace lanewise::detail
