/* Errors as exceptions, and what every owning handle shares. A handle can be moved but not copied,
 * and its get() serves any call of anytex/anytex.h. */
#ifndef ANYTEX_DETAIL_CPP_HANDLE_HPP
#define ANYTEX_DETAIL_CPP_HANDLE_HPP

#include <memory>
#include <stdexcept>

#include "anytex/anytex.h"

namespace atx {

class error : public std::runtime_error {
  public:
    error(atx_status status, const char *message, const atx_error_details &details = {})
        : std::runtime_error(message), status_(status), details_(details) {}
    atx_status status() const noexcept { return status_; }
    const atx_error_details &details() const noexcept { return details_; }

  private:
    atx_status status_;
    atx_error_details details_;
};

/* Throws the failure of a C call, with the message of atx_last_error(). */
inline void check(atx_status status) {
    if (status != ATX_OK)
        throw error(status, atx_last_error(), *atx_last_error_details());
}

namespace detail {

template <auto Release>
struct releaser {
    template <class Object>
    void operator()(Object *object) const noexcept {
        Release(object);
    }
};

template <class Object, auto Release>
class handle {
  public:
    Object *get() const noexcept { return object_.get(); }

  protected:
    /* Owns what a C call makes through its last argument. */
    template <class Create, class... Arguments>
    handle(Create create, Arguments... arguments) {
        Object *object = nullptr;
        check(create(arguments..., &object));
        object_.reset(object);
    }

  private:
    std::unique_ptr<Object, releaser<Release>> object_;
};

} // namespace detail

} // namespace atx

#endif
