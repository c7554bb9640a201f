/* As much of C++23's std::mdspan as the tests need. */
#ifndef TESTS_KERNELS_SPAN_HPP
#define TESTS_KERNELS_SPAN_HPP

#include <array>
#include <cstddef>
#include <type_traits>

struct layout_left {};
struct layout_right {};

template <class T, size_t Rank, class Layout>
class span {
  public:
    using reference = T &;
    struct mapping_type {
        std::array<size_t, Rank> sizes = {};

        constexpr size_t stride(size_t place) const {
            size_t product = 1;
            for (size_t other = 0; other < Rank; other++)
                if (std::is_same_v<Layout, layout_left> ? other < place : other > place)
                    product *= sizes[other];
            return product;
        }
    };

    span(T *first, std::array<size_t, Rank> sizes) : first_(first), mapping_{sizes} {}

    static constexpr size_t rank() { return Rank; }
    T *const &data_handle() const { return first_; }
    size_t extent(size_t place) const { return mapping_.sizes[place]; }
    size_t stride(size_t place) const { return mapping_.stride(place); }
    reference operator[](std::array<size_t, Rank> index) const {
        size_t offset = 0;
        for (size_t place = 0; place < Rank; place++)
            offset += index[place] * stride(place);
        return first_[offset];
    }

  private:
    T *first_;
    mapping_type mapping_;
};

#endif
